"""Householder reflections, I - v v', where v has a squared length of 2 or is zero (Golub and Van Loan, 5.1)."""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.linalg.vectors import add_multiple, dot, scale_vector, square_root
from pillow_nncodec.native.c import Ptr, f64, isize, memset, sizeof, void

NEGLIGIBLE_SQUARE: Final[f64] = 1e-280  # below this, squares begin to underflow
ROWS_IN_CACHE: Final = 16  # taken through all reflections together


@cfunc
@nogil
def make_reflector(vector: Ptr[f64], length: isize) -> f64:
    """Replace `vector` by the v that reflects it onto the first axis, and return where it lands."""
    square = dot(vector, vector, length)
    if square < NEGLIGIBLE_SQUARE:
        memset(vector, 0, length * sizeof(f64))
        return 0
    landing = -square_root(square) if vector[0] > 0 else square_root(square)
    scale = 1 / square_root(square - landing * vector[0])
    vector[0] -= landing
    scale_vector(vector, scale, length)
    return landing


@cfunc
@inline
@nogil
def reflect(vector: Ptr[f64], reflector: Ptr[f64], length: isize) -> void:
    add_multiple(vector, -dot(vector, reflector, length), reflector, length)


@cfunc
@nogil
def triangularise(matrix: Ptr[f64], rows: isize, length: isize) -> void:
    """The LQ factorisation. Row k is left holding reflector k, from column k on."""
    for top in range(0, rows, ROWS_IN_CACHE):
        bottom: isize = min(top + ROWS_IN_CACHE, rows)
        for k in range(bottom):
            reflector = matrix + k * length + k
            if k >= top:
                make_reflector(reflector, length - k)
            for row in range(max(top, k + 1), bottom):
                reflect(matrix + row * length + k, reflector, length - k)


@cfunc
@nogil
def form_basis(basis: Ptr[f64], reflectors: Ptr[f64], rows: isize, length: isize) -> void:
    """The first rows of the reflections' product. `reflectors` are as `triangularise` leaves them."""
    memset(basis, 0, rows * length * sizeof(f64))
    for top in range(0, rows, ROWS_IN_CACHE):
        bottom: isize = min(top + ROWS_IN_CACHE, rows)
        for row in range(top, bottom):
            basis[row * length + row] = 1
        for first in range(bottom - 1, -1, -1):
            for row in range(max(top, first), bottom):
                reflect(basis + row * length + first, reflectors + first * length + first, length - first)


@cfunc
@inline
@nogil
def subtract_outer(row: Ptr[f64], v: Ptr[f64], w: Ptr[f64], length: isize) -> void:
    """The first row of v w' + w v'."""
    first_v, first_w = v[0], w[0]
    for at in range(length):
        row[at] -= first_v * w[at] + first_w * v[at]


@cfunc
@nogil
def tridiagonalise(matrix: Ptr[f64], side: isize, diagonal: Ptr[f64], beside: Ptr[f64], work: Ptr[f64]) -> void:
    """Of a symmetric matrix, from its upper triangle. Row k is left holding reflector k, right of the diagonal.

    Reflecting both sides of A takes off v w' + w v', where w = A v - (v' A v / 2) v. Each row has that taken off just
    before its part in the next A v, so a step passes over the matrix once. `work` has 2 * side items.
    """
    w, next_w = work, work + side
    memset(w, 0, side * sizeof(f64))
    v = w  # the first step has nothing to take off
    for k in range(side):
        next_v = matrix + k * side
        subtract_outer(next_v + k, v + k, w + k, side - k)
        diagonal[k], beside[k] = next_v[k], make_reflector(next_v + k + 1, side - k - 1)
        memset(next_w, 0, side * sizeof(f64))
        for i in range(k + 1, side):
            row = matrix + i * side + i
            subtract_outer(row, v + i, w + i, side - i)
            next_w[i] += dot(row, next_v + i, side - i)
            add_multiple(next_w + i + 1, next_v[i], row + 1, side - i - 1)
        v, w, next_w = next_v, next_w, w
        add_multiple(w + k + 1, -dot(w + k + 1, v + k + 1, side - k - 1) / 2, v + k + 1, side - k - 1)
