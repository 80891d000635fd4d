"""Whether a picture is made of repeated pixels, as graphics and masks are, judged from a few of them."""

import numpy as np

from pillow_nncodec.picture import Samples
from pillow_nncodec.sampling import scattered_points

REPETITIVE = 0.5  # `pixel_repeats` from which the matched method has a chance
_SURVEYED_PIXELS = 512


def pixel_repeats(samples: Samples) -> float:
    """From 0 to 1: how often pixels equal a neighbour, or each other, beyond what chance gives a photograph."""
    height, width, bands = samples.shape
    rows, columns = scattered_points(height, width, _SURVEYED_PIXELS)
    here = _pixels_at(samples, rows, columns)
    equal = np.zeros(len(here), bool)
    if height > 1:
        equal |= here == _pixels_at(samples, rows - 1, columns)
    if width > 1:
        equal |= here == _pixels_at(samples, rows, columns - 1)
    same, distinct = np.count_nonzero(equal) / len(here), len(set(here.tolist())) / len(here)
    if bands == 1:
        return float(max(1.5 * same - 0.5, 1 - 16 * distinct, 0))
    return float(max(same, 1 - 1.2 * distinct))


def is_repetitive(samples: Samples) -> bool:
    return pixel_repeats(samples) > REPETITIVE


def _pixels_at(samples: Samples, rows: Samples, columns: Samples) -> Samples:
    """Each pixel as one item, so that it compares as a whole."""
    return np.ascontiguousarray(samples[rows, columns]).view(f"V{samples.shape[2] * samples.itemsize}").ravel()
