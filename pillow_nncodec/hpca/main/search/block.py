"""The best way to code one block, given all that is decoded before it."""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.hpca.main.blocks.border import read_border
from pillow_nncodec.hpca.main.blocks.contexts import class_slot, count_slot
from pillow_nncodec.hpca.main.blocks.state import Block, Border, shape_of
from pillow_nncodec.hpca.main.blocks.steps import block_step
from pillow_nncodec.hpca.main.constants import EIGEN_SIZE, MAX_CLASSES, MAX_COEFFICIENTS, PEAK, PLAIN_SHAPE, RANKED
from pillow_nncodec.hpca.main.search.classes import project, rank_classes, take_cheapest
from pillow_nncodec.hpca.main.search.gains import borrow
from pillow_nncodec.hpca.main.search.spectrum import Spectrum, total_of, transform
from pillow_nncodec.hpca.main.search.state import Search, likely_cost, symbol_price
from pillow_nncodec.hpca.main.search.trellis import Trellis, advance, cheapest_state, forget, open_trellis, trace_back
from pillow_nncodec.native.arithmetic import magnitude
from pillow_nncodec.native.c import Ptr, Ref, address, array, bint, cast, declare, f32, fabsf, i32, memcpy, sqrtf

# In steps. A block does not end on a coefficient smaller than these.
EIGEN_THRESHOLD: Final[f32] = 1.1
TAIL_THRESHOLD: Final[f32] = 1.5


@cfunc
@inline
@nogil
def end_of(amounts: Ptr[f32], low: i32, high: i32, threshold: f32) -> i32:
    """One past the last amount that is worth coding, or `low`."""
    end: i32 = low
    for index in range(low, high):
        after: i32 = index + 1 if fabsf(amounts[index]) > threshold else 0
        end = max(end, after)
    return end


@cfunc
@nogil
def energy_from(amounts: Ptr[f32], start: i32, count: i32) -> f32:
    squares = declare(array(f32, MAX_COEFFICIENTS))
    if start == count:
        return 0
    base: i32 = start & -16
    for index in range(base, count):
        square: f32 = amounts[index] * amounts[index]
        squares[index] = square if index >= start else 0
    return total_of(squares + base, count - base)


@cfunc
@inline
@nogil
def likely_total(amounts: Ptr[f32], count: i32) -> f32:
    costs = declare(array(f32, EIGEN_SIZE))
    for index in range(count):
        costs[index] = likely_cost(amounts[index])
    return total_of(costs, count)


@cfunc
@nogil
def analyse(search: Ref[Search], block: Ref[Block], scale: f32, border: Ref[Border], spectrum: Ref[Spectrum]) -> f32:
    """Choose the gains, then fill `border` and the spectrum of what is left to code. Returns the gains' price."""
    transform(search, block, search.source, spectrum)
    block.gain_mode = block.gains[0] = block.gains[1] = 0
    cost: f32 = borrow(search, block, spectrum, scale) if search.tile.later else 0
    read_border(search.tile, block, border)
    if (block.gains[0] or block.gains[1]) and magnitude(spectrum.mean - border.mean) > PEAK // 2:
        # Gains that suit the block but not its border could take the inverse DCT past its limits.
        block.gain_mode = block.gains[0] = block.gains[1] = 0
        transform(search, block, search.source, spectrum)
        read_border(search.tile, block, border)
    spectrum.values[0] += (spectrum.mean - border.mean) * sqrtf(1 << (block.log_width + block.log_height))
    return cost


@cfunc
@nogil
def plan_block(search: Ref[Search], block: Ref[Block], border: Ref[Border], levels: Ptr[i32]) -> f32:
    """Fill in a placed block, its border and its levels, and return its cost."""
    spectrum = declare(Spectrum)
    trellis = declare(Trellis)
    amounts = declare(array(f32, MAX_COEFFICIENTS))
    mirrored = declare(array(f32, EIGEN_SIZE))
    projections = declare(array(f32, MAX_CLASSES * EIGEN_SIZE))
    ranks = declare(array(f32, MAX_CLASSES))
    estimates = declare(array(f32, MAX_CLASSES))
    tile = search.tile
    shape = shape_of(tile, block)
    size, count = shape.eigen_size, shape.coefficients
    step = block_step(tile, block)
    scale: f32 = cast(f32, 16) / step
    fixed_cost: f32 = analyse(search, block, scale, border, address(spectrum))
    values: Ptr[f32] = spectrum.values
    weights: Ptr[f32] = search.inverse_weights + shape.first_coefficient
    dropped: f32 = spectrum.beyond * (scale * weights[count - 1]) * (scale * weights[count - 1])
    search.dropped += dropped
    fixed_cost += dropped
    mirror: Ptr[f32] = mirrored
    square: bint = block.log_width == block.log_height
    if square:
        order = search.mirrors + (block.log_width - 2) * EIGEN_SIZE
        for index in range(size):
            mirrored[index] = values[order[index]]

    # The frequencies above the eigenbasis are the same in every class, so their paths are found once.
    for index in range(size, count):
        amounts[index] = values[index] * weights[index] * scale
    tail_end: i32 = end_of(amounts, size, count, TAIL_THRESHOLD)
    trellis.count_slot = count_slot(tile, block, step)
    tail_error = energy_from(amounts, tail_end, count)
    if tail_end > size:
        open_trellis(address(trellis), tail_end, tail_error)
        advance(search, block, address(trellis), amounts, tail_end, size)

    slot = class_slot(tile, block, 12 if tail_end > size else 2)
    rank_classes(search, block, border, values, scale, slot, ranks)
    # The ranking has seen the whole of a 4x4 block.
    shortlist: i32 = min(
        cast(i32, search.effort.finalists if size == RANKED else search.effort.shortlist), shape.classes
    )
    for choice in range(MAX_CLASSES):
        estimates[choice] = 1e30
    for _ in range(shortlist):
        choice = take_cheapest(ranks)
        projection: Ptr[f32] = projections + choice * EIGEN_SIZE
        project(search, block, border, choice, mirror if square and choice & 1 else values, scale, projection)
        estimates[choice] = likely_total(projection, size) + symbol_price(search, slot + choice)

    if shape.index == PLAIN_SHAPE and not tile.later:
        # A former JPEG has many zeros in the plain DCT, mostly at frequencies that the ranking does not see.
        for index in range(EIGEN_SIZE):
            projections[index] = values[index] * weights[index] * scale * (cast(f32, 128) / 127)
        estimates[0] = likely_total(projections, size) + symbol_price(search, slot)

    best: f32 = 1e30
    finalists: i32 = min(cast(i32, search.effort.finalists), shortlist)
    for _ in range(finalists):
        choice = take_cheapest(estimates)
        memcpy(amounts, projections + choice * EIGEN_SIZE, 4 * size)
        end = size
        if tail_end == size:
            end = end_of(amounts, 0, size, EIGEN_THRESHOLD)
            open_trellis(address(trellis), end, tail_error + energy_from(amounts, end, size))
        advance(search, block, address(trellis), amounts, end, 0)
        forget(search, block, end, 0)
        cost: f32 = trellis.skipped[0] + symbol_price(search, trellis.count_slot)
        cost += symbol_price(search, class_slot(tile, block, 0) + choice)
        if cost < best:
            best, block.choice, block.count = cost, choice, 0
        state = cheapest_state(address(trellis))
        cost = trellis.totals[state] + symbol_price(
            search, class_slot(tile, block, tail_end if tail_end > size else end) + choice
        )
        if cost < best:
            best, block.choice = cost, choice
            block.count = trace_back(address(trellis), amounts, state, levels)
    forget(search, block, tail_end, size)
    return best + fixed_cost + search.effort.block_price
