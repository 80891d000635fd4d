"""Context modelling: how large a residual is expected to be, from the errors around it. A vector at a time."""

from cython import cfunc, inline, nogil

from pillow_nncodec.bound.predicted.cdfs import CDFS_PER_SPREAD, SPREADS
from pillow_nncodec.bound.predicted.diagonals import PLANE_ZERO
from pillow_nncodec.bound.predicted.lanes import ABS_ERROR, SCALE, Lanes, Neighbourhood
from pillow_nncodec.native.c import Ptr, Ref, i16, isize, void
from pillow_nncodec.native.lanes import clamp32, select_bits, store_narrowed
from pillow_nncodec.native.simd import (
    Vector,
    add32,
    and_bits,
    equal32,
    float_bits32,
    greater32,
    load_vector,
    load_widened,
    max16,
    min32,
    multiply16,
    multiply_pairs,
    or_bits,
    shift_left32,
    shift_right32,
    splat32,
    store_vector,
    subtract32,
)


@cfunc
@inline
@nogil
def log_ratio(value: Vector, unit: Vector) -> Vector:
    """B21: the difference of the logarithms of two numbers from 1 to 2**24."""
    return subtract32(shift_right32(float_bits32(value), 19), shift_right32(float_bits32(unit), 19))


@cfunc
@inline
@nogil
def expected_error(near: Ref[Neighbourhood], at: isize) -> Vector:
    """B21: the scale is this sum, in 16ths:

    absolute errors      . . 1 .        scales     . . .
                         . 1 2 2                   . . 5
                         1 2 ?                     4 ?
    """
    error, scale = ABS_ERROR * near.pitch + at, SCALE * near.pitch + at
    north_east_scale = load_vector(near.west + scale - 1)
    fourfold = add32(load_vector(near.west + scale), north_east_scale)
    twofold = add32(load_vector(near.west + error), load_vector(near.west + error - 1))
    twofold = add32(add32(twofold, load_vector(near.far_west + error - 1)), add32(fourfold, fourfold))
    single = add32(load_vector(near.north_west + error), load_vector(near.far_north + error))
    single = add32(add32(single, load_vector(near.far_west + error)), north_east_scale)
    return shift_right32(add32(single, add32(twofold, twofold)), 4)


@cfunc
@inline
@nogil
def choose_contexts(near: Ref[Neighbourhood], at: isize, lanes: Ref[Lanes], lane: isize, prediction: Vector) -> void:
    """B21: the CDF for each residual. A surprise is at most 40 octaves of 16, so the sum of six fits 16 bits."""
    scale, gradient, step = expected_error(near, at), load_vector(lanes.gradient + lane), splat32(near.step)
    surprise = add32(load_widened(near.east_surprises + at), load_widened(near.south_surprises + at))
    surprise = add32(surprise, shift_left32(load_widened(near.surprises + at), 2))
    log_scale = log_ratio(add32(add32(scale, shift_right32(gradient, 5)), step), step)
    log_scale = add32(log_scale, shift_right32(multiply_pairs(surprise, splat32(3)), 5))
    spread = clamp32(shift_right32(log_scale, 3), splat32(0), splat32(SPREADS - 1))
    is_at_end = or_bits(greater32(splat32(16), prediction), greater32(prediction, splat32((near.top << 4) - 16)))
    is_edge = greater32(gradient, add32(scale, add32(scale, scale)))
    pair = max16(and_bits(is_at_end, splat32(4)), and_bits(is_edge, splat32(2)))
    near_half = and_bits(shift_right32(add32(prediction, splat32(4)), 3), splat32(1))
    store_vector(lanes.scale + lane, scale)
    store_vector(lanes.context + lane, add32(multiply16(spread, splat32(CDFS_PER_SPREAD)), add32(pair, near_half)))


@cfunc
@inline
@nogil
def leave_traces(near: Ref[Neighbourhood], at: isize, scale: Vector, abs_error: Vector, missing: Ptr[i16]) -> void:
    """B21: the error and its scale for the neighbours, and its surprise for the next band. `missing` may be NULL."""
    step = splat32(near.step)
    surprise = log_ratio(add32(shift_right32(add32(abs_error, scale), 1), step), add32(scale, step))
    surprise = add32(surprise, shift_right32(load_widened(near.surprises + at), 1))
    if missing:  # B36: a guess is taken to be further off than a prediction, so doubt grows toward a hole's far side
        is_present = equal32(load_widened(missing + at), splat32(PLANE_ZERO))
        abs_error = select_bits(is_present, abs_error, min32(add32(scale, scale), splat32(near.top >> 3)))
        surprise = and_bits(surprise, is_present)
    store_vector(near.here + ABS_ERROR * near.pitch + at, abs_error)
    store_vector(near.here + SCALE * near.pitch + at, scale)
    store_narrowed(near.surprises + at, surprise)
