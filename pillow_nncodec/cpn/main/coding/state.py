"""Everything that is remembered while a tile is coded."""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.core.arena import Arena, take
from pillow_nncodec.cpn.main.coding.decision import Weights, carve_weights, start_weights, weight_count
from pillow_nncodec.cpn.main.coding.groups import (
    COPYING_SET,
    COPYING_WEIGHTS,
    FORK_SETS,
    FORK_WEIGHTS,
    GATE_BITS,
    GATE_SET,
    HASHED_GROUPS,
    MATCHING_WEIGHTS,
    PLAIN_WEIGHTS,
    TRAINED_VECTORS,
    TWO_TONE_SET,
    TWO_TONE_WEIGHTS,
    WEIGHT_BYTES,
)
from pillow_nncodec.cpn.main.coding.node_weights import (
    NodeGroups,
    NodeWeights,
    carve_node_groups,
    node_hash_bits,
    start_node_groups,
)
from pillow_nncodec.cpn.main.coding.plane import MARGIN, ROWS_ABOVE, TAG, plane_places, plane_row
from pillow_nncodec.cpn.main.coding.stored import stored_pair
from pillow_nncodec.cpn.main.copying.memory import Copies, carve_copies, start_copies
from pillow_nncodec.cpn.main.layout import COPYING, MATCHING, SHARP, TWO_TONE, UNIFORM
from pillow_nncodec.cpn.main.tables.tree import Node, Table
from pillow_nncodec.cpn.main.work import WEIGHT_WORK
from pillow_nncodec.native.c import (
    Ptr,
    Ref,
    Struct,
    address,
    bint,
    cast,
    i16,
    i32,
    i64,
    isize,
    memset,
    sizeof,
    table,
    u8,
    u16,
    u32,
    u64,
    void,
)

SEEN_EXTRA_BITS: Final = 2  # N26: `seen_at` has four times the slots of a hashed group
# By method: how many trained weights it has, and where in the file they and its forks' begin.
SET_SIZES: Final[Ptr[i32]] = table(
    [PLAIN_WEIGHTS, PLAIN_WEIGHTS, MATCHING_WEIGHTS, TWO_TONE_WEIGHTS, 0, COPYING_WEIGHTS]
)
SET_STARTS: Final[Ptr[i32]] = table([0, PLAIN_WEIGHTS, 2 * PLAIN_WEIGHTS, TWO_TONE_SET, 0, COPYING_SET])
FORK_STARTS: Final[Ptr[i32]] = table(FORK_SETS + FORK_WEIGHTS * number for number in [0, 1, 2, 0, 0, SHARP])


class Tile(Struct):
    method: i32
    width: i32
    height: i32
    stride: isize
    entries: i32  # these four are the table's
    points: Ptr[i16]
    levels: Ptr[i16]
    nodes: Ptr[Node]
    weights: Weights
    node_groups: NodeGroups  # not with TWO_TONE
    plane: Ptr[u16]
    tags: Ptr[u8]  # of each place in the plane
    back: isize  # the offset to the frame before, or 0
    x: i32
    at: isize  # the current pixel's place in the plane
    west: u64  # the eight tags before it
    broken: bint  # a run broke off here, so the pixel is not W
    breaks: u32  # how recent runs ended, two bits each
    repeats: u32  # how recent rows were coded, two bits each
    work: i64  # done since it was last charged
    copies: Copies  # only with COPYING
    # The rest is for MATCHING.
    gates: Ptr[u16]
    trust: Ptr[u8]  # for each place in the plane, how often it has been a good source
    seen_at: Ptr[i32]  # by the hash of a neighbourhood, its last place
    successors: Ptr[u16]  # by the hash of W and N, the index of the last escape
    offsets: Ptr[i32]  # by column, the last offset used
    offset: isize  # from a pixel back to its source
    hits: u32  # whether the source was right, for recent pixels; the latest in bit 0


@cfunc
@nogil
def carve_tile(
    tile: Ref[Tile], arena: Ref[Arena], method: i32, width: i32, height: i32, most_entries: i32, uses_previous: bint
) -> void:
    tile.method, tile.width, tile.height, tile.stride = method, width, height, width + 2 * MARGIN
    tile.back = tile.stride * height if uses_previous else 0
    places = plane_places(width, height) + tile.back
    tile.plane = cast(Ptr[u16], take(arena, sizeof(u16) * places))
    if method == UNIFORM:
        return
    carve_weights(address(tile.weights), arena, SET_SIZES[method], HASHED_GROUPS, width * height)
    bits = tile.weights.hash_bits
    if method != TWO_TONE:
        carve_node_groups(address(tile.node_groups), arena, node_hash_bits(bits, most_entries))
    if method == COPYING:
        carve_copies(address(tile.copies), arena, width, height)
        return
    tile.tags = take(arena, places)
    if method == MATCHING:
        tile.gates = cast(Ptr[u16], take(arena, sizeof(u16) << GATE_BITS))
        tile.trust = take(arena, places)
        tile.seen_at = cast(Ptr[i32], take(arena, sizeof(i32) << bits + SEEN_EXTRA_BITS))
        tile.successors = cast(Ptr[u16], take(arena, sizeof(u16) << bits))
        tile.offsets = cast(Ptr[i32], take(arena, sizeof(i32) * tile.stride))


@cfunc
@nogil
def start_tile(tile: Ref[Tile], table: Ref[Table], trained: Ptr[u8]) -> i64:
    """N9, N18. Any indices of the frame before are in the plane. Return the work done."""
    tile.entries, tile.points, tile.levels, tile.nodes = table.count, table.points, table.levels, table.nodes
    tile.at, tile.offset = ROWS_ABOVE * tile.stride + tile.back + MARGIN, tile.back or tile.stride
    tile.hits = tile.breaks = tile.repeats = tile.work = 0
    start_plane(tile)
    start_weights(address(tile.weights), trained + WEIGHT_BYTES * SET_STARTS[tile.method])
    words: i64 = weight_count(address(tile.weights))
    if tile.method != TWO_TONE:
        bits = node_hash_bits(tile.weights.hash_bits, table.count)
        start_node_groups(address(tile.node_groups), trained + WEIGHT_BYTES * FORK_STARTS[tile.method], bits)
        words += sizeof(NodeWeights) // 8 * (TRAINED_VECTORS + (1 << bits))
    if tile.method == MATCHING:
        start_matching(tile, trained + WEIGHT_BYTES * GATE_SET)
    if tile.method == COPYING:
        start_copies(address(tile.copies), tile.width)
    return WEIGHT_WORK * words


@cfunc
@nogil
def start_plane(tile: Ref[Tile]) -> void:
    """Zeros above the tile and beside the frame before, and the tags of all that."""
    plane, tags = tile.plane, tile.tags
    memset(plane, 0, sizeof(u16) * ROWS_ABOVE * tile.stride)
    for y in range(tile.height if tile.back else 0):
        row = plane_row(plane, tile.stride, y)
        memset(row - MARGIN, 0, sizeof(u16) * MARGIN)
        memset(row + tile.width, 0, sizeof(u16) * MARGIN)
    for at in range(0 if tile.method == COPYING else tile.at - MARGIN):
        tags[at] = plane[at] & TAG


@cfunc
@nogil
def start_matching(tile: Ref[Tile], stored_gates: Ptr[u8]) -> void:
    """The gates of N25 as they are stored, and zeros in the arrays of N26, N27 and N31."""
    gates, bits = tile.gates, tile.weights.hash_bits
    for at in range(cast(isize, 1 << GATE_BITS - 1)):
        pair = stored_pair(stored_gates, at)
        gates[2 * at], gates[2 * at + 1] = pair, pair >> 16
    memset(tile.trust, 0, plane_places(tile.width, tile.height) + tile.back)
    memset(tile.seen_at, 0, sizeof(i32) << bits + SEEN_EXTRA_BITS)
    memset(tile.successors, 0, sizeof(u16) << bits)
    memset(tile.offsets, 0, sizeof(i32) * tile.stride)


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
