"""Turn decoded indices into samples in the caller's memory, one row of a set of bands at a time."""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.bound.constants import SET_BANDS
from pillow_nncodec.bound.raster import Raster, row_start
from pillow_nncodec.native.arithmetic import clamp
from pillow_nncodec.native.c import NULL, Ptr, Ref, bint, cast, i16, i32, isize, u8, u16, void

CORRECTION_CHUNK: Final = 16  # most corrections are 0, so this many are tested at once and passed over


@cfunc
@inline
@nogil
def look_up_values(raster: Ref[Raster], band: isize, indices: Ptr[u16]) -> void:
    """B11, in place and modulo 2**16."""
    levels, low = raster.levels[band], raster.lows[band]
    if levels != NULL:
        for x in range(raster.width):
            indices[x] = levels[indices[x]]
    elif low:
        for x in range(raster.width):
            indices[x] += low


@cfunc
@inline
@nogil
def add_corrections(raster: Ref[Raster], row: Ptr[u8], corrections: Ptr[i16]) -> void:
    """B6: 16 bits of correction times 14 of step, plus the sample, fit 31 bits with the sign."""
    width, stride = raster.width, raster.surface.pixel_stride
    step, lowest, highest = raster.correction_step, raster.lowest, raster.highest
    for start in range(0, width, CORRECTION_CHUNK):
        end: isize = min(start + CORRECTION_CHUNK, width)
        any_bits: i16 = 0
        for x in range(start, end):
            any_bits |= corrections[x]
        if any_bits and raster.sample_bytes == 1:
            for x in range(start, end):
                row[x * stride] = clamp(row[x * stride] + corrections[x] * step, lowest, highest)
        elif any_bits:
            for x in range(start, end):
                sample = cast(Ptr[u16], row + x * stride)
                base: i32 = cast(u16, sample[0] - lowest) + lowest  # signed or not, as the frame is
                sample[0] = clamp(base + corrections[x] * step, lowest, highest)


@cfunc
@inline
@nogil
def interleave_bytes(row: Ptr[u8], values: Ptr[u16], width: isize, bands: isize, stride: isize) -> void:
    """Whole pixels, with 255 for a byte beyond their bands. Given constants, the compiler makes this shuffles."""
    for x in range(width):
        for band in range(stride):
            row[stride * x + band] = values[band * width + x] if band < bands else 255


@cfunc
@inline
@nogil
def store_band(raster: Ref[Raster], row: Ptr[u8], values: Ptr[u16]) -> void:
    width, stride = raster.width, raster.surface.pixel_stride
    if raster.sample_bytes == 1:
        for x in range(width):
            row[x * stride] = values[x]
    elif stride == 2:
        for x in range(width):
            cast(Ptr[u16], row)[x] = values[x]
    else:
        for x in range(width):
            cast(Ptr[u16], row + x * stride)[0] = values[x]


@cfunc
@inline
@nogil
def store_wide_set(raster: Ref[Raster], row: Ptr[u8], values: Ptr[u16]) -> void:
    """Pixel by pixel, as in a cube each is in a cache line of its own."""
    width, stride, band_stride = raster.width, raster.surface.pixel_stride, raster.surface.band_stride
    for x in range(width):
        for band in range(SET_BANDS):
            cast(Ptr[u16], row + (x * stride + band * band_stride))[0] = values[band * width + x]


@cfunc
@nogil
def output_row(raster: Ref[Raster], first: isize, bands: isize, y: isize, indices: Ptr[u16]) -> void:
    """`indices` has one row for each band from `first`, none above its top, and is overwritten."""
    width, stride, row = raster.width, raster.surface.pixel_stride, row_start(raster, first, y)
    is_padded = raster.surface.is_padded
    are_adjacent_bytes: bint = raster.sample_bytes == 1 and raster.surface.band_stride == 1
    for band in range(bands):
        look_up_values(raster, first + band, indices + band * width)
    if raster.correction_step:
        for band in range(bands):
            add_corrections(raster, row_start(raster, first + band, y), cast(Ptr[i16], indices + band * width))
    elif is_padded and bands == 3 and stride == 4:
        interleave_bytes(row, indices, width, 3, 4)
    elif are_adjacent_bytes and bands == 4 and stride == 4:
        interleave_bytes(row, indices, width, 4, 4)
    elif are_adjacent_bytes and bands == 3 and stride == 3:
        interleave_bytes(row, indices, width, 3, 3)
    elif raster.sample_bytes == 1 and bands == 1 and stride == 1:
        interleave_bytes(row, indices, width, 1, 1)
    elif raster.sample_bytes == 2 and bands == SET_BANDS and stride != 2:
        store_wide_set(raster, row, indices)
    else:
        for band in range(bands):
            store_band(raster, row_start(raster, first + band, y), indices + band * width)
        for x in range(width if is_padded else 0):
            row[x * stride + 3] = 255
