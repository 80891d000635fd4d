"""Bands that use only some of the values in their range are coded as indices into a list of levels."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.picture import Samples
from pillow_nncodec.sampling import scattered_pixels

_SCREENED_PIXELS = 2048
_WORTHWHILE_BITS = 0.3  # per sample; uneven levels also disturb prediction


class Indexed(NamedTuple):
    """A tile's bands, with the samples of those in `levels` replaced by their indices."""

    samples: Samples
    lows: NDArray[np.int32]  # a sample is its band's low plus its index
    tops: NDArray[np.int32]  # the highest indices
    levels: dict[int, NDArray[np.int64]]


def index_plainly(samples: Samples) -> Indexed:
    # Reducing over rows first keeps NumPy's inner loops long.
    lows, highs = samples.min(0).min(0).astype(np.int32), samples.max(0).max(0).astype(np.int32)
    return Indexed(samples, lows, highs - lows, {})


def skip_unused_values(plain: Indexed) -> Indexed:
    """Lossless."""
    tables = {}
    for band in _gappy_bands(plain):
        counts = _histogram(plain, band)
        used = np.flatnonzero(counts)
        gap_bits = np.log2(np.gradient(used))
        if ((counts[used] - 1) * gap_bits).sum() - 2 * len(used) > _WORTHWHILE_BITS * counts.sum():
            tables[band] = counts, np.arange(len(counts))
    return _remap(plain, tables)


def snap_to_levels(plain: Indexed, step: int) -> Indexed:
    """Move each sample by at most `step // 2`. A band's commonest value stays as it is."""
    tables = {}
    for band in range(len(plain.tops)):
        counts = _histogram(plain, band)
        anchor, values = counts.argmax(), np.arange(len(counts))
        snapped = np.clip(anchor + (values - anchor + step // 2) // step * step, 0, len(counts) - 1)
        tables[band] = counts, snapped
    return _remap(plain, tables)


def _histogram(plain: Indexed, band: int) -> NDArray[np.intp]:
    return np.bincount(np.subtract(plain.samples[:, :, band], plain.lows[band], dtype=np.intp).ravel())


def _gappy_bands(plain: Indexed) -> list[int]:
    """Those where, in a sample, many values come up repeatedly while the next value never does."""
    picked = scattered_pixels(plain.samples, _SCREENED_PIXELS)
    rises = np.diff(np.sort(picked.T.astype(np.int32)))
    after_repeats = rises[:, 2:] * ((rises[:, :-2] == 0) & (rises[:, 1:-1] == 0))
    bands: list[int] = np.flatnonzero(4 * (after_repeats > 1).sum(1) > (after_repeats == 1).sum(1)).tolist()
    return bands


def _remap(plain: Indexed, tables: dict[int, tuple[NDArray[np.intp], NDArray[np.intp]]]) -> Indexed:
    """`tables` gives a band's histogram, and the level for each of its bins."""
    if not tables:
        return plain
    samples, lows, tops = plain.samples.copy(), plain.lows.copy(), plain.tops.copy()
    levels = {}
    for band, (counts, snapped) in tables.items():
        used = np.unique(snapped[counts > 0])
        levels[band] = used + lows[band]
        # Indices start at the band's old low, so that they fit the sample type whatever its sign.
        indices = (np.searchsorted(used, snapped) + lows[band]).astype(samples.dtype)
        samples[:, :, band] = indices.take(np.subtract(samples[:, :, band], lows[band], dtype=np.intp))
        tops[band] = len(used) - 1
    return Indexed(samples, lows, tops, levels)
