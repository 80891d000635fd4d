"""H11, H12: adaptive CDFs, started from trained priors.

All CDFs lie in one set of arrays, each named by its first slot. A NARROW one mostly codes its first four symbols.
Coding a symbol only counts it. The starts are rebuilt from the counts now and then, and first when a CDF is first used.
"""

from typing import Annotated, Final

from cython import cfunc, inline, nogil

from pillow_nncodec.entropy.range_coder import RangeCoder, narrow
from pillow_nncodec.hpca.main.constants import INDEX_SLOTS, NARROW, SLOTS, WIDE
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
OBSERVATION: Final = 256  # what coding a symbol adds to its count
COUNT_LIMIT: Final = 1 << 18  # above this total, counts fade by a quarter
INDEX_PERIOD: Final = 96  # below 256, so that a byte can hold the uses of a whole CDF
OTHER_PERIOD: Final = 16  # side information is rarer, so it must adapt in fewer symbols
EVERY_BYTE: Final[u64] = 0x0101010101010101


class CdfHead(Struct):
    """All that coding one of the first four symbols touches, in few enough bytes to stay in the cache."""

    starts: Annotated[Ptr[u16], 5]
    timer: u16  # 1 + the uses left until a rebuild, or 0 before the first
    uses: Annotated[Ptr[u8], 4]


class Cdfs(Struct):
    heads: Annotated[Ptr[CdfHead], SLOTS // NARROW]
    sums: Annotated[Ptr[u32], SLOTS]  # of the counts up to and including each symbol
    starts: Annotated[Ptr[u16], SLOTS]  # of each symbol's interval; past the last symbol, above any value
    uses: Annotated[Ptr[u8], SLOTS]  # since the rebuild, besides those in the head
    priors: Ptr[u8]  # H11: square roots of the starting counts
    rates: Ptr[u16]  # encoder only, else NULL: 256ths of a bit, kept in step with the starts
    tally: Ptr[u32]  # training only, else NULL


@cfunc
@nogil
def reset_cdfs(cdfs: Ref[Cdfs], priors: Ptr[u8]) -> void:
    memset(cdfs.heads, 0, sizeof(cdfs.heads))
    cdfs.priors, cdfs.rates, cdfs.tally = priors, NULL, NULL


@cfunc
@inline
@nogil
def head_of(cdfs: Ref[Cdfs], slot: isize) -> Ref[CdfHead]:
    head: Ref[CdfHead] = cast(Ref[CdfHead], cast(Ptr[u8], cdfs.heads) + slot)  # a CdfHead has NARROW bytes
    return head


@cfunc
@inline
@nogil
def find_sums(room: i32, cdfs: Ref[Cdfs], slot: isize, sums: Ptr[u32]) -> void:
    """H11: the cumulative counts, with the uses since the last rebuild."""
    running = declare(array(u64, WIDE // 8))
    head = head_of(cdfs, slot)
    total: u64 = 0
    if head.timer:
        total = cast(Ptr[u32], head.uses)[0]
        for group in range(room >> 3):
            # The product adds to each byte all those below it.
            running[group] = (cast(Ptr[u64], cdfs.uses + slot)[group] + total) * EVERY_BYTE
            total = running[group] >> 56
        for symbol in range(room):
            sums[symbol] = cdfs.sums[slot + symbol] + OBSERVATION * cast(Ptr[u8], running)[symbol]
    else:
        for symbol in range(room):
            total += cdfs.priors[slot + symbol] * cdfs.priors[slot + symbol] + 1
            sums[symbol] = total


@cfunc
@inline
@nogil
def rebuild_in(room: i32, cdfs: Ref[Cdfs], slot: isize, size: i32) -> void:
    """H12. No symbol's sum passes `total`, so its product with `scale` is below 2**31."""
    sums = declare(array(u32, WIDE))
    starts = declare(array(u16, WIDE + 1))
    rates = declare(array(u16, WIDE))
    find_sums(room, cdfs, slot, sums)
    total = sums[size - 1]
    scale: u32 = cast(u32, ((1 << INTERVAL_BITS) - size) << 16) // total
    fading: u32 = 2 if total > COUNT_LIMIT else 31  # a shift that leaves a quarter, or nothing
    starts[0] = 0
    for symbol in range(room):
        end: i32 = (sums[symbol] * scale >> 16) + symbol + 1
        starts[symbol + 1] = end | (size - 2 - symbol) >> 31  # all ones from the last symbol's end on
        rates[symbol] = end
        cdfs.sums[slot + symbol] = sums[symbol] - (sums[symbol] >> fading)
    memcpy(cdfs.starts + slot, starts, room * sizeof(u16))
    memset(cdfs.uses + slot, 0, room)
    head = head_of(cdfs, slot)
    memcpy(head.starts, starts, sizeof(head.starts))
    memset(head.uses, 0, sizeof(head.uses))
    head.timer = 1 + (INDEX_PERIOD if slot >= INDEX_SLOTS else OTHER_PERIOD)
    if cdfs.rates != NULL:
        for symbol in range(room):
            share: u16 = rates[symbol] - starts[symbol]
            rates[symbol] = 256 * INTERVAL_BITS - fine_log(share)
        memcpy(cdfs.rates + slot, rates, room * sizeof(u16))


@cfunc
@nogil
def rebuild(room: i32, cdfs: Ref[Cdfs], slot: isize, size: i32) -> void:
    if room == WIDE:
        rebuild_in(WIDE, cdfs, slot, size)
    else:
        rebuild_in(NARROW, cdfs, slot, size)


@cfunc
@inline
@nogil
def code_symbol(room: i32, coder: Ref[RangeCoder], cdfs: Ref[Cdfs], slot: isize, size: i32, symbol: isize) -> i32:
    """H11, H12: a symbol below `size`, with the CDF at `slot`, which has `room` slots."""
    head = head_of(cdfs, slot)
    if head.timer <= 1:
        rebuild(room, cdfs, slot, size)
    head.timer -= 1
    starts: Ptr[u16] = head.starts
    unit: u64 = coder.width >> INTERVAL_BITS
    low = coder.low
    if not coder.decoding and cdfs.tally != NULL:
        cdfs.tally[slot + symbol] += 1
    if room == NARROW and (size == 4 or (low < unit * starts[4] if coder.decoding else symbol < 4)):
        if coder.decoding:
            # These are too evenly spread to predict, so they are told apart without a branch.
            symbol = (low >= unit * starts[1]) + (low >= unit * starts[2]) + (low >= unit * starts[3])
        head.uses[symbol] += 1
    else:
        starts = cdfs.starts + slot
        if coder.decoding:
            value: u16 = low // unit
            passed: u16 = 0
            for index in range(room):
                passed += starts[index] <= value
            symbol = passed - 1
        cdfs.uses[slot + symbol] += 1
    start: u64 = unit * starts[symbol]
    narrow(coder, start, (unit * starts[symbol + 1] if symbol + 1 < size else coder.width) - start)
    return symbol
