"""Pick a few pixels that stand for a whole picture, the same ones every time."""

from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Samples: TypeAlias = NDArray[Any]  # (height, width, bands)
_GOLDEN_SHARE = 40503  # of 65,536
_FEW_POINTS = 1 << 13


def scattered(length: int, count: int) -> NDArray[np.intp]:
    """Up to `count` places below `length`: one from each equal stretch, and in no step with any pattern."""
    if count >= length:
        return np.arange(length)
    steps = np.arange(count)
    return ((steps + (steps * steps * _GOLDEN_SHARE & 0xFFFF) / 65536) * (length / count)).astype(np.intp)


def scattered_points(height: int, width: int, count: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The rows and columns of up to `count` pixels. They are read-only, as tiles and small pictures share them."""
    return (_remembered_points if count <= _FEW_POINTS else _points)(height, width, count)


def _points(height: int, width: int, count: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    rows, columns = np.divmod(scattered(height * width, count), width)
    rows.flags.writeable = columns.flags.writeable = False
    return rows, columns


_remembered_points = lru_cache(16)(_points)


def scattered_pixels(samples: Samples, count: int) -> Samples:
    """Up to `count` pixels as (pixels, bands). It may be a view of `samples`."""
    height, width, bands = samples.shape
    if count >= height * width:
        return samples.reshape(-1, bands)
    if samples.flags.c_contiguous:  # `take` is several times quicker than indexing
        return samples.reshape(-1, bands).take(scattered(height * width, count), axis=0)
    return samples[scattered_points(height, width, count)]


def scattered_strips(samples: Samples, pixels: int) -> Samples:
    """Strips from all over the picture, stacked: about `pixels` in all."""
    height, width = samples.shape[:2]
    rows, columns = min(height, 32), min(width, 512)
    count = max(min(pixels, height * width) // (rows * columns), 1)
    tops = scattered(height - rows + 1, count)
    lefts = np.arange(len(tops)) * 317 % (width - columns + 1)
    return np.concatenate([samples[y : y + rows, x : x + columns] for y, x in zip(tops, lefts, strict=True)])
