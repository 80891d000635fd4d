"""InterPCA: in each block, the leading eigenvectors of the covariance of the pixels' Y, Cb and Cr."""

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.hpca.paper import constants
from pillow_nncodec.hpca.paper.analysis_kernels import diagonalise, measure_blocks, project
from pillow_nncodec.hpca.paper.constants import CENTRE, COLOUR_BITS, MATRIX_BITS
from pillow_nncodec.hpca.paper.grid import Blocks
from pillow_nncodec.hpca.paper.rounding import Floats, signed_bytes
from pillow_nncodec.linalg.factors import inverse
from pillow_nncodec.linalg.products import matmul
from pillow_nncodec.picture import Samples

_ONE = 1 << MATRIX_BITS
_TO_RGB = [
    [_ONE, 0, constants.CR_TO_RED],
    [_ONE, constants.CB_TO_GREEN, constants.CR_TO_GREEN],
    [_ONE, constants.CB_TO_BLUE, 0],
]
_TO_YCC = (inverse(np.array(_TO_RGB)) * _ONE).astype(np.float32)
_SCATTER_TO_YCC = np.kron(_TO_YCC, _TO_YCC).T  # T S T', on a scatter matrix S that is flattened to a row


class InterPCA:
    def __init__(self, pixels: Samples, block_size: int) -> None:
        """`pixels` is C-contiguous RGB."""
        self._pixels, self._block_size = pixels, block_size
        height, width, _ = pixels.shape
        count = Blocks.of(pixels.shape, block_size).number
        means, scatters = np.empty((count, 3), np.float32), np.empty((count, 9), np.float32)
        measure_blocks(pixels, height, width, block_size, means, scatters)
        scatters = matmul(scatters, _SCATTER_TO_YCC)
        vectors = np.empty((count, 3, 3), np.float32)
        diagonalise(scatters, vectors, count)
        order = np.argsort(-scatters[:, ::4], axis=1, kind="stable") + np.arange(0, 3 * count, 3)[:, None]
        self._vectors = vectors.reshape(-1, 3).take(order, axis=0)
        self._variances = scatters[:, ::4].take(order).sum(axis=0, dtype=np.float64) / (height * width)
        self.means = signed_bytes(matmul(means - CENTRE, _TO_YCC.T))

    def error(self, components: int) -> float:
        """The squared error per pixel, summed over Y, Cb and Cr, which is close to the mean over R, G and B."""
        return float(self._variances[components:].sum())

    def keep(self, components: int) -> tuple[NDArray[np.int8], Floats]:
        """The stored eigenvectors (blocks, components, 3), and the planes of coefficients."""
        vectors = self._vectors[:, :components]
        # Either sign would do. Pointing the way of luma keeps a plane smooth from block to block.
        stored = signed_bytes(vectors * np.copysign(np.float32(127), vectors[:, :, :1]))
        duals = _dual_basis(stored / np.float32(1 << COLOUR_BITS))
        return stored, _project(self._pixels, self._block_size, duals, self.means)


def plain_planes(pixels: Samples) -> Floats:
    """What IntraPCA works on without InterPCA: grey, or Y, Cb and Cr."""
    if pixels.shape[2] == 1:
        return pixels[None, :, :, 0] - np.float32(CENTRE)
    return _project(pixels, max(pixels.shape), np.eye(3, dtype=np.float32)[None], np.zeros((1, 3), np.int8))


def _dual_basis(axes: Floats) -> Floats:
    """What gives least-squares coefficients on eigenvectors that rounding has left not quite orthonormal."""
    lengths = np.einsum("bqc,bqc->bq", axes, axes)[:, :, None]
    if axes.shape[1] == 1:
        return np.asarray(axes / lengths)
    overlap = np.einsum("bc,bc->b", axes[:, 0], axes[:, 1])[:, None, None]
    determinant = lengths * lengths[:, ::-1] - overlap * overlap
    return np.asarray((axes * lengths[:, ::-1] - axes[:, ::-1] * overlap) / determinant)


def _project(pixels: Samples, block_size: int, duals: Floats, means: NDArray[np.int8]) -> Floats:
    height, width, _ = pixels.shape
    planes = np.empty((duals.shape[1], height, width), np.float32)
    forms = np.empty((len(duals), 4), np.float32)
    origins = means + np.array([CENTRE, 0, 0], np.float32)
    for plane, dual in zip(planes, duals.swapaxes(0, 1), strict=True):
        forms[:, :3] = matmul(dual, _TO_YCC)
        forms[:, 3] = -np.einsum("bc,bc->b", dual, origins)
        project(pixels, height, width, block_size, forms, plane)
    return planes
