"""The steps of the value layer's grid, for each purpose. An integer type has whole steps."""

import math
import sys
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from pillow_nncodec.bound.constants import MAX_ERROR
from pillow_nncodec.picture import Samples
from pillow_nncodec.sampling import scattered_points
from pillow_nncodec.values.missing import Missing

Extent: TypeAlias = tuple[float, float]  # the lowest and the highest value

_STORED_STEPS = 65534  # rounding both ends of a range may add one
_FINE_STEPS = 1 << 15
_NUMBER_BITS = 60  # a value's multiple of its step must fit 64
_SLACK = 28  # stored levels to either side. Prediction needs only a few, and the aim for a base layer suits this many
_LEAST_WHOLE_STEP = 16
_COARSE_CAST = 8  # a bound of fewer times the rounding to the type is not worth narrowing for it
_SURVEYED = 1024
_INEXACT_SHARE = 0.02  # of the values, that are cheaper kept whole than by a finer step for all


def fine_step(dtype: np.dtype[Any], low: float, high: float) -> float:
    """One at which the range fits the stored frame, so that coding that with loss is the only loss to speak of."""
    if dtype.kind != "f":
        return max(-((int(low) - int(high)) // _STORED_STEPS), 1) if high - low > _STORED_STEPS + 1 else 1
    if low == high:
        return abs(low) or 1
    return max(high / _FINE_STEPS - low / _FINE_STEPS, finest_step(low, high))


def finest_step(low: float, high: float) -> float:
    return max(math.ldexp(max(-low, high), -_NUMBER_BITS), math.ulp(0))


def stable_step(dtype: np.dtype[Any], bound: float) -> float:
    """It depends on the bound alone. For floats it is 0 if the bound is."""
    return float(min(2 * bound, sys.float_info.max)) if dtype.kind == "f" else 2 * int(bound) + 1


def steps_within(
    dtype: np.dtype[Any], bounds: Sequence[float], extents: Sequence[Extent], *, may_be_finer: bool
) -> tuple[list[float], int]:
    """A step for each bound, and the slack: how far the stored samples may be off besides.

    Rounding to a grid adds noise, which disturbs prediction. With slack, the predictor sees the finer values.
    """
    pairs = list(zip(bounds, extents, strict=True))
    widths = [_width(dtype, bound, max(-low, high)) for bound, (low, high) in pairs]
    fine_steps = [fine_step(dtype, *each) for each in extents]
    if dtype.kind != "f" and len(widths) == 1 and fine_steps == [1] and bounds[0] <= MAX_ERROR:
        return [1], int(bounds[0])
    parts = min(min(width // step for width, step in zip(widths, fine_steps, strict=True)), 2 * _SLACK + 1)
    if dtype.kind != "f":  # whole steps must not waste much of the width
        parts = min(parts, min(widths) // _LEAST_WHOLE_STEP)
    slack = max(int(parts - 1) // 2, 0) if may_be_finer else 0
    return [width / (2 * slack + 1) if dtype.kind == "f" else width // (2 * slack + 1) for width in widths], slack


def exact_step(plane: Samples) -> float:
    """A power of two of which nearly all of these floats are multiples."""
    values = np.abs(plane[scattered_points(len(plane), plane.shape[1], _SURVEYED)])
    values = values[np.isfinite(values) & (values != 0)].astype(np.float64)
    if not len(values):
        return 1
    fractions, exponents = np.frexp(values)
    significands = np.ldexp(fractions, 53).astype(np.int64)
    lowest_bits = np.sort(exponents - 54 + np.frexp(significands & -significands)[1])
    return math.ldexp(1, max(int(lowest_bits[int(_INEXACT_SHARE * len(values))]), int(exponents.max()) - _NUMBER_BITS))


def whole_step_near(samples: Samples, missing: Missing | None, mean_squared_error: float) -> tuple[int, Samples]:
    """Whole steps give only some errors. To give one between them, the first samples are rounded to every second step.

    Returns the step, and the samples to round to it.
    """

    def error_of(step: int) -> float:
        return (step**2 + 2 - 3 * (step % 2)) / 12

    step = max(math.isqrt(int(12 * mean_squared_error) + 1), 1)
    step -= step > 1 and error_of(step) > mean_squared_error
    share = (mean_squared_error - error_of(step)) / (error_of(2 * step) - error_of(step))
    limits = np.iinfo(samples.dtype)
    is_free = (samples > limits.min + 2 * step) & (samples < limits.max - 2 * step)
    if missing:
        is_free &= missing.mask == 0
    places = np.flatnonzero(is_free)
    places = places[: round(share * len(places))]
    coarser = samples.copy()
    chosen = coarser.reshape(-1)[places] + step
    coarser.reshape(-1)[places] = chosen - chosen % (2 * step)
    return step, coarser


def inside_type(samples: Samples, missing: Missing | None, steps: Sequence[float], extent: Extent) -> Samples:
    """Clipped where rounding would leave the type, as the stored frame would then hold nothing of those samples."""
    is_float = samples.dtype.kind == "f"
    least, most = (
        (float(np.finfo(samples.dtype).min), float(np.finfo(samples.dtype).max))
        if is_float
        else (np.iinfo(samples.dtype).min, np.iinfo(samples.dtype).max)
    )
    tops, bottoms = [most - most % step for step in steps], [least + -least % step for step in steps]
    if (not is_float and samples.itemsize < 8) or (max(bottoms) <= extent[0] and extent[1] <= min(tops)):
        return samples  # the decoder clamps narrower integers
    clipped: Samples = samples.clip(np.array(bottoms, samples.dtype), np.array(tops, samples.dtype))
    return clipped if missing is None else np.where(missing.mask == 0, clipped, samples)


def _width(dtype: np.dtype[Any], bound: float, magnitude: float) -> float:
    """The widest step that keeps the bound, after the rounding to the type if that is small."""
    width = stable_step(dtype, bound)
    if dtype.kind != "f" or not bound:
        return width
    limits = np.finfo(dtype)
    largest = min(magnitude + width, float(limits.max))
    cast = max(math.ldexp(float(limits.eps), math.frexp(largest)[1] - 1), float(limits.smallest_subnormal))
    return max(width - cast if width > _COARSE_CAST * cast else width, finest_step(0, magnitude))
