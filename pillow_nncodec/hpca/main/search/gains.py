"""How much of a later component's block to borrow from the earlier ones."""

from cython import cfunc, inline, nogil

from pillow_nncodec.hpca.main.blocks.contexts import NEW_GAINS, NO_GAINS, gain_mode_slot, gain_slot, inherit_gains
from pillow_nncodec.hpca.main.blocks.state import Block, shape_of
from pillow_nncodec.hpca.main.constants import GAIN_BITS, GAIN_LIMIT, MAX_COEFFICIENTS
from pillow_nncodec.hpca.main.search.spectrum import Spectrum, total_of, transform
from pillow_nncodec.hpca.main.search.state import Search, likely_cost, price, symbol_price
from pillow_nncodec.native.arithmetic import magnitude
from pillow_nncodec.native.c import Ptr, Ref, address, array, cast, declare, f32, i32, rintf, void


@cfunc
@inline
@nogil
def fraction(gain: i32) -> f32:
    amount: f32 = gain
    return amount / (1 << GAIN_BITS)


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
def cost_with(own: Ptr[f32], first: Ptr[f32], previous: Ptr[f32], count: i32, gains: Ptr[i32]) -> f32:
    costs = declare(array(f32, MAX_COEFFICIENTS))
    first_share, previous_share = fraction(gains[0]), fraction(gains[1])
    for index in range(count):
        costs[index] = likely_cost(own[index] - first_share * first[index] - previous_share * previous[index])
    return total_of(costs, count)


@cfunc
@nogil
def best_gain(own: Ptr[f32], earlier: Ptr[f32], other: Ptr[f32], other_gain: i32, count: i32) -> i32:
    """Least squares, with less weight on coefficients so large that they will be coded anyway."""
    products = declare(array(f32, MAX_COEFFICIENTS))
    squares = declare(array(f32, MAX_COEFFICIENTS))
    other_share = fraction(other_gain)
    for index in range(count):
        target: f32 = own[index] - other_share * other[index]
        weighted: f32 = earlier[index] / (6 + target * target + earlier[index] * earlier[index] / 64)
        products[index] = weighted * target
        squares[index] = weighted * earlier[index]
    ratio: f32 = (1 << GAIN_BITS) * total_of(products, count) / (total_of(squares, count) + 0.05)
    gain: i32 = cast(i32, rintf(min(max(ratio, -GAIN_LIMIT), GAIN_LIMIT)))
    return gain


@cfunc
@nogil
def new_gains_price(search: Ref[Search], block: Ref[Block]) -> f32:
    total: f32 = 0
    for which in range(min(search.tile.component, 2)):
        size = magnitude(block.gains[which])
        total += symbol_price(search, gain_slot(search.tile, block, which) + search.tokens[size])
        total += price(search, search.raw_costs[size])
    return total


@cfunc
@nogil
def borrow(search: Ref[Search], block: Ref[Block], spectrum: Ref[Spectrum], scale: f32) -> f32:
    """Choose the block's gains, take their share off `spectrum`, and return their price. `scale` is 1 / step."""
    own = declare(array(f32, MAX_COEFFICIENTS))
    first = declare(array(f32, MAX_COEFFICIENTS))
    previous = declare(array(f32, MAX_COEFFICIENTS))
    first_spectrum = declare(Spectrum)
    second_spectrum = declare(Spectrum)
    tile = search.tile
    shape = shape_of(tile, block)
    count = shape.coefficients
    weights: Ptr[f32] = search.inverse_weights + shape.first_coefficient
    slot = gain_mode_slot(tile, block)
    in_steps(spectrum.values, weights, scale, count, own)
    best_price: f32 = symbol_price(search, slot + NO_GAINS)
    best_cost: f32 = cost_with(own, own, own, count, block.gains) + best_price
    if best_cost < search.effort.gains_worth:
        return best_price
    transform(search, block, tile.first_plane, address(first_spectrum))
    previous_spectrum: Ref[Spectrum] = address(first_spectrum)
    if tile.component > 1:
        previous_spectrum = address(second_spectrum)
        transform(search, block, tile.previous_plane, previous_spectrum)
    in_steps(first_spectrum.values, weights, scale, count, first)
    in_steps(previous_spectrum.values, weights, scale, count, previous)

    trial = declare(Block)
    for mode in range(NO_GAINS + 1, NEW_GAINS + 1):
        mode_price: f32 = symbol_price(search, slot + mode)
        if mode == NEW_GAINS:
            if best_cost < mode_price:
                break
            trial.gains[0] = best_gain(own, first, previous, 0, count)
            trial.gains[1] = 0
            if tile.component > 1:
                trial.gains[1] = best_gain(own, previous, first, trial.gains[0], count)
                if trial.gains[1]:
                    trial.gains[0] = best_gain(own, first, previous, trial.gains[1], count)
            mode_price += new_gains_price(search, address(trial))
        else:
            inherit_gains(tile, block, mode, trial.gains)
        if trial.gains[0] == block.gains[0] and trial.gains[1] == block.gains[1]:
            cost: f32 = best_cost - best_price + mode_price
        else:
            cost = cost_with(own, first, previous, count, trial.gains) + mode_price
        if cost < best_cost:
            best_cost, best_price = cost, mode_price
            block.gain_mode = mode
            block.gains[0], block.gains[1] = trial.gains[0], trial.gains[1]

    if block.gains[0] or block.gains[1]:
        first_share, previous_share = fraction(block.gains[0]), fraction(block.gains[1])
        for index in range(count):
            spectrum.values[index] -= (
                first_share * first_spectrum.values[index] + previous_share * previous_spectrum.values[index]
            )
        spectrum.mean -= cast(i32, rintf(first_share * first_spectrum.mean + previous_share * previous_spectrum.mean))
    return best_price
