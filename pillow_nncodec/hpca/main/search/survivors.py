"""The trellis again, with the contexts that a decoder will have: each state's surviving path keeps its own magnitudes.

This is per-survivor processing. It takes several times as long as `trellis`, whose candidates it shares.
"""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.hpca.main.blocks.contexts import class_slot
from pillow_nncodec.hpca.main.blocks.levels import (
    ACTIVITY_SLOTS,
    MAGNITUDE_LIMIT,
    SLOTS_BY_POSITION,
    SLOTS_BY_SUM,
    index_slots,
    updated_recent,
)
from pillow_nncodec.hpca.main.blocks.state import Block, levels_of, shape_of
from pillow_nncodec.hpca.main.constants import ACTIVITIES, NARROW
from pillow_nncodec.hpca.main.search.constants import TEMPLATE_WORDS
from pillow_nncodec.hpca.main.search.scratch import FRESH, HISTORY, ROW, Survivors, Trellis
from pillow_nncodec.hpca.main.search.state import NEVER, Search, index_of_least, least
from pillow_nncodec.hpca.main.search.trellis import SOURCES, list_candidates
from pillow_nncodec.native.c import Ptr, Ref, address, array, declare, f32, i32, isize, memcpy, memset, u8, u16, void

REACH: Final = TEMPLATE_WORDS - 1
PIECE: Final = 32  # magnitudes are copied a vector at a time


@cfunc
@inline
@nogil
def template_sum(history: Ptr[u8], template: Ptr[u16]) -> i32:
    """H26."""
    nearest: i32 = history[template[0]] + history[template[1]]
    return 2 * nearest + history[template[2]] + history[template[3]] + history[template[4]]


@cfunc
@inline
@nogil
def inherit(history: Ptr[u8], source: Ptr[u8], position: isize, reach: isize, level: i32) -> void:
    """Copy the magnitudes that later contexts can still read, and add one."""
    at: isize = position + 1
    while at <= reach:
        memcpy(history + at, source + at, PIECE)
        at += PIECE
    history[position] = min(level, MAGNITUDE_LIMIT)


@cfunc
@nogil
def write_levels(search: Ref[Search], block: Ref[Block], state: i32) -> void:
    """Those of the path that ends in `state`."""
    levels = levels_of(block)
    position: isize = 0
    while state != FRESH:
        step: i32 = search.scratch.survivors.steps[8 * position + state]
        levels[position] = -(step >> 4) if search.scratch.coefficients[position] < 0 else step >> 4
        state = step & 15
        position += 1
    block.count = position


@cfunc
@nogil
def refine_levels(search: Ref[Search], block: Ref[Block], class_index: i32, end: i32, skipped: f32, best: f32) -> f32:
    """Give the block this class and its levels if they cost less than `best`. Returns the lesser cost.

    `skipped` is the error of the coefficients from `end` on.
    """
    coefficients: Ptr[f32] = search.scratch.coefficients
    totals = declare(array(f32, 8))
    onward = declare(array(f32, 16))
    recents = declare(array(i32, 8))
    next_recents = declare(array(i32, 9))
    trellis: Ref[Trellis] = address(search.scratch.trellis)
    survivors: Ref[Survivors] = address(search.scratch.survivors)
    tile = search.tile
    all_rates = search.rates + index_slots(tile, block)
    count_rates = search.rates + trellis.count_slot
    count_codes: Ptr[i32] = search.count_codes + shape_of(tile, block).first_coefficient
    templates = search.templates + shape_of(tile, block).first_coefficient * TEMPLATE_WORDS
    unit: f32 = search.rd_lambda / 256
    for start in range(0, end, 16):
        list_candidates(trellis, coefficients, start, search.rd_lambda)
    known: isize = templates[(end - 1) * TEMPLATE_WORDS + REACH] + 1 + PIECE
    for path in range(2 * (FRESH + 1)):
        memset(survivors.histories + path * HISTORY, 0, known)
    before: Ptr[u8] = survivors.histories
    after: Ptr[u8] = before + (FRESH + 1) * HISTORY
    for state in range(8):
        totals[state], recents[state] = NEVER, 0
    next_recents[FRESH] = 0
    for position in range(end - 1, -1, -1):
        template: Ptr[u16] = templates + position * TEMPLATE_WORDS
        here = all_rates + SLOTS_BY_POSITION[position]
        errors: Ptr[f32] = trellis.errors + position
        symbols: Ptr[i32] = trellis.symbols + position
        for state in range(8):
            history = before + state * HISTORY
            rates = here + SLOTS_BY_SUM[template_sum(history, template) + (recents[state] >> 4)] + NARROW * (state & 1)
            even: isize = 2 * ROW * (state & 1)
            onward[2 * state] = totals[state] + errors[even] + unit * rates[symbols[even]]
            onward[2 * state + 1] = totals[state] + errors[even + ROW] + unit * rates[symbols[even + ROW]]
            next_recents[state] = updated_recent(recents[state], history[position + 1])
        # A block starts in state 0, on an index of either parity that is not 0.
        count_code: i32 = count_codes[position]
        opening: i32 = count_rates[count_code & 255] + (count_code & -256)
        opening += search.rates[class_slot(tile, block, position + 1) + class_index]
        rates = here + ACTIVITY_SLOTS * (ACTIVITIES - 1)
        reach: isize = template[REACH]
        for state in range(8):
            source: i32 = SOURCES >> 8 * state & 7
            quantiser: i32 = source & 1
            one, other = onward[2 * source], onward[2 * (source ^ 4) + 1]
            parity: i32 = other < one
            cost: f32 = least(one, other)
            source ^= parity << 2
            level: i32 = max(2 * trellis.quant_indices[(2 * quantiser + parity) * ROW + position] - quantiser, 0)
            if state == 0 or state == 2:
                at: isize = (state >> 1) * ROW
                first: f32 = skipped + errors[at] + unit * (opening + rates[symbols[at]])
                if first < cost and symbols[at]:
                    cost, source, level = first, FRESH, 2 * trellis.quant_indices[at + position]
            totals[state], recents[state] = cost, next_recents[source]
            survivors.steps[8 * position + state] = level << 4 | source
            inherit(after + state * HISTORY, before + source * HISTORY, position, reach, level)
        before, after = after, before
        skipped += coefficients[position] * coefficients[position]
    state = index_of_least(totals, 8)
    if totals[state] < best:
        block.class_index = class_index
        write_levels(search, block, state)
    return least(totals[state], best)
