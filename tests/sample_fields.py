"""Seeded arrays of every sample type and magnitude, and exact ways to compare them."""

from fractions import Fraction
from random import Random

import numpy as np
from sample_arrays import photo

FORMATS = ("cpn", "hpca")
TYPES = ("i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8")
SIZES = ((1, 1), (1, 61), (47, 1), (3, 5), (17, 31), (33, 45))


def shades(shape, seed=0):
    """From 0 to 1: a photograph with noise, which no exact coding can explain."""
    height, width, bands = shape
    noise = np.random.default_rng(seed).random(shape)
    return (photo(60, 80)[:height, :width, np.arange(bands) % 3] + 4 * noise) / 259


def field(low, high, dtype, shape=(60, 80, 1), seed=0):
    found = shades(shape, seed)
    found = (found - found.min()) / (np.ptp(found) or 1)
    if np.dtype(dtype).kind == "f":
        return (low * (1 - found) + high * found).clip(low, high).astype(dtype)
    levels = [low + (high - low) * int(shade * 2**53) // 2**53 for shade in found.ravel()]
    return np.array(levels, dtype).reshape(shape)


def spans(dtype):
    """Ranges from the narrowest that the type has to the widest, at zero and at either end."""
    if np.dtype(dtype).kind == "f":
        limits = np.finfo(dtype)
        tiny, most = float(limits.smallest_subnormal), float(limits.max)
        return [(-200 * tiny, 300 * tiny), (0, 1), (271, 305), (-1e-3, 2e-3), (most / 2, most), (-most, most), (7, 7)]
    least, most = int(np.iinfo(dtype).min), int(np.iinfo(dtype).max)
    return [(least, most), (least, least + 100), (most - most // 300 - 9, most), (0, min(most, 10**6)), (7, 7)]


def cases(dtype, *seeds):
    """An array for each span, with any finite marks that it holds, and a generator for the options."""
    random = Random(str((dtype, *seeds)))
    for low, high in spans(dtype):
        array = field(low, high, dtype, (*random.choice(SIZES), random.choice((1, 1, 3, 6))), random.randrange(99))
        holes = np.random.default_rng(random.randrange(99)).random(array.shape) < random.choice((0, 0, 0.1, 0.5, 1))
        nodata = random.choice((None, None, 0, array.flat[0].item()))
        if array.dtype.kind == "f":
            array[holes] = np.resize([np.nan, np.inf, -np.nan, -np.inf, np.nan], np.count_nonzero(holes))
            array.view(f"u{array.itemsize}")[np.isnan(array) & (np.arange(array.shape[2]) == 1)] |= 5  # a payload
        if nodata is not None:
            array[: len(array) // 3] = nodata
        yield array, nodata, random


def bits(array):
    return array.view(f"u{array.itemsize}")


def assert_keeps_missing(array, decoded, nodata=None):
    assert (decoded.dtype, decoded.shape) == (array.dtype, array.shape)

    def missing(samples):
        return ~np.isfinite(samples) | (nodata is not None and samples == samples.dtype.type(nodata))

    assert np.array_equal(missing(array), missing(decoded))
    assert np.array_equal(bits(array)[missing(array)], bits(decoded)[missing(array)])


def errors(array, decoded):
    """Of the finite samples, with no rounding."""
    pairs = zip(array[np.isfinite(array)].tolist(), decoded[np.isfinite(array)].tolist(), strict=True)
    return [abs(Fraction(first) - Fraction(second)) for first, second in pairs]
