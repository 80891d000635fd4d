"""Context modelling: how large a residual is expected to be, from the errors around it."""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.bound.predicted.cdfs import CDFS_PER_SPREAD, SPREADS
from pillow_nncodec.bound.predicted.diagonals import LANES
from pillow_nncodec.bound.predicted.lanes import ABS_ERROR, SCALE, Lanes, Neighbourhood
from pillow_nncodec.native.arithmetic import clamp, float_bits, magnitude
from pillow_nncodec.native.c import Ref, array, cast, declare, i32, isize, void

# Added to a surprise to store it unsigned. Each band halves it and adds from -1 to 20 octaves, of 16 each.
SURPRISE_ZERO: Final = 512


@cfunc
@inline
@nogil
def logarithm(value: i32) -> i32:
    """`log_steps(value, 4)` for 1 <= value < 2**24, in single precision, which packs twice the lanes."""
    return (float_bits(value) >> 19) - (127 << 4)


@cfunc
@inline
@nogil
def choose_contexts(near: Ref[Neighbourhood], at: isize, lanes: Ref[Lanes]) -> void:
    """B21: the CDF for each residual. The scale is this sum, in 16ths:

    absolute errors      . . 1 .        scales     . . .
                         . 1 2 2                   . . 5
                         1 2 ?                     4 ?
    """
    log_step, highest = logarithm(near.step), near.top << 4
    abs_error, scale = ABS_ERROR * near.pitch + at, SCALE * near.pitch + at
    scales = declare(array(i32, LANES))
    for lane in range(LANES):
        scales[lane] = (
            2 * (near.west[abs_error + lane] + near.north[abs_error + lane] + near.north_east[abs_error + lane])
            + 4 * (near.west[scale + lane] + near.north_east[scale + lane])
            + near.north_east[scale + lane]
            + near.north_west[abs_error + lane]
            + near.far_west[abs_error + lane]
            + near.far_north[abs_error + lane]
        ) >> 4
    for lane in range(LANES):
        lanes.scale[lane] = scales[lane]
        surprise: i32 = (
            4 * near.surprises[at + lane]
            + near.east_surprises[at + lane]
            + near.south_surprises[at + lane]
            - 6 * SURPRISE_ZERO
        )
        gradient, prediction = lanes.gradient[lane], lanes.prediction[lane]
        log_scale: i32 = logarithm(scales[lane] + (gradient >> 5) + near.step) - log_step + (surprise * 3 >> 5)
        is_at_end: i32 = (prediction < 16) | (prediction > highest - 16)
        pair: i32 = max(2 * is_at_end, cast(i32, gradient > 3 * scales[lane]))
        near_half: i32 = (prediction + 4) >> 3 & 1
        lanes.context[lane] = CDFS_PER_SPREAD * clamp(log_scale >> 3, 0, SPREADS - 1) + 2 * pair + near_half


@cfunc
@inline
@nogil
def leave_traces(near: Ref[Neighbourhood], at: isize, lanes: Ref[Lanes]) -> void:
    """B21: leave the index, its error and its scale for the neighbours, and its surprise for the next band."""
    indices, surprises, step = near.indices + at, near.surprises + at, near.step
    abs_errors, scales = near.here + ABS_ERROR * near.pitch + at, near.here + SCALE * near.pitch + at
    for lane in range(LANES):
        indices[lane] = lanes.index[lane]
    for lane in range(LANES):
        scales[lane] = lanes.scale[lane]
    for lane in range(LANES):
        abs_errors[lane] = magnitude((lanes.index[lane] << 4) - lanes.prediction[lane])
    for lane in range(LANES):
        scale = lanes.scale[lane]
        abs_error = magnitude((lanes.index[lane] << 4) - lanes.prediction[lane])
        surprise: i32 = logarithm(((abs_error + scale) >> 1) + step) - logarithm(scale + step)
        surprises[lane] = ((surprises[lane] + SURPRISE_ZERO) >> 1) + surprise
