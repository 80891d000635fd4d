"""The predicted method's settings for a tile."""

from typing import NamedTuple

import numpy as np

from pillow_nncodec.bound.encoding.fitting import can_fit, fit_weights, plain_weights
from pillow_nncodec.bound.encoding.levels import Indexed
from pillow_nncodec.bound.encoding.sections import Prediction
from pillow_nncodec.bound.encoding.taps import stored_weights


class _Effort(NamedTuple):
    points: int  # pixels that the fixed filter is fitted to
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


def choose_prediction(indexed: Indexed, effort: int, step: int, finer_share: float) -> Prediction:
    """About `finer_share` of the samples get `step - 2`, and with a share of 1 all do."""
    height, width, bands = indexed.samples.shape
    points, rounds, history, rate = _EFFORTS[effort - 1]
    if bands > _MANY_BANDS and step > 1:  # rounding drowns what the furthest bands would add
        points, history = points * 3 // 4, max(history * 2 // 3, 3)
    history = min(history, bands - 1)
    if bands > _MANY_BANDS:
        points, rounds, rate = points // 3, 1, min(rate, 1)
    if height * width < points:
        rounds = 1
    if can_fit(indexed.samples):
        fitted_step = step - 2 if finer_share == 1 else step
        weights = fit_weights(indexed, history, fitted_step, points, rounds)
    else:
        history = min(history, 1)
        weights = plain_weights(bands, history)
    finer_diagonals = _diagonals_holding(finer_share, width, height)
    return Prediction(history, rate, step, finer_diagonals, stored_weights(weights, history))


def _diagonals_holding(share: float, width: int, height: int) -> int:
    if not share:
        return 0
    if width == 1:
        return round(share * height)
    diagonals = np.arange(width + 2 * (height - 1))
    lengths = np.minimum(diagonals >> 1, height - 1) + 1 - (np.maximum(diagonals - width + 2, 0) >> 1)
    return int(np.searchsorted(lengths.cumsum(), share * width * height)) + 1
