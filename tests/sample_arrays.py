"""Seeded arrays of the kinds that break codecs."""

import numpy as np
from skimage import data

DTYPES = ("uint8", "uint16", "int16")
KINDS = ("noise", "flat", "extremes", "smooth", "blocks", "sparse")


def make(kind, shape, dtype="uint8", seed=0):
    random = np.random.default_rng(seed)
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    if kind == "noise":
        values = random.integers(low, high + 1, shape)
    elif kind == "flat":
        values = np.full(shape, random.integers(low, high + 1))
    elif kind == "extremes":
        values = random.choice([low, high], shape)
    elif kind == "sparse":
        values = low + (make("smooth", shape, "uint8", seed) // 4).astype(int) * ((high - low) // 63)
    elif kind == "blocks":
        colours = random.integers(low, high + 1, (5, *shape[2:]))
        values = colours[(np.arange(shape[0])[:, None] // 7 + np.arange(shape[1]) // 11) % 5]
    else:
        waves = sum(np.sin(axis * random.uniform(0.05, 0.3) + random.uniform(0, 6)) for axis in np.indices(shape))
        unit = 0.5 + waves / (1.9 * len(shape)) + random.normal(0, 0.005, shape)
        values = np.rint(low + unit.clip(0, 1) * (high - low))
    return values.astype(dtype)


def photo(height, width):
    return data.astronaut()[30 : 30 + height, 120 : 120 + width]


def page(height, width):
    """Lines of made-up letters on white, in a few shades."""
    random = np.random.default_rng(0)
    letters = np.full((30, 12, 7), 255, np.uint8)
    letters[5:, :8, :5] = random.choice([0, 90, 170, 255, 255, 255], (25, 8, 5))
    lines = letters[random.integers(30, size=(height // 12 + 1, width // 7 + 1))]
    return np.hstack(np.hstack(lines))[:height, :width, None].repeat(3, axis=2)


def largest_error(original, decoded):
    assert decoded.shape == original.shape
    assert decoded.dtype == original.dtype.newbyteorder("=")
    return np.abs(decoded.astype(int) - original).max()
