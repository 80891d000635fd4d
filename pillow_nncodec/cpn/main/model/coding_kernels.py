"""Tiles and lists of entries to streams and back."""

from typing import Any

from cython import cfunc, inline, nogil

from pillow_nncodec.cpn.main.layout import MATCHING, SHARP, SMOOTH, TWO_TONE
from pillow_nncodec.cpn.main.model.candidates import Pixel
from pillow_nncodec.cpn.main.model.decision import Weights, open_weights
from pillow_nncodec.cpn.main.model.entries import code_entries
from pillow_nncodec.cpn.main.model.neighbours import stretch_of
from pillow_nncodec.cpn.main.model.pixels import begin_pixel, code_pixel
from pillow_nncodec.cpn.main.model.rows import AS_ABOVE, begin_row, end_row
from pillow_nncodec.cpn.main.model.runs import code_run, next_span
from pillow_nncodec.cpn.main.model.state import Tile, open_tile
from pillow_nncodec.cpn.main.model.uniform import code_uniform
from pillow_nncodec.cpn.main.tables.painting import Canvas, open_canvas, paint_row, repeat_row
from pillow_nncodec.entropy.range_coder import RangeCoder, finish_encoding, start_coder
from pillow_nncodec.native.c import (
    Ptr,
    Ref,
    Struct,
    address,
    bint,
    cast,
    declare,
    i32,
    isize,
    memcpy,
    readable,
    u8,
    u16,
    writable,
)


class Job(Struct):
    stream: Ptr[u8]
    size: isize
    canvas: Canvas  # for decoding
    indices: Ptr[u16]  # for encoding
    row: Ptr[u16]  # room for one row of them, and for `stretch_of` to look past its end


@cfunc
@inline
@nogil
def code_rows(tile: Tile, model: i32, decoding: bint, job: Ref[Job]) -> isize:
    """`tile` is a copy and the next two are constants, so the compiler makes a lean loop for each case."""
    coder = declare(RangeCoder)
    pixel = declare(Pixel)
    start_coder(address(coder), job.stream, job.size, decoding)
    tile.model = model
    wanted = job.row
    for y in range(tile.height):
        if not decoding:
            memcpy(wanted, job.indices + y * tile.width, 2 * tile.width)
        repeat = begin_row(address(coder), address(tile), wanted)
        while tile.x < tile.width:
            if span := next_span(address(tile), address(pixel.around)):
                length = 0 if decoding else stretch_of(wanted + tile.x, tile.plane[tile.at - 1], span)
                code_run(address(coder), address(tile), address(pixel.around), span, length)
            else:
                begin_pixel(address(tile), address(pixel))
                code_pixel(address(coder), address(tile), address(pixel), 0 if decoding else wanted[tile.x])
        row = end_row(address(tile))
        if decoding and repeat == AS_ABOVE and y > 0:
            repeat_row(address(job.canvas))
        elif decoding:
            paint_row(address(job.canvas), row)
    return 0 if decoding else finish_encoding(address(coder))


@cfunc
@inline
@nogil
def code_tile(tile: Tile, decoding: bint, job: Ref[Job]) -> isize:
    if tile.model == SMOOTH:
        return code_rows(tile, SMOOTH, decoding, job)
    if tile.model == SHARP:
        return code_rows(tile, SHARP, decoding, job)
    if tile.model == MATCHING:
        return code_rows(tile, MATCHING, decoding, job)
    return code_rows(tile, TWO_TONE, decoding, job)


def write_indices(memory: object, indices: object, stream: object, capacity: isize) -> int:
    """Return the stream's length, or -1 if it does not fit."""
    tile = declare(Tile)
    job = declare(Job)
    open_tile(address(tile), memory)
    row = bytearray(2 * tile.stride)
    job.stream, job.size = cast(Ptr[u8], writable(stream, capacity)), capacity
    job.indices = cast(Ptr[u16], readable(indices, 2 * tile.width * tile.height))
    job.row = cast(Ptr[u16], writable(row, 2 * tile.stride))
    with nogil:
        length = code_tile(tile, False, address(job))
    return length


def read_pixels(memory: object, colours: object, stream: bytes, out: Any) -> None:
    """`colours` has eight bytes for each entry, and `out` is the tile's size."""
    tile = declare(Tile)
    job = declare(Job)
    open_tile(address(tile), memory)
    open_canvas(address(job.canvas), colours, tile.entries, out)
    job.stream, job.size = cast(Ptr[u8], readable(stream, 0)), len(stream)
    with nogil:
        code_tile(tile, True, address(job))


def write_uniform(entries: i32, indices: object, count: isize, stream: object, capacity: isize) -> int:
    coder = declare(RangeCoder)
    start_coder(address(coder), cast(Ptr[u8], writable(stream, capacity)), capacity, False)
    wanted = cast(Ptr[u16], readable(indices, 2 * count))
    with nogil:
        for at in range(count):
            code_uniform(address(coder), entries, wanted[at])
    return finish_encoding(address(coder))


def read_uniform(colours: Any, stream: bytes, out: Any) -> None:
    coder = declare(RangeCoder)
    canvas = declare(Canvas)
    entries: i32 = len(colours)
    height: i32 = len(out)
    open_canvas(address(canvas), colours, entries, out)
    start_coder(address(coder), cast(Ptr[u8], readable(stream, 0)), len(stream), True)
    room = bytearray(2 * canvas.width)
    row = cast(Ptr[u16], writable(room, 2 * canvas.width))
    with nogil:
        for _y in range(height):
            for x in range(canvas.width):
                row[x] = code_uniform(address(coder), entries, 0)
            paint_row(address(canvas), row)


def code_entry_list(learner: Any, entries: Any, depth: i32, stream: Any, decoding: bint) -> int:
    """Write `entries` and return the stream's length, or read them. `learner` is a `weights.Learner`."""
    coder = declare(RangeCoder)
    weights = declare(Weights)
    open_weights(address(weights), learner.start, len(learner.start), learner.hash_bits, learner.memory)
    count: i32 = entries.shape[0]
    bands: i32 = entries.shape[1]
    values = cast(Ptr[u16], writable(entries, 2 * count * bands))
    data = cast(Ptr[u8], readable(stream, 0) if decoding else writable(stream, 0))
    start_coder(address(coder), data, len(stream), decoding)
    with nogil:
        code_entries(address(coder), address(weights), values, count, bands, depth)
    return 0 if decoding else finish_encoding(address(coder))
