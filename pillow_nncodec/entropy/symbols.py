"""Adaptive distributions over 4 to 32 symbols, started from trained priors (spec/hpca.md).

All distributions lie in one set of arrays, each named by its first slot, a multiple of 8. Coding a symbol only
counts it; the intervals are rebuilt from the counts now and then, and first when a distribution is first used.
"""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.entropy.range_coder import RangeCoder, narrow
from pillow_nncodec.native.c import NULL, Ptr, Ref, Struct, cast, i32, log2f, memset, u8, u16, u32, u64, void

INTERVAL_BITS: Final = 15
OBSERVATION: Final = 256
COUNT_LIMIT: Final = 1 << 18
REBUILD_PERIOD: Final = 48


class Distributions(Struct):
    priors: Ptr[u8]  # square roots of the starting counts
    counts: Ptr[u32]
    starts: Ptr[u16]
    uses: Ptr[u8]  # per 8 slots: 0 before first use, then 1 + the uses left until a rebuild
    costs: Ptr[u16]  # encoder only, else NULL: 256ths of a bit, kept in step with `starts`
    tally: Ptr[u32]  # training only, else NULL


@cfunc
@nogil
def place_distributions(models: Ref[Distributions], priors: Ptr[u8], slots: i32, memory: Ptr[u8]) -> void:
    """`memory` has 7 bytes a slot."""
    models.priors = priors
    models.counts = cast(Ptr[u32], memory)
    models.starts = cast(Ptr[u16], memory + 4 * slots)
    models.uses = memory + 6 * slots
    models.costs = NULL
    models.tally = NULL
    memset(models.uses, 0, slots >> 3)


@cfunc
@nogil
def rebuild(models: Ref[Distributions], slot: i32, size: i32) -> void:
    counts = models.counts + slot
    starts = models.starts + slot
    if models.uses[slot >> 3] == 0:
        priors = models.priors + slot
        for symbol in range(size):
            counts[symbol] = priors[symbol] * priors[symbol] + 1
    models.uses[slot >> 3] = REBUILD_PERIOD + 1
    total: u32 = 0
    for symbol in range(size):
        total += counts[symbol]
    scale: u64 = cast(u32, ((1 << INTERVAL_BITS) - size) << 16) // total
    below: u64 = 0
    for symbol in range(size):
        starts[symbol] = (below * scale >> 16) + symbol
        below += counts[symbol]
    if models.costs != NULL:
        for symbol in range(size):
            end: i32 = starts[symbol + 1] if symbol + 1 < size else 1 << INTERVAL_BITS
            models.costs[slot + symbol] = cast(u16, 256 * (INTERVAL_BITS - log2f(end - starts[symbol])))
    if total > COUNT_LIMIT:
        for symbol in range(size):
            counts[symbol] -= counts[symbol] >> 2


@cfunc
@inline
@nogil
def code_symbol(coder: Ref[RangeCoder], models: Ref[Distributions], slot: i32, size: i32, symbol: i32) -> i32:
    if models.uses[slot >> 3] <= 1:
        rebuild(models, slot, size)
    models.uses[slot >> 3] -= 1
    starts = models.starts + slot
    unit: u64 = coder.width >> INTERVAL_BITS
    if coder.decoding:
        # Three comparisons without a branch settle most symbols.
        symbol = (coder.low >= unit * starts[1]) + (coder.low >= unit * starts[2]) + (coder.low >= unit * starts[3])
        if symbol == 3:
            while symbol + 1 < size and coder.low >= unit * starts[symbol + 1]:
                symbol += 1
    elif models.tally != NULL:
        models.tally[slot + symbol] += 1
    start: u64 = unit * starts[symbol]
    end: u64 = unit * starts[symbol + 1] if symbol + 1 < size else coder.width
    narrow(coder, start, end - start)
    models.counts[slot + symbol] += OBSERVATION
    return symbol
