"""The Grossberg layer as a decoder has it: a table with the colour of each octant's each neuron."""

from cython import cfunc, inline, nogil

from pillow_nncodec.core.interface import Surface
from pillow_nncodec.native.c import Ptr, Ref, Struct, i32, isize, memcpy, memset, u8, u16, void
from pillow_nncodec.paper.pixels import PADDED_BYTES, PADDING, has_dense_rows, pixel_bytes, scatter_pixel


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
    """NP9: one or more pixels of a row, from `target` on."""
    colours, size = grossberg.colours, pixel_bytes(out, grossberg.bands)
    if not has_dense_rows(out, grossberg.bands):
        for at in range(count):
            scatter_pixel(out, target + at * out.pixel_stride, colours + PADDED_BYTES * entries[at], size)
    elif size == 1:
        for at in range(count):
            target[at] = colours[PADDED_BYTES * entries[at]]
    else:
        for at in range(count - 1):  # without padding, the next pixel overwrites the fourth byte
            memcpy(target + size * at, colours + PADDED_BYTES * entries[at], PADDED_BYTES)
        scatter_pixel(out, target + size * (count - 1), colours + PADDED_BYTES * entries[count - 1], size)
