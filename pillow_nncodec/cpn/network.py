"""The counter-propagation network of both profiles.

The Kohonen layer is a set of weight vectors, of which the nearest to an input wins. Among unit vectors the
nearest is the one at the smallest angle. The Grossberg layer holds what each winner stands for.
Vectors are rows of up to four numbers.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pillow_nncodec.cpn import network_vector_kernels as kernels
from pillow_nncodec.native.dispatch import fastest

_AXES = 4
_BATCH = 64
_CHUNK = 1 << 14  # inputs converted to floats at a time, so that they stay in the cache

_learn_online = fastest(kernels.learn_online)
_find_winners = fastest(kernels.find_winners)


def learn(weights: NDArray[Any], inputs: NDArray[Any], rates: ArrayLike, *, unit: bool = False) -> NDArray[np.float32]:
    """The weights after winner-take-all learning on `inputs`, in order, each at its own rate.

    With `unit`, a weight vector is scaled back to length one after each step.
    """
    learned = _by_axis(weights)
    steps = np.ascontiguousarray(np.broadcast_to(rates, len(inputs)), np.float32)
    _learn_online(learned, len(weights), _by_axis(inputs), steps, len(inputs), unit)
    return learned[: weights.shape[1]].T.copy()


def winners(weights: NDArray[Any], inputs: NDArray[Any]) -> NDArray[np.uint16]:
    """The nearest weight vector to each input; the first of those equally near. Time is neurons times inputs."""
    neurons = _by_axis(weights)
    found = np.empty(len(inputs) + _BATCH, np.uint16)
    for start in range(0, len(inputs), _CHUNK):
        chunk = _by_axis(inputs[start : start + _CHUNK], _BATCH)
        _find_winners(neurons, len(weights), chunk, found[start:], chunk.shape[1])
    return found[: len(inputs)]


def grossberg_means(
    winning: NDArray[Any], targets: NDArray[Any], neurons: int, counts: NDArray[Any] | None = None
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Each neuron's mean target (zero if it never won), and how often it won.

    The mean is where Grossberg learning ends with a rate of one over the wins so far. `counts` says how many
    inputs each row stands for.
    """
    winning = winning.astype(np.intp)
    wins = np.bincount(winning, counts, neurons).astype(np.float64)
    sums = [np.bincount(winning, axis if counts is None else axis * counts, neurons) for axis in targets.T]
    return np.stack(sums, axis=1) / np.where(wins, wins, 1)[:, None], wins


def _by_axis(vectors: NDArray[Any], multiple: int = 1) -> NDArray[np.float32]:
    count, axes = vectors.shape
    padded = np.zeros((_AXES, count + -count % multiple), np.float32)
    padded[:axes, :count] = vectors.T
    return padded
