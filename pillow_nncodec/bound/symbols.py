"""Adaptive tables that code a folded residual in one step of the range coder."""

from typing import Annotated, Final

from cython import cfunc, inline, nogil

from pillow_nncodec.bound.constants import STREAMS
from pillow_nncodec.entropy.numbers import NumberModel, code_number
from pillow_nncodec.entropy.range_coder import RangeCoder, narrow, word_at
from pillow_nncodec.native.c import (
    Ptr,
    Ref,
    Struct,
    address,
    array,
    bint,
    cast,
    declare,
    i32,
    isize,
    memset,
    u8,
    u16,
    u32,
    u64,
    void,
)

SYMBOLS: Final = 32
ESCAPE: Final = SYMBOLS - 1
TABLE_BITS: Final = 15
TABLE_TOTAL: Final = 1 << TABLE_BITS
BUCKET_BITS: Final = 7
SPREADS: Final = 36  # two to an octave of expected error
SHAPES: Final = 6  # tables for each spread
MAX_FOLDED: Final = 1 << 18  # above any that is not an escape
HIT: Final = 16  # what one symbol adds to its count
PRIOR: Final = 64 * HIT
MEMORY: Final = 3072 * HIT
LONGEST_PERIOD: Final = 512


class Table(Struct):
    raw_bits: i32
    period: i32  # symbols between two refreshes of `starts`
    countdown: i32
    starts: Annotated[Ptr[u16], SYMBOLS + 2]
    counts: Annotated[Ptr[u32], SYMBOLS]
    buckets: Annotated[Ptr[u8], (TABLE_TOTAL >> BUCKET_BITS) + 16]  # decoding: the first symbol in each stretch


@cfunc
@nogil
def start_table(table: Ref[Table], spread: i32, decoding: bint) -> void:
    """Begin with the geometric distribution that this spread suggests."""
    table.raw_bits = max(spread - 9, 0) >> 1
    mean: u32 = (3 + (spread & 1)) << ((spread >> 1) - table.raw_bits)  # in 24ths
    remaining: u32 = PRIOR
    for symbol in range(SYMBOLS):
        table.counts[symbol] = remaining * 24 // (mean + 24)
        remaining -= table.counts[symbol]
    table.period = 4
    refresh(table, decoding)


@cfunc
@nogil
def refresh(table: Ref[Table], decoding: bint) -> void:
    total: u32 = 0
    for symbol in range(SYMBOLS):
        total += table.counts[symbol]
    # Every symbol keeps a share that shrinks as evidence grows.
    floor: u32 = 1 + (TABLE_TOTAL // 2) // total
    scale: u32 = ((TABLE_TOTAL - SYMBOLS * floor) << 16) // total
    below: u32 = 0
    for symbol in range(SYMBOLS):
        table.starts[symbol] = (below * scale >> 16) + symbol * floor
        below += table.counts[symbol]
    table.starts[SYMBOLS] = TABLE_TOTAL
    if total > MEMORY:
        for symbol in range(SYMBOLS):
            table.counts[symbol] -= table.counts[symbol] >> 2
    table.period = min(table.period + (table.period >> 1), LONGEST_PERIOD)
    table.countdown = table.period
    if decoding:
        bucket: isize = 0
        for symbol in range(SYMBOLS):
            end: isize = (table.starts[symbol + 1] + (1 << BUCKET_BITS) - 1) >> BUCKET_BITS
            while bucket < end:
                memset(table.buckets + bucket, symbol, 16)
                bucket += 16
            bucket = end


class Streams(Struct):
    coders: Annotated[Ptr[RangeCoder], STREAMS]
    escapes: NumberModel
    tables: Annotated[Ptr[Table], SHAPES * SPREADS]


class Choice(Struct):
    """A symbol and the raw bits below it, which make one decision."""

    table: Ref[Table]
    unit: u64
    position: u64  # in units: the raw bits, then TABLE_BITS that fall in the symbol's share
    symbol: isize


@cfunc
@inline
@nogil
def write_choice(coder: Ref[RangeCoder], choice: Ref[Choice], folded: u32) -> void:
    raw_bits = choice.table.raw_bits
    choice.unit = coder.width >> (TABLE_BITS + raw_bits)
    choice.symbol = min(folded >> raw_bits, ESCAPE)
    choice.position = (folded & ((1 << raw_bits) - 1)) << TABLE_BITS
    start = part_start(choice)
    narrow(coder, start, part_width(coder, choice, start))


@cfunc
@inline
@nogil
def part_start(choice: Ref[Choice]) -> u64:
    return choice.unit * ((choice.position >> TABLE_BITS << TABLE_BITS) + choice.table.starts[choice.symbol])


@cfunc
@inline
@nogil
def part_width(coder: Ref[RangeCoder], choice: Ref[Choice], start: u64) -> u64:
    table = choice.table
    if choice.symbol == ESCAPE and (choice.position >> TABLE_BITS) + 1 == 1 << table.raw_bits:
        return coder.width - start
    return choice.unit * (table.starts[choice.symbol + 1] - table.starts[choice.symbol])


@cfunc
@inline
@nogil
def read_choices(coders: Ptr[RangeCoder], choices: Ptr[Choice], count: isize) -> void:
    """In stages, and with no branch in the common cases, so that the processor overlaps the streams."""
    for stream in range(count):
        bits = TABLE_BITS + choices[stream].table.raw_bits
        choices[stream].unit = coders[stream].width >> bits
        choices[stream].position = min(coders[stream].low // choices[stream].unit, (cast(u64, 1) << bits) - 1)
    for stream in range(count):
        table = choices[stream].table
        slot: u32 = choices[stream].position & (TABLE_TOTAL - 1)
        symbol: isize = table.buckets[slot >> BUCKET_BITS]
        symbol += table.starts[symbol + 1] <= slot
        while table.starts[symbol + 1] <= slot:
            symbol += 1
        choices[stream].symbol = symbol
    for stream in range(count):
        coder = address(coders[stream])
        start = part_start(address(choices[stream]))
        width = part_width(coder, address(choices[stream]), start)
        refill: u64 = ((width >> 32) - 1) >> 58 & 32
        word: u64 = word_at(coder.data, coder.size, coder.position)
        coder.low = (coder.low - start) << refill | word << refill >> 32
        coder.width = width << refill
        coder.position += refill >> 3


@cfunc
@nogil
def code_escape(coder: Ref[RangeCoder], escapes: Ref[NumberModel], raw_bits: i32, folded: u32) -> u32:
    """Decoding, `folded` has only its raw bits right."""
    excess: u64 = code_number(coder, escapes, (folded >> raw_bits) - ESCAPE)
    return min((ESCAPE + excess) << raw_bits | folded & ((1 << raw_bits) - 1), MAX_FOLDED)


@cfunc
@inline
@nogil
def code_batch(streams: Ref[Streams], contexts: Ptr[i32], folded: Ptr[i32], count: isize, decoding: bint) -> void:
    """One residual from each of the first `count` streams. The tables learn only afterwards."""
    choices = declare(array(Choice, STREAMS))
    for stream in range(count):
        choices[stream].table = address(streams.tables[contexts[stream]])
        if not decoding:
            write_choice(address(streams.coders[stream]), address(choices[stream]), folded[stream])
    if decoding:
        read_choices(streams.coders, choices, count)
    for stream in range(count):
        table, symbol = choices[stream].table, choices[stream].symbol
        if decoding:
            folded[stream] = symbol << table.raw_bits | choices[stream].position >> TABLE_BITS
        if symbol == ESCAPE:
            coder = address(streams.coders[stream])
            folded[stream] = code_escape(coder, address(streams.escapes), table.raw_bits, folded[stream])
        table.counts[symbol] += HIT
        table.countdown -= 1
        if not table.countdown:
            refresh(table, decoding)


@cfunc
@nogil
def code_lanes(streams: Ref[Streams], contexts: Ptr[i32], folded: Ptr[i32], count: isize, decoding: bint) -> void:
    done: isize = 0
    while decoding and done + STREAMS <= count:  # with these constants, the compiler unrolls the batch
        code_batch(streams, contexts + done, folded + done, STREAMS, True)
        done += STREAMS
    while done < count:
        code_batch(streams, contexts + done, folded + done, min(count - done, STREAMS), decoding)
        done += STREAMS
