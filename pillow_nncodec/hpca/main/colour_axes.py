"""Principal axes of pixels, at a cost that follows how many of them are wanted."""

import numpy as np

from pillow_nncodec.hpca.main.metric import Matrix
from pillow_nncodec.linalg.factors import leading_subspace, right_singular_vectors
from pillow_nncodec.linalg.products import matmul

FIRST_AXES = 128  # a cube seldom has half as many that stand out from its noise
_ITERATIONS = 2


def leading_axes(pixels: Matrix, count: int) -> Matrix:
    """At least the `count` strongest, as columns. Where that is a good share of them all, it gives them all.

    Otherwise the last few are only roughly right.
    """
    if 4 * count > min(pixels.shape):
        return right_singular_vectors(pixels)
    basis = leading_subspace(pixels, count, _ITERATIONS, np.float64)
    return matmul(basis, right_singular_vectors(matmul(pixels, basis)))
