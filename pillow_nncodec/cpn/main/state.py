"""Everything that is remembered while a tile is coded."""

from typing import Any

from cython import cfunc, inline, nogil

from pillow_nncodec.cpn.main.decision import Weight, Weights
from pillow_nncodec.cpn.main.layout import (
    GATE_SHIFT,
    GATES,
    HASHED_GROUPS,
    LIGHT_GROUPS,
    MARGIN,
    MATCHING,
    ROWS_ABOVE,
    ROWS_BELOW,
    TRAINED_WEIGHTS,
)
from pillow_nncodec.cpn.main.tree import Fork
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
    u64,
    void,
    writable,
)


class Tile(Struct):
    width: i32
    height: i32
    stride: i32
    matching: bint
    sure: i32  # a gate at least this high codes its pixel alone
    entries: i32
    points: Ptr[i32]  # four coordinates for each index
    forks: Ptr[Fork]
    weights: Weights
    plane: Ptr[u16]
    back: i32  # how far back in the plane the previous frame lies, or 0
    unused: Ptr[u16]  # for each side of each fork, its leaves that no escape has reached yet
    gates: Ptr[u16]
    trust: Ptr[u8]  # for each place in the plane, how often it has been a good source
    seen_at: Ptr[i32]  # by the hash of a neighbourhood, its last place
    successors: Ptr[u16]  # by the hash of two neighbours, the index that last came as a surprise
    offsets: Ptr[i32]  # by column, the last offset used
    offset: i32  # from a pixel back to its source
    hits: i32  # whether the source was right, for recent pixels; the latest in bit 0
    breaks: i32  # how recent runs ended, two bits each
    repeats: i32  # how recent rows were coded, two bits each
    history: u64  # what came before the current run
    x: i32
    at: i32  # the current pixel's place in the plane
    west: u64  # the four indices before it


@cfunc
def open_tile(tile: Ref[Tile], memory: Any) -> i32:
    """Point `tile` at the arrays of a `memory.TileMemory`."""
    tile.width, tile.height, tile.entries = memory.width, memory.height, memory.entries
    tile.stride = tile.width + 2 * MARGIN
    settings: i32 = memory.settings
    tile.matching = settings & MATCHING
    tile.sure = 65536 - (4096 >> 2 * (settings >> GATE_SHIFT & 3))
    bits: i32 = memory.hash_bits
    weights: isize = TRAINED_WEIGHTS + ((HASHED_GROUPS if tile.matching else LIGHT_GROUPS) << bits)
    tile.weights.all = cast(Ptr[Weight], writable(memory.weights, 4 * weights))
    tile.weights.hash_bits = bits
    tile.points = cast(Ptr[i32], readable(memory.points, 16 * tile.entries))
    tile.forks = cast(Ptr[Fork], readable(memory.forks, sizeof(Fork) * tile.entries))
    places: isize = tile.stride * (ROWS_ABOVE + tile.height * memory.frames + ROWS_BELOW)
    tile.plane = cast(Ptr[u16], writable(memory.plane, 2 * places))
    tile.trust = cast(Ptr[u8], writable(memory.trust, places))
    tile.unused = cast(Ptr[u16], writable(memory.unused, 4 * tile.entries))
    tile.gates = cast(Ptr[u16], writable(memory.gates, 2 * GATES))
    tile.seen_at = cast(Ptr[i32], writable(memory.seen_at, 8 << bits))
    tile.successors = cast(Ptr[u16], writable(memory.successors, 2 << bits))
    tile.offsets = cast(Ptr[i32], writable(memory.offsets, 4 * tile.stride))
    tile.back = tile.stride * tile.height if memory.frames == 2 else 0
    return 0


@cfunc
@inline
@nogil
def start_frame(tile: Ref[Tile]) -> void:
    tile.offset = tile.back or tile.stride
    tile.hits = tile.breaks = tile.repeats = tile.history = 0
    tile.at = ROWS_ABOVE * tile.stride + MARGIN + tile.back


@cfunc
@inline
@nogil
def put_index(tile: Ref[Tile], index: i32) -> void:
    tile.plane[tile.at] = index
    tile.west = tile.west >> 16 | cast(u64, index) << 48
    tile.at += 1
    tile.x += 1
