"""IntraPCA: the blocks of a plane are the rows of a matrix, of which a low rank is kept."""

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.hpca.paper.constants import PLANE_BITS, SCALE_BITS, SUM_BITS
from pillow_nncodec.hpca.paper.grid import Blocks
from pillow_nncodec.hpca.paper.rounding import Floats, peaks, signed_bytes, stepped_bytes
from pillow_nncodec.hpca.paper.writing import Plane
from pillow_nncodec.linalg.factors import leading_eigenpairs, leading_subspace
from pillow_nncodec.linalg.products import gram, matmul

_SPARE_VECTORS = 16  # carried along by the iteration, so that the last wanted ones converge too
_ITERATIONS = 3  # comes within 0.1 dB of the exact eigenvectors


class IntraPCA:
    def __init__(self, plane: Floats, blocks: Blocks, most: int) -> None:
        """Find the `most` leading components, which is no more than the matrix's smaller side."""
        matrix = _block_matrix(plane, blocks)
        self._step, self._means = stepped_bytes(matmul(matrix, np.full(blocks.area, 1 / blocks.area, np.float32)))
        matrix -= (self._means * np.float32(self._step / (1 << PLANE_BITS)))[:, None]
        # The paper's covariance is blocks x blocks. The matrix's smaller side gives the same components.
        self._transposed = blocks.number < blocks.area
        self._tall = matrix.T if self._transposed else matrix
        energies, self._axes = _leading_axes(self._tall, most)
        total = np.einsum("ij,ij->i", matrix, matrix).sum(dtype=np.float64)
        self.variance = float(total) / matrix.size
        self.gains = energies / matrix.size  # what each component takes off that squared error per sample

    def keep(self, count: int) -> Plane:
        """Each eigenvector and its coefficients fill the range of a byte, and a scale restores their product."""
        axes = self._axes[:count]
        projections = matmul(self._tall, axes.T).T
        eigenvectors, coefficients = (axes, projections) if self._transposed else (projections, axes)
        eigenvector_steps, coefficient_steps = peaks(eigenvectors, 1) / 127, peaks(coefficients, 1) / 127
        scales = np.rint((eigenvector_steps * coefficient_steps)[:, 0] * (1 << SCALE_BITS + SUM_BITS + PLANE_BITS))
        return Plane(
            self._step,
            self._means,
            signed_bytes(eigenvectors / eigenvector_steps).T,
            scales.clip(max=65535).astype(np.uint16),
            signed_bytes(coefficients / coefficient_steps),
        )


def _block_matrix(plane: Floats, blocks: Blocks) -> Floats:
    missing = (blocks.down * blocks.height - plane.shape[0], blocks.across * blocks.width - plane.shape[1])
    if any(missing):
        plane = np.pad(plane, [(0, count) for count in missing], mode="edge")
    cut = plane.reshape(blocks.down, blocks.height, blocks.across, blocks.width).swapaxes(1, 2)
    return cut.copy().reshape(blocks.number, blocks.area)


def _leading_axes(tall: Floats, count: int) -> tuple[NDArray[np.float64], Floats]:
    """The `count` leading right singular vectors, as rows, after their squared singular values."""
    side, carried = tall.shape[1], count + _SPARE_VECTORS
    if side <= max(256, 4 * carried):
        return _eigenpairs(gram(tall), count)
    basis = leading_subspace(tall, carried, _ITERATIONS, np.float32)
    energies, axes = _eigenpairs(gram(matmul(tall, basis)), count)
    return energies, matmul(axes, basis.T)


def _eigenpairs(covariance: Floats, count: int) -> tuple[NDArray[np.float64], Floats]:
    values, vectors = leading_eigenpairs(covariance, count)
    return values, vectors.astype(np.float32)
