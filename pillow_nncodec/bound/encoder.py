"""Code one group of bands of one tile, by whichever method and levels suit it."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.bound.encoding.levels import (
    Indexed,
    LevelMap,
    gappy_histograms,
    index_plainly,
    skipping_maps,
    snapping_maps,
    with_levels,
)
from pillow_nncodec.bound.encoding.prediction import choose_prediction
from pillow_nncodec.bound.encoding.probing_vector_kernels import probe_stretches
from pillow_nncodec.bound.encoding.sections import matched_section, predicted_section
from pillow_nncodec.container.sections import Section
from pillow_nncodec.native.dispatch import fastest
from pillow_nncodec.picture import Grid, Samples
from pillow_nncodec.sampling import scattered, scattered_pixels
from pillow_nncodec.survey import Survey

_Method = Callable[[Indexed], Section]

_TILE_PIXELS = 1 << 19
_TILE_SAMPLES = 1 << 23
_TILE_SIDE = 1 << 13

# Samples. In a small tile the predicted method's weights and streams count for much, and so does a list of levels.
_TINY_TILE, _SMALL_TILE = 1024, 4096
_FEWEST_REPEATS, _SMALL_FEWEST_REPEATS = 0.5, 0.04  # `Survey.repeats` from which the matched method has a chance
_PROBES = 48
_RAMP_SHARE = 0.4  # of the probes; more than in the sky of a photograph
_REPEATED_SHARE = 0.14  # a literal costs about a sixth more than a predicted sample, so this share of matches pays
_MATCHED_SUFFICES = 0.15  # bits per sample, below which the predicted method is not tried
_SMALL_MATCHED_SUFFICES = 1.25  # likewise for a small tile of repeated pixels

_SURE_SAVING = 0.3  # bits per sample. Below this, uneven levels may disturb prediction by more than they save
_SAVING_TO_TRY = 0.03  # of a section
_SURVEYED_SAMPLES = {1: 1 << 13, 2: 1 << 18}  # by their bytes; enough for each level to come up several times


def choose_grid(height: int, width: int, bands: int, most_pixels: int | None = None) -> Grid:
    """Equal tiles, as square as the picture allows, for a frame with no base layer."""
    pixels = min(_TILE_PIXELS, _TILE_SAMPLES // bands, most_pixels or _TILE_PIXELS)
    if height * width <= pixels and max(height, width) <= _TILE_SIDE:
        return Grid(width, height, width, height)
    return Grid.even(width, height, pixels, _TILE_SIDE)


def encode_bands(
    samples: Samples, effort: int, step: int = 1, finer_share: float = 0, missing: NDArray[Any] | None = None
) -> Section:
    """No sample will be off by more than `step // 2`. About `finer_share` of them are coded with `step - 2`.

    `missing` is this tile of the frame's mask, with one band or with these. Its samples decode to anything.
    """
    plain = index_plainly(samples, missing)
    if not plain.tops.any():
        return matched_section(plain)
    histograms = gappy_histograms(plain)
    exact_maps = skipping_maps(histograms)
    present = 1 if plain.missing is None else np.count_nonzero(plain.missing == 0) / plain.missing.size
    repeats, is_small = Survey(plain.samples).repeats, samples.size <= _SMALL_TILE
    if present < 1:  # holes are filled with repeats
        repeats = 1 - (1 - repeats) / present
    has_repeats = repeats > (_SMALL_FEWEST_REPEATS if is_small else _FEWEST_REPEATS)
    contest = _Contest(plain, may_drop_levels=is_small or not has_repeats)
    if has_repeats or samples.size <= _TINY_TILE or is_matchable(plain.samples):
        snapping, merges = snapping_maps(plain, step) if step > 1 else ({}, False)
        if merges or (snapping and is_small):
            contest.enter(matched_section(with_levels(plain, snapping)))
        if not merges or is_small:
            contest.try_method(matched_section, exact_maps)
        enough = _SMALL_MATCHED_SUFFICES if is_small else _MATCHED_SUFFICES
        is_sparse = repeats > _FEWEST_REPEATS and 8 * contest.least_size < enough * present * samples.size
        if is_sparse or (step == 1 and _is_bilevel(plain, exact_maps)):
            return contest.winner()

    def predicting(share: float) -> _Method:
        return lambda indexed: predicted_section(indexed, choose_prediction(indexed, effort, step, share))

    contest.try_method(predicting(finer_share), skipping_maps(histograms, step // 2) if step > 1 else exact_maps)
    if step == 3 and _sure(exact_maps, plain):  # B25: the finer step is then 1, so the method can be exact
        contest.try_method(predicting(1), exact_maps)
    return contest.winner()


def encode_mask(mask: Samples) -> Section:
    """A tile of the value layer's mask."""
    return matched_section(index_plainly(mask))


def may_gain_from_levels(samples: Samples, step: int = 3) -> bool:
    """Whether so many values go unused that exact coding might be smaller than with this step.

    It reads a bounded number of samples, so it suits a whole picture.
    """
    count = max(_SURVEYED_SAMPLES[samples.itemsize] // samples.shape[2], _SMALL_TILE)
    plain = index_plainly(scattered_pixels(samples, count)[None])
    saved_bits = sum(level_map.saved_bits for level_map in skipping_maps(gappy_histograms(plain)).values())
    # A step saves log2(step) bits on noisy samples, and much less on smooth ones.
    return bool(saved_bits > math.log2(step) / 3 * plain.samples.size)


class _Contest:
    """Each method is tried with the levels that surely pay. Only the best is then tried with more, or with none."""

    def __init__(self, plain: Indexed, may_drop_levels: bool) -> None:
        self._plain, self._may_drop_levels = plain, may_drop_levels
        self._sections: list[Section] = []
        self._trials: list[tuple[int, _Method, Mapping[int, LevelMap]]] = []

    @property
    def least_size(self) -> int:
        return min(len(section.payload) for section in self._sections)

    def enter(self, section: Section) -> None:
        self._sections.append(section)

    def try_method(self, method: _Method, maps: Mapping[int, LevelMap]) -> None:
        self.enter(method(with_levels(self._plain, _sure(maps, self._plain))))
        self._trials.append((len(self._sections[-1].payload), method, maps))

    def winner(self) -> Section:
        if self._trials:
            size, method, maps = min(self._trials, key=lambda trial: trial[0])
            plain, sure = self._plain, _sure(maps, self._plain)
            if sum(maps[band].saved_bits for band in maps.keys() - sure) > _SAVING_TO_TRY * 8 * size:
                self.enter(method(with_levels(plain, maps)))
            # Levels save nothing on a pixel that is copied, so for the matched method the estimate is too high.
            if sure and self._may_drop_levels and (method is matched_section or plain.samples.size <= _SMALL_TILE):
                self.enter(method(plain))
        return min(self._sections, key=lambda section: len(section.payload))


def _is_bilevel(plain: Indexed, maps: Mapping[int, LevelMap]) -> bool:
    counts = (len(maps[band].levels) if band in maps else top + 1 for band, top in enumerate(plain.tops.tolist()))
    return all(count <= 2 for count in counts)


def is_matchable(samples: Samples) -> bool:
    """Whether stretches of pixels recur, or rise evenly. Of a large picture it probes a tile's worth in the middle."""
    grid = choose_grid(*samples.shape)
    samples = np.ascontiguousarray(samples[grid.box(grid.tiles // 2).slices])
    height, width, _ = samples.shape
    detailed, ramps, repeats = fastest(probe_stretches)(samples, scattered(height * width, _PROBES))
    return repeats > _REPEATED_SHARE * detailed or ramps > _RAMP_SHARE * detailed


def _sure(maps: Mapping[int, LevelMap], plain: Indexed) -> dict[int, LevelMap]:
    height, width, _ = plain.samples.shape
    return {band: found for band, found in maps.items() if found.saved_bits > _SURE_SAVING * height * width}
