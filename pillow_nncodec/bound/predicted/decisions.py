"""Folded residuals in eight interleaved streams, each in one step of its range coder."""

from typing import Annotated, Final

from cython import cfunc, inline, nogil

from pillow_nncodec.bound.constants import STREAMS
from pillow_nncodec.bound.predicted.cdfs import (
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
from pillow_nncodec.entropy.range_coder import RangeCoder, carry_into, narrow, put_word, word_at
from pillow_nncodec.entropy.sequences import INTEGER_WORK
from pillow_nncodec.native.c import (
    Ptr,
    Ref,
    Struct,
    address,
    bint,
    cast,
    i32,
    isize,
    memset,
    sizeof,
    u16,
    u32,
    u64,
    void,
)

ESCAPE: Final = SYMBOLS - 1
MAX_FOLDED: Final = 1 << 18  # B24: enough to cross any range, in either direction
REFRESH_WORK: Final = 150


class Decision(Struct):
    """B23: a symbol and the raw bits below it."""

    cdf: Ref[Cdf]
    unit: u64
    position: u64  # in units: the raw bits, then CDF_BITS that fall in the symbol's share
    symbol: isize


class Refresh(Struct):
    """B24: a CDF's next shares, which wait for the end of the batch."""

    cdf: Ref[Cdf]
    starts: Annotated[Ptr[u16], SYMBOLS]


class ResidualStreams(Struct):
    """About 35 KiB."""

    cdfs: Annotated[Ptr[Cdf], CDFS_PER_SPREAD * SPREADS]
    coders: Annotated[Ptr[RangeCoder], STREAMS]  # the caller starts them
    refreshes: Annotated[Ptr[Refresh], STREAMS]
    refresh_count: isize
    escapes: NumberModel
    work: i32  # units spent on escapes and refreshes, until the caller takes them


@cfunc
@nogil
def start_cdfs(streams: Ref[ResidualStreams]) -> void:
    """B22 and B24."""
    memset(address(streams.escapes), 0, sizeof(NumberModel))
    streams.work = streams.refresh_count = 0
    for spread in range(SPREADS):
        cdfs = streams.cdfs + CDFS_PER_SPREAD * spread
        start_cdf(address(cdfs[0]), spread)
        for other in range(1, CDFS_PER_SPREAD):
            cdfs[other] = cdfs[0]


@cfunc
@inline
@nogil
def tally(streams: Ref[ResidualStreams], cdf: Ref[Cdf], symbol: isize) -> void:
    """B22."""
    cdf.counts[symbol] += COUNT_STEP
    cdf.countdown -= 1
    if not cdf.countdown:
        refresh = address(streams.refreshes[streams.refresh_count])
        refresh.cdf = cdf
        streams.refresh_count += 1
        refresh_cdf(cdf, refresh.starts)


@cfunc
@nogil
def code_escape(streams: Ref[ResidualStreams], coder: Ref[RangeCoder], cdf: Ref[Cdf], raw: u32, high: u32) -> u32:
    """B23 and B24, for a symbol of 31. `high` is the residual without its raw bits, and only the encoder knows it."""
    unit: u64 = coder.width >> cdf.bits
    start: u64 = unit * (raw * CDF_TOTAL + cdf.starts[ESCAPE])
    is_last: bint = raw + 1 == cdf.stretches  # E3: that part takes what rounding left over
    narrow(coder, start, coder.width - start if is_last else unit * (CDF_TOTAL - cdf.starts[ESCAPE]))
    excess: u64 = code_number(coder, address(streams.escapes), high - ESCAPE)
    streams.work += INTEGER_WORK
    tally(streams, cdf, ESCAPE)
    return min((ESCAPE + excess) << cdf.raw_bits | raw, MAX_FOLDED)


@cfunc
@inline
@nogil
def narrow_steadily(coder: Ref[RangeCoder], start: u64, width: u64, decoding: bint) -> void:
    """E3 with no branch on the width, which would be mispredicted and so keep the streams from overlapping."""
    refill: u64 = ((width >> 32) - 1) >> 58 & 32  # 32 if the width is below 2**32, else 0
    position, low = coder.position, coder.low - start if decoding else coder.low + start
    coder.width, coder.position = width << refill, position + (refill >> 3)
    if decoding:
        coder.low = low << refill | cast(u64, word_at(coder.data, coder.size, position)) << refill >> 32
    else:
        coder.low = low << refill
        if low < start:
            carry_into(coder.data, coder.size, position)
        put_word(coder.data, coder.size, position, low >> 32)  # without a refill, a later one replaces it


@cfunc
@inline
@nogil
def start_decision(decision: Ref[Decision], coder: Ref[RangeCoder], cdf: Ref[Cdf], folded: u32, decoding: bint) -> void:
    decision.cdf, decision.unit = cdf, coder.width >> cdf.bits
    if decoding:
        decision.position = coder.low // decision.unit
    else:
        decision.position, decision.symbol = (folded & (cdf.stretches - 1)) << CDF_BITS, folded >> cdf.raw_bits


@cfunc
@inline
@nogil
def finish_decision(
    streams: Ref[ResidualStreams], decision: Ref[Decision], coder: Ref[RangeCoder], decoding: bint
) -> u32:
    """B23."""
    cdf, unit, raw, symbol = decision.cdf, decision.unit, decision.position >> CDF_BITS, decision.symbol
    if symbol >= ESCAPE or (decoding and raw >= cdf.stretches):
        return code_escape(streams, coder, cdf, min(raw, cdf.stretches - 1), symbol)
    folded: u32 = symbol * cdf.stretches + raw
    below: u64 = cdf.starts[symbol]
    narrow_steadily(coder, unit * (raw * CDF_TOTAL + below), unit * (cdf.starts[symbol + 1] - below), decoding)
    tally(streams, cdf, symbol)
    return folded
