"""The paper's Kohonen layer: trained in the first octant, and mirrored into the others.

Mirroring a pixel into the first octant picks the same winner as mirroring the weights out of it.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.cpn import network
from pillow_nncodec.cpn.paper.encode_kernels import mirror
from pillow_nncodec.picture import Samples

_LEAST_STEPS = 1 << 14  # of training, each on one pixel: about as many as the paper's pictures have
_STEPS_PER_COLOUR = 16  # so that in a large table each neuron still wins often enough to settle
_RATES = (0.2, 0.02)  # of learning, at the first step and at the last
_STRIDE = 2654435761  # a prime above any number of pixels, so its multiples visit them all, well scattered


@dataclass(frozen=True)
class KohonenLayer:
    weights: NDArray[np.float32]  # (neurons, bands) that all octants share, or (octants, neurons, bands)
    by_angle: bool

    @classmethod
    def train(cls, samples: Samples, neurons: int, by_angle: bool) -> "KohonenLayer":
        """By distance, each octant that the picture uses gets weights of its own, as brightness is not symmetric."""
        height, width, bands = samples.shape
        if neurons << bands == 256**bands:  # a neuron for every grey, even one too rare to be sampled
            _, greys = _mirrored(np.arange(256, dtype=np.uint8)[::-1, None], unit=False)
            return cls(greys.reshape(2, neurons, 1), by_angle)
        steps = min(max(_LEAST_STEPS, _STEPS_PER_COLOUR * neurons << bands), height * width)
        rows, columns = np.divmod(np.arange(steps, dtype=np.int64) * _STRIDE % (height * width), width)
        octants, vectors = _mirrored(samples[rows, columns], by_angle)
        if by_angle:
            return cls(_learn(vectors, neurons, by_angle), by_angle)
        groups = [vectors[octants == octant] for octant in range(1 << bands)]
        groups = [group if len(group) else vectors[:neurons] for group in groups]
        return cls(np.array([_learn(group, neurons, by_angle) for group in groups]), by_angle)

    def compete(self, pixels: NDArray[np.uint8]) -> tuple[NDArray[np.uint8], NDArray[np.uint16]]:
        """The octant and the winning neuron of each row of `pixels`."""
        octants, vectors = _mirrored(pixels, self.by_angle)
        if self.by_angle:
            return octants, network.winners(self.weights, vectors)
        winners = np.empty(len(pixels), np.uint16)
        for octant, weights in enumerate(self.weights):
            members = np.flatnonzero(octants == octant)
            winners[members] = network.winners(weights, vectors.T.take(members, axis=1).T)
        return octants, winners


def _mirrored(pixels: NDArray[np.uint8], unit: bool) -> tuple[NDArray[np.uint8], NDArray[np.float32]]:
    count, bands = pixels.shape
    octants, vectors = np.empty(count, np.uint8), np.empty((bands, count), np.float32)
    mirror(np.ascontiguousarray(pixels), count, bands, unit, octants, vectors)
    return octants, vectors.T


def _learn(vectors: NDArray[np.float32], neurons: int, unit: bool) -> NDArray[np.float32]:
    # Neurons start on different inputs, or a large flat area would take most of them.
    keys = sum(axis * np.float64(256**place) for place, axis in enumerate(vectors.T))
    firsts = np.sort(np.unique(keys, return_index=True)[1])
    weights: NDArray[np.float32] = vectors[np.resize(firsts, neurons)]
    if len(firsts) <= neurons:
        return weights
    return network.learn(weights, vectors, np.linspace(*_RATES, len(vectors)), unit=unit)
