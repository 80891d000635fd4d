"""The normalised least-mean-squares (NLMS) filter, which predicts what the fixed filter leaves.

Every sample has its own weights: the mean of those that its west and north-east neighbours ended with.
Each function works on one vector, whose first sample is number `at` of the diagonal and number `lane` of `lanes`.
"""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.bound.predicted.lanes import DETAIL, FEATURE_PAIRS, FIXED_ERROR, LANES, Lanes, Neighbourhood
from pillow_nncodec.native.c import Ptr, Ref, array, declare, i32, isize, void
from pillow_nncodec.native.lanes import clamp32, magnitudes16, pair_of, rounded32, within16, within32
from pillow_nncodec.native.simd import (
    Vector,
    add16,
    add32,
    load_vector,
    magnitudes32,
    multiply16,
    multiply32,
    multiply_high16,
    multiply_pairs,
    multiply_rounded16,
    pair16,
    quotient32,
    shift_left32,
    shift_right16,
    shift_right32,
    splat16,
    splat32,
    store_vector,
    subtract32,
)

MAX_FEATURE: Final = 32767
MAX_ADAPTIVE_WEIGHT: Final = 6144  # of 4096; ten times this times MAX_FEATURE fits 31 bits
LEAST_NORM: Final = 64  # four indices: keeps the weights from leaping where the picture is flat


@cfunc
@inline
@nogil
def detail_features(near: Ref[Neighbourhood], at: isize, gradient: Ptr[i32]) -> Vector:
    """B19: the first two features, and the gradient."""
    detail = DETAIL * near.pitch + at
    west, north = load_vector(near.west + detail), load_vector(near.far_west + detail - 1)
    mean = shift_right32(add32(west, north), 1)
    across = within32(subtract32(west, north), splat32(MAX_FEATURE))
    corner = within32(subtract32(load_vector(near.north_west + detail), mean), splat32(MAX_FEATURE))
    beyond = subtract32(load_vector(near.west + detail - 1), mean)
    store_vector(gradient, add32(add32(magnitudes32(across), magnitudes32(corner)), magnitudes32(beyond)))
    return pair16(subtract32(across, shift_right32(across, 2)), corner)


@cfunc
@inline
@nogil
def predict_adaptive(near: Ref[Neighbourhood], at: isize, lanes: Ref[Lanes], lane: isize) -> Vector:
    """B19: add what the filter expects of the fixed error. Also finds B20's norm."""
    features, error = declare(array(Vector, FEATURE_PAIRS)), FIXED_ERROR * near.pitch + at
    features[0] = detail_features(near, at, lanes.gradient + lane)
    features[1] = pair16(load_vector(near.west + error), load_vector(near.west + error - 1))
    features[2] = pair16(load_vector(near.far_west + error), load_vector(near.far_west + error - 1))
    features[3] = pair16(load_vector(near.north_west + error), load_vector(near.far_north + error))
    features[4] = load_vector(near.earlier_errors + at)
    total, norm = splat32(0), splat32(LEAST_NORM)
    for pair in range(FEATURE_PAIRS):
        inherited = near.west_weights + pair * near.pitch + at
        weights = shift_right16(add16(load_vector(inherited), load_vector(inherited - 1)), 1)
        store_vector(lanes.features + pair * LANES + lane, features[pair])
        store_vector(lanes.weights + pair * LANES + lane, weights)
        total = add32(total, multiply_pairs(weights, features[pair]))
        # The band before counts twice: it can outweigh all the others for long, and the filter would overshoot.
        counts = splat32(pair_of(1, 2 if pair == FEATURE_PAIRS - 1 else 1))
        norm = add32(norm, multiply_pairs(magnitudes16(features[pair]), counts))
    store_vector(lanes.norm + lane, norm)
    return clamp32(add32(load_vector(lanes.fixed + lane), shift_right32(total, 12)), splat32(0), splat32(near.top << 4))


@cfunc
@inline
@nogil
def leave_features(near: Ref[Neighbourhood], at: isize, lanes: Ref[Lanes], lane: isize, fine: Vector) -> void:
    """B19: what the neighbours, and the next two bands, take from this fine sample."""
    error = within32(subtract32(fine, load_vector(lanes.fixed + lane)), splat32(MAX_FEATURE))
    store_vector(near.here + DETAIL * near.pitch + at, subtract32(fine, load_vector(lanes.centre + lane)))
    store_vector(near.here + FIXED_ERROR * near.pitch + at, error)
    quarter_before = shift_right32(load_vector(near.earlier_errors + at), 16 + 2)
    store_vector(near.earlier_errors + at, pair16(quarter_before, error))


@cfunc
@inline
@nogil
def update_weights(near: Ref[Neighbourhood], at: isize, lanes: Ref[Lanes], lane: isize, error: Vector) -> void:
    """B20: one clipped step. `inverse` is at most 2**17, so its product with the clipped error is within 2**23."""
    norm = load_vector(lanes.norm + lane)
    inverse = quotient32(splat32(1 << 23), norm)
    share = shift_right32(multiply32(within32(shift_left32(error, 3), norm), inverse), 13)
    gain = shift_right32(multiply32(share, multiply32(inverse, splat32(near.rate))), 8)
    # In 16 bits, the gain is high * 2**15 + low / 2. Its product with a feature, over 2**15, is within 7 * 2**10.
    high, low = rounded32(gain, 15), add32(gain, gain)
    high, low = pair16(high, high), pair16(low, low)
    for pair in range(FEATURE_PAIRS):
        features = load_vector(lanes.features + pair * LANES + lane)
        doubled = add16(multiply16(features, high), multiply_high16(features, low))
        moved = add16(load_vector(lanes.weights + pair * LANES + lane), multiply_rounded16(doubled, splat16(1 << 14)))
        store_vector(near.weights + pair * near.pitch + at, within16(moved, splat16(MAX_ADAPTIVE_WEIGHT)))
