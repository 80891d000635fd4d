"""Factorisations of dense float64 matrices. Each spoils its first argument."""

from cython import nogil

from pillow_nncodec.linalg.eigen import diagonalise
from pillow_nncodec.linalg.elimination import eliminate
from pillow_nncodec.linalg.householder import form_basis, triangularise
from pillow_nncodec.native.c import Ptr, bint, cast, f64, isize, writable


def diagonalise_stack(
    matrices: object, count: isize, side: isize, values: object, vectors: object, work: object
) -> None:
    source = cast(Ptr[f64], writable(matrices, 8 * count * side * side))
    eigenvalues = cast(Ptr[f64], writable(values, 8 * count * side))
    eigenvectors = cast(Ptr[f64], writable(vectors, 8 * count * side * side))
    scratch = cast(Ptr[f64], writable(work, 8 * 2 * side))
    with nogil:
        for n in range(count):
            diagonalise(source + n * side * side, side, eigenvalues + n * side, eigenvectors + n * side * side, scratch)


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
        form_basis(target, source, rows, length, 0)
