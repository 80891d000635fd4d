"""Residuals, quantised by the step, as numbers from 0.

prediction rounded down (or whole)    residual in steps    0  +1  -1  +2  -2
prediction rounded up                                      0  -1  +1  -2  +2
                                      folded               0   1   2   3   4
"""

from cython import cfunc, inline, nogil

from pillow_nncodec.native.c import i32
from pillow_nncodec.native.lanes import clamp32, rounded32
from pillow_nncodec.native.simd import (
    Vector,
    add32,
    magnitudes32,
    max32,
    multiply32,
    quotient32,
    shift_left32,
    shift_right32,
    splat32,
    subtract32,
    xor_bits,
)


@cfunc
@inline
@nogil
def fold(index: Vector, prediction: Vector, step: i32) -> Vector:
    """The reverse of B25, to the nearest step. Bit 3 of the prediction says whether it is rounded up."""
    residual = subtract32(index, rounded32(prediction, 4))
    steps = quotient32(add32(magnitudes32(residual), splat32(step >> 1)), splat32(step))
    is_unlikelier_side = shift_right32(xor_bits(residual, shift_left32(prediction, 31 - 3)), 31)
    return max32(subtract32(add32(steps, steps), add32(is_unlikelier_side, splat32(1))), splat32(0))


@cfunc
@inline
@nogil
def unfold(folded: Vector, prediction: Vector, step: i32, top: i32) -> Vector:
    """B25: at most 2**17 steps of below 2**14."""
    distance = multiply32(rounded32(folded, 1), splat32(step))
    is_up = shift_right32(shift_left32(xor_bits(folded, shift_right32(prediction, 3)), 31), 31)
    residual = subtract32(is_up, xor_bits(distance, is_up))
    return clamp32(add32(rounded32(prediction, 4), residual), splat32(0), splat32(top))
