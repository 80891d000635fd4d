"""What a few scattered pixels say about a picture."""

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.picture import Samples

_GOLDEN_RATIO = (5**0.5 - 1) / 2
_SURVEYED_PIXELS = 512


def scattered(samples: Samples, count: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Rows and columns of up to `count` pixels, spread evenly but in no pattern that a picture would share."""
    height, width, _ = samples.shape
    pixels = height * width
    if count >= pixels:
        return np.divmod(np.arange(pixels), width)
    order = np.arange(count)
    return np.divmod(((order + order**2 * _GOLDEN_RATIO % 1) * (pixels / count)).astype(np.intp), width)


def repetition(samples: Samples) -> float:
    """From 0 to 1: how often pixels equal a neighbour, or each other, beyond what chance gives a photograph."""
    rows, columns = scattered(samples, _SURVEYED_PIXELS)
    here = samples[rows, columns]
    neighbours = [samples[rows - 1, columns]] * (len(samples) > 1) + [samples[rows, columns - 1]] * (
        samples.shape[1] > 1
    )
    same = float(np.any([(here == neighbour).all(1) for neighbour in neighbours], 0).mean())
    distinct = len(np.unique(np.ascontiguousarray(here).view(f"V{here[0].nbytes}"))) / len(here)
    if samples.shape[2] == 1:
        return max(1.5 * same - 0.5, 1 - 16 * distinct, 0)
    return max(same, 1 - 1.2 * distinct)


def is_repetitive(samples: Samples) -> bool:
    """Whether the matched method has a chance."""
    return repetition(samples) > 0.5
