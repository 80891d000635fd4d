"""The linear predictor whose weights are in the file."""

from cython import cfunc, inline, nogil

from pillow_nncodec.bound.constants import WEIGHT_BITS
from pillow_nncodec.bound.predicted.diagonals import LANES
from pillow_nncodec.bound.predicted.lanes import Lanes, Neighbourhood
from pillow_nncodec.native.arithmetic import clamp
from pillow_nncodec.native.c import Ptr, Ref, array, cast, declare, i32, isize, u32, void


@cfunc
@inline
@nogil
def add_taps(near: Ref[Neighbourhood], at: isize, first: isize, end: isize, sums: Ptr[u32]) -> void:
    # Several taps a pass, since each pass waits for the sums of the one before.
    while first + 3 <= end:
        one, two, three = near.taps[first] + at, near.taps[first + 1] + at, near.taps[first + 2] + at
        weights = near.tap_weights + first
        for lane in range(LANES):
            sums[lane] += weights[0] * one[lane] + weights[1] * two[lane] + weights[2] * three[lane]
        first += 3
    for tap in range(first, min(end, first + 2)):
        samples, weight = near.taps[tap] + at, near.tap_weights[tap]
        for lane in range(LANES):
            sums[lane] += weight * samples[lane]


@cfunc
@inline
@nogil
def predict_fixed(near: Ref[Neighbourhood], at: isize, lanes: Ref[Lanes]) -> void:
    """B18: the sums wrap at 32 bits, and keep 4 of their fraction bits."""
    sums = declare(array(u32, LANES))
    for lane in range(LANES):
        sums[lane] = 0
    add_taps(near, at, 0, near.centre_count, sums)
    for lane in range(LANES):
        lanes.centre[lane] = cast(i32, sums[lane]) >> (WEIGHT_BITS - 4)
    add_taps(near, at, near.centre_count, near.tap_count, sums)
    for lane in range(LANES):
        lanes.fixed[lane] = clamp((cast(i32, sums[lane]) >> (WEIGHT_BITS - 4)) + near.bias, 0, near.top << 4)
        lanes.prediction[lane] = lanes.fixed[lane]
