"""H11, H12: adaptive CDFs, started from trained priors.

Each CDF is named by its first slot. A NARROW one mostly codes its first four symbols.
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
    bint,
    cast,
    declare,
    i16,
    i32,
    isize,
    memcpy,
    memset,
    sizeof,
    table,
    u8,
    u16,
    u32,
    u64,
    void,
)
from pillow_nncodec.native.lanes import LANE_NUMBERS, first_lanes16, pair_of
from pillow_nncodec.native.simd import (
    Vector,
    add16,
    add32,
    and_bits,
    high_halves,
    load_vector,
    low_halves,
    multiply32,
    multiply_pairs,
    pack16,
    shift_right32,
    sign_bits16,
    splat16,
    splat32,
    store_vector,
    subtract16,
    subtract32,
    trailing_zeros,
    xor_bits,
)

INTERVAL_BITS: Final = 15
OBSERVATION: Final = 256  # what coding a symbol adds to its count
COUNT_LIMIT: Final = 1 << 18  # above this total, counts fade by a quarter
INDEX_PERIOD: Final = 96
OTHER_PERIOD: Final = 16  # side information is rarer, so it must adapt in fewer symbols
NARROW_LOG: Final = NARROW.bit_length() - 1
RECORD_WORDS: Final = 2  # for each slot: a CDF's sums, and then its starts
# What a use of symbol s adds to the sums is from WIDE - s on.
OBSERVED: Final[Ptr[i32]] = table(OBSERVATION * (at >= WIDE) for at in range(2 * WIDE))
# Likewise for two of the first four symbols at once, as pairs: 0 and 1 from 2 on, and 2 and 3 from the start.
OBSERVED_PAIRS: Final[Ptr[i32]] = table(OBSERVATION * ((at >= 2) + (at >= 3) * 65536) for at in range(2 + NARROW))


class CdfHead(Struct):
    """All that coding one of the first four symbols touches, in few enough bytes to stay in the cache."""

    starts: Annotated[Ptr[u16], 5]
    timer: i16  # each use counts it down. Below 0 it brings a rebuild
    uses: Annotated[Ptr[u8], 4]  # not yet in the sums


class Cdfs(Struct):
    heads: Annotated[Ptr[CdfHead], SLOTS // NARROW]
    records: Annotated[Ptr[u32], RECORD_WORDS * SLOTS]
    places: Annotated[Ptr[u16], SLOTS // NARROW]  # of the records that are in use, in units of a NARROW one
    used: i32
    priors: Ptr[u8]  # H11: square roots of the starting counts
    rates: Ptr[u16]  # encoder only, else NULL: 256ths of a bit, kept in step with the starts
    tally: Ptr[u32]  # training only, else NULL


@cfunc
@nogil
def reset_cdfs(cdfs: Ref[Cdfs], priors: Ptr[u8]) -> void:
    memset(cdfs.heads, 0, sizeof(cdfs.heads))
    cdfs.used, cdfs.priors, cdfs.rates, cdfs.tally = 0, priors, NULL, NULL


@cfunc
@inline
@nogil
def head_of(cdfs: Ref[Cdfs], slot: isize) -> Ref[CdfHead]:
    head: Ref[CdfHead] = cast(Ref[CdfHead], cast(Ptr[u8], cdfs.heads) + slot)  # a CdfHead has NARROW bytes
    return head


@cfunc
@inline
@nogil
def sums_of(cdfs: Ref[Cdfs], slot: isize) -> Ptr[u32]:
    """H11: of the counts up to and including each symbol."""
    return cdfs.records + RECORD_WORDS * NARROW * cdfs.places[slot >> NARROW_LOG]


@cfunc
@inline
@nogil
def starts_of(room: i32, sums: Ptr[u32]) -> Ptr[u16]:
    """Of each symbol's interval. Past the last symbol they are 1 << INTERVAL_BITS."""
    starts: Ptr[u16] = cast(Ptr[u16], sums + room)
    return starts


@cfunc
@inline
@nogil
def scaled_sums(head: Ref[CdfHead], sums: Ptr[u32], at: isize, scale: u32, fading: i32) -> Vector:
    """H12: bring eight sums up to date, and fade them. None passes the total, so its product is below 2**31."""
    first = multiply_pairs(splat32(pair_of(head.uses[0], head.uses[1])), load_vector(OBSERVED_PAIRS + 2 + min(at, 8)))
    second = multiply_pairs(splat32(pair_of(head.uses[2], head.uses[3])), load_vector(OBSERVED_PAIRS + min(at, 8)))
    some = add32(load_vector(sums + at), add32(first, second))
    store_vector(sums + at, subtract32(some, shift_right32(some, fading)))
    return shift_right32(multiply32(some, splat32(scale)), 16)


@cfunc
@inline
@nogil
def start_cdf(room: i32, cdfs: Ref[Cdfs], slot: isize, size: i32) -> void:
    """H11. Records are handed out in turn, so a small tile touches little memory."""
    cdfs.places[slot >> NARROW_LOG] = cdfs.used
    cdfs.used += room >> NARROW_LOG
    sums, priors = sums_of(cdfs, slot), cdfs.priors + slot
    total: u32 = 0
    for symbol in range(0, size, 2):  # as `size` is at most `room`, which is even
        sums[symbol] = total = total + priors[symbol] * priors[symbol] + 1
        sums[symbol + 1] = total = total + priors[symbol + 1] * priors[symbol + 1] + 1
    starts_of(room, sums)[0] = 0


@cfunc
@nogil
def rebuild(room: i32, cdfs: Ref[Cdfs], slot: isize, size: i32) -> void:
    """H11, H12."""
    ends = declare(array(u16, WIDE))
    head = head_of(cdfs, slot)
    if not head.starts[1]:
        start_cdf(room, cdfs, slot, size)
    sums = sums_of(cdfs, slot)
    starts = starts_of(room, sums)
    total: u32 = sums[size - 1] + OBSERVATION * (head.uses[0] + head.uses[1] + head.uses[2] + head.uses[3])
    scale: u32 = cast(u32, ((1 << INTERVAL_BITS) - size) << 16) // total
    fading: i32 = 2 if total > COUNT_LIMIT else 31  # a shift that leaves a quarter, or nothing
    for at in range(0, room, 16):
        front, back = scaled_sums(head, sums, at, scale, fading), scaled_sums(head, sums, at + 8, scale, fading)
        some = pack16(low_halves(front, back), high_halves(front, back))
        some = add16(some, add16(load_vector(LANE_NUMBERS), splat16(at + 1)))
        store_vector(ends + at, some)
        beyond = splat16(1 << INTERVAL_BITS)
        store_vector(starts + at + 1, xor_bits(and_bits(xor_bits(some, beyond), first_lanes16(size - 1 - at)), beyond))
    memcpy(head.starts + 1, ends, 4 * sizeof(u16))
    memset(head.uses, 0, sizeof(head.uses))
    head.timer = (INDEX_PERIOD if slot >= INDEX_SLOTS else OTHER_PERIOD) - 1
    if cdfs.rates != NULL:
        rates = cdfs.rates + slot
        for symbol in range(room):
            share: u16 = ends[symbol] - starts[symbol]
            rates[symbol] = 256 * INTERVAL_BITS - fine_log(share)


@cfunc
@inline
@nogil
def later_starts(starts: Ptr[u16], value: i32) -> u32:
    """A bit for each of sixteen that is above `value`."""
    return sign_bits16(subtract16(splat16(value), load_vector(starts)))


@cfunc
@inline
@nogil
def use_cdf(room: i32, coder: Ref[RangeCoder], cdfs: Ref[Cdfs], slot: isize, size: i32, symbol: isize) -> Ref[CdfHead]:
    head = head_of(cdfs, slot)
    head.timer -= 1
    if head.timer < 0:
        rebuild(room, cdfs, slot, size)
    if not coder.decoding and cdfs.tally != NULL:
        cdfs.tally[slot + symbol] += 1
    return head


@cfunc
@inline
@nogil
def is_in_head(coder: Ref[RangeCoder], head: Ref[CdfHead], symbol: isize) -> bint:
    return coder.low < (coder.width >> INTERVAL_BITS) * head.starts[4] if coder.decoding else symbol < 4


@cfunc
@inline
@nogil
def code_in_head(coder: Ref[RangeCoder], head: Ref[CdfHead], size: i32, symbol: isize) -> isize:
    """H11, H12: one of the first four symbols."""
    starts: Ptr[u16] = head.starts
    unit: u64 = coder.width >> INTERVAL_BITS
    low = coder.low
    if coder.decoding:
        # These are too evenly spread to predict, so they are told apart without a branch.
        symbol = cast(isize, low >= unit * starts[1]) + (low >= unit * starts[2]) + (low >= unit * starts[3])
    head.uses[symbol] += 1
    start: u64 = unit * starts[symbol]
    narrow(coder, start, (coder.width if size == 4 and symbol == 3 else unit * starts[symbol + 1]) - start)
    return symbol


@cfunc
@inline
@nogil
def code_in_record(room: i32, coder: Ref[RangeCoder], cdfs: Ref[Cdfs], slot: isize, size: i32, symbol: isize) -> isize:
    """H11, H12: any symbol."""
    sums = sums_of(cdfs, slot)
    starts = starts_of(room, sums)
    unit: u64 = coder.width >> INTERVAL_BITS
    if coder.decoding:
        value: i32 = min(coder.low // unit, (1 << INTERVAL_BITS) - 1)
        later = later_starts(starts + 1, value)
        symbol = trailing_zeros(later | later_starts(starts + 17, value) << 16 if room == WIDE else later)
    for at in range(0, room, 8):
        store_vector(sums + at, add32(load_vector(sums + at), load_vector(OBSERVED + WIDE - symbol + at)))
    start: u64 = unit * starts[symbol]
    narrow(coder, start, (unit * starts[symbol + 1] if symbol + 1 < size else coder.width) - start)
    return symbol


@cfunc
@inline
@nogil
def code_symbol(room: i32, coder: Ref[RangeCoder], cdfs: Ref[Cdfs], slot: isize, size: i32, symbol: isize) -> isize:
    """H11, H12: a symbol below `size`, with the CDF at `slot`, which has `room` slots."""
    head = use_cdf(room, coder, cdfs, slot, size, symbol)
    if room == NARROW and size == 4:
        return code_in_head(coder, head, size, symbol)
    return code_in_record(room, coder, cdfs, slot, size, symbol)
