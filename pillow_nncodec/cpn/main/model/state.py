"""Everything that is remembered while a tile is coded."""

from typing import Any

from cython import cfunc, inline, nogil

from pillow_nncodec.cpn.main.layout import GATE_BITS, MARGIN, MATCHING, ROWS_ABOVE, ROWS_BELOW, TAG, TWO_TONE
from pillow_nncodec.cpn.main.model.decision import Weights, open_weights
from pillow_nncodec.cpn.main.model.panels import Panels, open_panels
from pillow_nncodec.cpn.main.tables.tree import Node
from pillow_nncodec.native.c import (
    Ptr,
    Ref,
    Struct,
    address,
    bint,
    cast,
    i16,
    i32,
    isize,
    readable,
    sizeof,
    u8,
    u16,
    u32,
    u64,
    void,
    writable,
)


class Tile(Struct):
    model: i32
    width: i32
    height: i32
    stride: isize
    entries: i32
    points: Ptr[i16]  # four coordinates for each index
    levels: Ptr[i16]  # for each index, one coordinate that stands for all
    nodes: Ptr[Node]
    weights: Weights
    panels: Panels
    plane: Ptr[u16]
    tags: Ptr[u8]
    back: isize  # how far back in the plane the previous frame lies, or 0
    x: i32
    at: isize  # the current pixel's place in the plane
    west: u64  # the eight tags before it
    broken: bint  # a run broke off here, so the pixel is not W
    breaks: u32  # how recent runs ended, two bits each
    repeats: u32  # how recent rows were coded, two bits each
    # The rest is for MATCHING.
    gates: Ptr[u16]
    trust: Ptr[u8]  # for each place in the plane, how often it has been a good source
    seen_at: Ptr[i32]  # by the hash of a neighbourhood, its last place
    successors: Ptr[u16]  # by the hash of two neighbours, the index that last came as a surprise
    offsets: Ptr[i32]  # by column, the last offset used
    offset: isize  # from a pixel back to its source
    hits: u32  # whether the source was right, for recent pixels; the latest in bit 0


@cfunc
def open_tile(tile: Ref[Tile], memory: Any) -> void:
    """Point `tile` at the arrays of a `memory.TileMemory`, and at its first row."""
    table = memory.table
    tile.model, tile.width, tile.height, tile.entries = memory.model, memory.width, memory.height, len(table.levels)
    tile.points = cast(Ptr[i16], readable(table.points, 8 * tile.entries))
    tile.levels = cast(Ptr[i16], readable(table.levels, 2 * tile.entries))
    tile.nodes = cast(Ptr[Node], readable(table.nodes, sizeof(Node) * tile.entries))
    tile.stride = tile.width + 2 * MARGIN
    tile.back = tile.stride * memory.earlier_rows
    places: isize = tile.stride * (ROWS_ABOVE + tile.height + ROWS_BELOW) + tile.back
    tile.plane = cast(Ptr[u16], writable(memory.plane, 2 * places))
    tile.tags = cast(Ptr[u8], writable(memory.tags, places))
    tile.at = ROWS_ABOVE * tile.stride + tile.back + MARGIN
    tile.offset = tile.back or tile.stride
    tile.hits = tile.breaks = tile.repeats = 0
    start, bits, words = memory.weights
    open_weights(address(tile.weights), start, len(start), bits, words)
    if tile.model != TWO_TONE:
        start, bits, words = memory.panels
        open_panels(address(tile.panels), start, bits, words)
    if tile.model == MATCHING:
        tile.gates = cast(Ptr[u16], writable(memory.gates, 2 << GATE_BITS))
        tile.trust = cast(Ptr[u8], writable(memory.trust, places))
        tile.seen_at = cast(Ptr[i32], writable(memory.seen_at, 16 << tile.weights.hash_bits))
        tile.successors = cast(Ptr[u16], writable(memory.successors, 2 << tile.weights.hash_bits))
        tile.offsets = cast(Ptr[i32], writable(memory.offsets, 4 * tile.stride))


@cfunc
@inline
@nogil
def put_index(tile: Ref[Tile], index: i32) -> void:
    tile.plane[tile.at] = index
    tile.tags[tile.at] = index & TAG
    tile.west = tile.west >> 8 | cast(u64, index & TAG) << 56
    tile.at += 1
    tile.x += 1
    tile.broken = False
