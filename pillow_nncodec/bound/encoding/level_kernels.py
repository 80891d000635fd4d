"""Passes over one band of a C-contiguous tile, which NumPy would first widen to 64 bits."""

from typing import Any

import numpy as np
from cython import cfunc, inline, nogil

from pillow_nncodec.native.c import Ptr, bint, cast, i32, isize, readable, sizeof, u8, u16, writable


@cfunc
@inline
@nogil
def offset_at(data: Ptr[u8], at: isize, is_wide: bint, low: i32, top: i32) -> isize:
    """The sample less `low`. The limit matters only if another thread changes the caller's array."""
    offset: u16 = (cast(Ptr[u16], data)[at] if is_wide else data[at]) - low
    return min(offset, top)


def count_values(samples: Any, band: isize, low: i32, top: i32) -> Any:
    """How often each value from `low` to `low + top` occurs."""
    histogram = np.zeros(top + 1, np.int32)
    counts = cast(Ptr[i32], writable(histogram, (top + 1) * sizeof(i32)))
    data = cast(Ptr[u8], readable(samples, samples.nbytes))
    bands: isize = samples.shape[2]
    pixels: isize = samples.size // bands
    is_wide: bint = samples.itemsize == 2
    with nogil:
        for pixel in range(pixels):
            counts[offset_at(data, pixel * bands + band, is_wide, low, top)] += 1
    return histogram


def replace_values(samples: Any, band: isize, low: i32, table: Any) -> None:
    """In place, each sample becomes `low + table[sample - low]`."""
    top: i32 = len(table) - 1
    indices = cast(Ptr[isize], readable(table, (top + 1) * sizeof(isize)))
    data = cast(Ptr[u8], writable(samples, samples.nbytes))
    bands: isize = samples.shape[2]
    pixels: isize = samples.size // bands
    is_wide: bint = samples.itemsize == 2
    with nogil:
        for pixel in range(pixels):
            at = pixel * bands + band
            value: u16 = low + indices[offset_at(data, at, is_wide, low, top)]
            if is_wide:
                cast(Ptr[u16], data)[at] = value
            else:
                data[at] = value
