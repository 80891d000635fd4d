"""The cheapest path through the quantiser's trellis.

Contexts are taken from the coefficients rounded one by one, so that all eight states share them. The loops have
no branches that depend on the data, which would be mispredicted half of the time.
"""

from typing import Annotated, Final

from cython import cfunc, inline, nogil

from pillow_nncodec.hpca.main.blocks.levels import (
    MAGNITUDE_LIMIT,
    MAX_RANK,
    activity_slots,
    next_state,
    position_slots,
    rank_slots,
    updated_recent,
)
from pillow_nncodec.hpca.main.blocks.state import Block, scan_of, shape_of
from pillow_nncodec.hpca.main.constants import ACTIVITIES, MAX_COEFFICIENTS
from pillow_nncodec.hpca.main.search.state import Search, index_of_least, least
from pillow_nncodec.native.arithmetic import clamp, float_bits
from pillow_nncodec.native.c import (
    Ptr,
    Ref,
    Struct,
    array,
    cast,
    declare,
    f32,
    fabsf,
    i32,
    isize,
    u8,
    u64,
    void,
)

NEVER: Final[f32] = 1e30
SOURCES: Final[u64] = 0x5173153726046240  # for each 2 * state + parity, the state that leads there
ROW: Final = MAX_COEFFICIENTS
OPENING: Final = 4  # the fifth candidate: the coefficient as a block's last


class Trellis(Struct):
    """Row i holds what is known after coding coefficient i; coding runs from the last to the first.

    A coefficient has a candidate rank for each 2 * quantiser + parity.
    """

    totals: Annotated[Ptr[f32], 8 * (ROW + 1)]
    branches: Annotated[Ptr[f32], 4 * ROW]
    openings: Annotated[Ptr[i32], ROW]  # the state in which a path starts here, or -1
    ranks: Annotated[Ptr[i32], 5 * ROW]  # [candidate][coefficient], as are the next two
    tokens: Annotated[Ptr[i32], 5 * ROW]
    errors: Annotated[Ptr[f32], 5 * ROW]  # with the price of the sign and raw bits
    rounded: Annotated[Ptr[i32], ROW]
    skipped: Annotated[Ptr[f32], ROW + 1]  # the error if nothing from here on is coded
    recents: Annotated[Ptr[i32], ROW + 1]
    latests: Annotated[Ptr[i32], ROW + 1]
    count_slot: i32


@cfunc
@inline
@nogil
def note_candidate(trellis: Ref[Trellis], at: isize, size: f32, rank: i32, quantiser: i32, bit_price: f32) -> void:
    half_octaves: i32 = (float_bits(rank) >> 22) - 254
    token: i32 = rank if rank < 8 else half_octaves + 2
    raw_bits: i32 = clamp(rank, 0, 1) + (0 if rank < 8 else (half_octaves >> 1) - 1)
    error: f32 = size - clamp(2 * rank - quantiser, 0, 2 * MAX_RANK)
    trellis.ranks[at] = rank
    trellis.tokens[at] = clamp(token, 0, 15)
    trellis.errors[at] = error * error + bit_price * raw_bits


@cfunc
@inline
@nogil
def list_candidates(trellis: Ref[Trellis], amounts: Ptr[f32], start: isize, bit_price: f32) -> void:
    """For the 16 coefficients from `start`."""
    sizes = declare(array(f32, 16))
    for lane in range(16):
        sizes[lane] = least(fabsf(amounts[start + lane]), 2 * MAX_RANK - 4)
    for lane in range(16):
        at = start + lane
        size = sizes[lane]
        whole: i32 = cast(i32, size)
        even_below: i32 = whole >> 1
        odd_below: i32 = (whole + 1) >> 1
        # In the odd quantiser, zero is nearer than the spacing suggests, and cheaper.
        odd_even: i32 = 0 if whole < 2 else (odd_below + 1) & -2
        note_candidate(trellis, at, size, (even_below + 1) & -2, 0, bit_price)
        note_candidate(trellis, ROW + at, size, even_below | 1, 0, bit_price)
        note_candidate(trellis, 2 * ROW + at, size, odd_even, 1, bit_price)
        note_candidate(trellis, 3 * ROW + at, size, odd_below | 1, 1, bit_price)
        note_candidate(
            trellis, OPENING * ROW + at, size, clamp(cast(i32, size * 0.5 + 0.45), 1, MAX_RANK), 0, bit_price
        )
        trellis.rounded[at] = clamp(cast(i32, size + 0.5), 0, MAGNITUDE_LIMIT)


@cfunc
@inline
@nogil
def open_trellis(trellis: Ref[Trellis], index: i32, skipped: f32) -> void:
    for state in range(8):
        trellis.totals[8 * index + state] = NEVER
    trellis.skipped[index] = skipped
    trellis.recents[index] = trellis.latests[index] = 0


@cfunc
@inline
@nogil
def butterfly(totals: Ptr[f32], state: i32, even: f32, odd: f32, even_opening: f32, odd_opening: f32) -> void:
    """`state` and `state + 4` lead to the same two states, with opposite parities."""
    one, other = totals[8 + state], totals[12 + state]
    after_even, after_odd = least(one + even, other + odd), least(one + odd, other + even)
    totals[next_state(state, 0)] = least(after_even, even_opening) if state == 0 else after_even
    totals[next_state(state, 1)] = least(after_odd, odd_opening) if state == 0 else after_odd


@cfunc
@nogil
def advance(
    search: Ref[Search], block: Ref[Block], trellis: Ref[Trellis], amounts: Ptr[f32], high: i32, low: i32
) -> void:
    """Extend the paths from row `high` down to row `low`, a multiple of 16."""
    tile = search.tile
    scan = scan_of(tile, shape_of(tile, block))
    all_costs = tile.models.costs + rank_slots(tile, block)
    count_costs = tile.models.costs + trellis.count_slot
    bit_price = search.effort.bit_price
    unit: f32 = bit_price / 256
    for start in range(low, high, 16):
        list_candidates(trellis, amounts, start, bit_price)
    recent = trellis.recents[high]
    latest = trellis.latests[high]
    skipped: f32 = trellis.skipped[high]
    for index in range(high - 1, low - 1, -1):
        around: Ptr[u8] = tile.magnitudes + scan[index]
        here = all_costs + position_slots(tile, index)
        costs = here + activity_slots(tile, around, recent >> 4)
        around[0] = trellis.rounded[index]
        recent = updated_recent(recent, latest)
        latest = trellis.rounded[index]
        errors: Ptr[f32] = trellis.errors + index
        tokens: Ptr[i32] = trellis.tokens + index
        even_even: f32 = errors[0] + unit * costs[tokens[0]]
        even_odd: f32 = errors[ROW] + unit * costs[tokens[ROW]]
        odd_even: f32 = errors[2 * ROW] + unit * costs[16 + tokens[2 * ROW]]
        odd_odd: f32 = errors[3 * ROW] + unit * costs[16 + tokens[3 * ROW]]
        branches: Ptr[f32] = trellis.branches + 4 * index
        branches[0], branches[1], branches[2], branches[3] = even_even, even_odd, odd_even, odd_odd

        count_code: i32 = search.count_codes[index]
        opening_bits: i32 = (
            here[32 * (ACTIVITIES - 1) + tokens[OPENING * ROW]] + count_costs[count_code & 255] + (count_code & -256)
        )
        opening: f32 = skipped + errors[OPENING * ROW] + unit * opening_bits
        parity: i32 = trellis.ranks[OPENING * ROW + index] & 1
        barred: f32 = NEVER * parity
        totals: Ptr[f32] = trellis.totals + 8 * index
        butterfly(totals, 0, even_even, even_odd, opening + barred, opening + (NEVER - barred))
        butterfly(totals, 1, odd_even, odd_odd, 0, 0)
        butterfly(totals, 2, even_even, even_odd, 0, 0)
        butterfly(totals, 3, odd_even, odd_odd, 0, 0)
        passed_over: i32 = totals[2 * parity] < opening
        trellis.openings[index] = 2 * parity | -passed_over
        skipped += amounts[index] * amounts[index]
    trellis.skipped[low] = skipped
    trellis.recents[low] = recent
    trellis.latests[low] = latest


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
    return index_of_least(trellis.totals, 8)


@cfunc
@nogil
def trace_back(trellis: Ref[Trellis], amounts: Ptr[f32], state: i32, levels: Ptr[i32]) -> i32:
    """Write the levels of the path that ends in `state`, and return their count."""
    index: isize = 0
    while trellis.openings[index] != state:
        before: Ptr[f32] = trellis.totals + 8 * (index + 1)
        even: i32 = SOURCES >> 8 * state & 7
        quantiser: i32 = even & 1
        branches: Ptr[f32] = trellis.branches + 4 * index + 2 * quantiser
        parity: i32 = before[even ^ 4] + branches[1] < before[even] + branches[0]
        state = even ^ parity << 2
        levels[index] = clamp(2 * trellis.ranks[(2 * quantiser + parity) * ROW + index] - quantiser, 0, 2 * MAX_RANK)
        index += 1
    levels[index] = 2 * trellis.ranks[OPENING * ROW + index]
    for place in range(index + 1):
        levels[place] = -levels[place] if amounts[place] < 0 else levels[place]
    return index + 1
