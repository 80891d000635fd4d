"""Factorisations of dense float64 matrices. Each spoils its first argument."""

import numpy as np
from cython import nogil

from pillow_nncodec.linalg.eigen import STRIP, Eigenproblem, diagonalise
from pillow_nncodec.linalg.elimination import eliminate
from pillow_nncodec.linalg.householder import form_basis, triangularise
from pillow_nncodec.native.c import Ptr, address, bint, cast, f64, isize, writable


def diagonalise_stack(
    matrices: object, count: isize, side: isize, wanted: isize, values: object, vectors: object, rotations: isize
) -> bool:
    """False if a matrix needs more `rotations`."""
    source = cast(Ptr[f64], writable(matrices, 8 * count * side * side))
    eigenvalues = cast(Ptr[f64], writable(values, 8 * count * wanted))
    eigenvectors = cast(Ptr[f64], writable(vectors, 8 * count * wanted * side))
    memory = np.empty(8 + (STRIP + 2) * side + 2 * rotations)
    strip = cast(Ptr[f64], writable(memory, 0))
    strip += -cast(isize, strip) >> 3 & 7  # to a cache line
    diagonal = strip + STRIP * side
    problem = Eigenproblem(side, diagonal, diagonal + side, strip, diagonal + 2 * side, 0, 2 * rotations)
    n: isize = 0
    with nogil:
        while n < count and diagonalise(address(problem), source, wanted, eigenvalues, eigenvectors):
            source += side * side
            eigenvalues += wanted
            eigenvectors += wanted * side
            n += 1
    return n == count


def eliminate_stack(systems: object, count: isize, side: isize, width: isize) -> bool:
    """False if any is singular."""
    system = cast(Ptr[f64], writable(systems, 8 * count * side * width))
    is_solved: bint = True
    with nogil:
        for n in range(count):
            is_solved &= eliminate(system + n * side * width, side, width)
    return bool(is_solved)


def orthonormalise(matrix: object, rows: isize, length: isize, basis: object) -> None:
    source = cast(Ptr[f64], writable(matrix, 8 * rows * length))
    target = cast(Ptr[f64], writable(basis, 8 * rows * length))
    with nogil:
        triangularise(source, rows, length)
        form_basis(target, source, rows, length)
