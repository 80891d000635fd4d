"""Adaptive distributions over 4 to 32 symbols, started from trained priors (spec/hpca.md).

All distributions lie in one set of arrays, each named by its first slot, a multiple of 8. Coding a symbol only
counts it; the intervals are rebuilt from the counts now and then, and first when a distribution is first used.
"""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.entropy.range_coder import RangeCoder, narrow
from pillow_nncodec.native.c import NULL, Ptr, Ref, Struct, cast, i32, isize, log2f, memset, u8, u16, u32, u64, void

INTERVAL_BITS: Final = 15
OBSERVATION: Final = 256
COUNT_LIMIT: Final = 1 << 18
REBUILD_PERIOD: Final = 48
SLOT_BYTES: Final = 8


class Distributions(Struct):
    priors: Ptr[u8]  # square roots of the starting counts
    counts: Ptr[u32]
    # What coding a symbol touches, side by side: two words a slot, for its start and its uses since the rebuild. The
    # first start is always 0, so its word holds 1 + the uses left until a rebuild, or 0 before the first.
    live: Ptr[u16]
    costs: Ptr[u16]  # encoder only, else NULL: 256ths of a bit, kept in step with the starts
    tally: Ptr[u32]  # training only, else NULL


@cfunc
@nogil
def place_distributions(models: Ref[Distributions], priors: Ptr[u8], slots: i32, memory: Ptr[u8]) -> void:
    """`memory` has SLOT_BYTES for each slot. Call `reset_distributions` before coding."""
    models.priors = priors
    models.live = cast(Ptr[u16], memory)
    models.counts = cast(Ptr[u32], memory + 4 * slots)
    models.costs = NULL
    models.tally = NULL


@cfunc
@nogil
def reset_distributions(models: Ref[Distributions], slots: i32) -> void:
    memset(models.live, 0, 4 * slots)


@cfunc
@nogil
def rebuild(models: Ref[Distributions], slot: isize, size: i32) -> void:
    counts = models.counts + slot
    live = models.live + 2 * slot
    if live[0] == 0:
        priors = models.priors + slot
        for symbol in range(size):
            counts[symbol] = priors[symbol] * priors[symbol] + 1
    total: u32 = 0
    for symbol in range(size):
        counts[symbol] += OBSERVATION * live[2 * symbol + 1]
        total += counts[symbol]
    scale: u32 = cast(u32, ((1 << INTERVAL_BITS) - size) << 16) // total
    below: u32 = 0
    for symbol in range(size):
        live[2 * symbol] = (below * scale >> 16) + symbol
        live[2 * symbol + 1] = 0
        below += counts[symbol]
    if models.costs != NULL:
        for symbol in range(size):
            end: i32 = live[2 * symbol + 2] if symbol + 1 < size else 1 << INTERVAL_BITS
            models.costs[slot + symbol] = cast(u16, 256 * (INTERVAL_BITS - log2f(end - live[2 * symbol])))
    live[0] = REBUILD_PERIOD + 1
    if total > COUNT_LIMIT:
        for symbol in range(size):
            counts[symbol] -= counts[symbol] >> 2


@cfunc
@inline
@nogil
def code_symbol(coder: Ref[RangeCoder], models: Ref[Distributions], slot: isize, size: i32, symbol: isize) -> i32:
    live = models.live + 2 * slot
    if live[0] <= 1:
        rebuild(models, slot, size)
    live[0] -= 1
    unit: u64 = coder.width >> INTERVAL_BITS
    if coder.decoding:
        # The first four symbols are too evenly spread to predict, so they are told apart without a branch.
        low = coder.low
        symbol = (low >= unit * live[2]) + (low >= unit * live[4]) + (low >= unit * live[6])
        if size > 4 and low >= unit * live[8]:
            symbol = 4
            while symbol + 1 < size and low >= unit * live[2 * symbol + 2]:
                symbol += 1
    elif models.tally != NULL:
        models.tally[slot + symbol] += 1
    start: u64 = unit * (live[2 * symbol] & -cast(i32, symbol != 0))
    end: u64 = unit * live[2 * symbol + 2] if symbol + 1 < size else coder.width
    narrow(coder, start, end - start)
    live[2 * symbol + 1] += 1
    return symbol
