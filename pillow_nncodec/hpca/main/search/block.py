"""The best way to code one block, given all that is decoded before it."""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.hpca.main.blocks.border import read_border
from pillow_nncodec.hpca.main.blocks.contexts import class_slot, count_slot
from pillow_nncodec.hpca.main.blocks.state import Block, Border, levels_of, shape_of
from pillow_nncodec.hpca.main.blocks.steps import block_step
from pillow_nncodec.hpca.main.constants import (
    CELL_LOG,
    DCT_SHAPE,
    KLT_SIZE,
    MAX_CLASSES,
    MAX_COEFFICIENTS,
    PEAK,
    QG_LOG,
)
from pillow_nncodec.hpca.main.search.classes import project, rank_classes, take_cheapest
from pillow_nncodec.hpca.main.search.constants import RANKED
from pillow_nncodec.hpca.main.search.cross_component import choose_factors
from pillow_nncodec.hpca.main.search.forward_dct import total_of, transform
from pillow_nncodec.hpca.main.search.scratch import Spectrum, Trellis
from pillow_nncodec.hpca.main.search.state import NEVER, Search, likely_cost, symbol_cost
from pillow_nncodec.hpca.main.search.trellis import advance, cheapest_state, clear_magnitudes, start_trellis, trace_back
from pillow_nncodec.native.arithmetic import magnitude
from pillow_nncodec.native.c import (
    NULL,
    Ptr,
    Ref,
    address,
    array,
    bint,
    cast,
    declare,
    f32,
    fabsf,
    i32,
    memcpy,
    sizeof,
    sqrtf,
)

# In steps. A block does not end on a coefficient smaller than these.
KLT_THRESHOLD: Final[f32] = 1.1
TAIL_THRESHOLD: Final[f32] = 1.5


@cfunc
@inline
@nogil
def end_of(coefficients: Ptr[f32], low: i32, high: i32, threshold: f32) -> i32:
    """One past the last coefficient that is worth coding, or `low`."""
    end: i32 = low
    for index in range(low, high):
        after: i32 = index + 1 if fabsf(coefficients[index]) > threshold else 0
        end = max(end, after)
    return end


@cfunc
@nogil
def energy_from(coefficients: Ptr[f32], start: i32, count: i32) -> f32:
    squares = declare(array(f32, MAX_COEFFICIENTS))
    if start == count:
        return 0
    base: i32 = start & -16
    for index in range(base, count):
        square: f32 = coefficients[index] * coefficients[index]
        squares[index] = square if index >= start else 0
    return total_of(squares + base, count - base)


@cfunc
@inline
@nogil
def likely_total(coefficients: Ptr[f32], count: i32) -> f32:
    costs = declare(array(f32, KLT_SIZE))
    for index in range(count):
        costs[index] = likely_cost(coefficients[index])
    return total_of(costs, count)


@cfunc
@nogil
def analyse(search: Ref[Search], block: Ref[Block], scale: f32, border: Ref[Border], spectrum: Ref[Spectrum]) -> f32:
    """Choose the factors, then fill `border` and the spectrum of what is left to code. Returns the factors' cost."""
    transform(search, block, search.source, spectrum)
    block.ccp_mode = block.factors[0] = block.factors[1] = 0
    cost: f32 = choose_factors(search, block, spectrum, scale) if search.tile.secondary else 0
    read_border(search.tile, block, border)
    if (block.factors[0] or block.factors[1]) and magnitude(spectrum.mean - border.mean) > PEAK // 2:
        # Factors that suit the block but not its border could take the inverse DCT past its limits.
        block.ccp_mode = block.factors[0] = block.factors[1] = 0
        transform(search, block, search.source, spectrum)
        read_border(search.tile, block, border)
    spectrum.values[0] += (spectrum.mean - border.mean) * sqrtf(1 << (block.log_width + block.log_height))
    return cost


@cfunc
@inline
@nogil
def shortlist_classes(
    search: Ref[Search], block: Ref[Block], border: Ref[Border], scale: f32, slot: i32, estimates: Ptr[f32]
) -> i32:
    """Project the spectrum for the likeliest classes, and estimate their costs. Returns the number of finalists."""
    mirrored = declare(array(f32, KLT_SIZE))
    rough_costs = declare(array(f32, MAX_CLASSES))
    shape = shape_of(search.tile, block)
    size = shape.klt_size
    values: Ptr[f32] = search.scratch.spectra[0].values
    projections: Ptr[f32] = search.scratch.projections
    mirror: Ptr[f32] = mirrored
    square: bint = block.log_width == block.log_height
    if square:
        order = search.mirrors + (block.log_width - CELL_LOG) * KLT_SIZE
        for index in range(size):
            mirrored[index] = values[order[index]]
    rank_classes(search, block, border, values, scale, slot, rough_costs)
    # The ranking has seen the whole of a 4x4 block.
    shortlist: i32 = min(search.effort.finalists if size == RANKED else search.effort.shortlist, shape.classes)
    for class_index in range(MAX_CLASSES):
        estimates[class_index] = NEVER
    for _ in range(shortlist):
        class_index = take_cheapest(rough_costs)
        projection: Ptr[f32] = projections + class_index * KLT_SIZE
        project(search, block, border, class_index, mirror if square and class_index & 1 else values, scale, projection)
        estimates[class_index] = likely_total(projection, size) + symbol_cost(search, slot + class_index)
    if shape.number == DCT_SHAPE and not search.tile.secondary:
        # A former JPEG has many zeros in the plain DCT, mostly at frequencies that the ranking does not see.
        weights: Ptr[f32] = search.inverse_weights + shape.first_coefficient
        for index in range(KLT_SIZE):  # its basis is 127/128 times the identity
            projections[index] = values[index] * weights[index] * scale * (cast(f32, 128) / 127)
        estimates[0] = likely_total(projections, size) + symbol_cost(search, slot)
    return min(search.effort.finalists, shortlist)


@cfunc
@inline
@nogil
def lambda_share(search: Ref[Search], block: Ref[Block]) -> f32:
    """The mean of the groups under the block."""
    columns: i32 = 1 << max(block.log_width - QG_LOG, 0)
    rows: i32 = 1 << max(block.log_height - QG_LOG, 0)
    shares = search.lambda_shares + (block.y >> QG_LOG) * search.tile.qg_stride + (block.x >> QG_LOG)
    total: f32 = 0
    for row in range(rows):
        for column in range(columns):
            total += shares[row * search.tile.qg_stride + column]
    return total / (rows * columns)


@cfunc
@nogil
def plan_block(search: Ref[Search], block: Ref[Block], border: Ref[Border], push: Ptr[f32]) -> f32:
    """Fill in a placed block, its border and its levels, and return its cost.

    `push` is NULL, or how far to aim past each low coefficient.
    """
    spectrum: Ref[Spectrum] = address(search.scratch.spectra[0])
    trellis: Ref[Trellis] = address(search.scratch.trellis)
    coefficients: Ptr[f32] = search.scratch.coefficients
    projections: Ptr[f32] = search.scratch.projections
    estimates = declare(array(f32, MAX_CLASSES))
    tile = search.tile
    shape = shape_of(tile, block)
    size, count = shape.klt_size, shape.coefficients
    step = block_step(tile, block)
    scale: f32 = cast(f32, 16) / step
    if search.has_offsets and not tile.secondary:
        search.rd_lambda = search.effort.rd_lambda * lambda_share(search, block)
    fixed_cost: f32 = analyse(search, block, scale, border, spectrum)
    values: Ptr[f32] = spectrum.values
    if push != NULL:
        for index in range(size):
            values[index] += push[index]
    weights: Ptr[f32] = search.inverse_weights + shape.first_coefficient
    dropped: f32 = spectrum.dropped * (scale * weights[count - 1]) * (scale * weights[count - 1])
    search.dropped += dropped
    fixed_cost += dropped

    # The frequencies above the KLT are the same in every class, so their paths are found once.
    for index in range(size, count):
        coefficients[index] = values[index] * weights[index] * scale
    tail_end: i32 = end_of(coefficients, size, count, TAIL_THRESHOLD)
    trellis.count_slot = count_slot(tile, block, step)
    tail_error = energy_from(coefficients, tail_end, count)
    if tail_end > size:
        start_trellis(trellis, tail_end, tail_error)
        advance(search, block, trellis, coefficients, tail_end, size)

    slot = class_slot(tile, block, 12 if tail_end > size else 2)  # a guess at the count's group
    finalists = shortlist_classes(search, block, border, scale, slot, estimates)
    best: f32 = NEVER
    for _ in range(finalists):
        class_index = take_cheapest(estimates)
        memcpy(coefficients, projections + class_index * KLT_SIZE, size * sizeof(f32))
        end = size
        if tail_end == size:
            end = end_of(coefficients, 0, size, KLT_THRESHOLD)
            start_trellis(trellis, end, tail_error + energy_from(coefficients, end, size))
        advance(search, block, trellis, coefficients, end, 0)
        clear_magnitudes(search, block, end, 0)
        cost: f32 = trellis.skipped[0] + symbol_cost(search, trellis.count_slot)
        cost += symbol_cost(search, class_slot(tile, block, 0) + class_index)
        if cost < best:
            best, block.class_index, block.count = cost, class_index, 0
        state = cheapest_state(trellis)
        cost = trellis.totals[state] + symbol_cost(
            search, class_slot(tile, block, tail_end if tail_end > size else end) + class_index
        )
        if cost < best:
            best, block.class_index = cost, class_index
            block.count = trace_back(trellis, coefficients, state, levels_of(block))
    clear_magnitudes(search, block, tail_end, size)
    return best + fixed_cost + search.effort.block_penalty
