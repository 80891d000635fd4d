"""The match model: each pixel has a source, an earlier place whose surroundings look like its own."""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.cpn.main.layout import GATE_BITS
from pillow_nncodec.cpn.main.model.decision import GOLDEN, hashed
from pillow_nncodec.cpn.main.model.neighbours import Around, eight, look_around, shape_of, unequal
from pillow_nncodec.cpn.main.model.state import Tile
from pillow_nncodec.native.arithmetic import log_steps
from pillow_nncodec.native.c import Ptr, Ref, Struct, address, bint, declare, i32, isize, u16, u64, void

MAX_TRUST: Final = 7
NEAREST: Final[u64] = 0x0101020206020000  # the bits of a shape for W, WW, NW, N, NE, NEE and NN
COLUMN_WEIGHTS: Final[u64] = 0x0101020302010101  # the highest byte weighs the leftmost column


class Match(Struct):
    index: i32  # at the source
    misfit: i32  # 0 to 7: how unlike the two surroundings are
    trust: i32
    gate: Ptr[u16]  # the chance that `index` is right


@cfunc
@inline
@nogil
def near_key(around: Ref[Around]) -> u64:
    """The ten nearest neighbours."""
    return (around.west >> 40 | around.first >> 16 << 32) * GOLDEN + (around.second >> 16 & 0xFFFFFF)


@cfunc
@inline
@nogil
def wide_key(around: Ref[Around]) -> u64:
    return ((around.west * GOLDEN + around.first) * GOLDEN + around.second) * GOLDEN + around.third


@cfunc
@inline
@nogil
def differences(tile: Ref[Tile], around: Ref[Around], offset: isize) -> i32:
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
    found = differences(tile, around, offset)
    tile.offset = offset if found < least else tile.offset
    return min(found, least)


@cfunc
@inline
@nogil
def rate_match(tile: Ref[Tile], around: Ref[Around], match: Ref[Match], different: i32) -> void:
    source = tile.at - tile.offset
    match.index, match.trust = tile.plane[source], tile.trust[source]
    match.misfit = min(log_steps(different + 2, 1) - 2 + (different > 0) + (tile.hits & 255 != 255), 7)
    match.gate = tile.gates + hashed(
        shape_of(around, match.index) & NEAREST | match.misfit << 3 | match.trust, GATE_BITS
    )


@cfunc
@inline
@nogil
def find_match(tile: Ref[Tile], around: Ref[Around], match: Ref[Match]) -> void:
    """Keep the offset while it is sure; else take the best of it and a few others."""
    different = differences(tile, around, tile.offset)
    rate_match(tile, around, match, different)
    if match.gate[0] >= tile.sure:
        return
    bits = tile.weights.hash_bits + 2
    near = tile.seen_at + hashed(near_key(around), bits)
    wide = tile.seen_at + (1 << bits) + hashed(wide_key(around), bits)
    if different:
        least = consider(tile, around, tile.offsets[tile.x + 3] or tile.stride, different)
        least = consider(tile, around, tile.at - wide[0] if wide[0] else 1, least)
        least = consider(tile, around, tile.at - near[0] if near[0] else tile.stride, least)
        if tile.back:
            least = consider(tile, around, tile.back, least)
        if least < different:
            rate_match(tile, around, match, least)
    near[0] = wide[0] = tile.at


@cfunc
@inline
@nogil
def learn_match(tile: Ref[Tile], match: Ref[Match], hit: bint) -> void:
    gate: i32 = match.gate[0]
    match.gate[0] = gate + ((65535 - gate) >> 7) if hit else gate - (gate >> 7)
    trust = min(max(match.trust, 1) + 1, MAX_TRUST) if hit else 1
    if hit or match.misfit < 4:
        tile.trust[tile.at - tile.offset] = tile.trust[tile.at] = trust
    tile.hits = tile.hits << 1 | hit
    tile.offsets[tile.x] = tile.offset
