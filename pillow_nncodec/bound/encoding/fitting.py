"""Weights for the fixed filter, as (bands, taps + 1) with the bias last."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.bound.constants import WEIGHT_BITS
from pillow_nncodec.bound.encoding.fitting_vector_kernels import fit_features
from pillow_nncodec.bound.encoding.taps import Tap, taps_for
from pillow_nncodec.native.dispatch import fastest
from pillow_nncodec.picture import Samples
from pillow_nncodec.sampling import scattered_points

_NORTH, _WEST = Tap(0, 0, -1), Tap(0, -1, 0)
_ONE = 1 << WEIGHT_BITS
_FEWEST_POINTS = 200  # below this, fitted weights cost more than they save
_NOISE_SHARE = np.float32(0.7)  # of a uniform quantisation error; flat parts have less


class _Features(NamedTuple):
    """Differences of taps, so that rounding a weight shifts no brightness. Those that look least far back are first."""

    offsets: NDArray[np.intp]  # (2, offsets, 1): dx and dy of each pixel that is gathered. One more holds the target
    slots: NDArray[np.int32]  # (features + 1, 2): the offset of each feature's two terms, and last the target's
    backs: NDArray[np.int32]  # likewise their bands back. A term of -1 is absent
    to_taps: NDArray[np.int32]  # (features, taps)


def plain_weights(bands: int, history: int) -> NDArray[np.int32]:
    """The mean of west and north, moved as the band before moved."""
    chosen = {_NORTH: _ONE // 2, _WEST: _ONE // 2}
    if history:
        chosen |= {Tap(1, 0, 0): _ONE, Tap(1, 0, -1): -_ONE // 2, Tap(1, -1, 0): -_ONE // 2}
    return np.tile(np.array([*(chosen.get(tap, 0) for tap in taps_for(history)), 0], np.int32), (bands, 1))


def can_fit(samples: Samples) -> bool:
    return bool(samples.shape[0] * samples.shape[1] >= _FEWEST_POINTS)


def fit_weights(
    samples: Samples, lows: NDArray[np.int32], history: int, step: int, points: int, rounds: int
) -> NDArray[np.int32]:
    """From about `points` pixels, for neighbours that will have been quantised by `step`."""
    bands, features = samples.shape[2], _features(history)
    values = _gather(samples, lows, features.offsets, points, step)
    band = np.arange(bands, dtype=np.int32)
    pairs = np.where(features.backs < 0, -1, features.slots * bands - features.backs + band[:, None, None])
    counts = np.searchsorted(features.backs[:-1].max(1), band, "right").astype(np.int32)
    fitted = fastest(fit_features)(values.reshape(-1, values.shape[2]), pairs, counts, counts[0], step, rounds)
    weights = np.column_stack([fitted[:, :-1] @ features.to_taps, fitted[:, -1]])  # in integers, so with no BLAS
    weights[:, taps_for(history).index(_NORTH)] += _ONE
    return weights


def _gather(
    samples: Samples, lows: NDArray[np.int32], offsets: NDArray[np.intp], points: int, step: int
) -> NDArray[np.float32]:
    """Indices as (offsets + 1, bands, points). The first offset is the pixel itself, and the last row its target."""
    if samples.shape[1] == 1:
        samples = samples.transpose(1, 0, 2)
    height, width, bands = samples.shape
    rows, columns = scattered_points(height, width, points)
    dx, dy = offsets
    # B16: a tap outside the tile slides along its diagonal.
    diagonals = np.minimum(np.maximum(columns + 2 * rows + (dx + 2 * dy), 0), width + 2 * height - 3)
    y = np.maximum(rows + dy, np.maximum(diagonals - (width - 2), 0) >> 1)
    y = np.minimum(y, np.minimum(diagonals >> 1, height - 1))
    pixels = samples.reshape(-1, bands).take(y * (width - 2) + diagonals, 0)
    values = np.empty((len(dx) + 1, bands, len(rows)), np.float32)
    np.subtract(pixels.transpose(0, 2, 1), lows[:, None], out=values[:-1], dtype=np.float32)
    values[-1] = values[0]
    if step > 1:
        noise = np.random.default_rng(0).integers(-(step // 2), step // 2 + 1, values[:-1].shape, np.int16)
        values[:-1] += noise * _NOISE_SHARE
    return values


@cache
def _features(history: int) -> _Features:
    taps = taps_for(history)
    terms: list[tuple[Tap, Tap | None]] = []
    for tap in sorted(taps, key=lambda tap: tap.back):
        if tap.back and (tap.dx or tap.dy):
            terms.append((tap, Tap(tap.back, 0, 0)))
        elif tap.back > 1:
            terms.append((tap, Tap(tap.back - 1, 0, 0)))
        elif tap.back == 1:
            terms += [(tap, None), (tap, _NORTH)]
        elif tap != _NORTH:
            terms.append((tap, _NORTH))
    offsets = list(dict.fromkeys([(0, 0), *((tap.dx, tap.dy) for tap in taps)]))
    slots = [[offsets.index((tap.dx, tap.dy)) if tap else 0 for tap in pair] for pair in terms]
    backs = [[tap.back if tap else -1 for tap in pair] for pair in terms]
    return _Features(
        np.array(offsets).T[:, :, None],
        np.array([*slots, [len(offsets), offsets.index((_NORTH.dx, _NORTH.dy))]], np.int32),
        np.array([*backs, [0, 0]], np.int32),
        np.array([[(tap == added) - (tap == taken) for tap in taps] for added, taken in terms], np.int32),
    )
