"""Folded residuals in eight interleaved streams, each in one step of its range coder."""

from typing import Annotated, Final

from cython import cfunc, inline, nogil

from pillow_nncodec.bound.constants import STREAMS
from pillow_nncodec.bound.predicted.cdfs import (
    BUCKET_BITS,
    CDF_BITS,
    CDF_TOTAL,
    CDFS_PER_SPREAD,
    COUNT_STEP,
    SPREADS,
    SYMBOLS,
    Cdf,
    refresh_cdf,
    start_cdf,
)
from pillow_nncodec.entropy.numbers import NumberModel, code_number
from pillow_nncodec.entropy.range_coder import RangeCoder, narrow, word_at
from pillow_nncodec.entropy.sequences import INTEGER_WORK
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
    sizeof,
    u32,
    u64,
    void,
)

ESCAPE: Final = SYMBOLS - 1
MAX_FOLDED: Final = 1 << 18  # B24: enough to cross any range, in either direction
REFRESH_WORK: Final = 150


class ResidualStreams(Struct):
    """About 100 KiB."""

    coders: Annotated[Ptr[RangeCoder], STREAMS]  # the caller starts them
    escapes: NumberModel
    work: i32  # units spent on escapes and refreshes, until the caller takes them
    cdfs: Annotated[Ptr[Cdf], CDFS_PER_SPREAD * SPREADS]


class Decision(Struct):
    """B23: a symbol and the raw bits below it."""

    cdf: Ref[Cdf]
    unit: u64
    position: u64  # in units: the raw bits, then CDF_BITS that fall in the symbol's share
    symbol: isize


@cfunc
@nogil
def start_cdfs(streams: Ref[ResidualStreams], decoding: bint) -> void:
    """B22 and B24."""
    memset(address(streams.escapes), 0, sizeof(NumberModel))
    streams.work = 0
    for spread in range(SPREADS):
        cdfs = streams.cdfs + CDFS_PER_SPREAD * spread
        start_cdf(address(cdfs[0]), spread, decoding)
        for other in range(1, CDFS_PER_SPREAD):
            cdfs[other] = cdfs[0]


@cfunc
@inline
@nogil
def part_start(decision: Ref[Decision]) -> u64:
    return decision.unit * ((decision.position >> CDF_BITS << CDF_BITS) + decision.cdf.starts[decision.symbol])


@cfunc
@inline
@nogil
def part_width(coder: Ref[RangeCoder], decision: Ref[Decision], start: u64) -> u64:
    """E3: the last part takes what rounding left over."""
    cdf = decision.cdf
    if decision.symbol == ESCAPE and (decision.position >> CDF_BITS) + 1 == 1 << cdf.raw_bits:
        return coder.width - start
    return decision.unit * (cdf.starts[decision.symbol + 1] - cdf.starts[decision.symbol])


@cfunc
@inline
@nogil
def write_decision(coder: Ref[RangeCoder], decision: Ref[Decision], folded: u32) -> void:
    """B23."""
    raw_bits = decision.cdf.raw_bits
    decision.unit = coder.width >> (CDF_BITS + raw_bits)
    decision.symbol = min(folded >> raw_bits, ESCAPE)
    decision.position = (folded & ((1 << raw_bits) - 1)) << CDF_BITS
    start = part_start(decision)
    narrow(coder, start, part_width(coder, decision, start))


@cfunc
@inline
@nogil
def read_decisions(coders: Ptr[RangeCoder], decisions: Ptr[Decision], count: isize) -> void:
    """B23, in stages and with no branch in the common cases, so that the processor overlaps the streams."""
    for stream in range(count):
        bits = CDF_BITS + decisions[stream].cdf.raw_bits
        decisions[stream].unit = coders[stream].width >> bits
        decisions[stream].position = min(coders[stream].low // decisions[stream].unit, (cast(u64, 1) << bits) - 1)
    for stream in range(count):
        cdf = decisions[stream].cdf
        slot: u32 = decisions[stream].position & (CDF_TOTAL - 1)
        symbol: isize = cdf.buckets[slot >> BUCKET_BITS]
        symbol += cdf.starts[symbol + 1] <= slot
        while cdf.starts[symbol + 1] <= slot:
            symbol += 1
        decisions[stream].symbol = symbol
    for stream in range(count):
        coder = address(coders[stream])
        start = part_start(address(decisions[stream]))
        width = part_width(coder, address(decisions[stream]), start)
        refill: u64 = ((width >> 32) - 1) >> 58 & 32  # E3: 32 if the width is below 2**32, else 0
        word: u64 = word_at(coder.data, coder.size, coder.position)
        coder.low = (coder.low - start) << refill | word << refill >> 32
        coder.width = width << refill
        coder.position += refill >> 3


@cfunc
@nogil
def code_escape(coder: Ref[RangeCoder], streams: Ref[ResidualStreams], raw_bits: i32, folded: u32) -> u32:
    """B24: the rest of a symbol of 31. Decoding, `folded` has only its raw bits right."""
    streams.work += INTEGER_WORK
    excess: u64 = code_number(coder, address(streams.escapes), (folded >> raw_bits) - ESCAPE)
    return min((ESCAPE + excess) << raw_bits | folded & ((1 << raw_bits) - 1), MAX_FOLDED)


@cfunc
@inline
@nogil
def code_batch(
    streams: Ref[ResidualStreams], contexts: Ptr[i32], folded: Ptr[i32], count: isize, decoding: bint
) -> void:
    """B24: one residual from each of the first `count` streams. The CDFs learn only afterwards."""
    decisions = declare(array(Decision, STREAMS))
    for stream in range(count):
        decisions[stream].cdf = address(streams.cdfs[contexts[stream]])
        if not decoding:
            write_decision(address(streams.coders[stream]), address(decisions[stream]), folded[stream])
    if decoding:
        read_decisions(streams.coders, decisions, count)
    for stream in range(count):
        cdf, symbol = decisions[stream].cdf, decisions[stream].symbol
        if decoding:
            folded[stream] = symbol << cdf.raw_bits | decisions[stream].position >> CDF_BITS
        if symbol == ESCAPE:
            coder = address(streams.coders[stream])
            folded[stream] = code_escape(coder, streams, cdf.raw_bits, folded[stream])
        cdf.counts[symbol] += COUNT_STEP
        cdf.countdown -= 1
        if not cdf.countdown:
            refresh_cdf(cdf, decoding)
            streams.work += REFRESH_WORK


@cfunc
@nogil
def code_lanes(
    streams: Ref[ResidualStreams], contexts: Ptr[i32], folded: Ptr[i32], count: isize, decoding: bint
) -> void:
    """B24: batch by batch."""
    done: isize = 0
    while decoding and done + STREAMS <= count:  # with these constants, the compiler unrolls the batch
        code_batch(streams, contexts + done, folded + done, STREAMS, True)
        done += STREAMS
    while done < count:
        code_batch(streams, contexts + done, folded + done, min(count - done, STREAMS), decoding)
        done += STREAMS
