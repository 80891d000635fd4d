"""The symmetric eigenproblem: Householder's reduction, then implicit QL (Golub and Van Loan, 8.3).

The rotations are logged, and then undone on a strip of unit vectors at a time. So the work stays in the cache, and
eigenvectors that nobody wants cost nothing.
"""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.linalg.householder import tridiagonalise
from pillow_nncodec.linalg.vectors import add_multiple, square_root
from pillow_nncodec.native.c import (
    Ptr,
    Ref,
    Struct,
    array,
    bint,
    cast,
    declare,
    f64,
    isize,
    memcpy,
    memset,
    sizeof,
    void,
)

EPSILON: Final[f64] = 2.0**-52
MAX_SWEEPS: Final = 64  # for one eigenvalue. Convergence is cubic, and takes about two
STRIP: Final = 32  # eigenvectors: a row of them is half of AVX2's registers
TAKEN: Final[f64] = -1e300  # below every eigenvalue of a scaled matrix


class Eigenproblem(Struct):
    side: isize
    diagonal: Ptr[f64]
    beside: Ptr[f64]  # beside[k] couples k and k + 1
    strip: Ptr[f64]  # [side][STRIP]
    log: Ptr[f64]  # for each sweep: a cosine and a sine for each rotation, then its first and last rows
    logged: isize
    capacity: isize


@cfunc
@inline
@nogil
def log_pair(problem: Ref[Eigenproblem], first: f64, second: f64) -> void:
    problem.log[problem.logged], problem.log[problem.logged + 1] = first, second
    problem.logged += 2


@cfunc
@nogil
def sweep(problem: Ref[Eigenproblem], first: isize, last: isize) -> void:
    """One QL step with Wilkinson's shift: Givens rotations chase the bulge up from row `last` to row `first`."""
    diagonal, beside = problem.diagonal, problem.beside
    gap = (diagonal[first + 1] - diagonal[first]) / (2 * beside[first])
    root = square_root(gap * gap + 1)
    pivot = diagonal[last] - diagonal[first] + beside[first] / (gap + root if gap >= 0 else gap - root)
    sine: f64 = 1
    cosine: f64 = 1
    moved: f64 = 0
    row = last
    while row > first:
        bulge, coupling = sine * beside[row - 1], cosine * beside[row - 1]
        beside[row] = radius = square_root(bulge * bulge + pivot * pivot)
        if radius == 0:  # underflow has split the matrix here
            pivot = 0
            break
        sine, cosine = bulge / radius, pivot / radius
        below = diagonal[row] - moved
        mixed = (diagonal[row - 1] - below) * sine + 2 * cosine * coupling
        moved = sine * mixed
        diagonal[row] = below + moved
        pivot = cosine * mixed - coupling
        log_pair(problem, cosine, sine)
        row -= 1
    diagonal[row] -= moved
    beside[row], beside[last] = pivot, 0
    log_pair(problem, row, last)


@cfunc
@nogil
def find_eigenvalues(problem: Ref[Eigenproblem]) -> bint:
    """They are left on the diagonal. False if the log is too short."""
    problem.logged = 0
    for first in range(problem.side):
        for _ in range(MAX_SWEEPS):
            last = first
            while last < problem.side - 1 and abs(problem.beside[last]) > EPSILON:
                last += 1
            if last == first:
                break
            if problem.logged + 2 * (last - first + 1) > problem.capacity:
                return False
            sweep(problem, first, last)
    return True


@cfunc
@nogil
def undo_rotations(problem: Ref[Eigenproblem]) -> void:
    carried = declare(array(f64, STRIP))
    at = problem.logged
    while at:
        at -= 2
        row = problem.strip + cast(isize, problem.log[at]) * STRIP
        last = problem.strip + cast(isize, problem.log[at + 1]) * STRIP
        memcpy(carried, row, STRIP * sizeof(f64))
        while row != last:
            at -= 2
            cosine, sine = problem.log[at], problem.log[at + 1]
            for lane in range(STRIP):
                upper, lower = carried[lane], row[STRIP + lane]
                row[lane], carried[lane] = cosine * upper + sine * lower, cosine * lower - sine * upper
            row += STRIP
        memcpy(row, carried, STRIP * sizeof(f64))


@cfunc
@nogil
def undo_reflections(strip: Ptr[f64], reflectors: Ptr[f64], side: isize) -> void:
    overlaps = declare(array(f64, STRIP))
    for k in range(side - 2, -1, -1):
        v = reflectors + k * side
        memset(overlaps, 0, STRIP * sizeof(f64))
        for row in range(k + 1, side):
            add_multiple(overlaps, v[row], strip + row * STRIP, STRIP)
        for row in range(side - 1, k, -1):  # the last rows are the likeliest to be in the first cache
            add_multiple(strip + row * STRIP, -v[row], overlaps, STRIP)


@cfunc
@nogil
def diagonalise(
    problem: Ref[Eigenproblem], matrix: Ptr[f64], wanted: isize, values: Ptr[f64], vectors: Ptr[f64]
) -> bint:
    """The largest eigenvalues, falling, and their vectors as rows. Spoils `matrix`. False if the log is too short."""
    side, diagonal, strip = problem.side, problem.diagonal, problem.strip
    # With the largest item at 1, no square overflows, and one threshold tells what is negligible.
    peak: f64 = 0
    for at in range(side * side):
        peak = max(peak, abs(matrix[at]))
    for at in range(side * side if peak else 0):
        matrix[at] /= peak
    tridiagonalise(matrix, side, diagonal, problem.beside, strip)
    if not find_eigenvalues(problem):
        return False
    for first in range(0, wanted, STRIP):
        lanes: isize = min(STRIP, wanted - first)
        memset(strip, 0, side * STRIP * sizeof(f64))
        for lane in range(lanes):
            best: isize = 0
            for row in range(side):
                best = row if diagonal[row] > diagonal[best] or diagonal[best] == TAKEN else best
            values[first + lane], diagonal[best], strip[best * STRIP + lane] = diagonal[best] * peak, TAKEN, 1
        undo_rotations(problem)
        undo_reflections(strip, matrix, side)
        for lane in range(lanes):
            for row in range(side):
                vectors[(first + lane) * side + row] = strip[row * STRIP + lane]
    return True
