"""The match model: each pixel has a source, an earlier place whose neighbours look like its own (N24 to N27)."""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.cpn.main.coding.groups import GATE_BITS
from pillow_nncodec.cpn.main.coding.neighbours import Neighbours, eight, load_neighbours, near_pattern, unequal
from pillow_nncodec.cpn.main.coding.octaves import half_octaves
from pillow_nncodec.cpn.main.coding.state import SEEN_EXTRA_BITS, Tile
from pillow_nncodec.cpn.main.hashing import GOLDEN, hashed
from pillow_nncodec.cpn.main.work import SEARCH_WORK
from pillow_nncodec.native.arithmetic import clamp
from pillow_nncodec.native.c import Ptr, Ref, Struct, address, bint, declare, i32, isize, u16, u64, void

MAX_TRUST: Final = 7  # trust and mismatch each have three bits in a gate's context
MAX_MISMATCH: Final = 7
SURE: Final = 64000  # a gate at least this high, 97.7%, codes its pixel alone: one bit, and no weights to learn
GATE_SHIFT: Final = 7  # a gate moves 1/128 of the way, so it stays from 127 to 65,408 or where it started

#   The weights of a difference    NEAREST, for a gate    The key of `seen_at`
#     1 1 2 3 2 1 1 1
#     1 1 2 3 2 1 1 1                . # . .                  # # # .
#     2 2 4 6 4 2 2 2                # # # #                  # # # #
#   2 2 4 6 X                      # # X                  # # # X
COLUMN_WEIGHTS: Final[u64] = 0x0101020302010101  # a product's top byte sums the columns. It is at most 62
NEAREST: Final[u64] = 0x0101020206020000


class Match(Struct):
    index: i32  # at the source
    mismatch: i32  # 0 to 7: how unlike the two neighbourhoods are
    trust: i32
    gate: Ptr[u16]
    chance: i32  # the gate's, that `index` is right


@cfunc
@inline
@nogil
def difference_at(tile: Ref[Tile], neighbours: Ref[Neighbours], offset: isize) -> i32:
    """N24: neighbours that differ from those of the source `offset` back. The nearest count more."""
    at = tile.tags + tile.at - offset
    other = declare(Neighbours)
    load_neighbours(address(other), at, tile.stride, eight(at - 8))
    near = (unequal(neighbours.west, other.west) >> 32) + unequal(neighbours.first, other.first)
    columns = 2 * near + unequal(neighbours.second, other.second) + unequal(neighbours.third, other.third)
    return columns * COLUMN_WEIGHTS >> 56


@cfunc
@inline
@nogil
def consider(tile: Ref[Tile], neighbours: Ref[Neighbours], offset: isize, least: i32) -> i32:
    found = difference_at(tile, neighbours, offset)
    tile.offset = offset if found < least else tile.offset
    return min(found, least)


@cfunc
@inline
@nogil
def rate_match(tile: Ref[Tile], neighbours: Ref[Neighbours], match: Ref[Match], difference: i32) -> void:
    """N25."""
    source = tile.at - tile.offset
    match.index, match.trust = tile.plane[source], tile.trust[source]
    match.mismatch = min(half_octaves(difference + 2) - 2 + (difference > 0) + (tile.hits & 255 != 255), MAX_MISMATCH)
    context = near_pattern(neighbours, match.index) & NEAREST | match.mismatch << 3 | match.trust
    match.gate = tile.gates + hashed(context, GATE_BITS)
    match.chance = match.gate[0]


@cfunc
@inline
@nogil
def last_seen(tile: Ref[Tile], neighbours: Ref[Neighbours]) -> Ptr[i32]:
    """N26: where the place that last had the same ten nearest neighbours is noted."""
    key = (neighbours.west >> 40 | neighbours.first >> 16 << 32) * GOLDEN + (neighbours.second >> 16 & 0xFFFFFF)
    return tile.seen_at + hashed(key, tile.weights.hash_bits + SEEN_EXTRA_BITS)


@cfunc
@inline
@nogil
def find_match(tile: Ref[Tile], neighbours: Ref[Neighbours], match: Ref[Match]) -> void:
    """N26: keep the offset while it fits perfectly; else take the best of it and a few others."""
    least = difference_at(tile, neighbours, tile.offset)
    if least == 0:
        rate_match(tile, neighbours, match, 0)
        if match.chance < SURE:
            last_seen(tile, neighbours)[0] = tile.at
        return
    tile.work += SEARCH_WORK
    seen = last_seen(tile, neighbours)
    least = consider(tile, neighbours, tile.offsets[tile.x + 3] or tile.stride, least)
    least = consider(tile, neighbours, tile.at - seen[0] if seen[0] else tile.stride, least)
    if tile.back:
        least = consider(tile, neighbours, tile.back, least)
    seen[0] = tile.at
    rate_match(tile, neighbours, match, least)


@cfunc
@inline
@nogil
def learn_match(tile: Ref[Tile], match: Ref[Match], hit: bint) -> void:
    """N27. A miss counts against a source only if its neighbours promised better."""
    chance = match.chance
    match.gate[0] = chance + ((65535 - chance) >> GATE_SHIFT) if hit else chance - (chance >> GATE_SHIFT)
    if hit or match.mismatch < 4:
        tile.trust[tile.at - tile.offset] = tile.trust[tile.at] = clamp(match.trust + 1, 2, MAX_TRUST) if hit else 1
    tile.hits = tile.hits << 1 | hit
    tile.offsets[tile.x] = tile.offset
