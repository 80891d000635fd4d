"""A tile's samples as the kernels see them: indices from 0 to each band's `top`."""

from typing import Any

from cython import cfunc, inline, nogil

from pillow_nncodec.native.c import Ptr, Ref, Struct, bint, cast, declare, i32, isize, readable, u8, u16, void, writable


class Raster(Struct):
    data: Ptr[u8]
    width: isize
    height: isize
    stride: isize  # samples from one pixel to the next
    sample_bytes: isize
    bands: isize
    lows: Ptr[i32]  # a sample is its band's low plus its index, modulo the sample's range
    tops: Ptr[i32]


@cfunc
def open_raster(samples: Any, first: isize, lows: Any, tops: Any, decoding: bint) -> Raster:
    """The `len(lows)` bands of `samples` that start at `first`."""
    raster = declare(Raster)
    raster.height, raster.width, raster.stride = samples.shape
    raster.sample_bytes = samples.itemsize
    raster.bands = len(lows)
    size = raster.height * raster.width * raster.stride * raster.sample_bytes
    raster.data = cast(Ptr[u8], writable(samples, size) if decoding else readable(samples, size))
    raster.data += first * raster.sample_bytes
    raster.lows = cast(Ptr[i32], readable(lows, 4 * raster.bands))
    raster.tops = cast(Ptr[i32], readable(tops, 4 * raster.bands))
    return raster


@cfunc
@inline
@nogil
def read_row(raster: Ref[Raster], band: isize, y: isize, indices: Ptr[u16]) -> void:
    stride, low = raster.stride, raster.lows[band]
    start = y * raster.width * stride + band
    if raster.sample_bytes == 1:
        narrow = raster.data + start
        for x in range(raster.width):
            indices[x] = narrow[x * stride] - low
    else:
        wide = cast(Ptr[u16], raster.data) + start
        for x in range(raster.width):
            indices[x] = wide[x * stride] - low


@cfunc
@inline
@nogil
def write_row(raster: Ref[Raster], band: isize, y: isize, indices: Ptr[u16]) -> void:
    stride, low = raster.stride, raster.lows[band]
    start = y * raster.width * stride + band
    if raster.sample_bytes == 1:
        narrow = raster.data + start
        for x in range(raster.width):
            narrow[x * stride] = indices[x] + low
    else:
        wide = cast(Ptr[u16], raster.data) + start
        for x in range(raster.width):
            wide[x * stride] = indices[x] + low
