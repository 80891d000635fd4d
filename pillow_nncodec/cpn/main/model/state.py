"""Everything that is remembered while a tile is coded."""

from typing import Any, Final

from cython import cfunc, inline, nogil

from pillow_nncodec.cpn.main.layout import (
    GATE_BITS,
    GATE_SHIFT,
    MARGIN,
    MATCHING,
    MODEL_BITS,
    ROWS_ABOVE,
    ROWS_BELOW,
    SMOOTH,
    TAG,
    TILE_GROUPS,
    TILE_WEIGHTS,
)
from pillow_nncodec.cpn.main.model.decision import Weights
from pillow_nncodec.cpn.main.tables.tree import Fork
from pillow_nncodec.native.c import (
    Ptr,
    Ref,
    Struct,
    bint,
    cast,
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

LOOSEST_GATE: Final = 6144  # the chance of a miss, out of 65536, that the least caution allows


class Tile(Struct):
    width: i32
    height: i32
    stride: isize
    matching: bint
    smooth: bint
    sure: i32  # a gate at least this high codes its pixel alone
    entries: i32
    points: Ptr[i32]  # four coordinates for each index
    forks: Ptr[Fork]
    weights: Weights
    levels: Ptr[i32]  # for each index, one coordinate that stands for all
    plane: Ptr[u16]
    tags: Ptr[u8]
    back: isize  # how far back in the plane the previous frame lies, or 0
    unused: Ptr[u16]  # for each side of each fork, its leaves that no escape has reached yet
    gates: Ptr[u16]
    trust: Ptr[u8]  # for each place in the plane, how often it has been a good source
    seen_at: Ptr[i32]  # by the hash of a neighbourhood, its last place
    successors: Ptr[u16]  # by the hash of two neighbours, the index that last came as a surprise
    offsets: Ptr[i32]  # by column, the last offset used
    offset: isize  # from a pixel back to its source
    hits: u32  # whether the source was right, for recent pixels; the latest in bit 0
    breaks: u32  # how recent runs ended, two bits each
    repeats: u32  # how recent rows were coded, two bits each
    x: i32
    at: isize  # the current pixel's place in the plane
    west: u64  # the eight tags before it


@cfunc
def open_tile(tile: Ref[Tile], memory: Any) -> object:
    """Point `tile` at the arrays of a `memory.TileMemory`."""
    tile.width, tile.height, tile.entries = memory.width, memory.height, memory.entries
    tile.stride = tile.width + 2 * MARGIN
    settings: i32 = memory.settings
    tile.matching, tile.smooth = settings & MODEL_BITS == MATCHING, settings & MODEL_BITS == SMOOTH
    tile.sure = 65536 - (LOOSEST_GATE >> 2 * (settings >> GATE_SHIFT & 3))
    bits: i32 = memory.hash_bits
    weights: isize = TILE_WEIGHTS + (TILE_GROUPS << bits)
    tile.weights.trained = cast(Ptr[u64], writable(memory.weights, 8 * weights))
    tile.weights.hashed, tile.weights.hash_bits = tile.weights.trained + TILE_WEIGHTS, bits
    tile.points = cast(Ptr[i32], readable(memory.points, 16 * tile.entries))
    tile.forks = cast(Ptr[Fork], readable(memory.forks, sizeof(Fork) * tile.entries))
    places: isize = tile.stride * (ROWS_ABOVE + tile.height * memory.frames + ROWS_BELOW)
    tile.plane = cast(Ptr[u16], writable(memory.plane, 2 * places))
    tile.tags = cast(Ptr[u8], writable(memory.tags, places))
    tile.levels = cast(Ptr[i32], readable(memory.levels, 4 * tile.entries))
    tile.trust = cast(Ptr[u8], writable(memory.trust, places))
    tile.unused = cast(Ptr[u16], writable(memory.unused, 4 * tile.entries))
    tile.gates = cast(Ptr[u16], writable(memory.gates, 2 << GATE_BITS))
    tile.seen_at = cast(Ptr[i32], writable(memory.seen_at, 32 << bits))
    tile.successors = cast(Ptr[u16], writable(memory.successors, 2 << bits))
    tile.offsets = cast(Ptr[i32], writable(memory.offsets, 4 * tile.stride))
    tile.back = tile.stride * tile.height if memory.frames == 2 else 0
    return None  # a function that returns an object can also raise


@cfunc
@inline
@nogil
def start_frame(tile: Ref[Tile]) -> void:
    tile.offset = tile.back or tile.stride
    tile.hits = tile.breaks = tile.repeats = 0
    tile.at = ROWS_ABOVE * tile.stride + MARGIN + tile.back


@cfunc
@inline
@nogil
def put_index(tile: Ref[Tile], index: i32) -> void:
    tile.plane[tile.at] = index
    tile.tags[tile.at] = index & TAG
    tile.west = tile.west >> 8 | cast(u64, index & TAG) << 56
    tile.at += 1
    tile.x += 1
