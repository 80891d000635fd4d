"""Which pixels look like a photograph's: unlike those to the west and the north, and yet close to one of them."""

from typing import Any, Final

import numpy as np
from cython import cfunc, inline, nogil

from pillow_nncodec.core.interface import INT16, UINT8, UINT16
from pillow_nncodec.native.arithmetic import magnitude
from pillow_nncodec.native.c import Ptr, bint, cast, i16, i32, isize, strided, u8, writable

CLOSE: Final = 24  # of 255. The smoothed edges of letters mostly take larger steps


@cfunc
@inline
@nogil
def sample_at(at: Ptr[u8], sample_type: i32) -> i32:
    if sample_type == UINT8:
        return at[0]
    wide: i32 = cast(Ptr[i16], at)[0]
    return wide & 0xFFFF if sample_type == UINT16 else wide


@cfunc
@inline
@nogil
def distance(at: Ptr[u8], other: Ptr[u8], bands: isize, band_stride: isize, sample_type: i32) -> i32:
    """The largest in any band."""
    most: i32 = 0
    for band in range(bands):
        step = sample_at(at + band * band_stride, sample_type) - sample_at(other + band * band_stride, sample_type)
        most = max(most, magnitude(step))
    return most


@cfunc
@inline
@nogil
def is_grainy(at: Ptr[u8], down: isize, across: isize, bands: isize, band_stride: isize, sample_type: i32) -> bint:
    west = distance(at, at - across, bands, band_stride, sample_type)
    close: i32 = CLOSE if sample_type == UINT8 else CLOSE << 8
    return west > 0 and 0 < min(west, distance(at, at - down, bands, band_stride, sample_type)) <= close


def grain(samples: Any, step: isize) -> Any:
    """For every `step`th pixel of every such row. The first row and column, which lack a neighbour, take the next's."""
    height: isize = -(-samples.shape[0] // step)
    width: isize = -(-samples.shape[1] // step)
    bands: isize = samples.shape[2]
    down: isize = samples.strides[0]
    across: isize = samples.strides[1]
    band_stride: isize = samples.strides[2]
    sample_type: i32 = UINT8 if samples.itemsize == 1 else UINT16 if samples.dtype.kind == "u" else INT16
    if min(samples.shape[:2]) < 2 or samples.itemsize > 2:
        raise ValueError("it needs two rows and two columns, of 8 or 16 bits")
    data, mask = cast(Ptr[u8], strided(samples, False)), np.empty((height, width), bool)
    marks = cast(Ptr[u8], writable(mask, height * width))
    with nogil:
        for y in range(height):
            for x in range(width):
                at = data + max(y * step, 1) * down + max(x * step, 1) * across
                # The usual case, with constants. Alpha says little.
                if bands >= 3 and band_stride == 1 and sample_type == UINT8:
                    marks[y * width + x] = is_grainy(at, down, across, 3, 1, UINT8)
                else:
                    marks[y * width + x] = is_grainy(at, down, across, bands, band_stride, sample_type)
    return mask
