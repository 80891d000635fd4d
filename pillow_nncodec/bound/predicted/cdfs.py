"""Adaptive cumulative distributions (CDFs) over the 32 symbols of a folded residual."""

from typing import Annotated, Final

from cython import cfunc, inline, nogil

from pillow_nncodec.native.c import Ptr, Ref, Struct, i32, isize, u16, u32, void
from pillow_nncodec.native.simd import and_bits, count_true16, greater16, load_vector, splat16

SYMBOLS: Final = 32
CDF_BITS: Final = 15
CDF_TOTAL: Final = 1 << CDF_BITS
SPREADS: Final = 36  # B21: two to an octave of expected error
CDFS_PER_SPREAD: Final = 6  # B21: three pairs
COUNT_STEP: Final = 16  # what one symbol adds to its count; the fraction lets small counts decay
PRIOR_COUNT: Final = 64 * COUNT_STEP  # the starting distribution weighs as much as 64 symbols
DECAY_ABOVE: Final = 3072 * COUNT_STEP  # so a CDF follows the last few thousand symbols
LONGEST_PERIOD: Final = 512  # makes refreshing cheap beside the symbols themselves


class Cdf(Struct):
    """160 bytes, which keeps the vectors of an array of them aligned."""

    starts: Annotated[Ptr[u16], SYMBOLS + 6]  # of each symbol's share, then CDF_TOTAL, then padding
    raw_bits: u32  # at most 13
    stretches: u32  # 2**raw_bits
    bits: u32  # of a decision: the raw ones and CDF_BITS
    period: i32  # symbols between two refreshes of `starts`
    countdown: i32
    counts: Annotated[Ptr[u16], SYMBOLS]  # together at most a period's worth above DECAY_ABOVE


@cfunc
@nogil
def start_cdf(cdf: Ref[Cdf], spread: i32) -> void:
    """B22: the geometric distribution that this spread suggests."""
    cdf.raw_bits = max(spread - 9, 0) >> 1
    cdf.stretches, cdf.bits = 1 << cdf.raw_bits, CDF_BITS + cdf.raw_bits
    mean: u32 = (3 + (spread & 1)) << ((spread >> 1) - cdf.raw_bits)  # in 24ths
    remaining: u32 = PRIOR_COUNT
    for symbol in range(SYMBOLS):
        cdf.counts[symbol] = remaining * 24 // (mean + 24)
        remaining -= cdf.counts[symbol]
    cdf.period, cdf.starts[SYMBOLS] = 4, CDF_TOTAL
    refresh_cdf(cdf, cdf.starts)


@cfunc
@nogil
def refresh_cdf(cdf: Ref[Cdf], starts: Ptr[u16]) -> void:
    """B22: scale the counts to shares of CDF_TOTAL. The products need 31 bits."""
    total: u32 = 0
    for symbol in range(SYMBOLS):
        total += cdf.counts[symbol]
    # Every symbol keeps a share that shrinks as evidence grows.
    least: u32 = 1 + (CDF_TOTAL // 2) // total
    scale: u32 = ((CDF_TOTAL - SYMBOLS * least) << 16) // total
    below: u32 = 0
    for symbol in range(SYMBOLS):
        starts[symbol] = below >> 16
        below += cdf.counts[symbol] * scale + (least << 16)
    if total > DECAY_ABOVE:
        for symbol in range(SYMBOLS):
            cdf.counts[symbol] -= cdf.counts[symbol] >> 2
    cdf.period = min(cdf.period + (cdf.period >> 1), LONGEST_PERIOD)
    cdf.countdown = cdf.period


@cfunc
@inline
@nogil
def symbol_at(cdf: Ref[Cdf], position: u32) -> isize:
    """The one whose share holds the unit that the low CDF_BITS give."""
    slots = and_bits(splat16(position), splat16(CDF_TOTAL - 1))
    later: isize = count_true16(
        greater16(load_vector(cdf.starts), slots), greater16(load_vector(cdf.starts + 16), slots)
    )
    return SYMBOLS - 1 - later
