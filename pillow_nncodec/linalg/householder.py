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
def form_basis(basis: Ptr[f64], reflectors: Ptr[f64], rows: isize, length: isize, shift: isize) -> void:
    """The first rows of the reflections' product. Reflector k is in row k, from column k + shift on."""
    memset(basis, 0, rows * length * sizeof(f64))
    for top in range(0, rows, ROWS_IN_CACHE):
        bottom: isize = min(top + ROWS_IN_CACHE, rows)
        for row in range(top, bottom):
            basis[row * length + row] = 1
        for first in range(bottom - 1, shift - 1, -1):
            for row in range(max(top, first), bottom):
                reflect(basis + row * length + first, reflectors + (first - shift) * length + first, length - first)
