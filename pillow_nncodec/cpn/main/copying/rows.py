"""A tile's rows, each as copied stretches, runs and single pixels (NC2 to NC6)."""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.core.arena import afford
from pillow_nncodec.cpn.main.coding.golomb import code_golomb, decide_in
from pillow_nncodec.cpn.main.coding.groups import GOLOMB_CONTEXTS, SAME_ROW, SPAN_BROKEN, SPAN_FILLED
from pillow_nncodec.cpn.main.coding.neighbours import stretch_of
from pillow_nncodec.cpn.main.coding.octaves import half_octaves
from pillow_nncodec.cpn.main.coding.plane import MARGIN
from pillow_nncodec.cpn.main.coding.rows import AS_ABOVE, REPEAT_STEP
from pillow_nncodec.cpn.main.coding.runs import WHOLE_STEP
from pillow_nncodec.cpn.main.coding.state import Tile
from pillow_nncodec.cpn.main.coding.stream import Stream
from pillow_nncodec.cpn.main.copying.boxes import CHUNK, age_columns, code_copy, copy_indices
from pillow_nncodec.cpn.main.copying.memory import Planned
from pillow_nncodec.cpn.main.copying.pixels import ANCHOR, BROKEN_BIT, code_lone_pixel, mask_of
from pillow_nncodec.cpn.main.layout import COPYING
from pillow_nncodec.cpn.main.tables.painting import paint_row
from pillow_nncodec.cpn.main.work import BREAK_WORK, FLAG_WORK, RUN_WORK, SEGMENT_WORK, SPAN_SHIFT
from pillow_nncodec.entropy.range_coder import RangeCoder, finish_encoding, start_coder
from pillow_nncodec.native.c import (
    Ptr,
    Ref,
    address,
    bint,
    cast,
    declare,
    i32,
    isize,
    memcmp,
    memcpy,
    memset,
    sizeof,
    u16,
    u32,
    u64,
    void,
)
from pillow_nncodec.native.simd import load_halves, splat16, store_low, store_vector

FLAT: Final = 0x3C  # NC5: in a mask, NW, N, NE and NEE


@cfunc
@inline
@nogil
def code_flat_run(
    coder: Ref[RangeCoder], tile: Ref[Tile], west: isize, mask: u32, room: isize, wanted: Ptr[u16]
) -> bint:
    """NC5, NC6, with `room` pixels up to the next copy or the row's end. Return whether the run broke off."""
    at, weights = tile.plane + tile.at, address(tile.weights)
    span = stretch_of(at - tile.stride + 2, west, room)
    length = 0 if coder.decoding else stretch_of(wanted, west, span)
    size = half_octaves(min(span, 255))
    kind: i32 = (span == room) << 5 | (mask >> 8 & FLAT == FLAT) << 4 | size
    key: u64 = (cast(u64, west) << 16 | mask) << 6 | kind
    tile.work += RUN_WORK + (span >> SPAN_SHIFT)
    tile.breaks *= 2
    if decide_in(coder, weights, key, SPAN_FILLED + 64 * (tile.breaks >> 1 & 7) + kind, WHOLE_STEP, length == span):
        length = span
    else:
        tile.work += BREAK_WORK * size
        tile.breaks += 1
        length = code_golomb(coder, weights, mask, SPAN_BROKEN + size * GOLOMB_CONTEXTS, span - 1, length)
    same = splat16(west)
    for step in range(0, length, CHUNK):  # too far, but those places are written again in time
        store_vector(at + step, same)
    tile.at += length
    return tile.breaks & 1


@cfunc
@inline
@nogil
def code_between_copies(coder: Ref[RangeCoder], tile: Ref[Tile], count: isize, anchor: isize, wanted: Ptr[u16]) -> bint:
    """NC4: up to `count` pixels. Return whether a copy starts. An encoder gives `wanted` and its next `anchor`."""
    start, stop = tile.at, tile.at + count
    west: isize = tile.plane[start - 1]
    history: u32 = 0
    while tile.at < stop:
        up = tile.plane + tile.at - tile.stride - 3
        above = load_halves(up, up - tile.stride)
        mask = mask_of(above, west)
        if mask & FLAT == FLAT and history != BROKEN_BIT:
            history = BROKEN_BIT * code_flat_run(coder, tile, west, mask, stop - tile.at, wanted + (tile.at - start))
            continue
        index: i32 = 0 if coder.decoding else wanted[tile.at - start]
        if not coder.decoding and tile.at - start == anchor:
            index = ANCHOR
        tile.work += FLAG_WORK
        west = code_lone_pixel(coder, tile, above, west, mask, address(history), index)
        if west == ANCHOR:
            return True
        tile.plane[tile.at] = west
        tile.at += 1
    return False


@cfunc
@inline
@nogil
def code_fresh_row(coder: Ref[RangeCoder], tile: Ref[Tile], y: i32, stream: Ref[Stream]) -> void:
    """NC4, NC15."""
    first, copies = tile.at, address(tile.copies)
    planned = declare(Planned)
    memset(address(planned), 0, sizeof(Planned))
    while (x := tile.at - first) < tile.width:
        owner = copies.owners[x]
        count = tile.width - x if y > copies.last_row else stretch_of(copies.owners + x, owner, tile.width - x)
        tile.work += SEGMENT_WORK + (count >> SPAN_SHIFT)
        if owner:
            copy_indices(tile.plane + tile.at, copies.offsets[owner], count)
            tile.at += count
            continue
        wanted = tile.plane + tile.at
        if not coder.decoding:
            planned, wanted = stream.plan[copies.count], stream.row + x
        if code_between_copies(coder, tile, count, planned.pixel - y * tile.width - x, wanted):
            tile.x = tile.at - first
            code_copy(coder, tile, y, planned)


@cfunc
@inline
@nogil
def code_copying_rows(tile: Tile, decoding: bint, stream: Ref[Stream]) -> isize:
    """NC2, NC3. Arguments and result are those of `code_tile`. N2 keeps a row short enough to charge it afterwards."""
    coder = declare(RangeCoder)
    start_coder(address(coder), stream.data, stream.size, decoding)
    tile.method = COPYING
    for y in range(tile.height):
        row = tile.plane + tile.at
        store_low(row - MARGIN, splat16(row[-tile.stride]))
        is_same: bint = False
        if not decoding:
            memcpy(stream.row, stream.indices + y * tile.width, 2 * tile.width)
            is_same = memcmp(stream.row, row - tile.stride, 2 * tile.width) == 0
        trained, step = SAME_ROW + (tile.repeats & 15), REPEAT_STEP + AS_ABOVE
        is_same = decide_in(address(coder), address(tile.weights), tile.repeats & 0xFFFF, trained, step, is_same)
        tile.repeats = 2 * tile.repeats + is_same
        if is_same:
            memcpy(row, row - tile.stride, 2 * tile.width)
            tile.at += tile.width
        else:
            code_fresh_row(address(coder), address(tile), y, stream)
        store_low(row + tile.width, splat16(row[tile.width - 1]))
        tile.at += 2 * MARGIN
        if y <= tile.copies.last_row:
            age_columns(address(tile.copies), tile.width)
        if decoding:
            if not afford(stream.arena, tile.work):
                return -1
            paint_row(address(stream.canvas), row, y, is_same)
        tile.work = 0
    return 0 if decoding else finish_encoding(address(coder))
