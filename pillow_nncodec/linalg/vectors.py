"""Kernels' operations on dense vectors of float64."""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.native.c import Ptr, array, declare, f64, isize, sqrt, void

PARTIAL_SUMS: Final = 32  # a compiler may not reorder one sum, but vectorises across several


@cfunc
@inline
@nogil
def dot(first: Ptr[f64], second: Ptr[f64], length: isize) -> f64:
    total: f64 = 0
    whole: isize = length - length % PARTIAL_SUMS
    if whole:
        sums = declare(array(f64, PARTIAL_SUMS))
        for lane in range(PARTIAL_SUMS):
            sums[lane] = 0
        for start in range(0, whole, PARTIAL_SUMS):
            for lane in range(PARTIAL_SUMS):
                sums[lane] += first[start + lane] * second[start + lane]
        for lane in range(8):
            total += (sums[lane] + sums[lane + 8]) + (sums[lane + 16] + sums[lane + 24])
    for at in range(whole, length):
        total += first[at] * second[at]
    return total


@cfunc
@inline
@nogil
def add_multiple(target: Ptr[f64], factor: f64, source: Ptr[f64], length: isize) -> void:
    for at in range(length):
        target[at] += factor * source[at]


@cfunc
@inline
@nogil
def scale_vector(target: Ptr[f64], factor: f64, length: isize) -> void:
    for at in range(length):
        target[at] *= factor


@cfunc
@inline
@nogil
def square_root(value: f64) -> f64:
    return sqrt(abs(value))
