"""Adaptive cumulative distributions (CDFs) over the 32 symbols of a folded residual."""

from typing import Annotated, Final

from cython import cfunc, nogil

from pillow_nncodec.native.c import Ptr, Ref, Struct, bint, i32, isize, memset, u8, u16, u32, void

SYMBOLS: Final = 32
CDF_BITS: Final = 15
CDF_TOTAL: Final = 1 << CDF_BITS
BUCKET_BITS: Final = 7  # a bucket is seldom shared by more than two likely symbols
BUCKET_FILL: Final = 16  # buckets that one store fills
SPREADS: Final = 36  # B21: two to an octave of expected error
CDFS_PER_SPREAD: Final = 6  # B21: three pairs
COUNT_STEP: Final = 16  # what one symbol adds to its count; the fraction lets small counts decay
PRIOR_COUNT: Final = 64 * COUNT_STEP  # the starting distribution weighs as much as 64 symbols
DECAY_ABOVE: Final = 3072 * COUNT_STEP  # so a CDF follows the last few thousand symbols
LONGEST_PERIOD: Final = 512  # makes refreshing cheap beside the symbols themselves


class Cdf(Struct):
    raw_bits: i32  # at most 13
    period: i32  # symbols between two refreshes of `starts`
    countdown: i32
    starts: Annotated[Ptr[u16], SYMBOLS + 2]
    counts: Annotated[Ptr[u32], SYMBOLS]
    buckets: Annotated[Ptr[u8], (CDF_TOTAL >> BUCKET_BITS) + BUCKET_FILL]  # decoding: the first symbol in each


@cfunc
@nogil
def start_cdf(cdf: Ref[Cdf], spread: i32, decoding: bint) -> void:
    """B22: the geometric distribution that this spread suggests."""
    cdf.raw_bits = max(spread - 9, 0) >> 1
    mean: u32 = (3 + (spread & 1)) << ((spread >> 1) - cdf.raw_bits)  # in 24ths
    remaining: u32 = PRIOR_COUNT
    for symbol in range(SYMBOLS):
        cdf.counts[symbol] = remaining * 24 // (mean + 24)
        remaining -= cdf.counts[symbol]
    cdf.period = 4
    refresh_cdf(cdf, decoding)


@cfunc
@nogil
def refresh_cdf(cdf: Ref[Cdf], decoding: bint) -> void:
    """B22: scale the counts to shares of CDF_TOTAL. The products need 31 bits."""
    total: u32 = 0
    for symbol in range(SYMBOLS):
        total += cdf.counts[symbol]
    # Every symbol keeps a share that shrinks as evidence grows.
    least: u32 = 1 + (CDF_TOTAL // 2) // total
    scale: u32 = ((CDF_TOTAL - SYMBOLS * least) << 16) // total
    below: u32 = 0
    for symbol in range(SYMBOLS):
        cdf.starts[symbol] = (below * scale >> 16) + symbol * least
        below += cdf.counts[symbol]
    cdf.starts[SYMBOLS] = CDF_TOTAL
    if total > DECAY_ABOVE:
        for symbol in range(SYMBOLS):
            cdf.counts[symbol] -= cdf.counts[symbol] >> 2
    cdf.period = min(cdf.period + (cdf.period >> 1), LONGEST_PERIOD)
    cdf.countdown = cdf.period
    if decoding:
        bucket: isize = 0
        for symbol in range(SYMBOLS):
            end: isize = (cdf.starts[symbol + 1] + (1 << BUCKET_BITS) - 1) >> BUCKET_BITS
            while bucket < end:
                memset(cdf.buckets + bucket, symbol, BUCKET_FILL)
                bucket += BUCKET_FILL
            bucket = end
