"""The normalised least-mean-squares (NLMS) filter, which predicts what the fixed filter leaves.

Every sample has its own weights: the mean of those that its west and north-east neighbours ended with.
"""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.bound.predicted.diagonals import LANES
from pillow_nncodec.bound.predicted.lanes import DETAIL, FEATURES, FIXED_ERROR, Lanes, Neighbourhood, quotient
from pillow_nncodec.native.arithmetic import clamp, magnitude
from pillow_nncodec.native.c import Ref, array, declare, i32, isize, memcpy, void

MAX_FEATURE: Final = 32767
MAX_ADAPTIVE_WEIGHT: Final = 6144  # of 4096; FEATURES * MAX_FEATURE * MAX_ADAPTIVE_WEIGHT fits 31 bits
LEAST_NORM: Final = 64  # four indices: keeps the weights from leaping where the picture is flat


@cfunc
@inline
@nogil
def take_details(near: Ref[Neighbourhood], at: isize, lanes: Ref[Lanes]) -> void:
    """B19: the first two features, and the gradient."""
    west, north, north_east, north_west = near.west + at, near.north + at, near.north_east + at, near.north_west + at
    for lane in range(LANES):
        mean: i32 = (west[lane] + north[lane]) >> 1
        across = clamp(west[lane] - north[lane], -MAX_FEATURE, MAX_FEATURE)
        corner = clamp(north_west[lane] - mean, -MAX_FEATURE, MAX_FEATURE)
        lanes.features[lane] = across - (across >> 2)
        lanes.features[LANES + lane] = corner
        lanes.gradient[lane] = magnitude(across) + magnitude(corner) + magnitude(north_east[lane] - mean)


@cfunc
@inline
@nogil
def predict_adaptive(near: Ref[Neighbourhood], at: isize, lanes: Ref[Lanes]) -> void:
    """B19: add what the filter expects of the fixed error."""
    take_details(near, DETAIL * near.pitch + at, lanes)
    fixed_error = FIXED_ERROR * near.pitch + at
    memcpy(lanes.features + 2 * LANES, near.west + fixed_error, 4 * LANES)
    memcpy(lanes.features + 3 * LANES, near.north + fixed_error, 4 * LANES)
    memcpy(lanes.features + 4 * LANES, near.north_east + fixed_error, 4 * LANES)
    memcpy(lanes.features + 5 * LANES, near.north_west + fixed_error, 4 * LANES)
    memcpy(lanes.features + 6 * LANES, near.far_west + fixed_error, 4 * LANES)
    memcpy(lanes.features + 7 * LANES, near.far_north + fixed_error, 4 * LANES)
    two_back, one_back = near.fixed_errors + at, near.last_fixed_errors + at
    for lane in range(LANES):
        lanes.features[8 * LANES + lane] = two_back[lane] >> 2
        lanes.features[9 * LANES + lane] = one_back[lane]
    for feature in range(FEATURES):
        inherited, weights = near.west_weights + feature * near.pitch + at, lanes.weights + feature * LANES
        for lane in range(LANES):
            weights[lane] = (inherited[lane] + inherited[lane - 1]) >> 1
    for lane in range(LANES):
        total: i32 = 0
        for feature in range(FEATURES):
            total += lanes.weights[feature * LANES + lane] * lanes.features[feature * LANES + lane]
        lanes.prediction[lane] = clamp(lanes.fixed[lane] + (total >> 12), 0, near.top << 4)


@cfunc
@inline
@nogil
def update_weights(near: Ref[Neighbourhood], at: isize, lanes: Ref[Lanes]) -> void:
    """B20: one clipped step. `inverse` is at most 2**17, so `error * inverse` is within 2**23."""
    details, fixed_errors = near.here + DETAIL * near.pitch + at, near.here + FIXED_ERROR * near.pitch + at
    for_next_band = near.fixed_errors + at
    for lane in range(LANES):
        details[lane] = (lanes.index[lane] << 4) - lanes.centre[lane]
    for lane in range(LANES):
        fixed_errors[lane] = clamp((lanes.index[lane] << 4) - lanes.fixed[lane], -MAX_FEATURE, MAX_FEATURE)
    for lane in range(LANES):
        for_next_band[lane] = fixed_errors[lane]
    gains = declare(array(i32, LANES))
    for lane in range(LANES):
        # The band before counts twice: it can outweigh all the others for long, and the filter would overshoot.
        norm: i32 = LEAST_NORM + magnitude(lanes.features[(FEATURES - 1) * LANES + lane])
        for feature in range(FEATURES):
            norm += magnitude(lanes.features[feature * LANES + lane])
        inverse = quotient(1 << 23, norm)
        error = clamp(((lanes.index[lane] << 4) - lanes.prediction[lane]) * 8, -norm, norm)
        gains[lane] = (error * inverse >> 13) * inverse * near.rate >> 8
    for feature in range(FEATURES):
        weights = near.weights + feature * near.pitch + at
        for lane in range(LANES):
            change: i32 = (gains[lane] * lanes.features[feature * LANES + lane] + (1 << 15)) >> 16
            weights[lane] = clamp(
                lanes.weights[feature * LANES + lane] + change, -MAX_ADAPTIVE_WEIGHT, MAX_ADAPTIVE_WEIGHT
            )
