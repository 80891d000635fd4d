"""Code one group of bands of one tile, by whichever method suits it."""

from typing import NamedTuple

import numpy as np

from pillow_nncodec.bound.encoding.fitting import can_fit, fit_weights, plain_weights
from pillow_nncodec.bound.encoding.levels import Indexed, index_plainly, skip_unused_values, snap_to_levels
from pillow_nncodec.bound.encoding.sections import Prediction, matched_section, predicted_section
from pillow_nncodec.bound.encoding.taps import stored_weights
from pillow_nncodec.bound.survey import REPETITIVE, pixel_repeats
from pillow_nncodec.container.sections import Section
from pillow_nncodec.picture import Grid, Samples


class _Effort(NamedTuple):
    points: int  # pixels that the fixed predictor is fitted to
    rounds: int  # of that fit
    history: int
    rate: int


_EFFORTS = (
    _Effort(1024, 1, 3, 0),
    _Effort(1024, 1, 3, 4),
    _Effort(2048, 1, 6, 4),
    _Effort(2048, 2, 8, 4),
    _Effort(4096, 3, 12, 4),
    _Effort(8192, 3, 16, 4),
    _Effort(16384, 4, 24, 4),
    _Effort(32768, 5, 32, 4),
    _Effort(65536, 6, 32, 4),
)
_MANY_BANDS = 16  # beyond this, the bands before explain most of a sample, and less is spent on each
_TILE_PIXELS = 1 << 19
_TILE_SAMPLES = 1 << 23
_TILE_SIDE = 1 << 13
# The predicted method's weights and streams count for much in a tile of few samples.
_TINY_TILE, _SMALL_TILE = 1024, 4096
_SMALL_FEWEST_REPEATS, _SMALL_ENOUGH_REPEATS = 0.1, 0.6
_MATCHED_SUFFICES = 0.15  # bits per sample


def choose_grid(height: int, width: int, bands: int) -> Grid:
    """Equal tiles, as square as the picture allows, for a frame with no base layer."""
    pixels = min(_TILE_PIXELS, _TILE_SAMPLES // bands)
    if height * width <= pixels and max(height, width) <= _TILE_SIDE:
        return Grid(width, height, width, height)
    return Grid.even(width, height, pixels, _TILE_SIDE)


def encode_bands(samples: Samples, effort: int, step: int = 1, finer_share: float = 0) -> Section:
    """No sample will be off by more than `step // 2`. About `finer_share` of them are coded with `step - 2`."""
    plain = index_plainly(np.ascontiguousarray(samples))
    if not plain.tops.any():
        return matched_section(plain)
    indexed = skip_unused_values(plain) if step == 1 else plain
    repeats, is_small = pixel_repeats(plain.samples), samples.size <= _SMALL_TILE
    sections = []
    if repeats > (_SMALL_FEWEST_REPEATS if is_small else REPETITIVE) or samples.size <= _TINY_TILE:
        sections.append(matched_section(indexed if step == 1 else snap_to_levels(plain, step)))
        is_sparse = 8 * len(sections[0].payload) < _MATCHED_SUFFICES * samples.size
        if is_sparse or indexed.tops.max() == 1 or (is_small and repeats > _SMALL_ENOUGH_REPEATS):
            return sections[0]
    sections.append(_predicted(indexed, _EFFORTS[effort - 1], step, finer_share))
    return min(sections, key=lambda section: len(section.payload))


def match_bands(samples: Samples) -> Section:
    """Exactly, by the matched method. On a graphic it is quick, and seldom beaten."""
    return matched_section(skip_unused_values(index_plainly(np.ascontiguousarray(samples))))


def _predicted(indexed: Indexed, effort: _Effort, step: int, finer_share: float) -> Section:
    height, width, bands = indexed.samples.shape
    history = min(effort.history, bands - 1)
    if bands > _MANY_BANDS:
        effort = effort._replace(points=effort.points // 3, rounds=1, rate=min(effort.rate, 1))
    if height * width < effort.points:
        effort = effort._replace(rounds=1)
    if can_fit(indexed.samples):
        weights = fit_weights(indexed.samples, indexed.lows, history, step, effort.points, effort.rounds)
    else:
        history = min(history, 1)
        weights = plain_weights(bands, history)
    finer_diagonals = _diagonals_holding(finer_share, width, height)
    prediction = Prediction(history, effort.rate, step, finer_diagonals, stored_weights(weights, history))
    return predicted_section(indexed, prediction)


def _diagonals_holding(share: float, width: int, height: int) -> int:
    if not share:
        return 0
    if width == 1:
        return round(share * height)
    diagonals = np.arange(width + 2 * (height - 1))
    lengths = np.minimum(diagonals >> 1, height - 1) + 1 - (np.maximum(diagonals - width + 2, 0) >> 1)
    return int(np.searchsorted(lengths.cumsum(), share * width * height)) + 1
