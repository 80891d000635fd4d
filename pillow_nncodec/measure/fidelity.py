"""PSNR, from the squared error pooled over all bands."""

import math
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from pillow_nncodec.codec.distortion import differences, peak_of, unit_of
from pillow_nncodec.codec.marks import marks_of, present

_SAMPLES_AT_ONCE = 1 << 18


def psnr(original: NDArray[Any], decoded: NDArray[Any], *, nodata: float | None = None) -> float:
    """Infinite for an exact copy. The peak is 255 for 8-bit data, and the original's own range for any other.

    As for the option `psnr`, missing samples count in neither the range nor the mean.
    """
    if original.shape != decoded.shape:
        raise ValueError(f"cannot compare shapes {original.shape} and {decoded.shape}")
    marks = marks_of(original, nodata)
    if not (peak := peak_of(original, marks)):  # nothing but marks and one other value
        marks, peak = (), peak_of(original) or 1
    unit, rows = unit_of(original.dtype, peak), max(1, _SAMPLES_AT_ONCE // original[0].size)
    squared_error, count = 0.0, 0
    for top in range(0, len(original), rows):
        error = differences(original[top : top + rows], decoded[top : top + rows], unit).ravel()
        squared_error += float(np.einsum("i,i", error, error))
        count += present(original[top : top + rows], marks).size
    if not squared_error:
        return math.inf
    return 10 * math.log10(float(Fraction(peak) / Fraction(unit)) ** 2 * max(count, 1) / squared_error)


def image_psnr(original: Image.Image, decoded: Image.Image) -> float:
    """PSNR of what is seen: premultiplied RGBA if the original has transparency, RGB if not, 16-bit grey as it is."""
    if original.mode.startswith("I"):
        return psnr(np.asarray(original), np.asarray(decoded))
    if original.has_transparency_data:
        return psnr(*(np.asarray(image.convert("RGBA").convert("RGBa")) for image in (original, decoded)))
    return psnr(*(np.asarray(image.convert("RGB")) for image in (original, decoded)))
