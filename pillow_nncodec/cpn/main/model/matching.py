"""The match model: each pixel has a source, an earlier place whose surroundings look like its own."""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.cpn.main.hashing import GOLDEN, hashed
from pillow_nncodec.cpn.main.layout import GATE_BITS
from pillow_nncodec.cpn.main.model.neighbours import Around, eight, look_around, near_shape, unequal
from pillow_nncodec.cpn.main.model.octaves import half_octaves
from pillow_nncodec.cpn.main.model.state import Tile
from pillow_nncodec.native.arithmetic import clamp
from pillow_nncodec.native.c import Ptr, Ref, Struct, address, bint, declare, i32, isize, u16, u64, void

MAX_TRUST: Final = 7
SURE: Final = 64000  # a gate at least this high codes its pixel alone
NEAREST: Final[u64] = 0x0101020206020000  # the bits of a shape for W, WW, NW, N, NE, NEE and NN
COLUMN_WEIGHTS: Final[u64] = 0x0101020302010101  # the highest byte weighs the leftmost column


class Match(Struct):
    index: i32  # at the source
    misfit: i32  # 0 to 7: how unlike the two surroundings are
    trust: i32
    gate: Ptr[u16]
    chance: i32  # the gate's, that `index` is right


@cfunc
@inline
@nogil
def difference_at(tile: Ref[Tile], around: Ref[Around], offset: isize) -> i32:
    """Neighbours that differ from those of the source `offset` back. The nearest count more."""
    at = tile.tags + tile.at - offset
    other = declare(Around)
    look_around(address(other), at, tile.stride, eight(at - 8))
    near = (unequal(around.west, other.west) >> 32) + unequal(around.first, other.first)
    columns = 2 * near + unequal(around.second, other.second) + unequal(around.third, other.third)
    return columns * COLUMN_WEIGHTS >> 56


@cfunc
@inline
@nogil
def consider(tile: Ref[Tile], around: Ref[Around], offset: isize, least: i32) -> i32:
    found = difference_at(tile, around, offset)
    tile.offset = offset if found < least else tile.offset
    return min(found, least)


@cfunc
@inline
@nogil
def rate_match(tile: Ref[Tile], around: Ref[Around], match: Ref[Match], difference: i32) -> void:
    source = tile.at - tile.offset
    match.index, match.trust = tile.plane[source], tile.trust[source]
    match.misfit = min(half_octaves(difference + 2) - 2 + (difference > 0) + (tile.hits & 255 != 255), 7)
    context = near_shape(around, match.index) & NEAREST | match.misfit << 3 | match.trust
    match.gate = tile.gates + hashed(context, GATE_BITS)
    match.chance = match.gate[0]


@cfunc
@inline
@nogil
def last_seen(tile: Ref[Tile], around: Ref[Around]) -> Ptr[i32]:
    """Where the place that last had the same ten nearest neighbours is noted."""
    key = (around.west >> 40 | around.first >> 16 << 32) * GOLDEN + (around.second >> 16 & 0xFFFFFF)
    return tile.seen_at + hashed(key, tile.weights.hash_bits + 2)


@cfunc
@inline
@nogil
def find_match(tile: Ref[Tile], around: Ref[Around], match: Ref[Match]) -> void:
    """Keep the offset while it fits perfectly; else take the best of it and a few others."""
    least = difference_at(tile, around, tile.offset)
    if least == 0:
        rate_match(tile, around, match, 0)
        if match.chance < SURE:
            last_seen(tile, around)[0] = tile.at
        return
    seen = last_seen(tile, around)
    least = consider(tile, around, tile.offsets[tile.x + 3] or tile.stride, least)
    least = consider(tile, around, tile.at - seen[0] if seen[0] else tile.stride, least)
    if tile.back:
        least = consider(tile, around, tile.back, least)
    seen[0] = tile.at
    rate_match(tile, around, match, least)


@cfunc
@inline
@nogil
def learn_match(tile: Ref[Tile], match: Ref[Match], hit: bint) -> void:
    chance = match.chance
    match.gate[0] = chance + ((65535 - chance) >> 7) if hit else chance - (chance >> 7)
    if hit or match.misfit < 4:
        tile.trust[tile.at - tile.offset] = tile.trust[tile.at] = clamp(match.trust + 1, 2, MAX_TRUST) if hit else 1
    tile.hits = tile.hits << 1 | hit
    tile.offsets[tile.x] = tile.offset
