"""The match model: each pixel has a source, an earlier place whose surroundings look like its own."""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.cpn.main.decision import GOLDEN, hashed
from pillow_nncodec.cpn.main.neighbours import Around, count_lanes, four, look_around, unequal
from pillow_nncodec.cpn.main.state import Tile
from pillow_nncodec.native.arithmetic import log_steps
from pillow_nncodec.native.c import Ptr, Ref, Struct, address, bint, declare, i32, u16, u64, void

MAX_TRUST: Final = 15


class Match(Struct):
    index: i32  # at the source
    misfit: i32  # 0 to 7: how unlike the two surroundings are
    trust: i32  # 0 to 7
    gate: Ptr[u16]  # the chance that `index` is right


@cfunc
@inline
@nogil
def near_key(around: Ref[Around]) -> u64:
    """A hash of the ten nearest neighbours."""
    above = around.a >> 32 | around.b << 32
    return ((around.w >> 16) * GOLDEN + above) * GOLDEN + (around.c >> 32 | around.d << 48 >> 16) * 0x2545F491


@cfunc
@inline
@nogil
def differences(tile: Ref[Tile], around: Ref[Around], offset: i32) -> i32:
    """Neighbours that differ from those of the source `offset` back. The nearest count more."""
    at = tile.plane + tile.at - offset
    other = declare(Around)
    look_around(address(other), at, tile.stride, four(at - 4))
    w, a, b = unequal(around.w, other.w), unequal(around.a, other.a), unequal(around.b, other.b)
    far = unequal(around.c, other.c) + unequal(around.d, other.d) + unequal(around.e, other.e)
    return count_lanes(w + a + b + far + 2 * ((w >> 48) + (a >> 32) + (b & 1)))


@cfunc
@inline
@nogil
def consider(tile: Ref[Tile], around: Ref[Around], offset: i32, least: i32) -> i32:
    if offset and offset != tile.offset:
        found = differences(tile, around, offset)
        if found < least:
            tile.offset = offset
            return found
    return least


@cfunc
@inline
@nogil
def rate_match(tile: Ref[Tile], around: Ref[Around], match: Ref[Match], different: i32) -> void:
    source = tile.at - tile.offset
    match.index = tile.plane[source]
    match.misfit = (
        (tile.hits & 255 != 255) if different == 0 else min(2 + (log_steps(different + 1, 1) - 2) * 10 // 16, 7)
    )
    trust = tile.trust[source]
    match.trust = trust if trust < 5 else 5 + (trust > 7) + (trust == MAX_TRUST)
    west, north = around.w >> 48, around.a >> 48
    north_west, north_east = around.a >> 32 & 0xFFFF, around.b & 0xFFFF
    shape: i32 = (match.index == west) + 2 * (match.index == north) + 4 * (match.index == north_east)
    shape += 8 * (match.index == north_west) + 16 * (west == north_west) + 32 * (north == north_west)
    match.gate = tile.gates + (shape << 6 | match.misfit << 3 | match.trust)


@cfunc
@inline
@nogil
def find_match(tile: Ref[Tile], around: Ref[Around], match: Ref[Match]) -> void:
    """Keep the offset while it is sure; else take the best of it and a few others."""
    different = differences(tile, around, tile.offset)
    rate_match(tile, around, match, different)
    if match.gate[0] >= tile.sure:
        return
    seen = tile.seen_at + hashed(near_key(around), tile.weights.hash_bits + 1)
    if different:
        least = consider(tile, around, tile.back, different)
        least = consider(tile, around, tile.offsets[tile.x + 3], least)
        least = consider(tile, around, tile.at - seen[0] if seen[0] else 0, least)
        if least < different:
            rate_match(tile, around, match, least)
    seen[0] = tile.at


@cfunc
@inline
@nogil
def learn_match(tile: Ref[Tile], match: Ref[Match], hit: bint) -> void:
    gate: i32 = match.gate[0]
    match.gate[0] = gate + ((65535 - gate) >> 7) if hit else gate - (gate >> 7)
    source = tile.trust + tile.at - tile.offset
    if hit:
        source[0] = min(max(source[0], 1) + 1, MAX_TRUST)
        tile.trust[tile.at] = source[0]
    elif match.misfit < 3:
        source[0] = tile.trust[tile.at] = 1
    tile.hits = tile.hits << 1 | hit
    tile.offsets[tile.x] = tile.offset
