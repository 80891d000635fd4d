"""Bands that use only some of the values in their range are coded as indices into a list of levels (B11)."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.bound.encoding.filling_kernels import fill_with_repeats
from pillow_nncodec.bound.encoding.level_kernels import count_values, replace_values
from pillow_nncodec.picture import Samples
from pillow_nncodec.sampling import scattered_pixels

_SCREENED_PIXELS = 2048
_RAREST_GAPS = 12  # one level in this many must be followed by a gap, or skipping them saves under 0.1 bit a sample
_LEVEL_BITS = 2  # to store a level that is in use
_FILLER_BITS = 0.3  # and one that only surrounds such a level


class Indexed(NamedTuple):
    """A tile's bands. A sample is its band's low plus its index, even in a band that has `levels`."""

    samples: Samples
    lows: NDArray[np.int32]
    tops: NDArray[np.int32]
    levels: dict[int, NDArray[np.intp]]
    missing: NDArray[np.uint8] | None = None  # with one band, or as many as `samples`


class LevelMap(NamedTuple):
    """For one band. Values count from its low."""

    levels: NDArray[np.intp]
    indices: NDArray[np.intp]  # by value
    saved_bits: float = 0  # an estimate for the whole tile


def index_plainly(samples: Samples, missing: NDArray[Any] | None = None) -> Indexed:
    if missing is None or not missing.any():
        samples, missing = np.ascontiguousarray(samples), None
    else:
        samples, missing = samples.copy(), np.ascontiguousarray(missing, np.uint8)
        fill_with_repeats(samples, missing)
    # Reducing over rows first keeps NumPy's inner loops long.
    lows, highs = samples.min(0).min(0).astype(np.int32), samples.max(0).max(0).astype(np.int32)
    return Indexed(samples, lows, highs - lows, {}, missing)


def gappy_histograms(plain: Indexed) -> dict[int, NDArray[np.int32]]:
    """Those of the bands where, among a few pixels, values come up repeatedly while the next value never does."""
    rises = np.diff(np.sort(_screened_pixels(plain).T.astype(np.int32)))
    is_same, is_next = rises == 0, rises == 1
    pairs_before_gaps = is_same[:, :-1] & (rises[:, 1:] > 1)
    triples = is_same[:, :-2] & is_same[:, 1:-1]
    is_gappy = _RAREST_GAPS * (triples & pairs_before_gaps[:, 1:]).sum(1) > (triples & is_next[:, 2:]).sum(1)
    # Among very many levels none comes thrice. If there were no gaps, neighbours would be twice as common as pairs.
    is_gappy |= pairs_before_gaps.sum(1) > 2 * is_next.sum(1) + 4
    if plain.samples[:, :, 0].size <= _SCREENED_PIXELS:  # these are all the pixels, and too few may repeat to pay
        repeated = is_same.sum(1)
        distinct = rises.shape[1] + 1 - repeated
        is_gappy &= repeated * np.log2((plain.tops + 1) / distinct) > distinct
    return {band: _histogram(plain, band) for band in np.flatnonzero(is_gappy).tolist()}


def skipping_maps(histograms: Mapping[int, NDArray[np.int32]], max_error: int = 0) -> dict[int, LevelMap]:
    """For the bands where that saves bits, levels that leave out each value further than `max_error` from any in use.

    An index that is off by at most `max_error` then stands for a value that is off by the same.
    """
    maps = {}
    for band, counts in histograms.items():
        used = np.flatnonzero(counts != 0)  # several times quicker than on integers
        rises = np.minimum(np.diff(used), 2 * max_error + 1)
        places = np.concatenate([[0], rises.cumsum()])
        times = counts[used]
        if places[-1] == used[-1] or places[-1] >= times.sum():  # B9
            continue
        saved_bits = ((times - 1) * np.log2(_spacing(used) / _spacing(places))).sum()
        saved_bits -= _LEVEL_BITS * len(used) + _FILLER_BITS * (places[-1] + 1 - len(used))
        if saved_bits > 0:
            # The jump over a gap comes after the levels that surround the value below it.
            jumps = np.ones(places[-1] + 1, np.intp)
            jumps[0] = 0
            jumps[places[:-1] + np.minimum(rises, max_error + 1)] += np.diff(used) - rises
            indices = np.zeros(len(counts), np.intp)
            indices[used] = places
            maps[band] = LevelMap(jumps.cumsum(), indices, float(saved_bits))
    return maps


def snapping_maps(plain: Indexed, step: int) -> tuple[dict[int, LevelMap], bool]:
    """Move each sample by at most `step // 2`, but not its band's commonest value. Also says if any values merge."""
    maps, merges = {}, False
    for band in range(len(plain.tops)):
        counts = _histogram(plain, band)
        anchor, values = counts.argmax(), np.arange(len(counts))
        snapped = np.clip(anchor + (values - anchor + step // 2) // step * step, 0, len(counts) - 1)
        levels = np.unique(snapped[counts > 0])
        maps[band] = LevelMap(levels, np.searchsorted(levels, snapped))
        merges |= len(levels) < int(np.count_nonzero(counts))
    return maps, merges


def with_levels(plain: Indexed, maps: Mapping[int, LevelMap]) -> Indexed:
    if not maps:
        return plain
    samples, tops, levels = plain.samples.copy(), plain.tops.copy(), {}
    for band, level_map in sorted(maps.items()):
        low = plain.lows[band]
        # Indices start at the band's old low, so that they fit the sample type whatever its sign.
        replace_values(samples, band, low, level_map.indices)
        levels[band], tops[band] = level_map.levels + low, len(level_map.levels) - 1
    return Indexed(samples, plain.lows, tops, levels, plain.missing)


def _screened_pixels(plain: Indexed) -> Samples:
    """Not those that are missing in every band, which only repeat others."""
    pixels = scattered_pixels(plain.samples, _SCREENED_PIXELS)
    if plain.missing is None:
        return pixels
    is_present = (scattered_pixels(plain.missing, _SCREENED_PIXELS) == 0).any(1)
    present: Samples = pixels[is_present | ~is_present.any()]
    return present


def _spacing(levels: NDArray[np.intp]) -> NDArray[np.intp]:
    """Twice the mean distance from each level to those beside it."""
    rises = levels[1:] - levels[:-1]
    spacing: NDArray[np.intp] = np.concatenate([rises[:1], rises]) + np.concatenate([rises, rises[-1:]])
    return spacing


def _histogram(plain: Indexed, band: int) -> NDArray[np.int32]:
    samples, place = plain.samples, band
    if plain.missing is not None:
        is_counted = plain.missing[:, :, min(band, plain.missing.shape[2] - 1)] == 0
        is_counted[0, 0] = True  # it holds a value of the band's, even if all are missing
        samples, place = samples[:, :, band][is_counted].reshape(1, -1, 1), 0
    counts: NDArray[np.int32] = count_values(samples, place, plain.lows[band], plain.tops[band])
    return counts
