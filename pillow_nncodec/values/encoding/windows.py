"""Which 16 bits of each band's numbers to store: a map's `order`, `shift` and `offset`, and what they would cost.

A larger shift leaves bits raw that could have been predicted. A smaller one leaves more residuals outside the window,
as exceptions. Costs are estimates, in bits for each sample that is not missing.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.native.dispatch import fastest
from pillow_nncodec.values.constants import MAX_ORDER, MAX_SHIFT
from pillow_nncodec.values.encoding.constants import UNFIT
from pillow_nncodec.values.encoding.parts import Numbering
from pillow_nncodec.values.encoding.probe import Probe
from pillow_nncodec.values.encoding.survey_vector_kernels import numbers_of

Numbers = NDArray[np.int64]
Costs = NDArray[np.float64]

STORED_BITS = 16
EXCEPTION_BITS = 10  # to say where one is, and how long
_SHIFTS = np.arange(MAX_SHIFT + 1)
_FILTER_GAIN = 1  # bits that the error-bound layer's fitted filters save over plain differences
_FILTER_REACH = 5  # bits below a steep slope, past which they see no more detail
_ORDER_BITS = 0.25  # differences hide some of what those filters would have found
_WORTHWHILE_BITS = 0.15  # for a band to have a shift of its own, which disturbs prediction from the band before


class Windows(NamedTuple):
    order: int
    shifts: Numbers
    offsets: Numbers
    cost: float
    waste: float  # the part of the cost that a wider stored frame would save

    def applied_to(self, numbering: Numbering) -> Numbering:
        return numbering.changed(order=self.order, shift=self.shifts, offset=self.offsets)


class Trial:
    """A numbering, tried on a probe. Arrays are (bands, patches, rows, columns)."""

    def __init__(self, probe: Probe, numbering: Numbering, is_exact: bool) -> None:
        numbers, lacking = fastest(numbers_of)(probe.part, numbering, is_exact)
        shape = len(numbers), -1, probe.patch_height, numbers.shape[2]
        is_present = probe.part.is_present.transpose(2, 0, 1)
        self._numbers: Numbers = numbers.reshape(shape)
        self._is_known = (is_present & (lacking != UNFIT)).reshape(shape)
        present = max(int(np.count_nonzero(is_present)), 1)
        self.unfit_share = float(np.count_nonzero(lacking == UNFIT) / present)
        self.unfit_bits = 8 * probe.part.samples.itemsize + EXCEPTION_BITS
        self._other_bits = lacking[lacking != UNFIT].sum() / present + self.unfit_share * self.unfit_bits

    def best(self, tile_pixels: int, extents: Numbers | None = None) -> Windows:
        """Higher orders are tried while bits are being wasted. `extents` has each band's lowest and highest number."""
        best = last = self.windows(0, tile_pixels, extents)
        for order in range(1, min(MAX_ORDER, self._numbers.shape[3] - 3) + 1):
            if last.waste < _ORDER_BITS or last.order > best.order + 1:
                break
            last = self.windows(order, tile_pixels)
            best = min(best, last, key=lambda windows: windows.cost)
        return best

    def windows(self, order: int, tile_pixels: int, extents: Numbers | None = None) -> Windows:
        residuals, is_known = self._numbers, self._is_known
        for _ in range(order):
            residuals, is_known = residuals[..., 1:] - residuals[..., :-1], is_known[..., 1:] & is_known[..., :-1]
        centres = _medians(residuals, is_known)
        spread = np.where(is_known, residuals - centres[:, None, None, None], np.nan).astype(np.float32)
        (noise, slope), counts = _noise(spread), np.maximum(is_known.sum((1, 2, 3)), 1)
        weights = is_known.sum((2, 3)) / counts[:, None]
        # By band and shift. Rounding to the stored bits is noise too, about a bit's worth after filtering.
        floors = np.where(_SHIFTS, 4.0 ** (_SHIFTS + 1), 0) + 4.0 ** (slope[..., None] - _FILTER_REACH)
        costs = (np.log2(4.0 ** noise[..., None] + floors) / 2 * weights[..., None]).sum(1)
        ideal = (noise * weights).sum(1)
        outside, outside_bits = _outside(spread, counts)
        widest = np.full(len(costs), MAX_SHIFT) if extents is None else full_shifts(extents)
        is_cut = widest[:, None] > _SHIFTS
        costs += is_cut * (
            outside_bits + outside * np.maximum(EXCEPTION_BITS - costs, -outside_bits / (outside + 1e-9))
        )
        costs += is_cut * (widest[:, None] - _SHIFTS).clip(0, 8) * (extents is not None) / 256  # for what was not seen
        shifts = _shared_if_near(costs)
        chosen = costs[np.arange(len(costs)), shifts]
        # After each hole, and in a tile's corner, `order` residuals are large.
        unsure = 1 - is_known.sum() / max(self._is_known[..., order:].sum(), 1) + order * order / tile_pixels
        start_bits = order * _ORDER_BITS + min(unsure, 1) * EXCEPTION_BITS
        shares = counts / counts.sum()
        cost = (chosen * shares).sum() * (1 - self.unfit_share) + start_bits + self._other_bits
        offsets = _offsets(centres, shifts, extents)
        return Windows(order, shifts, offsets, float(cost), float(((chosen - ideal) * shares).sum()))


def full_shifts(extents: Numbers) -> Numbers:
    """The least that leave no number outside."""
    lowest, highest = extents
    spans = np.where(highest < lowest, 0, highest - lowest).view(np.uint64)
    return np.array([max(span.bit_length() - STORED_BITS, 0) for span in spans.tolist()])


def _medians(residuals: Numbers, is_known: NDArray[np.bool_]) -> Numbers:
    ranked = np.sort(np.where(is_known, residuals, np.iinfo(np.int64).max).reshape(len(residuals), -1))
    counts = is_known.sum((1, 2, 3))
    medians: Numbers = np.where(counts, ranked[np.arange(len(ranked)), counts // 2], 0)
    return medians


def _noise(spread: NDArray[np.float32]) -> tuple[Costs, Costs]:
    """By band and patch, the bits that are left by the best of a few differences, and by the best plain one."""
    across = np.diff(spread)
    twice = np.diff(across)
    tried = [spread, across, twice, *(np.diff(each, axis=2) for each in (spread, across, twice))]
    least = np.full(spread.shape[:2], np.inf)
    leasts = []
    for errors in (*tried, np.diff(tried[-1], axis=2)):
        bits = np.log2(1 + 8 * np.abs(errors))  # a normal error's entropy is 3 bits above its mean logarithm
        is_known = bits == bits
        counts = is_known.sum((2, 3))
        means = np.where(is_known, bits, 0).sum((2, 3)) / np.maximum(counts, 1)
        least = np.where((counts > 8) | (errors is spread), np.minimum(least, means), least)
        leasts.append(least)
    return np.maximum(least - _FILTER_GAIN, least / 2), leasts[1]


def _outside(spread: NDArray[np.float32], counts: Numbers) -> tuple[Costs, Costs]:
    """By band and shift: the share of residuals outside a window around their median, and their bits."""
    lengths = np.frexp(np.nan_to_num(spread.reshape(len(spread), -1)))[1].clip(0, 64)
    bins = len(_SHIFTS) + STORED_BITS
    places = lengths + bins * np.arange(len(spread))[:, None]
    shares = np.bincount(places.ravel(), minlength=bins * len(spread)).reshape(-1, bins) / counts[:, None]
    beyond, bits = (each[:, ::-1].cumsum(1)[:, ::-1] for each in (shares, shares * np.arange(bins)))
    # A probe seldom sees the tails, so the last bit inside counts a little too.
    rim = shares[:, STORED_BITS - 1 : -1] / 8
    return beyond[:, STORED_BITS:] + rim, bits[:, STORED_BITS:] + rim * (_SHIFTS + STORED_BITS)


def _shared_if_near(costs: Costs) -> Numbers:
    shared = costs.sum(0).argmin()
    shifts: Numbers = np.where(costs[:, shared] - costs.min(1) < _WORTHWHILE_BITS, shared, costs.argmin(1))
    return shifts


def _offsets(centres: Numbers, shifts: Numbers, extents: Numbers | None) -> Numbers:
    """Around the median, but with no room spent beyond the extents. In Python's integers, which cannot overflow."""
    sizes = [1 << shift + STORED_BITS for shift in shifts.tolist()]
    offsets = [centre - size // 2 for centre, size in zip(centres.tolist(), sizes, strict=True)]
    if extents is not None:
        lowest, highest = extents.tolist()
        if max(highest) - min(lowest) < min(sizes):
            offsets = [min(lowest)] * len(sizes)
        else:
            ends = zip(offsets, sizes, lowest, highest, strict=True)
            offsets = [max(min(offset, high + 1 - size), low) for offset, size, low, high in ends]
    return np.array([offset % (1 << 64) for offset in offsets], np.uint64).view(np.int64)
