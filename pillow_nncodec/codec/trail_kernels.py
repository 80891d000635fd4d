"""The detail that a lossy frame of 8-bit samples invents in each cell, beside the true detail that can hide it."""

from typing import Any

import numpy as np
from cython import nogil

from pillow_nncodec.native.c import Ptr, bint, cast, f32, i32, isize, readable, sizeof, u8, writable


def invented_and_true_detail(samples: Any, decoded: Any, cells: Any, side: isize, has_alpha: bint) -> Any:
    """Two rows of mean squares, for the cells of these numbers in raster order.

    The first is the mean of the error times the decoded detail. Blurring leaves that near 0, and ringing does not.
    Colour under a transparent pixel has no error.
    """
    height: isize = samples.shape[0]
    width: isize = samples.shape[1]
    bands: isize = samples.shape[2]
    count: isize = len(cells)
    columns = (width + side - 1) // side
    wanted = cast(Ptr[u8], readable(samples, height * width * bands))
    shown = cast(Ptr[u8], readable(decoded, height * width * bands))
    places = cast(Ptr[isize], readable(cells, count * sizeof(isize)))
    result = np.zeros((2, count), np.float32)
    out = cast(Ptr[f32], writable(result, 2 * count * sizeof(f32)))
    with nogil:
        for cell in range(count):
            top, left = places[cell] // columns * side, places[cell] % columns * side
            bottom, right = min(top + side, height), min(left + side, width)
            share: f32 = 1.0 / ((bottom - top) * (right - left))
            for band in range(bands):
                total: i32 = 0
                squares: i32 = 0
                errors: i32 = 0
                products: i32 = 0
                for y in range(top, bottom):
                    for x in range(left, right):
                        at = (y * width + x) * bands
                        sample: i32 = wanted[at + band]
                        error: i32 = 0 if has_alpha and not wanted[at + bands - 1] else shown[at + band] - sample
                        total += sample
                        squares += sample * sample
                        errors += error
                        products += error * (sample + error)
                mean = total * share
                out[cell] += (products - errors * mean) * share / bands
                out[count + cell] += (squares - total * mean) * share / bands
    return result
