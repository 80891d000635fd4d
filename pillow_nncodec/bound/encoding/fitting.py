"""Weights for the fixed filter, as (bands, taps + 1) with the bias last."""

from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.bound.constants import WEIGHT_BITS
from pillow_nncodec.bound.encoding.filling_kernels import fill_smoothly
from pillow_nncodec.bound.encoding.fitting_vector_kernels import fit_features
from pillow_nncodec.bound.encoding.levels import Indexed
from pillow_nncodec.bound.encoding.taps import Tap, taps_for
from pillow_nncodec.native.dispatch import fastest
from pillow_nncodec.picture import Samples
from pillow_nncodec.sampling import scattered_points

_NORTH, _WEST = Tap(0, 0, -1), Tap(0, -1, 0)
_ONE = 1 << WEIGHT_BITS
_FEWEST_POINTS = 200  # below this, fitted weights cost more than they save
_REMEMBERED_PIXELS = 64 * 64  # icons and chunks come in crowds of one size, and finding their places is slow
_LEAST_SHARE = 1 / 8  # of the samples being present, that more points make up for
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


def fit_weights(indexed: Indexed, history: int, step: int, points: int, rounds: int) -> NDArray[np.int32]:
    """From about `points` pixels, for neighbours that will have been quantised by `step`."""
    samples, missing, features = indexed.samples, indexed.missing, _features(history)
    height, width, bands = samples.shape
    if missing is None:
        is_small = height * width <= _REMEMBERED_PIXELS
        places, usable = (_remembered_places if is_small else _places)(height, width, history, points), None
    else:
        places, usable, taps_holes = _places_among(missing, history, points, bands)
        if taps_holes:
            samples = samples.copy()
            fill_smoothly(samples, missing)  # which is about what the decoder's guesses will be
    values = _gather(samples, indexed.lows, places, step)
    band = np.arange(bands, dtype=np.int32)
    pairs = np.where(features.backs < 0, -1, features.slots * bands - features.backs + band[:, None, None])
    counts = np.searchsorted(features.backs[:-1].max(1), band, "right").astype(np.int32)
    fitted = fastest(fit_features)(values.reshape(-1, values.shape[2]), pairs, counts, counts[0], step, rounds, usable)
    weights = np.column_stack([fitted[:, :-1] @ features.to_taps, fitted[:, -1]])  # in integers, so with no BLAS
    weights[:, taps_for(history).index(_NORTH)] += _ONE
    return weights


def _places(height: int, width: int, history: int, points: int) -> NDArray[np.intp]:
    """The numbers of the pixels to gather, as (offsets, points). The first offset is the pixel itself."""
    if width == 1:
        height, width = width, height
    rows, columns = scattered_points(height, width, points)
    dx, dy = _features(history).offsets
    # B16: a tap outside the tile slides along its diagonal.
    diagonals = np.minimum(np.maximum(columns + 2 * rows + (dx + 2 * dy), 0), width + 2 * height - 3)
    y = np.maximum(rows + dy, np.maximum(diagonals - (width - 2), 0) >> 1)
    y = np.minimum(y, np.minimum(diagonals >> 1, height - 1))
    places: NDArray[np.intp] = y * (width - 2) + diagonals
    return places


_remembered_places = lru_cache(4)(_places)


def _places_among(
    missing: NDArray[np.uint8], history: int, points: int, bands: int
) -> tuple[NDArray[np.intp], NDArray[np.float32], bool]:
    """Also whether each band may use each point: if its neighbours are present, or where few are, if it is itself.

    Last, whether a point that is used may have a tap in a hole.
    """
    height, width, mask_bands = missing.shape
    share = 1 - np.count_nonzero(missing) / missing.size
    places = _places(height, width, history, int(points / max(share, _LEAST_SHARE)))
    flat = missing.reshape(-1, mask_bands)
    useful = (flat.take(places[0], 0) == 0).any(1)
    places = places[:, useful | ~useful.any()]
    is_present = flat.take(places, 0) == 0
    is_inside = is_present.all(0)
    has_enough = 4 * is_inside.sum(0) > is_present[0].sum(0)
    usable = np.broadcast_to(np.where(has_enough, is_inside, is_present[0]), (len(is_inside), bands))
    return places, usable.T.astype(np.float32, order="C"), mask_bands > 1 or not has_enough.all()


def _gather(samples: Samples, lows: NDArray[np.int32], places: NDArray[np.intp], step: int) -> NDArray[np.float32]:
    """Indices as (offsets + 1, bands, points). The last row is the target."""
    bands = samples.shape[2]
    pixels = samples.reshape(-1, bands).take(places, 0)
    values = np.empty((len(places) + 1, bands, places.shape[1]), np.float32)
    values[:-1] = pixels.transpose(0, 2, 1)
    values[:-1] -= lows[:, None].astype(np.float32)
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
