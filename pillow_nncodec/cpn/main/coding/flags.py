"""The contexts of a flag: is the pixel this candidate? (N28, N32)"""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.cpn.main.coding.candidates import Pixel
from pillow_nncodec.cpn.main.coding.decision import Decision, add_hashed, add_trained
from pillow_nncodec.cpn.main.coding.groups import (
    FLAG_COLOUR,
    FLAG_MATCH,
    FLAG_PATTERN,
    FLAG_PREVIOUS,
    LOCAL,
    PATTERN_BITS,
    WIDE,
)
from pillow_nncodec.cpn.main.coding.neighbours import Neighbours, near_pattern, pattern_of
from pillow_nncodec.cpn.main.coding.octaves import half_octaves
from pillow_nncodec.cpn.main.coding.state import Tile
from pillow_nncodec.cpn.main.hashing import hashed
from pillow_nncodec.cpn.main.layout import MATCHING, SMOOTH
from pillow_nncodec.native.arithmetic import clamp, magnitude
from pillow_nncodec.native.c import Ptr, Ref, address, cast, i32, u16, u64, void

# Parts of a pattern: a byte for each column of `neighbours`, and in it a bit for each word.
# Each also keeps bits 4 and 5, which hold the candidate's rank.
#
#   ADJACENT             CLOSE                BROAD
#   . . . . . . . . .    . . . . . . . . .    . . . # # # # . .
#   . . . . . . . . .    . . . # # # # . .    . . # # # # # # .
#   . . . # # # . . .    . . # # # # # . .    . # # # # # # # #
#   . . . # X            . . # # X            # # # # X
ADJACENT: Final[u64] = 0x0100000202020030
CLOSE: Final[u64] = 0x0101060606060230
BROAD: Final[u64] = 0x03070F0F0E0E0632


@cfunc
@inline
@nogil
def behind(tile: Ref[Tile], at: Ptr[u16], index: i32) -> i32:
    """Whether the pixels left of and above `at` equal `index`."""
    return (at[-1] == index) + 2 * (at[-tile.stride] == index)


@cfunc
@inline
@nogil
def previous_context(tile: Ref[Tile], pixel: Ref[Pixel], index: i32) -> i32:
    """N32, from the highest bits: rank > 0 and whether N and W are unchanged (3), step (3), ahead (2), behind (2)."""
    at = tile.plane + tile.at - tile.back
    context: i32 = (at[-1] == pixel.west) + 2 * (at[-tile.stride] == pixel.north) + 4 * (pixel.rank > 0)
    distance = magnitude(tile.levels[index] - tile.levels[at[0]])
    step: i32 = min(half_octaves(distance + 2) >> 1, 7) if at[0] != index else 0
    ahead: i32 = (at[1] == index) + 2 * (at[tile.stride] == index) if tile.height > 1 else 0
    return ((context * 8 + step) * 4 + ahead) * 4 + behind(tile, at, index)


@cfunc
@inline
@nogil
def flag_decision(tile: Ref[Tile], pixel: Ref[Pixel], index: i32, decision: Ref[Decision]) -> void:
    """N32. `remoteness` is the candidate's distance from the expected level over the gradient, in half octaves."""
    weights, neighbours, match = address(tile.weights), address(pixel.neighbours), address(pixel.match)
    rank = min(pixel.rank, 3)
    pattern = (near_pattern(neighbours, index) if tile.method == SMOOTH else pattern_of(neighbours, index)) | rank << 4
    distance = magnitude(tile.levels[index] - pixel.expected)
    remoteness = clamp(half_octaves(distance + 2) - pixel.activity + 5, 1, 15) & -cast(i32, distance != 0)
    matched: i32 = tile.method == MATCHING and index == match.index
    context: i32 = ((matched * 4 + rank) * 16 + min(pixel.activity * 3 >> 2, 15)) * 16 + remoteness
    decision.count = 0
    add_trained(decision, weights, FLAG_PATTERN + hashed(pattern & CLOSE, PATTERN_BITS))
    add_trained(decision, weights, FLAG_COLOUR + context)
    add_hashed(decision, weights, LOCAL, pattern & ADJACENT | cast(u64, index) << 36)  # the mask is 0 there
    if tile.method != SMOOTH:
        add_hashed(decision, weights, WIDE, pattern & BROAD)
    if tile.method == MATCHING:
        context = (((matched * 8 + match.mismatch) * 4 + min(match.trust, 3)) * 2 + (rank > 0)) * 2
        context = (context + (index == pixel.west)) * 4 + behind(tile, tile.plane + tile.at - tile.offset, index)
        add_trained(decision, weights, FLAG_MATCH + context)
        if tile.back:
            add_trained(decision, weights, FLAG_PREVIOUS + previous_context(tile, pixel, index))


@cfunc
@inline
@nogil
def tone_decision(tile: Ref[Tile], neighbours: Ref[Neighbours], decision: Ref[Decision]) -> void:
    """N28: is the pixel index 1? Each tag is one bit, so the pattern of index 0 takes no comparing."""
    weights = address(tile.weights)
    pattern = neighbours.west + 2 * neighbours.first + 4 * neighbours.second + 8 * neighbours.third
    decision.count = 0
    add_trained(decision, weights, FLAG_PATTERN + hashed(pattern & CLOSE, PATTERN_BITS))
    add_hashed(decision, weights, LOCAL, pattern & BROAD)
    add_hashed(decision, weights, WIDE, pattern)
