"""The best class and levels for what is left of a block. Each stage passes a few classes on to a costlier one."""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.hpca.main.blocks.contexts import class_slot, count_slot
from pillow_nncodec.hpca.main.blocks.state import Block, Border, levels_of, shape_of
from pillow_nncodec.hpca.main.constants import CELL_LOG, DCT_SHAPE, KLT_SIZE, MAX_CLASSES, MAX_COEFFICIENTS
from pillow_nncodec.hpca.main.search.classes import project, rank_classes, take_cheapest
from pillow_nncodec.hpca.main.search.constants import RANKED
from pillow_nncodec.hpca.main.search.forward_dct import total_of
from pillow_nncodec.hpca.main.search.scratch import Trellis
from pillow_nncodec.hpca.main.search.state import (
    NEVER,
    Breadth,
    Search,
    least,
    likely_cost,
    symbol_cost,
)
from pillow_nncodec.hpca.main.search.survivors import refine_levels
from pillow_nncodec.hpca.main.search.trellis import advance, cheapest_state, clear_magnitudes, start_trellis, trace_back
from pillow_nncodec.native.c import (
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
    void,
)

# In steps. A block does not end on a coefficient smaller than these.
KLT_THRESHOLD: Final[f32] = 1.1
TAIL_THRESHOLD: Final[f32] = 1.5
LIKELY_THRESHOLD: Final[f32] = 1.3  # and it mostly does end on the last one above this
ZERO_COST: Final[f32] = 0.04  # of each coefficient before that end
REFINED_MARGIN: Final[f32] = 0.15  # times the root of a cost: more than exact contexts are likely to change it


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
def likely_total(coefficients: Ptr[f32], count: i32, has_tail: bint) -> f32:
    """Of a KLT's coefficients. Their variances fall, so a late one is the greater surprise."""
    costs = declare(array(f32, KLT_SIZE))
    slope: f32 = cast(f32, 2) / count
    for index in range(count):
        costs[index] = likely_cost(coefficients[index], 0.1 + slope * index)
    return total_of(costs, count) + (0 if has_tail else ZERO_COST * end_of(coefficients, 0, count, LIKELY_THRESHOLD))


@cfunc
@nogil
def shortlist_classes(
    search: Ref[Search],
    block: Ref[Block],
    border: Ref[Border],
    breadth: Breadth,
    scale: f32,
    has_tail: bint,
    estimates: Ptr[f32],
) -> void:
    """Project the residual for the likeliest classes, and estimate their costs."""
    mirrored = declare(array(f32, KLT_SIZE))
    rough_costs = declare(array(f32, MAX_CLASSES))
    shape = shape_of(search.tile, block)
    size = shape.klt_size
    values: Ptr[f32] = search.scratch.residual
    projections: Ptr[f32] = search.scratch.projections
    mirror: Ptr[f32] = mirrored
    square: bint = block.log_width == block.log_height
    if square:
        order = search.mirrors + (block.log_width - CELL_LOG) * KLT_SIZE
        for index in range(size):
            mirrored[index] = values[order[index]]
    slot = class_slot(search.tile, block, 12 if has_tail else 2)  # a guess at the count's group
    rank_classes(search, block, border, values, scale, slot, rough_costs)
    for class_index in range(MAX_CLASSES):
        estimates[class_index] = NEVER
    for _ in range(breadth.finalists if size == RANKED else breadth.shortlist):  # the ranking sees all of a 4x4 block
        class_index = take_cheapest(rough_costs, NEVER)
        if class_index < 0:
            break
        projection: Ptr[f32] = projections + class_index * KLT_SIZE
        project(search, block, border, class_index, mirror if square and class_index & 1 else values, scale, projection)
        estimates[class_index] = likely_total(projection, size, has_tail) + symbol_cost(search, slot + class_index)
    if shape.number == DCT_SHAPE and not search.tile.secondary:
        # A former JPEG has many zeros in the plain DCT, mostly at frequencies that the ranking does not see.
        weights: Ptr[f32] = search.inverse_weights + shape.first_coefficient
        for index in range(KLT_SIZE):  # its basis is 127/128 times the identity
            projections[index] = values[index] * weights[index] * scale * (cast(f32, 128) / 127)
        estimates[0] = likely_total(projections, size, has_tail) + symbol_cost(search, slot)


@cfunc
@inline
@nogil
def is_barred(search: Ref[Search], block: Ref[Block]) -> bint:
    barred: Ref[Block] = address(search.barred)
    same_place: bint = block.x == barred.x and block.y == barred.y
    return same_place and block.log_width == barred.log_width and block.log_height == barred.log_height


@cfunc
@nogil
def plan_residual(search: Ref[Search], block: Ref[Block], border: Ref[Border], step: i32, breadth: Breadth) -> f32:
    """Fill in the block's class, count and levels for `scratch.residual`, and return their cost."""
    trellis: Ref[Trellis] = address(search.scratch.trellis)
    coefficients: Ptr[f32] = search.scratch.coefficients
    projections: Ptr[f32] = search.scratch.projections
    values: Ptr[f32] = search.scratch.residual
    estimates = declare(array(f32, MAX_CLASSES))
    costs = declare(array(f32, MAX_CLASSES))
    tile = search.tile
    shape = shape_of(tile, block)
    size, count = shape.klt_size, shape.coefficients
    scale: f32 = cast(f32, 16) / step
    weights: Ptr[f32] = search.inverse_weights + shape.first_coefficient

    # The frequencies above the KLT are the same in every class, so their paths are found once.
    for index in range(size, count):
        coefficients[index] = values[index] * weights[index] * scale
    tail_end: i32 = end_of(coefficients, size, count, TAIL_THRESHOLD)
    trellis.count_slot = count_slot(tile, block, step)
    tail_error = energy_from(coefficients, tail_end, count)
    if tail_end > size:
        start_trellis(trellis, tail_end, tail_error)
        advance(search, block, trellis, coefficients, tail_end, size)

    shortlist_classes(search, block, border, breadth, scale, tail_end > size, estimates)
    if breadth.finalists > 1 and is_barred(search, block):
        estimates[search.barred.class_index] = NEVER
    best: f32 = NEVER
    empty: f32 = NEVER  # the least cost with no levels
    empty_class: i32 = 0
    for class_index in range(MAX_CLASSES):
        costs[class_index] = NEVER
    for _ in range(breadth.finalists):
        class_index = take_cheapest(estimates, NEVER)
        if class_index < 0:
            break
        memcpy(coefficients, projections + class_index * KLT_SIZE, size * sizeof(f32))
        end = size
        if tail_end == size:
            end = end_of(coefficients, 0, size, KLT_THRESHOLD)
            start_trellis(trellis, end, tail_error + energy_from(coefficients, end, size))
        advance(search, block, trellis, coefficients, end, 0)
        clear_magnitudes(search, block, end, 0)
        cost: f32 = trellis.skipped[0] + symbol_cost(search, trellis.count_slot)
        cost += symbol_cost(search, class_slot(tile, block, 0) + class_index)
        if cost < empty:
            empty, empty_class = cost, class_index
        state = cheapest_state(trellis)
        cost = trellis.totals[state] + symbol_cost(
            search, class_slot(tile, block, tail_end if tail_end > size else end) + class_index
        )
        costs[class_index] = cost
        if cost < least(best, empty) and not breadth.refined:
            best, block.class_index = cost, class_index
            block.count = trace_back(trellis, coefficients, state, levels_of(block))
    clear_magnitudes(search, block, tail_end, size)

    if empty <= best:
        best, block.class_index, block.count = empty, empty_class, 0
    for _ in range(breadth.refined):
        class_index = take_cheapest(costs, least(best + REFINED_MARGIN * sqrtf(best), NEVER))
        if class_index < 0:
            break
        memcpy(coefficients, projections + class_index * KLT_SIZE, size * sizeof(f32))
        end = tail_end if tail_end > size else end_of(coefficients, 0, size, KLT_THRESHOLD)
        best = refine_levels(search, block, class_index, end, energy_from(coefficients, end, count), best)
    return best
