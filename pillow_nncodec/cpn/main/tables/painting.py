"""From indices to pixels (N39)."""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.core.interface import Surface
from pillow_nncodec.cpn.main.tables.colour_space import ColourSpace
from pillow_nncodec.cpn.main.tables.tree import Table
from pillow_nncodec.native.c import (
    Ptr,
    Ref,
    Struct,
    address,
    bint,
    cast,
    i32,
    isize,
    memcpy,
    u8,
    u16,
    u64,
    void,
)
from pillow_nncodec.native.simd import equal16, load_vector, sign_bits16

STRETCH: Final = 16  # pixels that are tested together for being equal: one vector of indices


class Canvas(Struct):
    out: Surface
    entries: Ptr[u64]
    width: isize
    sample_bytes: i32
    samples: i32  # of a pixel, with any padding
    is_packed: bint  # a row has no gaps


@cfunc
@nogil
def pad_entries(table: Ref[Table], space: Ref[ColourSpace]) -> void:
    """Give entries of three bytes the fourth that a padded surface needs."""
    if space.pixel_bytes == 3:
        for index in range(table.count):
            cast(Ptr[u8], table.entries + index)[3] = 255


@cfunc
@nogil
def canvas_on(out: Ref[Surface], width: i32, space: Ref[ColourSpace], entries: Ptr[u64]) -> Canvas:
    samples: i32 = 4 if out.is_padded else space.bands
    is_packed: bint = out.pixel_stride == samples * space.sample_bytes and (
        samples == 1 or out.band_stride == space.sample_bytes
    )
    return Canvas(cast(Ptr[Surface], out)[0], entries, width, space.sample_bytes, samples, is_packed)


@cfunc
@inline
@nogil
def paint(entries: Ptr[u64], indices: Ptr[u16], size: isize, count: isize, pixels: Ptr[u8]) -> void:
    """One wide store is quicker than an exact one, and a flat stretch takes only a few. The last pixel is exact."""
    wide = 4 if size == 3 else 8 if size == 6 else size
    at: isize = 0
    while at + STRETCH < count:
        these, target = indices + at, pixels + size * at
        if sign_bits16(equal16(load_vector(these), load_vector(these + 1))) == 0xFFFF:
            colour = entries[these[0]]
            for step in range(STRETCH):
                memcpy(target + size * step, address(colour), wide)
        else:
            for step in range(STRETCH):
                memcpy(target + size * step, entries + these[step], wide)
        at += STRETCH
    for rest in range(at, count):
        memcpy(pixels + size * rest, entries + indices[rest], size)


@cfunc
@nogil
def paint_strided(canvas: Ref[Canvas], indices: Ptr[u16], pixels: Ptr[u8]) -> void:
    entries, width, step = canvas.entries, canvas.width, canvas.out.pixel_stride
    for band in range(canvas.samples):
        target = pixels + band * canvas.out.band_stride
        if canvas.sample_bytes == 1:
            for x in range(width):
                target[x * step] = cast(Ptr[u8], entries + indices[x])[band]
        else:
            for x in range(width):
                memcpy(target + x * step, cast(Ptr[u16], entries + indices[x]) + band, 2)


@cfunc
@nogil
def paint_row(canvas: Ref[Canvas], indices: Ptr[u16], y: isize, is_as_above: bint) -> void:
    """Each size of a packed pixel gets a loop of its own."""
    entries, width, size = canvas.entries, canvas.width, canvas.samples * canvas.sample_bytes
    pixels = canvas.out.data + y * canvas.out.row_stride
    if not canvas.is_packed:
        paint_strided(canvas, indices, pixels)
    elif is_as_above and y > 0:
        memcpy(pixels, pixels - canvas.out.row_stride, size * width)
    elif size == 1:
        paint(entries, indices, 1, width, pixels)
    elif size == 2:
        paint(entries, indices, 2, width, pixels)
    elif size == 3:
        paint(entries, indices, 3, width, pixels)
    elif size == 4:
        paint(entries, indices, 4, width, pixels)
    elif size == 6:
        paint(entries, indices, 6, width, pixels)
    else:
        paint(entries, indices, 8, width, pixels)
