"""Tiles and lists of entries to streams and back."""

from cython import cfunc, inline, nogil

from pillow_nncodec.cpn.main.layout import LIST_GROUPS, LIST_WEIGHTS
from pillow_nncodec.cpn.main.model.candidates import Pixel
from pillow_nncodec.cpn.main.model.decision import Weights
from pillow_nncodec.cpn.main.model.entries import code_entries
from pillow_nncodec.cpn.main.model.neighbours import look_around, stretch_of
from pillow_nncodec.cpn.main.model.pixels import begin_pixel, code_pixel
from pillow_nncodec.cpn.main.model.runs import begin_row, code_run, end_row, run_span
from pillow_nncodec.cpn.main.model.state import Tile, open_tile, start_frame
from pillow_nncodec.entropy.range_coder import RangeCoder, finish_encoding, start_coder
from pillow_nncodec.native.c import (
    NULL,
    Ptr,
    address,
    bint,
    cast,
    declare,
    i32,
    isize,
    readable,
    u8,
    u16,
    u64,
    writable,
)


@cfunc
@inline
@nogil
def code_rows(tile: Tile, matching: bint, decoding: bint, wanted: Ptr[u16], stream: Ptr[u8], size: isize) -> isize:
    """`tile` is a copy and the two flags are constants, so the compiler makes a lean loop for each case."""
    coder = declare(RangeCoder)
    pixel = declare(Pixel)
    start_coder(address(coder), stream, size, decoding)
    tile.matching = matching
    start_frame(address(tile))
    for y in range(tile.height):
        row = wanted if decoding else wanted + y * tile.width
        begin_row(address(coder), address(tile), row)
        broken: bint = False
        while tile.x < tile.width:
            look_around(address(pixel.around), tile.tags + tile.at, tile.stride, tile.west)
            span = 0 if broken else run_span(address(tile), address(pixel.around))
            if span:
                length = 0 if decoding else stretch_of(row + tile.x, tile.plane[tile.at - 1], span)
                broken = code_run(address(coder), address(tile), span, length)
            else:
                begin_pixel(address(tile), address(pixel), broken)
                code_pixel(address(coder), address(tile), address(pixel), 0 if decoding else row[tile.x])
                broken = False
        end_row(address(tile))
    return 0 if decoding else finish_encoding(address(coder))


def write_indices(memory: object, indices: object, stream: object, capacity: isize) -> int:
    """Return the stream's length, or -1 if it does not fit."""
    tile = declare(Tile)
    open_tile(address(tile), memory)
    wanted = cast(Ptr[u16], readable(indices, 2 * tile.width * tile.height))
    target = cast(Ptr[u8], writable(stream, capacity))
    with nogil:
        if tile.matching:
            length = code_rows(tile, True, False, wanted, target, capacity)
        else:
            length = code_rows(tile, False, False, wanted, target, capacity)
    return length


def read_indices(memory: object, stream: object, size: isize) -> None:
    tile = declare(Tile)
    open_tile(address(tile), memory)
    source = cast(Ptr[u8], readable(stream, size))
    with nogil:
        if tile.matching:
            code_rows(tile, True, True, NULL, source, size)
        else:
            code_rows(tile, False, True, NULL, source, size)


def code_entry_list(
    start: object,
    bits: i32,
    entries: object,
    count: i32,
    bands: i32,
    depth: i32,
    stream: object,
    size: isize,
    decoding: bint,
) -> int:
    """Write `entries` and return the stream's length, or read them."""
    coder = declare(RangeCoder)
    weights = declare(Weights)
    weights.trained = cast(Ptr[u64], writable(start, 8 * (LIST_WEIGHTS + (LIST_GROUPS << bits))))
    weights.hashed, weights.hash_bits = weights.trained + LIST_WEIGHTS, bits
    values = cast(Ptr[u16], writable(entries, 2 * count * bands))
    start_coder(
        address(coder), cast(Ptr[u8], readable(stream, size) if decoding else writable(stream, size)), size, decoding
    )
    with nogil:
        code_entries(address(coder), address(weights), values, count, bands, depth)
    return 0 if decoding else finish_encoding(address(coder))
