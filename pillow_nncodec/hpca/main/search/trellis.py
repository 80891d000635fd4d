"""RDO of dependent quantisation: the cheapest path through its trellis, by the Viterbi algorithm.

Contexts are taken from the coefficients rounded down one by one, so that all eight states share them. The loops have
no branches that depend on the data, which would be mispredicted half of the time.
"""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.hpca.main.blocks.levels import (
    ACTIVITY_SLOTS,
    MAGNITUDE_LIMIT,
    MAX_INDEX,
    SLOTS_BY_POSITION,
    activity_slots,
    index_slots,
    next_state,
    updated_recent,
)
from pillow_nncodec.hpca.main.blocks.state import Block, scan_of, shape_of
from pillow_nncodec.hpca.main.constants import ACTIVITIES, NARROW
from pillow_nncodec.hpca.main.search.scratch import ROW, Trellis
from pillow_nncodec.hpca.main.search.state import NEVER, Search, index_of_least, least
from pillow_nncodec.native.arithmetic import clamp, float_bits
from pillow_nncodec.native.c import Ptr, Ref, array, cast, declare, f32, fabsf, i32, isize, u8, u64, void

SOURCES: Final[u64] = 0x5173153726046240  # for each 2 * state + parity, the state that leads there
CONTEXT_COST: Final[f32] = 0.03  # of each of a level's first steps, which make the zeros around it dearer
LAST: Final = 4  # the fifth candidate: the coefficient as a block's last


@cfunc
@inline
@nogil
def note_candidate(
    trellis: Ref[Trellis], at: isize, size: f32, quant_index: i32, quantiser: i32, rd_lambda: f32
) -> void:
    """H13's symbol and raw bits, from a float's exponent and first bit, as that vectorises."""
    half_octaves: i32 = (float_bits(quant_index) >> 22) - 254
    symbol: i32 = quant_index if quant_index < 8 else half_octaves + 2
    raw_bits: i32 = clamp(quant_index, 0, 1) + (0 if quant_index < 8 else (half_octaves >> 1) - 1)
    level: i32 = clamp(2 * quant_index - quantiser, 0, 2 * MAX_INDEX)
    error: f32 = size - level
    trellis.quant_indices[at] = quant_index
    trellis.symbols[at] = clamp(symbol, 0, 15)
    trellis.errors[at] = error * error + rd_lambda * raw_bits + CONTEXT_COST * clamp(level, 0, 3)


@cfunc
@inline
@nogil
def list_candidates(trellis: Ref[Trellis], coefficients: Ptr[f32], start: isize, rd_lambda: f32) -> void:
    """For the 16 coefficients from `start`."""
    sizes = declare(array(f32, 16))
    for lane in range(16):
        sizes[lane] = least(fabsf(coefficients[start + lane]), 2 * MAX_INDEX - 4)
    for lane in range(16):
        at = start + lane
        size = sizes[lane]
        whole: i32 = cast(i32, size)
        even_below: i32 = whole >> 1
        odd_below: i32 = (whole + 1) >> 1
        # In the odd quantiser, zero is nearer than the spacing suggests, and cheaper.
        odd_even: i32 = 0 if whole < 2 else (odd_below + 1) & -2
        note_candidate(trellis, at, size, (even_below + 1) & -2, 0, rd_lambda)
        note_candidate(trellis, ROW + at, size, even_below | 1, 0, rd_lambda)
        note_candidate(trellis, 2 * ROW + at, size, odd_even, 1, rd_lambda)
        note_candidate(trellis, 3 * ROW + at, size, odd_below | 1, 1, rd_lambda)
        # A block ends in the even quantiser, on an index that is not 0. It is rounded a little down, to save bits.
        note_candidate(trellis, LAST * ROW + at, size, clamp(cast(i32, size * 0.5 + 0.45), 1, MAX_INDEX), 0, rd_lambda)
        trellis.rounded[at] = clamp(cast(i32, size + 0.1), 0, MAGNITUDE_LIMIT)


@cfunc
@inline
@nogil
def start_trellis(trellis: Ref[Trellis], position: i32, skipped: f32) -> void:
    for state in range(8):
        trellis.totals[8 * position + state] = NEVER
    trellis.skipped[position] = skipped
    trellis.recents[position] = trellis.latests[position] = 0


@cfunc
@inline
@nogil
def butterfly(totals: Ptr[f32], state: i32, even: f32, odd: f32, even_last: f32, odd_last: f32) -> void:
    """`state` and `state + 4` lead to the same two states, with opposite parities."""
    one, other = totals[8 + state], totals[12 + state]
    after_even, after_odd = least(one + even, other + odd), least(one + odd, other + even)
    totals[next_state(state, 0)] = least(after_even, even_last) if state == 0 else after_even
    totals[next_state(state, 1)] = least(after_odd, odd_last) if state == 0 else after_odd


@cfunc
@nogil
def advance(
    search: Ref[Search], block: Ref[Block], trellis: Ref[Trellis], coefficients: Ptr[f32], high: i32, low: i32
) -> void:
    """Extend the paths from row `high` down to row `low`, a multiple of 16."""
    tile = search.tile
    scan = scan_of(tile, shape_of(tile, block))
    all_rates = search.rates + index_slots(tile, block)
    count_codes: Ptr[i32] = search.count_codes + shape_of(tile, block).first_coefficient
    count_rates = search.rates + trellis.count_slot
    rd_lambda = search.rd_lambda
    unit: f32 = rd_lambda / 256
    for start in range(low, high, 16):
        list_candidates(trellis, coefficients, start, rd_lambda)
    recent = trellis.recents[high]
    latest = trellis.latests[high]
    skipped: f32 = trellis.skipped[high]
    for position in range(high - 1, low - 1, -1):
        around: Ptr[u8] = tile.magnitudes + scan[position]
        here = all_rates + SLOTS_BY_POSITION[position]
        rates = here + activity_slots(around, recent >> 4)
        around[0] = trellis.rounded[position]
        recent = updated_recent(recent, latest)
        latest = trellis.rounded[position]
        errors: Ptr[f32] = trellis.errors + position
        symbols: Ptr[i32] = trellis.symbols + position
        even_even: f32 = errors[0] + unit * rates[symbols[0]]
        even_odd: f32 = errors[ROW] + unit * rates[symbols[ROW]]
        odd_even: f32 = errors[2 * ROW] + unit * rates[NARROW + symbols[2 * ROW]]
        odd_odd: f32 = errors[3 * ROW] + unit * rates[NARROW + symbols[3 * ROW]]
        branches: Ptr[f32] = trellis.branches + 4 * position
        branches[0], branches[1], branches[2], branches[3] = even_even, even_odd, odd_even, odd_odd

        count_code: i32 = count_codes[position]
        last_rate: i32 = (
            here[ACTIVITY_SLOTS * (ACTIVITIES - 1) + symbols[LAST * ROW]]
            + count_rates[count_code & 255]
            + (count_code & -256)
        )
        last: f32 = skipped + errors[LAST * ROW] + unit * last_rate
        parity: i32 = trellis.quant_indices[LAST * ROW + position] & 1
        barred: f32 = NEVER * parity
        totals: Ptr[f32] = trellis.totals + 8 * position
        butterfly(totals, 0, even_even, even_odd, last + barred, last + (NEVER - barred))
        butterfly(totals, 1, odd_even, odd_odd, 0, 0)
        butterfly(totals, 2, even_even, even_odd, 0, 0)
        butterfly(totals, 3, odd_even, odd_odd, 0, 0)
        passed_over: i32 = totals[2 * parity] < last
        trellis.last_states[position] = 2 * parity | -passed_over
        skipped += coefficients[position] * coefficients[position]
    trellis.skipped[low] = skipped
    trellis.recents[low] = recent
    trellis.latests[low] = latest


@cfunc
@nogil
def clear_magnitudes(search: Ref[Search], block: Ref[Block], high: i32, low: i32) -> void:
    """Clear the magnitudes that `advance` left."""
    magnitudes: Ptr[u8] = search.tile.magnitudes
    scan = scan_of(search.tile, shape_of(search.tile, block))
    for position in range(low, high):
        magnitudes[scan[position]] = 0


@cfunc
@inline
@nogil
def cheapest_state(trellis: Ref[Trellis]) -> i32:
    return index_of_least(trellis.totals, 8)


@cfunc
@nogil
def trace_back(trellis: Ref[Trellis], coefficients: Ptr[f32], state: i32, levels: Ptr[i32]) -> i32:
    """Write the levels of the path that ends in `state`, and return their count."""
    position: isize = 0
    while trellis.last_states[position] != state:
        before: Ptr[f32] = trellis.totals + 8 * (position + 1)
        even: i32 = SOURCES >> 8 * state & 7
        quantiser: i32 = even & 1
        branches: Ptr[f32] = trellis.branches + 4 * position + 2 * quantiser
        parity: i32 = before[even ^ 4] + branches[1] < before[even] + branches[0]
        state = even ^ parity << 2
        levels[position] = clamp(
            2 * trellis.quant_indices[(2 * quantiser + parity) * ROW + position] - quantiser, 0, 2 * MAX_INDEX
        )
        position += 1
    levels[position] = 2 * trellis.quant_indices[LAST * ROW + position]
    for place in range(position + 1):
        levels[place] = -levels[place] if coefficients[place] < 0 else levels[place]
    return position + 1
