"""Choose the factors with which a secondary component's block is predicted from earlier components."""

from cython import cfunc, inline, nogil

from pillow_nncodec.hpca.main.blocks.contexts import (
    NEW_FACTORS,
    NO_FACTORS,
    ccp_mode_slot,
    factor_slot,
    inherit_factors,
)
from pillow_nncodec.hpca.main.blocks.levels import index_symbol
from pillow_nncodec.hpca.main.blocks.state import Block, shape_of
from pillow_nncodec.hpca.main.constants import CCP_BITS, CCP_LIMIT, MAX_COEFFICIENTS
from pillow_nncodec.hpca.main.search.forward_dct import total_of, transform
from pillow_nncodec.hpca.main.search.scratch import Spectrum
from pillow_nncodec.hpca.main.search.state import Search, likely_cost, rate_cost, symbol_cost
from pillow_nncodec.native.arithmetic import magnitude
from pillow_nncodec.native.c import Ptr, Ref, address, array, cast, declare, f32, i32, rintf, void


@cfunc
@inline
@nogil
def fraction(factor: i32) -> f32:
    amount: f32 = factor
    return amount / (1 << CCP_BITS)


@cfunc
@nogil
def in_steps(values: Ptr[f32], weights: Ptr[f32], scale: f32, count: i32, out: Ptr[f32]) -> void:
    for index in range(count):
        out[index] = values[index] * weights[index] * scale
    # The border predicts much of the lowest frequencies either way.
    out[0] = 0
    out[1] *= 0.5
    out[2] *= 0.5


@cfunc
@nogil
def cost_with(own: Ptr[f32], first: Ptr[f32], previous: Ptr[f32], count: i32, factors: Ptr[i32]) -> f32:
    costs = declare(array(f32, MAX_COEFFICIENTS))
    first_share, previous_share = fraction(factors[0]), fraction(factors[1])
    for index in range(count):
        costs[index] = likely_cost(own[index] - first_share * first[index] - previous_share * previous[index])
    return total_of(costs, count)


@cfunc
@nogil
def best_factor(own: Ptr[f32], earlier: Ptr[f32], other: Ptr[f32], other_factor: i32, count: i32) -> i32:
    """Least squares, with less weight on coefficients so large that they will be coded anyway."""
    products = declare(array(f32, MAX_COEFFICIENTS))
    squares = declare(array(f32, MAX_COEFFICIENTS))
    other_share = fraction(other_factor)
    for index in range(count):
        target: f32 = own[index] - other_share * other[index]
        # The weight halves at about 2.5 steps, where `likely_cost` has stopped growing as a square.
        weighted: f32 = earlier[index] / (6 + target * target + earlier[index] * earlier[index] / 64)
        products[index] = weighted * target
        squares[index] = weighted * earlier[index]
    ratio: f32 = (1 << CCP_BITS) * total_of(products, count) / (total_of(squares, count) + 0.05)
    factor: i32 = cast(i32, rintf(min(max(ratio, -CCP_LIMIT), CCP_LIMIT)))
    return factor


@cfunc
@nogil
def new_factors_cost(search: Ref[Search], block: Ref[Block]) -> f32:
    total: f32 = 0
    for which in range(min(search.tile.component, 2)):
        size = magnitude(block.factors[which])
        symbol = index_symbol(size)
        total += symbol_cost(search, factor_slot(search.tile, block, which) + symbol)
        total += rate_cost(search, 256 * ((size > 0) + (0 if symbol < 8 else (symbol >> 1) - 2)))  # sign and raw bits
    return total


@cfunc
@nogil
def choose_factors(search: Ref[Search], block: Ref[Block], spectrum: Ref[Spectrum], scale: f32) -> f32:
    """Choose the block's factors, take their share off `spectrum`, and return their cost. `scale` is 1 / step."""
    own: Ptr[f32] = search.scratch.own
    first: Ptr[f32] = search.scratch.first
    previous: Ptr[f32] = search.scratch.previous
    tile = search.tile
    shape = shape_of(tile, block)
    count = shape.coefficients
    weights: Ptr[f32] = search.inverse_weights + shape.first_coefficient
    slot = ccp_mode_slot(tile, block)
    in_steps(spectrum.values, weights, scale, count, own)
    best_side_cost: f32 = symbol_cost(search, slot + NO_FACTORS)
    best_cost: f32 = cost_with(own, own, own, count, block.factors) + best_side_cost
    if best_cost < search.effort.ccp_threshold:
        return best_side_cost
    first_spectrum: Ref[Spectrum] = address(search.scratch.spectra[1])
    previous_spectrum: Ref[Spectrum] = address(search.scratch.spectra[min(tile.component, 2)])
    transform(search, block, tile.first_plane, first_spectrum)
    if tile.component > 1:
        transform(search, block, tile.plane - tile.plane_size, previous_spectrum)
    in_steps(first_spectrum.values, weights, scale, count, first)
    in_steps(previous_spectrum.values, weights, scale, count, previous)

    trial = declare(Block)
    for mode in range(NO_FACTORS + 1, NEW_FACTORS + 1):
        side_cost: f32 = symbol_cost(search, slot + mode)
        if mode == NEW_FACTORS:
            if best_cost < side_cost:
                break
            trial.factors[0] = best_factor(own, first, previous, 0, count)
            trial.factors[1] = 0
            if tile.component > 1:
                trial.factors[1] = best_factor(own, previous, first, trial.factors[0], count)
                if trial.factors[1]:
                    trial.factors[0] = best_factor(own, first, previous, trial.factors[1], count)
            side_cost += new_factors_cost(search, address(trial))
        else:
            inherit_factors(tile, block, mode, trial.factors)
        if trial.factors[0] == block.factors[0] and trial.factors[1] == block.factors[1]:
            cost: f32 = best_cost - best_side_cost + side_cost
        else:
            cost = cost_with(own, first, previous, count, trial.factors) + side_cost
        if cost < best_cost:
            best_cost, best_side_cost = cost, side_cost
            block.ccp_mode = mode
            block.factors[0], block.factors[1] = trial.factors[0], trial.factors[1]

    if block.factors[0] or block.factors[1]:
        first_share, previous_share = fraction(block.factors[0]), fraction(block.factors[1])
        for index in range(count):
            spectrum.values[index] -= (
                first_share * first_spectrum.values[index] + previous_share * previous_spectrum.values[index]
            )
        spectrum.mean -= cast(i32, rintf(first_share * first_spectrum.mean + previous_share * previous_spectrum.mean))
    return best_side_cost
