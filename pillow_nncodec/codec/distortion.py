"""Squared error as `psnr=` counts it."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.codec.marks import extent
from pillow_nncodec.picture import Colour, Picture, Samples
from pillow_nncodec.sampling import scattered_pixels


def hides_samples(picture: Picture) -> bool:
    """Whether colour counts only as far as alpha shows it."""
    return picture.colour.has_alpha and not picture.keep_hidden


def counted_samples(picture: Picture) -> int:
    return picture.width * picture.height * (4 if hides_samples(picture) else picture.bands)


def colour_weight(picture: Picture) -> float:
    """About how much of an error in the colour bands counts, when alpha is exact."""
    if not hides_samples(picture):
        return 1
    alpha = scattered_pixels(picture.samples, 4096)[:, -1] / np.iinfo(picture.samples.dtype).max
    return max(0.75 * float(np.mean(alpha**2)), 0.001)


def peak(picture: Picture) -> float:
    """In units."""
    return float(Fraction(_range(picture)) / Fraction(unit(picture)))


def error_at(picture: Picture, psnr: float) -> float:
    """The mean squared error, in units, that gives this PSNR."""
    return peak(picture) ** 2 / 10 ** (psnr / 10)


def unit(picture: Picture) -> float:
    return unit_of(picture.samples.dtype, _range(picture)) if picture.samples.dtype.kind == "f" else 1


def unit_of(dtype: np.dtype[Any], peak: float) -> float:
    """Errors are counted in this, so that their squares stay in range: for floats, about the spacing at the peak."""
    if dtype.kind != "f":
        return 1
    limits = np.finfo(dtype)
    return max(math.ldexp(float(limits.eps), math.frexp(peak / 4)[1] + 1), float(limits.smallest_subnormal))


def _range(picture: Picture) -> float:
    return peak_of(picture.samples) if picture.peak is None else picture.peak


def peak_of(array: NDArray[Any], marks: Sequence[float] = ()) -> float:
    """255 for 8 bits, and otherwise the range of the values that are not missing. The array may have any rank."""
    if array.itemsize == 1:
        return 255
    low, high = extent(array, marks)
    return high - low if high - low < math.inf else int(high) - int(low)


def total_error(picture: Picture, original: Samples, decoded: Samples) -> float:
    errors = _differences(picture, original, decoded).ravel()
    return float(np.einsum("i,i", errors, errors))


def pixel_errors(picture: Picture, original: Samples, decoded: Samples) -> NDArray[np.float64]:
    errors = _differences(picture, original, decoded)
    squares: NDArray[np.float64] = np.einsum("yxb,yxb->yx", errors, errors)
    return squares


def _differences(picture: Picture, original: Samples, decoded: Samples) -> NDArray[np.float64]:
    if hides_samples(picture):
        original, decoded = _premultiplied(original, picture.colour), _premultiplied(decoded, picture.colour)
    return differences(original, decoded, unit(picture))


def differences(original: NDArray[Any], decoded: NDArray[Any], unit: float) -> NDArray[np.float64]:
    """In units, of either sign, and 0 where the original is not finite."""
    found: NDArray[np.float64]
    if original.dtype.kind == "f":
        # Only values near the largest overflow when they are subtracted, and only tiny ones lose by being scaled down.
        first, found = min(1, 1 / unit), np.zeros(original.shape)
        with np.errstate(invalid="ignore", under="ignore"):
            scaled = (np.multiply(each, first, dtype=np.float64) for each in (original, decoded))
            np.subtract(next(scaled), next(scaled), out=found, where=np.isfinite(original))
        found /= min(unit, 1)
    elif original.itemsize == 8 and decoded.dtype == original.dtype:  # a float64 would round them first
        found = (np.maximum(original, decoded) - np.minimum(original, decoded)).view(np.uint64).astype(np.float64)
    else:
        found = np.subtract(original, decoded, dtype=np.float64)
    return found


def _premultiplied(samples: Samples, colour: Colour) -> NDArray[Any]:
    """As RGBA, rounded as Pillow rounds it."""
    if colour == Colour.GREY_ALPHA:
        samples = samples[:, :, [0, 0, 0, 1]]
    alpha = samples[:, :, 3:]
    shown: NDArray[np.float64] = np.rint(samples * (alpha / np.iinfo(samples.dtype).max))
    shown[:, :, 3:] = alpha
    return shown
