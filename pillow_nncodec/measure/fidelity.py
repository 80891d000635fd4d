"""PSNR, from the squared error pooled over all bands."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

_SAMPLES_AT_ONCE = 1 << 18


def psnr(original: NDArray[Any], decoded: NDArray[Any]) -> float:
    """Infinite for an exact copy. The peak is 255 for 8-bit data, and the original's own range for any other."""
    if original.shape != decoded.shape:
        raise ValueError(f"cannot compare shapes {original.shape} and {decoded.shape}")
    rows = max(1, _SAMPLES_AT_ONCE // original[0].size)
    squared_error = 0.0
    for top in range(0, len(original), rows):
        error = np.subtract(original[top : top + rows], decoded[top : top + rows], dtype=np.float64).ravel()
        squared_error += float(np.einsum("i,i", error, error))
    if not squared_error:
        return math.inf
    peak = 255 if original.dtype == np.uint8 else max(1.0, float(original.max()) - float(original.min()))
    return 10 * math.log10(peak**2 * original.size / squared_error)


def image_psnr(original: Image.Image, decoded: Image.Image) -> float:
    """PSNR of what is seen: premultiplied RGBA if the original has transparency, RGB if not, 16-bit grey as it is."""
    if original.mode.startswith("I"):
        return psnr(np.asarray(original), np.asarray(decoded))
    if original.has_transparency_data:
        return psnr(*(np.asarray(image.convert("RGBA").convert("RGBa")) for image in (original, decoded)))
    return psnr(*(np.asarray(image.convert("RGB")) for image in (original, decoded)))
