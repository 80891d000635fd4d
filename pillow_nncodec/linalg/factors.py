"""Eigenvectors, orthonormal bases and linear systems. Factors are found in float64, whatever the input."""

from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.linalg import factor_vector_kernels as kernels
from pillow_nncodec.linalg.products import gram, matmul
from pillow_nncodec.native.dispatch import fastest

Doubles = NDArray[np.float64]

_ROTATIONS_PER_ITEM = 2  # from 1.2 to 1.7 are usual

_diagonalise = fastest(kernels.diagonalise_stack)
_eliminate = fastest(kernels.eliminate_stack)
_orthonormalise = fastest(kernels.orthonormalise)


def eigh(matrices: NDArray[Any]) -> tuple[Doubles, Doubles]:
    """As NumPy's, for a symmetric matrix or a stack: rising eigenvalues, and eigenvectors of any sign as columns."""
    values, vectors = leading_eigenpairs(matrices, _side(matrices))
    return values[..., ::-1], vectors[..., ::-1, :].mT


def leading_eigenpairs(matrices: NDArray[Any], wanted: int) -> tuple[Doubles, Doubles]:
    """The largest eigenvalues, falling, and their eigenvectors as rows. Fewer cost less."""
    side, stack = _side(matrices), matrices.shape[:-2]
    if wanted > side:
        raise ValueError(f"a matrix of side {side} has no {wanted} eigenvectors")
    values, vectors = np.empty((*stack, wanted)), np.empty((*stack, wanted, side))
    rotations = _ROTATIONS_PER_ITEM * side * side
    while not _diagonalise(matrices.astype(float, order="C"), prod(stack), side, wanted, values, vectors, rotations):
        rotations *= 2
    return values, vectors


def right_singular_vectors(rows: NDArray[Any]) -> Doubles:
    """As columns, strongest first, and no more of them than there are rows. The cost follows the shorter side."""
    if len(rows) >= rows.shape[1]:
        return leading_eigenpairs(gram(rows), rows.shape[1])[1].T
    basis = orthonormal_columns(rows.T)
    return matmul(basis, right_singular_vectors(matmul(rows, basis)))


def orthonormal_columns(tall: NDArray[Any]) -> Doubles:
    """The Q of a reduced QR factorisation. Its columns are orthonormal whatever the rank of `tall`."""
    length, count = tall.shape
    if count > length:
        raise ValueError(f"{count} vectors of length {length} cannot be orthogonal")
    basis = np.empty((count, length))
    _orthonormalise(tall.T.astype(np.float64, order="C"), count, length, basis)
    return basis.T


def leading_subspace(rows: NDArray[Any], count: int, iterations: int, dtype: Any) -> NDArray[Any]:
    """Orthonormal columns of `dtype` that roughly span the `count` leading right singular vectors.

    This is subspace iteration (Halko, Martinsson and Tropp), whose cost grows only with the matrix's area.
    """
    basis: NDArray[Any] = np.random.default_rng(0).standard_normal((rows.shape[1], count), dtype)
    for _ in range(iterations):
        basis = orthonormal_columns(matmul(rows.T, matmul(rows, basis))).astype(dtype, copy=False)
    return basis


def solve(matrices: NDArray[Any], sides: NDArray[Any]) -> Doubles:
    """The X for which `matrices @ X` is `sides`: one vector, or matrices that broadcast to the stack of `matrices`."""
    if sides.ndim == 1:
        return solve(matrices, sides[:, None])[..., 0]
    side = _side(matrices)
    if sides.shape[-2] != side:
        raise ValueError(f"cannot solve {matrices.shape} for {sides.shape}")
    systems = np.empty((*matrices.shape[:-1], side + sides.shape[-1]))
    systems[..., :side], systems[..., side:] = matrices, sides
    if not _eliminate(systems, prod(matrices.shape[:-2]), side, systems.shape[-1]):
        raise ValueError("a matrix is singular")
    return systems[..., side:].copy()


def inverse(matrices: NDArray[Any]) -> Doubles:
    return solve(matrices, np.eye(matrices.shape[-1]))


def _side(matrices: NDArray[Any]) -> int:
    if matrices.ndim < 2 or matrices.shape[-1] != matrices.shape[-2]:
        raise ValueError(f"{matrices.shape} is not square")
    return int(matrices.shape[-1])
