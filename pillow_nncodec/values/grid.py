"""Round samples to multiples of a step."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.picture import Samples
from pillow_nncodec.values.constants import INTEGER
from pillow_nncodec.values.encoding.numberings import scaled
from pillow_nncodec.values.encoding.parts import TOLERANCE, Checks, Numbering, Words
from pillow_nncodec.values.encoding.plans import Plan, common_patterns, extents_of, plain_plan, tile_pixels
from pillow_nncodec.values.encoding.probe import Probe
from pillow_nncodec.values.encoding.windows import Trial
from pillow_nncodec.values.missing import Missing, mark_patterns, part_of, with_classes
from pillow_nncodec.values.split import Split

PerBand = float | Sequence[float] | NDArray[Any]
_LARGEST_WORD = (1 << 64) - 1


def grid_split(
    samples: Samples,
    missing: Missing | None,
    steps: PerBand,
    max_errors: PerBand | None = None,
    *,
    marks: Sequence[float] = (),
    threads: int | None = None,
) -> Split:
    """On a grid anchored at zero, so that splitting the decoded samples again changes nothing.

    Steps are positive, and whole for an integer type. A sample that would be further than its band's `max_errors`
    from its original, after rounding to the type, is kept as it is. No sample that is present decodes to a mark.
    """
    part, bands = part_of(samples, missing), samples.shape[2]
    sizes, is_float = _by_band(steps, bands), samples.dtype.kind == "f"
    if not all(0 < step < math.inf and (is_float or step >= 1) for step in sizes):
        raise ValueError(f"a grid of {samples.dtype} cannot have a step of {steps}")
    if is_float:
        numbering = scaled([Fraction(float(step)) for step in sizes])
    else:
        whole = [min(int(step), _LARGEST_WORD) for step in sizes]
        numbering = Numbering.of(bands, kind=INTEGER, step=np.array(whole, np.uint64))
    limits = _by_band(math.inf if max_errors is None else max_errors, bands)
    tolerances = np.array([(int(min(limit, _LARGEST_WORD)), limit) for limit in limits], TOLERANCE)
    checks = Checks(tolerances, _substitutions(marks, samples.dtype))
    extents, _ = extents_of(part, numbering, False, threads)
    plan = plain_plan(numbering, extents, samples.dtype)
    if plan is None:
        probe = Probe.of(part)
        windows = Trial(probe, numbering, False).best(tile_pixels(part), extents)
        if windows.shifts.any() and len(common := common_patterns(probe)):
            masked = part_of(samples, with_classes(samples, missing, common))
            others = Trial(Probe.of(masked), numbering, False).best(tile_pixels(part), extents)
            if others.shifts.any():
                part, windows = masked, others
        plan = Plan(windows.applied_to(numbering), np.dtype(np.uint16))
    return Split(part, plan, checks, threads, is_smooth=True)


def _by_band(given: PerBand, bands: int) -> list[float]:
    """As Python's numbers, which keep all 64 bits of an integer."""
    listed = np.broadcast_to(np.array(given, object), bands)
    return [value.item() if isinstance(value, np.generic) else value for value in listed]


def _substitutions(marks: Sequence[float], dtype: np.dtype[Any]) -> Words:
    """Each mark, and the nearest other value toward zero, or above a zero. The choice must not depend on the data."""
    markers, sign = mark_patterns(marks, dtype).tolist(), 1 << 8 * dtype.itemsize - 1
    pairs = []
    for marker in markers:
        is_rising = marker == 0 or (dtype.kind == "i" and marker >= sign) or (dtype.kind == "f" and marker == sign)
        substitute = marker
        while substitute in markers:
            is_rising |= substitute == 0 or (dtype.kind == "f" and substitute == sign)
            substitute = (substitute + (1 if is_rising else -1)) % (2 * sign)
        pairs.append((marker, substitute))
    return np.array(pairs, np.uint64).reshape(-1, 2)
