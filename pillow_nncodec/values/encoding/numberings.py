"""The numberings that might give a frame's samples exactly, judging by a probe."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.native.dispatch import fastest
from pillow_nncodec.values.constants import COMPANDED, INTEGER, SCALED, SCALED_WITH_TWO_ZEROS, TABLE
from pillow_nncodec.values.encoding.parts import Numbering, Part, patterns_of, values_of
from pillow_nncodec.values.encoding.probe import Probe
from pillow_nncodec.values.encoding.survey_vector_kernels import distinct_patterns, numbers_of, slots_for

_SURE_CHANGES = 16  # a divisor of so many differences is no accident
_LINEAR_SHARES = (1, 0.6, 0.05)  # of the samples, that a companded map is tried linear for
_MOST_DECIMALS = 12
_DECIMAL_SAMPLES = 256
_REPEATS_FOR_TABLE = 0.03  # of a probe's samples; those drawn from the largest table repeat more often


def plainest(dtype: np.dtype[Any], bands: int) -> Numbering:
    """It gives every pattern."""
    if dtype.kind == "f":
        return Numbering.of(bands, kind=COMPANDED, exponent=1, precision=np.finfo(dtype).nmant)
    return Numbering.of(bands, kind=INTEGER)


def scaled(scales: list[Fraction], kind: int = SCALED) -> Numbering:
    """Each band's scale is rounded to 64 bits, which keeps a float's."""
    factors = {scale: _factor(scale) for scale in set(scales)}
    factor, exponent = zip(*(factors[scale] for scale in scales), strict=True)
    return Numbering.of(len(scales), kind=kind, factor=np.array(factor, np.uint64), exponent=exponent)


def _factor(scale: Fraction) -> tuple[int, int]:
    exponent = scale.numerator.bit_length() - scale.denominator.bit_length() - 63
    factor = round(scale / Fraction(2) ** exponent)
    zeros = (factor & -factor).bit_length() - 1
    return factor >> zeros, exponent + zeros


def lattices(probe: Probe) -> Iterator[Numbering]:
    """For values that are evenly spaced: integers with a common step, and floats that were integers once."""
    dtype, bands = probe.part.samples.dtype, probe.part.samples.shape[2]
    if dtype.kind != "f":
        numbering = _with_steps(probe, plainest(dtype, bands))
        yield from [numbering] * bool((numbering.maps["step"] != 1).any())
        return
    with np.errstate(invalid="ignore"):
        values = probe.present[np.isfinite(probe.present)].astype(np.float64)
    sizes = np.abs(values[values != 0])
    has_two_zeros = bool(np.signbit(values[values == 0]).any())
    for scale in _scales(sizes, dtype) if len(sizes) else ():
        numbering = _with_steps(probe, scaled([scale] * bands))
        steps = numbering.maps["step"].tolist()
        if numbering.maps["origin"].any():
            yield numbering
        else:
            yield scaled([scale * step for step in steps], SCALED_WITH_TWO_ZEROS if has_two_zeros else SCALED)


def _scales(sizes: NDArray[np.float64], dtype: np.dtype[Any]) -> Iterator[Fraction]:
    """A power of two, and a power of ten as each way to apply one would round it."""
    fractions, exponents = np.frexp(sizes)
    significands = np.ldexp(fractions, 53).astype(np.int64)
    unit = int((exponents - 54 + np.frexp(significands & -significands)[1]).min())
    if exponents.max() - unit < 62:
        yield Fraction(2) ** unit
    some, slack = sizes[:: len(sizes) // _DECIMAL_SAMPLES + 1], 2 * float(np.finfo(dtype).eps)
    for decimals in range(1, _MOST_DECIMALS + 1):
        if float(np.median(some / 2)) * slack * 10**decimals > 0.1 or -unit <= decimals:  # any float would pass
            return
        counts = some.clip(0, 1e100) * 10.0**decimals
        if np.mean(np.abs(counts - np.rint(counts)) <= slack * counts) > 0.98:
            tenth = Fraction(1, 10**decimals)
            yield from dict.fromkeys(
                [tenth, Fraction(float(tenth)), Fraction(float(dtype.type(float(tenth)))) or tenth]
            )
            return


def _with_steps(probe: Probe, numbering: Numbering) -> Numbering:
    """Each band's greatest common step. The bands share one if that loses nothing."""
    numbers = fastest(numbers_of)(probe.part, numbering, False)[0].reshape(len(numbering.maps), -1)
    is_present = probe.part.is_present.transpose(2, 0, 1).reshape(numbers.shape)
    firsts = numbers[np.arange(len(numbers)), is_present.argmax(1)] * is_present.any(1)
    distances = np.where(is_present, numbers - firsts[:, None], 0)
    steps = np.gcd.reduce(distances, 1)
    distinct = np.count_nonzero(np.diff(np.sort(distances)), 1)
    shared = np.gcd.reduce(steps) if distinct.sum() >= _SURE_CHANGES else 1
    steps = np.maximum(np.where(distinct >= _SURE_CHANGES, steps, shared), 1)
    return numbering.changed(step=steps, origin=firsts % steps)


def compandings(probe: Probe) -> Iterator[Numbering]:
    """For any floats: from linear over the whole range, to logarithmic over nearly all of it."""
    samples = probe.part.samples
    bands, limits = samples.shape[2], np.finfo(samples.dtype)
    sizes = np.where(probe.part.is_present, patterns_of(samples), 0) & np.uint64((1 << limits.bits - 1) - 1)
    used = int(np.bitwise_or.reduce(sizes, None)) | 1 << limits.nmant
    precision = limits.nmant - ((used & -used).bit_length() - 1)
    exponents = np.sort((sizes >> np.uint64(limits.nmant)).astype(np.int32).reshape(-1, bands).T)
    counts, pooled = np.count_nonzero(exponents, 1), np.sort(exponents[exponents > 0])
    tried = set()
    for share in _LINEAR_SHARES if len(pooled) else ():
        own = exponents[np.arange(bands), -1 - ((1 - share) * counts).astype(np.intp)]
        shared = pooled[int(share * (len(pooled) - 1))]
        # Bands that share an exponent predict each other best, but one far below it would have few bits in its numbers.
        chosen = np.where((abs(own - shared) <= precision // 4) | (counts == 0), shared, own)
        if chosen.tobytes() not in tried:
            tried.add(chosen.tobytes())
            yield Numbering.of(
                bands, kind=COMPANDED, exponent=chosen.clip(1, 2 * limits.maxexp - 2), precision=precision
            )


def tabled(part: Part, probe: Probe, most: int) -> Numbering | None:
    """A table of the distinct values in rising order, if there are at most `most`."""
    seen = np.sort(patterns_of(probe.present))
    if np.count_nonzero(seen[1:] == seen[:-1]) < _REPEATS_FOR_TABLE * len(seen):
        return None
    entries = fastest(distinct_patterns)(part, most)
    if entries is None or not len(entries):
        return None
    entries = entries[np.argsort(values_of(entries, part.samples.dtype), kind="stable")]
    return replace(Numbering.of(part.samples.shape[2], kind=TABLE), entries=entries, slots=fastest(slots_for)(entries))
