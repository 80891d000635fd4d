"""A single pixel: W, N or NE, or else a copy or an escape (NC7 to NC11).

All its flags share one set of contexts. Each context picks a few weights side by side, one for each turn.
"""

from typing import Annotated, Final

from cython import cfunc, inline, nogil

from pillow_nncodec.cpn.main.coding.candidates import Pixel, measure_levels
from pillow_nncodec.cpn.main.coding.decision import Decision, add_trained, add_weight, decide
from pillow_nncodec.cpn.main.coding.escapes import code_escape
from pillow_nncodec.cpn.main.coding.groups import (
    COPY_RECENT,
    COPY_SHAPE,
    COPY_SHAPE_BITS,
    FLAG_SHAPE,
    FLAG_STEPS,
    LOCAL,
    SHAPE_BITS,
)
from pillow_nncodec.cpn.main.coding.state import Tile
from pillow_nncodec.cpn.main.hashing import GOLDEN, hashed
from pillow_nncodec.cpn.main.work import FLAG_WORK
from pillow_nncodec.entropy.range_coder import RangeCoder
from pillow_nncodec.native.c import Ptr, Ref, Struct, address, bint, cast, declare, i32, isize, table, u8, u32, u64
from pillow_nncodec.native.simd import Vector, equal16, sign_bits16, splat16

ANCHOR: Final = -1  # in place of an index

# NC7.  bit 38     bits 32 to 37    16 to 31            0 to 15
#       broken     history          the rival's mask    W's mask
# A mask has a bit for each of these:    8  9 10 11 12 13 14 15
#                                        0  1  2  3  4  5  6  7
#                                                 X
BROKEN_BIT: Final = 64  # above the history
NEAR_SHAPE: Final[u64] = 0x43_183C_1C3C
TOUCHING_SHAPE: Final[u64] = 0x40_001C_001C

# NC8: from 0 to 7, by the difference of two levels plus LEVELS.
LEVELS: Final = 1 << 14
STEP_CLASSES: Final[Ptr[u8]] = table(min((abs(step) + 1).bit_length() - 1 >> 1, 7) for step in range(-LEVELS, LEVELS))


class Contexts(Struct):
    shape: u64
    firsts: Annotated[Ptr[Ptr[u64]], 4]  # the weights for W


@cfunc
@inline
@nogil
def mask_of(above: Vector, index: i32) -> u32:
    return sign_bits16(equal16(above, splat16(index)))


@cfunc
@inline
@nogil
def is_candidate(coder: Ref[RangeCoder], contexts: Ref[Contexts], turn: i32, bit: bint) -> bint:
    """NC9."""
    decision = declare(Decision)
    decision.count = 0
    for group in range(4):
        add_weight(address(decision), contexts.firsts[group] + turn)
    return decide(coder, address(decision), bit)


@cfunc
@inline
@nogil
def is_anchor(coder: Ref[RangeCoder], tile: Ref[Tile], shape: u64, bit: bint) -> bint:
    """NC10."""
    decision = declare(Decision)
    decision.count = 0
    add_trained(address(decision), address(tile.weights), COPY_RECENT + (tile.copies.outcomes & 7))
    add_trained(address(decision), address(tile.weights), COPY_SHAPE + hashed(shape & NEAR_SHAPE, COPY_SHAPE_BITS))
    bit = decide(coder, address(decision), bit)
    tile.copies.outcomes = 2 * tile.copies.outcomes + bit
    return bit


@cfunc
@inline
@nogil
def code_stranger_pixel(coder: Ref[RangeCoder], tile: Ref[Tile], shape: u64, index: i32) -> i32:
    """NC10, NC11: one that is not W, N or NE."""
    tile.work += 4 * FLAG_WORK
    if is_anchor(coder, tile, shape, index == ANCHOR):
        return ANCHOR
    pixel, at = declare(Pixel), tile.plane + tile.at
    pixel.west, pixel.north = at[-1], at[-tile.stride]
    pixel.candidates[0] = pixel.candidates[1] = pixel.candidates[4] = pixel.west
    pixel.candidates[2], pixel.candidates[3] = pixel.north, at[1 - tile.stride]
    measure_levels(tile, address(pixel))
    return code_escape(coder, tile, address(pixel), index)


@cfunc
@inline
@nogil
def code_lone_pixel(
    coder: Ref[RangeCoder], tile: Ref[Tile], above: Vector, west: isize, mask: u32, history: Ptr[u32], index: i32
) -> i32:
    """NC7 to NC9. `above` holds the places of a mask, and `mask` is W's. Return the index, or ANCHOR."""
    up, levels, weights = tile.plane + tile.at - tile.stride, tile.levels, address(tile.weights)
    north: isize = up[0]
    north_east: isize = up[1]
    rival = north if north != west else north_east
    contexts = declare(Contexts)
    contexts.shape = cast(u64, history[0]) << 32 | mask_of(above, rival) << 16 | mask
    classes = STEP_CLASSES + LEVELS
    north_level: isize = levels[north]
    corner: isize = levels[up[-1]]
    steps: isize = (classes[north_level - corner] * 8 + classes[levels[west] - corner]) * 8
    local: u64 = (contexts.shape & TOUCHING_SHAPE | cast(u64, west) << 44) * GOLDEN + rival
    flags = weights.hashed + (LOCAL << weights.hash_bits)
    contexts.firsts[0] = weights.trained + FLAG_SHAPE + hashed(contexts.shape & NEAR_SHAPE, SHAPE_BITS)
    contexts.firsts[1] = weights.trained + FLAG_STEPS + 3 * (steps + classes[north_level - levels[north_east]])
    contexts.firsts[2] = flags + hashed(local, weights.hash_bits + 1)
    contexts.firsts[3] = flags + hashed(contexts.shape, weights.hash_bits + 1)
    is_broken: bint = history[0] == BROKEN_BIT
    history[0] = history[0] << 2 & BROKEN_BIT - 1
    if not is_broken and is_candidate(coder, address(contexts), 0, index == west):
        return west
    tile.work += 2 * FLAG_WORK
    if north != west and is_candidate(coder, address(contexts), 1, index == north):
        history[0] += 1
        return north
    if north_east != west and north_east != north and is_candidate(coder, address(contexts), 2, index == north_east):
        history[0] += 2
        return north_east
    history[0] += 3
    return code_stranger_pixel(coder, tile, contexts.shape, index)
