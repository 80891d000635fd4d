"""The cheapest path through the quantiser's trellis.

Contexts are taken from the coefficients rounded one by one, so that all eight states share them.
"""

from typing import Annotated, Final

from cython import cfunc, inline, nogil

from pillow_nncodec.hpca.main.blocks.levels import (
    MAGNITUDE_LIMIT,
    MAX_RANK,
    activity_slots,
    level_slots,
    next_state,
    position_slots,
    updated_recent,
)
from pillow_nncodec.hpca.main.blocks.state import Block, scan_of, shape_of
from pillow_nncodec.hpca.main.blocks.tree import count_bits, count_token
from pillow_nncodec.hpca.main.constants import ACTIVITIES, MAX_COEFFICIENTS
from pillow_nncodec.hpca.main.search.state import Search, least
from pillow_nncodec.native.c import Ptr, Ref, Struct, cast, f32, fabsf, i32, u8, u16, u64, void

NEVER: Final[f32] = 1e30
SOURCES: Final[u64] = 0x5173153726046240  # for each 2 * state + parity, the state that leads there


class Trellis(Struct):
    """Row i holds what is known after coding coefficient i; coding runs from the last to the first."""

    totals: Annotated[Ptr[f32], 8 * (MAX_COEFFICIENTS + 1)]
    branches: Annotated[Ptr[f32], 4 * MAX_COEFFICIENTS]  # by 2 * quantiser + parity
    skipped: Annotated[Ptr[f32], MAX_COEFFICIENTS + 1]  # the error if nothing from here on is coded
    recents: Annotated[Ptr[i32], MAX_COEFFICIENTS + 1]
    openings: Annotated[Ptr[u8], MAX_COEFFICIENTS]  # the state, plus 1, in which a path may start here
    count_slot: i32


@cfunc
@inline
@nogil
def nearest_rank(size: f32, quantiser: i32, parity: i32) -> i32:
    whole: i32 = cast(i32, size)
    below = (whole + quantiser) >> 1
    # Zero is nearer than the odd quantiser's spacing suggests, and cheaper.
    rank: i32 = below + ((below ^ parity) & 1)
    return 0 if quantiser > parity and whole < 2 else rank


@cfunc
@inline
@nogil
def size_of(amount: f32) -> f32:
    size = fabsf(amount)
    return size if size < 2 * MAX_RANK - 4 else 2 * MAX_RANK - 4


@cfunc
@inline
@nogil
def rank_cost(search: Ref[Search], costs: Ptr[u16], size: f32, quantiser: i32, rank: i32, unit: f32) -> f32:
    error: f32 = size - max(2 * rank - quantiser, 0)
    return error * error + unit * (costs[search.tokens[min(rank, 127)]] + search.raw_costs[min(rank, 127)])


@cfunc
@inline
@nogil
def open_trellis(trellis: Ref[Trellis], index: i32, skipped: f32) -> void:
    for state in range(8):
        trellis.totals[8 * index + state] = NEVER
    trellis.skipped[index] = skipped
    trellis.recents[index] = 0


@cfunc
@inline
@nogil
def butterfly(totals: Ptr[f32], state: i32, branches: Ptr[f32]) -> void:
    """`state` and `state + 4` lead to the same two states, with opposite parities."""
    even, odd = branches[2 * (state & 1)], branches[2 * (state & 1) + 1]
    one, other = totals[8 + state], totals[12 + state]
    totals[next_state(state, 0)] = least(one + even, other + odd)
    totals[next_state(state, 1)] = least(one + odd, other + even)


@cfunc
@nogil
def advance(
    search: Ref[Search], block: Ref[Block], trellis: Ref[Trellis], amounts: Ptr[f32], high: i32, low: i32
) -> void:
    """Extend the paths from row `high` down to row `low`."""
    tile = search.tile
    scan = scan_of(tile, shape_of(tile, block))
    all_costs = tile.models.costs + level_slots(tile, block)
    count_costs = tile.models.costs + trellis.count_slot
    unit: f32 = search.effort.bit_price / 256
    rounding = search.effort.knobs[2]
    recent = trellis.recents[high]
    skipped = trellis.skipped[high]
    for index in range(high - 1, low - 1, -1):
        size = size_of(amounts[index])
        around: Ptr[u8] = tile.magnitudes + scan[index]
        here = all_costs + position_slots(index)
        costs = here + activity_slots(tile, around, recent)
        branches: Ptr[f32] = trellis.branches + 4 * index
        if size < 1:
            branches[0] = size * size + unit * costs[0]
            branches[1] = (2 - size) * (2 - size) + unit * (costs[1] + search.raw_costs[1])
            branches[2] = size * size + unit * costs[16]
            branches[3] = (1 - size) * (1 - size) + unit * (costs[17] + search.raw_costs[1])
        else:
            branches[0] = rank_cost(search, costs, size, 0, nearest_rank(size, 0, 0), unit)
            branches[1] = rank_cost(search, costs, size, 0, nearest_rank(size, 0, 1), unit)
            branches[2] = rank_cost(search, costs + 16, size, 1, nearest_rank(size, 1, 0), unit)
            branches[3] = rank_cost(search, costs + 16, size, 1, nearest_rank(size, 1, 1), unit)
        totals: Ptr[f32] = trellis.totals + 8 * index
        butterfly(totals, 0, branches)
        butterfly(totals, 1, branches)
        butterfly(totals, 2, branches)
        butterfly(totals, 3, branches)
        opening: i32 = 0
        if size > 1:
            rank: i32 = max(cast(i32, size / 2 + 0.45), 1)
            token = count_token(index + 1)
            cost = skipped + rank_cost(search, here + 32 * (ACTIVITIES - 1), size, 0, rank, unit)
            cost += unit * (count_costs[token] + 256 * count_bits(token))
            if rank & 1:
                if cost < totals[2]:
                    totals[2], opening = cost, 3
            elif cost < totals[0]:
                totals[0], opening = cost, 1
        trellis.openings[index] = opening
        skipped += amounts[index] * amounts[index]
        likely: i32 = min(cast(i32, size + rounding), MAGNITUDE_LIMIT)
        around[0] = likely
        recent = updated_recent(recent, likely)
    trellis.skipped[low] = skipped
    trellis.recents[low] = recent


@cfunc
@nogil
def forget(search: Ref[Search], block: Ref[Block], high: i32, low: i32) -> void:
    """Clear the magnitudes that `advance` left."""
    magnitudes: Ptr[u8] = search.tile.magnitudes
    scan = scan_of(search.tile, shape_of(search.tile, block))
    for index in range(low, high):
        magnitudes[scan[index]] = 0


@cfunc
@inline
@nogil
def cheapest_state(trellis: Ref[Trellis]) -> i32:
    best: i32 = 0
    for state in range(1, 8):
        best = state if trellis.totals[state] < trellis.totals[best] else best
    return best


@cfunc
@nogil
def trace_back(trellis: Ref[Trellis], amounts: Ptr[f32], state: i32, levels: Ptr[i32]) -> i32:
    """Write the levels of the path that ends in `state`, and return their count."""
    index: i32 = 0
    while trellis.openings[index] != state + 1:
        before: Ptr[f32] = trellis.totals + 8 * (index + 1)
        branches: Ptr[f32] = trellis.branches + 4 * index
        even: i32 = SOURCES >> 8 * state & 7
        odd: i32 = SOURCES >> (8 * state + 4) & 7
        parity: i32 = before[odd] + branches[2 * (odd & 1) + 1] < before[even] + branches[2 * (even & 1)]
        state = odd if parity else even
        size: i32 = max(2 * nearest_rank(size_of(amounts[index]), state & 1, parity) - (state & 1), 0)
        levels[index] = -size if amounts[index] < 0 else size
        index += 1
    size = 2 * max(cast(i32, size_of(amounts[index]) / 2 + 0.45), 1)
    levels[index] = -size if amounts[index] < 0 else size
    return index + 1
