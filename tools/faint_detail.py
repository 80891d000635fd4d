"""Faint detail: the share of a picture's low-contrast texture that survives coding. Added noise earns nothing."""

import math

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy.ndimage import laplace

_SIDE = 16
_FAINT = (16, 225)  # the mean square of a block's Laplacian: below is flat, and above is bold


def faint_detail(original: Image.Image, decoded: Image.Image) -> float:
    """NaN if the original has none."""
    before, after = (laplace(np.asarray(image.convert("F"))) for image in (original, decoded))
    energies, shared = _block_means(before * before), _block_means(before * after)
    is_faint = (_FAINT[0] < energies) & (energies < _FAINT[1])
    return float(np.mean(shared[is_faint] / energies[is_faint])) if is_faint.any() else math.nan


def _block_means(values: NDArray[np.float32]) -> NDArray[np.float32]:
    down, across = values.shape[0] // _SIDE, values.shape[1] // _SIDE
    blocks = values[: down * _SIDE, : across * _SIDE].reshape(down, _SIDE, across, _SIDE)
    return np.asarray(blocks.mean(axis=(1, 3)))
