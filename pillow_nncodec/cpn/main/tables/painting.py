"""From indices to pixels."""

from typing import Any, Final

from cython import cfunc, inline, nogil

from pillow_nncodec.native.c import (
    Ptr,
    Ref,
    Struct,
    address,
    cast,
    i32,
    isize,
    memcmp,
    memcpy,
    readable,
    u8,
    u16,
    u64,
    void,
    writable,
)

STRETCH: Final = 16


class Canvas(Struct):
    colours: Ptr[u64]  # each index's bytes, in memory order
    pixels: Ptr[u8]  # the next row
    size: i32  # of a pixel, in bytes
    width: isize


@cfunc
def open_canvas(canvas: Ref[Canvas], colours: object, entries: i32, out: Any) -> void:
    height: isize = out.shape[0]
    canvas.width, canvas.size = out.shape[1], out.shape[2] * out.itemsize
    canvas.colours = cast(Ptr[u64], readable(colours, 8 * entries))
    canvas.pixels = cast(Ptr[u8], writable(out, canvas.size * canvas.width * height))


@cfunc
@inline
@nogil
def paint(colours: Ptr[u64], indices: Ptr[u16], size: isize, count: isize, pixels: Ptr[u8]) -> void:
    """One wide store is quicker than an exact one, and a flat stretch takes only a few."""
    wide = 4 if size == 3 else 8 if size == 6 else size
    at: isize = 0
    while at + STRETCH < count:
        these, target = indices + at, pixels + size * at
        if memcmp(these, these + 1, 2 * STRETCH) == 0:
            colour = colours[these[0]]
            for step in range(STRETCH):
                memcpy(target + size * step, address(colour), wide)
        else:
            for step in range(STRETCH):
                memcpy(target + size * step, colours + these[step], wide)
        at += STRETCH
    for rest in range(at, count):
        memcpy(pixels + size * rest, colours + indices[rest], size)


@cfunc
@nogil
def paint_row(canvas: Ref[Canvas], indices: Ptr[u16]) -> void:
    """Each size gets a loop of its own."""
    colours, width, pixels = canvas.colours, canvas.width, canvas.pixels
    if canvas.size == 1:
        paint(colours, indices, 1, width, pixels)
    elif canvas.size == 2:
        paint(colours, indices, 2, width, pixels)
    elif canvas.size == 3:
        paint(colours, indices, 3, width, pixels)
    elif canvas.size == 4:
        paint(colours, indices, 4, width, pixels)
    elif canvas.size == 6:
        paint(colours, indices, 6, width, pixels)
    else:
        paint(colours, indices, 8, width, pixels)
    canvas.pixels += canvas.size * width


@cfunc
@nogil
def repeat_row(canvas: Ref[Canvas]) -> void:
    length = canvas.size * canvas.width
    memcpy(canvas.pixels, canvas.pixels - length, length)
    canvas.pixels += length
