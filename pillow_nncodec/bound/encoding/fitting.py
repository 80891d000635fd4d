"""Least-squares weights for the fixed predictor."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.bound.constants import WEIGHT_BITS
from pillow_nncodec.bound.encoding.taps import Tap, taps_for
from pillow_nncodec.picture import Samples
from pillow_nncodec.sampling import scattered_points

_NORTH, _WEST = Tap(0, 0, -1), Tap(0, -1, 0)
_ONE = 1 << WEIGHT_BITS
_OWN_FEATURES = len(taps_for(0)) - 1
_FEWEST_POINTS = 200  # below this, fitted weights cost more than they save
_NOISE_SHARE = np.float32(0.7)
_VALUES_AT_ONCE = 1 << 18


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
    """Weights from about `points` pixels, for neighbours that will have been quantised by `step`."""
    bands, taps = samples.shape[2], taps_for(history)
    around = _neighbours(samples, lows, points, history, step)
    basis = _basis(history)
    weights = np.zeros((bands, len(taps) + 1), np.int32)
    at_once = max(1, _VALUES_AT_ONCE // (len(taps) * around[0, 0].shape[1]))
    for first in range(0, bands, at_once):
        end = min(first + at_once, bands)
        inputs = np.stack([around[dx, dy][history + first - back : history + end - back] for back, dx, dy in taps], 1)
        north = around[0, -1][history + first : history + end]
        target = around[None][first:end] - north
        usable = np.arange(first, end)[:, None] >= (np.abs(basis) * [tap.back for tap in taps]).max(1)
        features = (basis * usable[:, :, None]).astype(np.float32) @ inputs
        solution, bias = _solve(features, target, step, rounds)
        weights[first:end, :-1] = solution @ basis
        weights[first:end, -1] = bias
    weights[:, taps.index(_NORTH)] += _ONE
    return weights


def _neighbours(
    samples: Samples, lows: NDArray[np.int32], points: int, history: int, step: int
) -> dict[tuple[int, int] | None, NDArray[np.float32]]:
    """For each offset, a (history + bands, points) array of indices; under None, those to be predicted."""
    if samples.shape[1] == 1:
        samples = samples.transpose(1, 0, 2)
    height, width, bands = samples.shape
    rows, columns = scattered_points(height, width, points)
    offsets = list(dict.fromkeys([(0, 0), *(tap[1:] for tap in taps_for(history))]))
    dx, dy = np.array(offsets).T[:, :, None]
    # As in the decoder, a tap outside the tile slides along its diagonal.
    diagonals = (columns + 2 * rows + (dx + 2 * dy)).clip(0, width + 2 * height - 3)
    y = (rows + dy).clip(np.maximum(diagonals - width + 2, 0) >> 1, np.minimum(diagonals >> 1, height - 1))
    pixels = samples.reshape(-1, bands).take(y * (width - 2) + diagonals, 0)
    values = np.zeros((len(offsets), history + bands, len(rows)), np.float32)
    indices = values[:, history:]
    np.subtract(pixels.transpose(0, 2, 1), lows[:, None], out=indices, dtype=np.float32)
    found: dict[tuple[int, int] | None, NDArray[np.float32]] = {None: indices[0].copy()}
    if step > 1:
        indices += (
            np.random.default_rng(0).integers(-(step // 2), step // 2 + 1, indices.shape, np.int16) * _NOISE_SHARE
        )
    found.update(zip(offsets, values, strict=True))
    return found


@cache
def _basis(history: int) -> NDArray[np.int32]:
    """Features as sums of taps. They are differences, so that rounding a weight shifts no level."""
    taps = taps_for(history)
    rows = []
    for tap in sorted(taps, key=lambda tap: tap.back):
        if tap.back == 0:
            terms = {tap: 1, _NORTH: -1}
        elif tap.dx or tap.dy:
            terms = {tap: 1, Tap(tap.back, 0, 0): -1}
        elif tap.back > 1:
            terms = {tap: 1, Tap(tap.back - 1, 0, 0): -1}
        else:
            terms = {tap: 1, _NORTH: -1}
            rows.append([int(other == tap) for other in taps])
        if tap != _NORTH:
            rows.append([terms.get(other, 0) for other in taps])
    return np.array(rows, np.int32)


def _solve(
    features: NDArray[np.float32], target: NDArray[np.float32], step: int, rounds: int
) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Pixels with large errors count for less, as they do in the size of the file. Each round finds them anew."""
    count = features.shape[1]
    design = np.empty((len(features), count + 2, features.shape[2]))
    design[:, :count], design[:, count], design[:, count + 1] = features, 1, target
    activity = np.abs(features[:, :_OWN_FEATURES]).mean(1)
    spread = np.sqrt(activity + 0.1 * activity.mean(1, keepdims=True) + step)
    for _ in range(rounds):
        weighted = design / spread[:, None]
        products = weighted @ weighted.transpose(0, 2, 1)
        system, moments = products[:, :-1, :-1] + np.eye(count + 1), products[:, :-1, -1]
        solution = np.linalg.solve(system, moments[:, :, None])[:, :, 0]
        misses = np.abs(target - (solution[:, None] @ design[:, :-1])[:, 0])
        spread = misses + 0.1 * (activity + misses.mean(1, keepdims=True)) + step / 2
    weights = np.rint(np.clip(solution[:, :-1], -8, 8) * _ONE)
    bias = (moments[:, -1] - (system[:, -1, :-1] * weights).sum(1) / _ONE) / system[:, -1, -1]
    return weights.astype(np.int32), np.rint(16 * bias).astype(np.int32)
