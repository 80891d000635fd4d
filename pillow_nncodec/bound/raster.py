"""A tile's samples as the kernels see them: indices from 0 to each band's `top`."""

from typing import Any

from cython import cfunc, inline, nogil

from pillow_nncodec.native.arithmetic import clamp
from pillow_nncodec.native.c import (
    NULL,
    Ptr,
    Ref,
    Struct,
    bint,
    cast,
    declare,
    i16,
    i32,
    isize,
    readable,
    u8,
    u16,
    void,
    writable,
)


class Raster(Struct):
    data: Ptr[u8]
    width: isize
    height: isize
    stride: isize  # samples from one pixel to the next
    sample_bytes: isize
    bands: isize
    lows: Ptr[i32]  # a value is its band's low plus its level, modulo 2**16
    tops: Ptr[i32]
    # Only for decoding; see `layout.Bands`.
    level_starts: Ptr[i32]
    levels: Ptr[u16]
    correction_step: i32
    lowest: i32
    highest: i32


@cfunc
def open_raster(tile: Any, decoding: bint) -> Raster:
    raster = declare(Raster)
    samples, ranges = tile.samples, tile.ranges
    raster.height, raster.width, raster.stride = samples.shape
    raster.sample_bytes = samples.itemsize
    raster.bands = len(ranges.lows)
    size = raster.height * raster.width * raster.stride * raster.sample_bytes
    raster.data = cast(Ptr[u8], writable(samples, size) if decoding else readable(samples, size))
    raster.data += cast(isize, tile.first) * raster.sample_bytes
    raster.lows = cast(Ptr[i32], readable(ranges.lows, 4 * raster.bands))
    raster.tops = cast(Ptr[i32], readable(ranges.tops, 4 * raster.bands))
    raster.level_starts, raster.levels = NULL, NULL
    if tile.levels is not None:
        raster.level_starts = cast(Ptr[i32], readable(tile.levels.starts, 4 * raster.bands))
        raster.levels = cast(Ptr[u16], readable(tile.levels.table, 2 * len(tile.levels.table)))
    raster.correction_step = tile.correction_step
    raster.lowest, raster.highest = tile.span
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
@nogil
def write_row(raster: Ref[Raster], band: isize, y: isize, indices: Ptr[u16]) -> void:
    """Overwrites `indices`, none of which may be above the band's top."""
    width, stride, low = raster.width, raster.stride, raster.lows[band]
    start = y * width * stride + band
    narrow, wide = raster.data + start, cast(Ptr[u16], raster.data) + start * (raster.sample_bytes - 1)
    if raster.levels != NULL and raster.level_starts[band] >= 0:
        levels = raster.levels + raster.level_starts[band]
        for x in range(width):
            indices[x] = levels[indices[x]]
    if raster.correction_step:
        for x in range(width):
            change: i32 = cast(i16, indices[x] + low) * raster.correction_step
            if change and raster.sample_bytes == 1:
                narrow[x * stride] = clamp(narrow[x * stride] + change, raster.lowest, raster.highest)
            elif change:
                base: i32 = cast(u16, wide[x * stride] - raster.lowest) + raster.lowest
                wide[x * stride] = clamp(base + change, raster.lowest, raster.highest)
    elif raster.sample_bytes == 1:
        for x in range(width):
            narrow[x * stride] = indices[x] + low
    else:
        for x in range(width):
            wide[x * stride] = indices[x] + low
