"""Gaussian elimination with partial pivoting."""

from cython import cfunc, nogil

from pillow_nncodec.linalg.vectors import add_multiple, scale_vector
from pillow_nncodec.native.c import Ptr, bint, f64, isize


@cfunc
@nogil
def eliminate(system: Ptr[f64], side: isize, width: isize) -> bint:
    """Rows of `width` hold a square matrix and then right-hand sides, which become the solutions. False if singular."""
    for k in range(side):
        best = k
        for row in range(k + 1, side):
            if abs(system[row * width + k]) > abs(system[best * width + k]):
                best = row
        pivot_row, best_row = system + k * width, system + best * width
        if best_row[k] == 0:
            return False
        for at in range(k, width if best != k else k):
            pivot_row[at], best_row[at] = best_row[at], pivot_row[at]
        scale_vector(pivot_row + k + 1, 1 / pivot_row[k], width - k - 1)
        for row in range(k + 1, side):
            add_multiple(system + row * width + k + 1, -system[row * width + k], pivot_row + k + 1, width - k - 1)
    for k in range(side - 1, 0, -1):
        for row in range(k):
            add_multiple(system + row * width + side, -system[row * width + k], system + k * width + side, width - side)
    return True
