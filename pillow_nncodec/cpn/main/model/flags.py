"""The contexts of a flag: is the pixel this candidate?"""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.cpn.main.layout import (
    FLAG_COLOUR,
    FLAG_CONTEXT,
    FLAG_EARLIER,
    FLAG_ENTRY,
    FLAG_MATCH,
    FLAG_SHAPE,
)
from pillow_nncodec.cpn.main.model.candidates import Pixel
from pillow_nncodec.cpn.main.model.decision import Decision, add_hashed, add_trained, hashed
from pillow_nncodec.cpn.main.model.neighbours import shape_of
from pillow_nncodec.cpn.main.model.state import Tile
from pillow_nncodec.native.arithmetic import clamp, log_steps, magnitude
from pillow_nncodec.native.c import Ref, address, cast, i32, isize, u64, void

# Parts of a shape. Each keeps bits 4 and 5, which hold the candidate's rank.
ADJACENT: Final[u64] = 0x0100000202020030
CLOSE: Final[u64] = 0x0101060606060230
WIDE: Final[u64] = 0x03070F0F0E0E0632


@cfunc
@inline
@nogil
def cross_of(tile: Ref[Tile], offset: isize, index: i32) -> i32:
    """Which of the four pixels beside the one `offset` back equal `index`."""
    at = tile.plane + tile.at - offset
    behind: i32 = (at[-1] == index) + 2 * (at[-tile.stride] == index)
    ahead: i32 = (at[1] == index) + 2 * (at[tile.stride] == index)
    return behind + (4 * ahead if offset > tile.stride else 0)


@cfunc
@inline
@nogil
def flag_decision(tile: Ref[Tile], pixel: Ref[Pixel], rank: i32, index: i32, decision: Ref[Decision]) -> void:
    """Is the pixel `index`, now that `rank` others have been refused?"""
    weights = address(tile.weights)
    rank = min(rank, 3)
    shape = shape_of(address(pixel.around), index) | rank << 4
    distance = magnitude(tile.levels[index] - pixel.level)
    remoteness = clamp(log_steps(distance + 2, 1) - pixel.activity + 5, 1, 15) if distance else 0
    matched: i32 = tile.matching and index == pixel.match.index
    decision.count = 0
    add_trained(decision, weights, FLAG_SHAPE + hashed(shape & CLOSE, 13))
    add_trained(
        decision,
        weights,
        FLAG_COLOUR + ((matched * 4 + rank) * 16 + min(pixel.activity * 3 >> 2, 15)) * 16 + remoteness,
    )
    add_hashed(decision, weights, FLAG_ENTRY, shape & ADJACENT | cast(u64, index) << 36)
    pair = cast(u64, index) << 32 | cast(u64, pixel.west) << 16 | pixel.north
    add_hashed(decision, weights, FLAG_CONTEXT, pair if not tile.matching and tile.smooth else shape & WIDE)
    if not tile.matching:
        return
    match = address(pixel.match)
    context: i32 = ((matched * 8 + match.misfit) * 4 + min(match.trust, 3)) * 2 + (rank > 0)
    add_trained(
        decision, weights, FLAG_MATCH + 32 * context + 16 * (index == pixel.west) + cross_of(tile, tile.offset, index)
    )
    if tile.back:
        earlier = tile.plane + tile.at - tile.back
        context = (earlier[-1] == pixel.west) + 2 * (earlier[-tile.stride] == pixel.north) + 4 * (rank > 0)
        step = (
            min(log_steps(magnitude(tile.levels[index] - tile.levels[earlier[0]]) + 2, 0), 7)
            if earlier[0] != index
            else 0
        )
        add_trained(decision, weights, FLAG_EARLIER + (context * 8 + step) * 16 + cross_of(tile, tile.back, index))
