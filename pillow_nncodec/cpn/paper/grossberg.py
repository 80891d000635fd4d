"""The Grossberg layer as a decoder has it: a table with the colour of each octant's each neuron."""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.core.interface import Surface
from pillow_nncodec.native.c import Ptr, Ref, Struct, i32, isize, memcpy, memset, u8, u16, void
from pillow_nncodec.paper.pixels import PADDED_BYTES, PADDING, has_dense_rows, pixel_bytes, scatter_pixel

GROUP: Final = 4  # pixels that share one turn of the loop


class GrossbergTable(Struct):
    bands: i32
    index_bits: i32
    colours: Ptr[u8]  # PADDED_BYTES for each entry, so that one move copies a pixel


@cfunc
@inline
@nogil
def entry_count(bands: i32, index_bits: i32) -> i32:
    return 1 << (bands + index_bits)


@cfunc
@nogil
def read_colours(grossberg: Ref[GrossbergTable], stored: Ptr[u8]) -> void:
    """NP2."""
    bands, colours = grossberg.bands, grossberg.colours
    entries = entry_count(bands, grossberg.index_bits)
    memset(colours, PADDING, PADDED_BYTES * entries)
    for entry in range(entries):
        for band in range(bands):
            colours[PADDED_BYTES * entry + band] = stored[bands * entry + band]


@cfunc
@inline
@nogil
def paint_entries(
    grossberg: Ref[GrossbergTable], entries: Ptr[u16], count: isize, out: Ref[Surface], target: Ptr[u8]
) -> void:
    """NP9: `count` pixels of a row, from `target` on."""
    colours, size, stride = grossberg.colours, pixel_bytes(out, grossberg.bands), out.pixel_stride
    done: isize = 0
    if has_dense_rows(out, grossberg.bands):
        while done + GROUP < count:  # never the last pixel: without padding, the next must overwrite the fourth byte
            for at in range(GROUP):
                colour = colours + PADDED_BYTES * entries[done + at]
                if size == 1:
                    target[done + at] = colour[0]
                else:
                    memcpy(target + (done + at) * stride, colour, PADDED_BYTES)
            done += GROUP
    for at in range(done, count):
        scatter_pixel(out, target + at * stride, colours + PADDED_BYTES * entries[at], size)
