"""The symmetric eigenproblem: Householder's reduction, then implicit QL (Golub and Van Loan, 8.3)."""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.linalg.householder import form_basis, make_reflector
from pillow_nncodec.linalg.vectors import add_multiple, dot, scale_vector, square_root
from pillow_nncodec.native.c import Ptr, f64, isize, memset, sizeof, void

EPSILON: Final[f64] = 2.0**-52
MAX_SWEEPS: Final = 64  # for one eigenvalue. Convergence is cubic, and takes about two


@cfunc
@nogil
def tridiagonalise(matrix: Ptr[f64], side: isize, diagonal: Ptr[f64], beside: Ptr[f64], work: Ptr[f64]) -> void:
    """Uses the upper triangle. Row k is left holding reflector k, right of the diagonal."""
    for k in range(side):
        length = side - k - 1
        v = matrix + k * side + k + 1
        diagonal[k], beside[k] = v[-1], make_reflector(v, length)
        # Reflecting both sides of what is left, A, takes off v w' + w v', where w = A v - (v' A v / 2) v.
        memset(work, 0, length * sizeof(f64))
        for i in range(length):
            row = v + (i + 1) * side + i
            work[i] += dot(row, v + i, length - i)
            add_multiple(work + i + 1, v[i], row + 1, length - i - 1)
        add_multiple(work, -dot(work, v, length) / 2, v, length)
        for i in range(length):
            row, own_v, own_w = v + (i + 1) * side, v[i], work[i]
            for j in range(i, length):
                row[j] -= own_v * work[j] + own_w * v[j]


@cfunc
@inline
@nogil
def rotate(upper: Ptr[f64], lower: Ptr[f64], length: isize, cosine: f64, sine: f64) -> void:
    for at in range(length):
        a, b = upper[at], lower[at]
        upper[at], lower[at] = cosine * a - sine * b, sine * a + cosine * b


@cfunc
@nogil
def sweep(diagonal: Ptr[f64], beside: Ptr[f64], last: isize, vectors: Ptr[f64], side: isize) -> void:
    """One QL step with Wilkinson's shift on rows 0 to `last`: Givens rotations chase the bulge up from the end."""
    gap = (diagonal[1] - diagonal[0]) / (2 * beside[0])
    root = square_root(gap * gap + 1)
    pivot = diagonal[last] - diagonal[0] + beside[0] / (gap + root if gap >= 0 else gap - root)
    sine: f64 = 1
    cosine: f64 = 1
    moved: f64 = 0
    for i in range(last - 1, -1, -1):
        bulge, coupling = sine * beside[i], cosine * beside[i]
        beside[i + 1] = radius = square_root(bulge * bulge + pivot * pivot)
        if radius == 0:  # underflow has split the matrix here
            diagonal[i + 1] -= moved
            beside[last] = 0
            return
        sine, cosine = bulge / radius, pivot / radius
        below = diagonal[i + 1] - moved
        mixed = (diagonal[i] - below) * sine + 2 * cosine * coupling
        moved = sine * mixed
        diagonal[i + 1] = below + moved
        pivot = cosine * mixed - coupling
        rotate(vectors + i * side, vectors + (i + 1) * side, side, cosine, sine)
    diagonal[0] -= moved
    beside[0], beside[last] = pivot, 0


@cfunc
@nogil
def diagonalise(matrix: Ptr[f64], side: isize, values: Ptr[f64], vectors: Ptr[f64], work: Ptr[f64]) -> void:
    """Eigenvectors as rows, in no order. `matrix` is spoilt, and `work` has 2 * side items."""
    # With the largest item at 1, no square overflows, and one threshold tells what is negligible.
    peak: f64 = 0
    for at in range(side * side):
        peak = max(peak, abs(matrix[at]))
    for at in range(side * side if peak else 0):
        matrix[at] /= peak
    beside = work + side
    tridiagonalise(matrix, side, values, beside, work)
    form_basis(vectors, matrix, side, side, 1)
    for first in range(side):
        for _ in range(MAX_SWEEPS):
            last = first
            while last < side - 1 and abs(beside[last]) > EPSILON:
                last += 1
            if last == first:
                break
            sweep(values + first, beside + first, last - first, vectors + first * side, side)
    scale_vector(values, peak, side)
