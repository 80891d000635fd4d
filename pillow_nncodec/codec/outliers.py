"""Hot pixels and "no data" marks, which stretch the range that `quality` is relative to."""

import numpy as np

from pillow_nncodec.picture import Samples
from pillow_nncodec.sampling import scattered_pixels

_SURVEYED_PIXELS = 2048
_TAIL = 0.005  # the share of samples at each end that may be strays
_STRETCH = 8  # costs 18 dB
_FEW_PIXELS, _FEW_SHARE = 4, 0.0005  # more than both are the subject, such as cells on a dark ground


def without_outliers(samples: Samples) -> Samples | None:
    """The samples clipped to each band's usual range, or None if no band reaches far beyond that."""
    lows, highs = samples.min(axis=0).min(axis=0), samples.max(axis=0).max(axis=0)
    ranked = np.sort(scattered_pixels(samples, _SURVEYED_PIXELS), axis=0)
    # A mark may cover any share of the picture, but it is the lowest or the highest value.
    first, end = (ranked == lows).sum(axis=0), (ranked < highs).sum(axis=0)
    tail = np.ceil((end - first) * _TAIL).astype(np.intp)
    ranks = np.stack([first + tail, end - 1 - tail])
    usual_lows, usual_highs = np.take_along_axis(ranked, ranks.clip(0, len(ranked) - 1), axis=0)
    is_known = ranks[0] < ranks[1]
    is_stretched = is_known & (highs.astype(int) - lows > _STRETCH * (usual_highs.astype(int) - usual_lows))
    for band in np.flatnonzero(is_stretched):
        plane, low, high = samples[:, :, band], int(usual_lows[band]), int(usual_highs[band])
        is_far = (plane < 2 * low - high) | (plane > 2 * high - low)
        strays = np.count_nonzero(is_far & (plane != lows[band]) & (plane != highs[band]))
        is_stretched[band] = strays <= max(_FEW_PIXELS, _FEW_SHARE * plane.size)
    if not is_stretched.any():
        return None
    clipped: Samples = samples.clip(
        np.where(is_stretched, usual_lows, lows), np.where(is_stretched, usual_highs, highs)
    )
    return clipped
