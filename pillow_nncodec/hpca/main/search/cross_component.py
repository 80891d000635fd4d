"""The factors with which a secondary component's block could be predicted from earlier components."""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.hpca.main.blocks.border import read_border
from pillow_nncodec.hpca.main.blocks.contexts import (
    NEW_FACTORS,
    NO_FACTORS,
    ccp_mode_slot,
    factor_slot,
    inherit_factors,
)
from pillow_nncodec.hpca.main.blocks.levels import index_symbol
from pillow_nncodec.hpca.main.blocks.state import Block, Border, shape_of
from pillow_nncodec.hpca.main.constants import CCP_BITS, CCP_LIMIT, MAX_COEFFICIENTS, PEAK
from pillow_nncodec.hpca.main.search.forward_dct import total_of, transform
from pillow_nncodec.hpca.main.search.scratch import Spectrum
from pillow_nncodec.hpca.main.search.state import NEVER, Search, likely_cost, rate_cost, symbol_cost
from pillow_nncodec.native.arithmetic import magnitude
from pillow_nncodec.native.c import Ptr, Ref, address, array, cast, declare, f32, fabsf, i32, rintf, sqrtf, void

CCP_MODES: Final = NEW_FACTORS + 1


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
        costs[index] = likely_cost(own[index] - first_share * first[index] - previous_share * previous[index], 0.6)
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
def factors_cost(search: Ref[Search], block: Ref[Block], mode: i32, factors: Ptr[i32]) -> f32:
    """Of coding them."""
    total: f32 = symbol_cost(search, ccp_mode_slot(search.tile, block) + mode)
    block.factors[0] = factors[0]  # the second one's context
    for which in range(min(search.tile.component, 2) if mode == NEW_FACTORS else 0):
        size = magnitude(factors[which])
        symbol = index_symbol(size)
        total += symbol_cost(search, factor_slot(search.tile, block, which) + symbol)
        total += rate_cost(search, 256 * ((size > 0) + (0 if symbol < 8 else (symbol >> 1) - 2)))  # sign and raw bits
    return total


@cfunc
@nogil
def transform_earlier(search: Ref[Search], block: Ref[Block]) -> void:
    tile = search.tile
    transform(search, block, tile.first_plane, address(search.scratch.spectra[1]))
    if tile.component > 1:
        transform(search, block, tile.plane - tile.plane_size, address(search.scratch.spectra[2]))


@cfunc
@nogil
def list_factors(search: Ref[Search], block: Ref[Block], scale: f32, factors: Ptr[i32], costs: Ptr[f32]) -> void:
    """Each mode's two factors, and an estimate of the block's cost with them. `scale` is 1 / step."""
    own: Ptr[f32] = search.scratch.own
    first: Ptr[f32] = search.scratch.first
    previous: Ptr[f32] = search.scratch.previous
    residuals = declare(array(f32, CCP_MODES))
    tile = search.tile
    shape = shape_of(tile, block)
    count = shape.coefficients
    weights: Ptr[f32] = search.inverse_weights + shape.first_coefficient
    for mode in range(CCP_MODES):
        costs[mode], factors[2 * mode], factors[2 * mode + 1] = NEVER, 0, 0
    in_steps(search.scratch.spectra[0].values, weights, scale, count, own)
    residuals[NO_FACTORS] = cost_with(own, own, own, count, factors)
    costs[NO_FACTORS] = residuals[NO_FACTORS] + factors_cost(search, block, NO_FACTORS, factors)
    if costs[NO_FACTORS] < search.effort.ccp_threshold:
        return
    transform_earlier(search, block)
    in_steps(search.scratch.spectra[1].values, weights, scale, count, first)
    in_steps(search.scratch.spectra[min(tile.component, 2)].values, weights, scale, count, previous)
    for mode in range(NO_FACTORS + 1, CCP_MODES):
        pair = factors + 2 * mode
        if mode != NEW_FACTORS:
            inherit_factors(tile, block, mode, pair)
        else:
            pair[0] = best_factor(own, first, previous, 0, count)
            if tile.component > 1:
                pair[1] = best_factor(own, previous, first, pair[0], count)
                if pair[1]:
                    pair[0] = best_factor(own, first, previous, pair[1], count)
        twin: i32 = mode  # an earlier mode with the same factors, which only the cheaper need try
        for other in range(mode):
            if costs[other] < NEVER and factors[2 * other] == pair[0] and factors[2 * other + 1] == pair[1]:
                twin = other
        residuals[mode] = cost_with(own, first, previous, count, pair) if twin == mode else residuals[twin]
        costs[mode] = residuals[mode] + factors_cost(search, block, mode, pair)
        if twin != mode:
            costs[twin if costs[mode] < costs[twin] else mode] = NEVER


@cfunc
@nogil
def find_residual(search: Ref[Search], block: Ref[Block], border: Ref[Border]) -> void:
    """Fill `border`, and `scratch.residual` with what the block's factors and the border's mean leave to code."""
    own: Ref[Spectrum] = address(search.scratch.spectra[0])
    first: Ref[Spectrum] = address(search.scratch.spectra[1])
    previous: Ref[Spectrum] = address(search.scratch.spectra[min(search.tile.component, 2)])
    residual: Ptr[f32] = search.scratch.residual
    count = shape_of(search.tile, block).coefficients
    mean = own.mean
    read_border(search.tile, block, border)
    if block.factors[0] or block.factors[1]:
        first_share, previous_share = fraction(block.factors[0]), fraction(block.factors[1])
        for index in range(count):
            residual[index] = (
                own.values[index] - first_share * first.values[index] - previous_share * previous.values[index]
            )
        shared: f32 = first_share * first.mean + previous_share * previous.mean
        if fabsf(mean - shared - border.mean) > PEAK // 2:
            # Factors that suit the block but not its border could take the inverse DCT past its limits.
            block.ccp_mode = block.factors[0] = block.factors[1] = 0
            find_residual(search, block, border)
            return
        residual[0] -= shared * sqrtf(1 << (block.log_width + block.log_height))
    else:
        for index in range(count):
            residual[index] = own.values[index]
    residual[0] += (mean - border.mean) * sqrtf(1 << (block.log_width + block.log_height))
