"""A voxel whose label no close neighbour has: a new one, one from further off, or any other (L14 to L18)."""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.cpn.main.coding.decision import Decision, Weights, add_hashed, decide
from pillow_nncodec.cpn.main.coding.golomb import decide_in
from pillow_nncodec.cpn.main.coding.groups import KEYED
from pillow_nncodec.cpn.main.labels.contexts import (
    FAR_PLACES,
    FAR_STEP,
    INDEX_STEP,
    IS_FAR,
    IS_NEW,
    IS_NEXT,
    LENGTH_STEP,
    NEW_STEP,
    NEXT_STEP,
    SIGN_STEP,
    STEP_SIGN,
)
from pillow_nncodec.cpn.main.labels.volume import Rows, Volume, row_at
from pillow_nncodec.cpn.main.work import FAR_WORK, LABEL_FLAG_WORK, NEW_LABEL_WORK
from pillow_nncodec.entropy.range_coder import RangeCoder, code_raw
from pillow_nncodec.native.arithmetic import bit_length, clamp
from pillow_nncodec.native.c import Ptr, Ref, address, bint, cast, declare, i8, i32, i64, table, u32, u64

# L16: a ring of ten places at each of the distances 2, 4, 8 and 16.
#     the slice before     the row above
#         7 5 6
#         2 . 1               8 . 9
#         4 0 3
RING: Final = 10
IN_SLICE_BEFORE: Final = 8
RING_ACROSS: Final[Ptr[i8]] = table([0, 1, -1, 1, -1, 0, 1, -1, -1, 1])
RING_DOWN: Final[Ptr[i8]] = table([1, 0, 0, 1, 1, -1, -1, -1])


@cfunc
@inline
@nogil
def is_unasked(volume: Ref[Volume], index: u32) -> bint:
    """Whether this is the first time that `index` comes up for the current voxel."""
    is_first: bint = volume.asked[index] != volume.turn
    volume.asked[index] = volume.turn
    return is_first


@cfunc
@inline
@nogil
def code_tree(coder: Ref[RangeCoder], weights: Ref[Weights], key: u64, step: i32, most: u32, value: u32) -> u32:
    """L18: a number from 0 to `most`, by its bits from the top. It and `key` have at most 27 bits."""
    decision = declare(Decision)
    result: u32 = 0
    for shift in range(bit_length(most) - 1, -1, -1):
        if result | 1 << shift <= most:
            fork: u64 = result | 1 << shift
            decision.count = 0
            add_hashed(address(decision), weights, KEYED, fork << 8 | step)
            add_hashed(address(decision), weights, KEYED, (key << 27 | fork) << 8 | step + 1)
            result |= decide(coder, address(decision), value >> shift & 1) << shift
    return result


@cfunc
@inline
@nogil
def code_new_label(coder: Ref[RangeCoder], volume: Ref[Volume]) -> u32:
    """L15: as a step from the last one. An encoder has put it in its place already."""
    index, weights = volume.known, address(volume.weights)
    last = volume.labels[index - 1]
    step: u64 = 1 if coder.decoding else volume.labels[index] - last
    is_down: bint = cast(i64, step) < 0
    size: u64 = -step if is_down else step
    length: i32 = 31 + bit_length(size >> 32) if size >> 32 else bit_length(size) - 1
    length = volume.step_length = code_tree(coder, weights, volume.step_length, LENGTH_STEP, 63, length)
    is_down = decide_in(coder, weights, length, STEP_SIGN, SIGN_STEP, is_down)
    step = 1
    while length:
        count = min(length, 16)
        length -= count
        step = step << count | code_raw(coder, count, size >> length & (1 << count) - 1)
    volume.labels[index] = last - step if is_down else last + step
    volume.asked[index], volume.counterparts[index] = 0, index
    volume.known += 1
    volume.work += NEW_LABEL_WORK
    return index


@cfunc
@inline
@nogil
def code_old_label(coder: Ref[RangeCoder], volume: Ref[Volume], rows: Ref[Rows], x: i32, wanted: u32) -> u32:
    """L16, L17."""
    weights = address(volume.weights)
    west: u64 = rows.here[x - 1]
    refused: i32 = 0
    for place in range(FAR_PLACES):
        reach, way = 2 << place // RING, place % RING
        row = row_at(volume, volume.z - 1, volume.y + reach * RING_DOWN[way]) if way < IN_SLICE_BEFORE else rows.north
        index = row[clamp(x + reach * RING_ACROSS[way], 0, volume.width - 1)]
        volume.work += FAR_WORK
        if is_unasked(volume, index):
            volume.work += LABEL_FLAG_WORK
            if decide_in(coder, weights, west << 27 | index, IS_FAR + 4 * place + refused, FAR_STEP, wanted == index):
                return index
            refused = min(refused + 1, 3)
    volume.latest += 1
    is_possible: bint = volume.latest < volume.known and is_unasked(volume, volume.latest)
    if not (is_possible and decide_in(coder, weights, 0, IS_NEXT, NEXT_STEP, wanted == volume.latest)):
        volume.latest = code_tree(coder, weights, west, INDEX_STEP, volume.known - 1, wanted)
    volume.work += LABEL_FLAG_WORK * (1 + bit_length(volume.known))
    return volume.latest


@cfunc
@inline
@nogil
def code_stranger(
    coder: Ref[RangeCoder], volume: Ref[Volume], rows: Ref[Rows], x: i32, broken: bint, wanted: u32
) -> u32:
    """L14. Gives `volume.room`, which is no index, for a new label that has no room."""
    west = rows.here[x - 1]
    context: i32 = (volume.z == 0) << 5 | (west == 0) << 4 | (rows.before[x] == west) << 3 | broken << 2
    context |= volume.novelties & 3
    is_new = decide_in(coder, address(volume.weights), west, IS_NEW + context, NEW_STEP, wanted == volume.known)
    volume.novelties = volume.novelties << 1 | is_new
    volume.work += LABEL_FLAG_WORK
    if not is_new:
        return code_old_label(coder, volume, rows, x, wanted)
    volume.latest = volume.known
    return code_new_label(coder, volume) if volume.known < volume.room else volume.room
