"""Adaptive distributions, started from trained priors.

All distributions lie in one set of arrays, each named by its first slot. A narrow one has 16 slots, and mostly codes
its first four symbols; a wide one has 32. Coding a symbol only counts it. The intervals are rebuilt now and then, and
first when a distribution is first used.
"""

from typing import Annotated, Final

from cython import cfunc, inline, nogil

from pillow_nncodec.entropy.range_coder import RangeCoder, narrow
from pillow_nncodec.hpca.main.constants import RANK_SLOTS, SLOTS
from pillow_nncodec.native.arithmetic import fine_log
from pillow_nncodec.native.c import (
    NULL,
    Ptr,
    Ref,
    Struct,
    array,
    cast,
    declare,
    i32,
    isize,
    memcpy,
    memset,
    sizeof,
    u8,
    u16,
    u32,
    u64,
    void,
)

INTERVAL_BITS: Final = 15
OBSERVATION: Final = 256
COUNT_LIMIT: Final = 1 << 18
RANK_PERIOD: Final = 96  # below 256, so that a byte can hold the uses of a whole distribution
OTHER_PERIOD: Final = 16
NARROW: Final = 16
WIDE: Final = 32
EVERY_BYTE: Final[u64] = 0x0101010101010101


class Front(Struct):
    """All that coding one of the first four symbols touches, in few enough bytes to stay in the cache."""

    starts: Annotated[Ptr[u16], 5]
    timer: u16  # 1 + the uses left until a rebuild, or 0 before the first
    uses: Annotated[Ptr[u8], 4]


class Distributions(Struct):
    fronts: Annotated[Ptr[Front], SLOTS // NARROW]
    sums: Annotated[Ptr[u32], SLOTS]  # of the counts up to and including each symbol
    starts: Annotated[Ptr[u16], SLOTS]  # of each symbol's interval; past the last symbol, above any value
    uses: Annotated[Ptr[u8], SLOTS]  # since the rebuild, besides those in the front
    priors: Ptr[u8]  # square roots of the starting counts
    costs: Ptr[u16]  # encoder only, else NULL: 256ths of a bit, kept in step with the starts
    tally: Ptr[u32]  # training only, else NULL


@cfunc
@nogil
def reset_distributions(models: Ref[Distributions]) -> void:
    memset(models.fronts, 0, sizeof(models.fronts))


@cfunc
@inline
@nogil
def front_of(models: Ref[Distributions], slot: isize) -> Ref[Front]:
    front: Ref[Front] = cast(Ref[Front], cast(Ptr[u8], models.fronts) + slot)  # a Front has a byte for each slot
    return front


@cfunc
@inline
@nogil
def find_sums(room: i32, models: Ref[Distributions], slot: isize, sums: Ptr[u32]) -> void:
    running = declare(array(u64, WIDE // 8))
    front = front_of(models, slot)
    total: u64 = 0
    if front.timer:
        total = cast(Ptr[u32], front.uses)[0]
        for group in range(room >> 3):
            # Each byte gains all those below it.
            running[group] = (cast(Ptr[u64], models.uses + slot)[group] + total) * EVERY_BYTE
            total = running[group] >> 56
        for symbol in range(room):
            sums[symbol] = models.sums[slot + symbol] + OBSERVATION * cast(Ptr[u8], running)[symbol]
    else:
        for symbol in range(room):
            total += models.priors[slot + symbol] * models.priors[slot + symbol] + 1
            sums[symbol] = total


@cfunc
@inline
@nogil
def rebuild_in(room: i32, models: Ref[Distributions], slot: isize, size: i32) -> void:
    sums = declare(array(u32, WIDE))
    starts = declare(array(u16, WIDE + 1))
    costs = declare(array(u16, WIDE))
    find_sums(room, models, slot, sums)
    total = sums[size - 1]
    scale: u32 = cast(u32, ((1 << INTERVAL_BITS) - size) << 16) // total
    fading: u32 = 2 if total > COUNT_LIMIT else 31
    starts[0] = 0
    for symbol in range(room):
        end: i32 = (sums[symbol] * scale >> 16) + symbol + 1
        starts[symbol + 1] = end | (size - 2 - symbol) >> 31
        costs[symbol] = end
        models.sums[slot + symbol] = sums[symbol] - (sums[symbol] >> fading)
    memcpy(models.starts + slot, starts, 2 * room)
    memset(models.uses + slot, 0, room)
    front = front_of(models, slot)
    memcpy(front.starts, starts, sizeof(front.starts))
    memset(front.uses, 0, sizeof(front.uses))
    front.timer = 1 + (RANK_PERIOD if slot >= RANK_SLOTS else OTHER_PERIOD)
    if models.costs != NULL:
        for symbol in range(room):
            share: u16 = costs[symbol] - starts[symbol]
            costs[symbol] = 256 * INTERVAL_BITS - fine_log(share)
        memcpy(models.costs + slot, costs, 2 * room)


@cfunc
@nogil
def rebuild(room: i32, models: Ref[Distributions], slot: isize, size: i32) -> void:
    if room == WIDE:
        rebuild_in(WIDE, models, slot, size)
    else:
        rebuild_in(NARROW, models, slot, size)


@cfunc
@inline
@nogil
def code_symbol(
    room: i32, coder: Ref[RangeCoder], models: Ref[Distributions], slot: isize, size: i32, symbol: isize
) -> i32:
    front = front_of(models, slot)
    if front.timer <= 1:
        rebuild(room, models, slot, size)
    front.timer -= 1
    starts: Ptr[u16] = front.starts
    unit: u64 = coder.width >> INTERVAL_BITS
    low = coder.low
    if not coder.decoding and models.tally != NULL:
        models.tally[slot + symbol] += 1
    if room == NARROW and (size == 4 or (low < unit * starts[4] if coder.decoding else symbol < 4)):
        if coder.decoding:
            # These are too evenly spread to predict, so they are told apart without a branch.
            symbol = (low >= unit * starts[1]) + (low >= unit * starts[2]) + (low >= unit * starts[3])
        front.uses[symbol] += 1
    else:
        starts = models.starts + slot
        if coder.decoding:
            value: u16 = low // unit
            passed: u16 = 0
            for index in range(room):
                passed += starts[index] <= value
            symbol = passed - 1
        models.uses[slot + symbol] += 1
    start: u64 = unit * starts[symbol]
    narrow(coder, start, (unit * starts[symbol + 1] if symbol + 1 < size else coder.width) - start)
    return symbol
