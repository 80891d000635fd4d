"""Training the network on a picture: the table for lossy coding."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.cpn import network
from pillow_nncodec.cpn.main.quantising.error_space import ErrorSpace
from pillow_nncodec.cpn.main.quantising.pinned import alpha_examples, flat_colours
from pillow_nncodec.cpn.main.quantising.splitting_kernels import split_cells
from pillow_nncodec.cpn.main.tables.pixel_keys import ABSENT, Entries, Indexer, distinct_keys, entries_of, keys_of
from pillow_nncodec.picture import Picture
from pillow_nncodec.sampling import scattered_pixels

_TRAINED_NEURONS = 1024  # larger layers keep the weights that splitting gave them
_COARSE, _FINE = (1 << 16, 1 << 14), (1 << 18, 1 << 16)  # pixels sampled, and the most cells
_FULL_SAMPLE_EFFORT = 5  # lower efforts sample in proportion
# To luma, two colour differences and alpha. Clusters are split along an axis, and photographs vary most along these.
_ROTATION = np.array([[1, 1, 1, 0], [1, 0, -1, 0], [1, -2, 1, 0], [0, 0, 0, 1]], np.float32)
_ROTATION /= np.linalg.norm(_ROTATION, axis=1, keepdims=True)


class Design(NamedTuple):
    entries: Entries
    pins: Entries  # the entries that are colours of flat areas
    pixel_error: float  # expected squared error, if every pixel takes its winner


class Histogram:
    """A sample of the pixels, gathered into small cells of colour space. Those of pinned colours are left out."""

    def __init__(
        self, pixels: Entries, pins: Entries, space: ErrorSpace, most_cells: int, frequency_power: float
    ) -> None:
        total = len(pixels)
        if len(pins):
            is_free = Indexer(keys_of(pins), np.zeros(len(pins)))(pixels) == ABSENT
            pixels = pixels[is_free] if is_free.any() else pixels[:1]
        points = space.points(pixels)
        shift = 0
        while (keys := distinct_keys(cells := (points >> shift).astype(np.uint16), most_cells)) is None:
            shift += 1
        members = Indexer(keys, np.arange(len(keys)))(cells)
        centres, counts = network.grossberg_means(members, points, len(keys))
        self.points = _rotated(centres, _ROTATION.T)
        self.shares = counts / total
        self.importance = self.shares**frequency_power
        within = points[::7] - centres[members[::7]]
        self.floor = float(np.square(within).sum() / len(within)) * len(pixels) / total  # the error inside cells


def _rotated(points: NDArray[np.floating], rotation: NDArray[np.float32]) -> NDArray[np.float32]:
    turned: NDArray[np.float32] = np.einsum("na,ab->nb", points.astype(np.float32), rotation)  # `@` would start threads
    return turned


class Designer:
    def __init__(self, picture: Picture, frequency_power: float, effort: int, threads: int | None) -> None:
        self._picture, self._frequency_power, self._effort = picture, frequency_power, effort
        self.space = ErrorSpace.of(picture)
        self._histograms: dict[tuple[int, int], Histogram] = {}
        self._flat, self._areas = flat_colours(picture, threads)
        self._examples = alpha_examples(picture, threads) if self.space.has_alpha else self._flat[:0]
        self._kinds = self._examples[np.unique(self.space.alpha_kinds(self._examples), return_index=True)[1]]

    def _histogram(self, pins: int, pixels: int, cells: int) -> Histogram:
        if (pins, cells) not in self._histograms:
            picture = self._picture
            pixels = pixels * min(self._effort, _FULL_SAMPLE_EFFORT) // _FULL_SAMPLE_EFFORT
            sample = scattered_pixels(picture.samples, max(pixels, min(picture.width * picture.height >> 8, 1 << 20)))
            sample = np.concatenate([sample, self._examples])
            self._histograms[pins, cells] = Histogram(
                sample, self._flat[:pins], self.space, cells, self._frequency_power
            )
        return self._histograms[pins, cells]

    def design(self, most: int, least: int, pixel_error: float) -> Design:
        """At most `most` entries, but no more than reach `pixel_error` once there are `least`."""
        if most < len(self._kinds):
            raise ValueError(f"colors must be at least {len(self._kinds)} to keep this image's transparency")
        pins = self._flat[: self._pin_count(most)]
        fixed = pins
        while True:
            learned, error = self._learn(len(pins), most - len(fixed), least, pixel_error)
            entries = np.concatenate([fixed, learned])
            missing = ~np.isin(self.space.alpha_kinds(self._kinds), self.space.alpha_kinds(entries))
            if not missing.any():
                return Design(entries_of(np.unique(keys_of(entries)), entries), pins, error)
            fixed = np.concatenate([fixed, self._kinds[missing]])

    def _learn(self, pins: int, most: int, least: int, pixel_error: float) -> tuple[Entries, float]:
        if not most:
            return self._flat[:0], 0
        histogram = self._histogram(pins, *_COARSE)
        weights, error = _split(histogram, min(most, _TRAINED_NEURONS + 1), least, pixel_error)
        if histogram.floor > error / 2 or len(weights) > _TRAINED_NEURONS:
            histogram = self._histogram(pins, *_FINE)
            weights, error = _split(histogram, most, least, pixel_error)
        if len(weights) <= _TRAINED_NEURONS and error > histogram.floor:
            weights = _train(histogram, weights, self._effort)
        return self.space.entries(_rotated(weights, _ROTATION)), error

    def _pin_count(self, most: int) -> int:
        """Flat colours take up to half the table, or nearly all of it if each fills a good part of the picture."""
        large = np.count_nonzero(250 * self._areas >= self._picture.width * self._picture.height)
        return min(max(int(large), most // 2), most - max(len(self._kinds), 1))


def _split(histogram: Histogram, most: int, least: int, pixel_error: float) -> tuple[NDArray[np.float32], float]:
    cells = np.column_stack([histogram.points, histogram.importance, histogram.shares]).astype(np.float32)
    centres = np.empty((most, 4), np.float32)
    made, error = split_cells(cells, len(cells), centres, most, least, pixel_error - histogram.floor)
    return centres[:made], error + histogram.floor


def _train(histogram: Histogram, weights: NDArray[np.float32], effort: int) -> NDArray[np.float32]:
    """Kohonen learning on cells drawn by their importance, then each neuron's Grossberg mean."""
    steps = (32 * len(weights) + 2048) * effort // 5
    drawn = np.searchsorted(
        np.cumsum(histogram.importance), (np.arange(steps) + 0.5) * (histogram.importance.sum() / steps)
    )
    shuffled = drawn[np.arange(steps) * 1_000_003 % steps]  # a prime, so every step is drawn once
    weights = network.learn(weights, histogram.points[shuffled], 0.25 * np.linspace(1, 0, steps) ** 2 + 0.002)
    for _ in range(max(effort - 4, 1)):
        winners = network.winners(weights, histogram.points)
        means, wins = network.grossberg_means(winners, histogram.points, len(weights), histogram.shares)
        weights = means[wins > 0].astype(np.float32)
    return weights
