"""The values that mark a sample as missing: `nodata`, and extremes that stand apart. Arrays may have any rank."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.options import nodata_in
from pillow_nncodec.sampling import scattered

_SLAB = 1 << 20  # samples at a time
_SURVEYED = 4096
_MOST_COMMON, _MOST_APART = 4, 64  # values at each end: several marks, or more if they are rare, as hot pixels are
_MOST_MARKS = 128  # each costs a decoder a comparison for every sample
_NEIGHBOURS = 16  # the values further in, whose steps show how sparse the data's own tail is
_REPEATED = 4  # samples
# A gap, in those steps. The last of a normal or exponential tail is this far out once in several hundred arrays.
_LONE_GAP, _REPEATED_GAP = 16, 4
# The most gaps in the range of the other values. Floats crowd near zero, where any gap is many steps.
_LONE_RANGE, _REPEATED_RANGE, _CLEAR_RANGE = 16, 100, 4096
_FEW_BANDS = 16  # these may be unlike quantities; more are slices of one


def marks_of(array: NDArray[Any], nodata: float | None = None) -> tuple[float, ...]:
    """The finite values to keep in place. A short third and last axis is taken for bands, each judged alone too."""
    marks = [] if nodata is None else [nodata_in(array.dtype, nodata)]
    marks = [mark for mark in marks if np.isfinite(float(mark))]
    if array.itemsize > 1 and array.size:
        marks += _apart(array, marks)
        if array.ndim == 3 and 1 < array.shape[2] <= _FEW_BANDS:
            for band in range(array.shape[2]):
                marks += _apart(array[:, :, band], marks)
    return tuple(marks[:_MOST_MARKS])


def extent(array: NDArray[Any], marks: Sequence[float] = ()) -> tuple[float, float]:
    """The lowest and highest values that are not missing, or zeros if all are."""
    kept = (present(slab, marks) for slab in _slabs(array))
    ends = [end.item() for values in kept if values.size for end in (values.min(), values.max())]
    return min(ends, default=0), max(ends, default=0)


def _apart(array: NDArray[Any], marks: Sequence[float]) -> list[float]:
    values, counts = _tails(array, marks)
    if len(values) < 2:
        return []
    middle = len(values) // 2
    low = _leading_apart(values, counts, values[max(len(values) - 1 - _MOST_APART, middle)])  # short of any high marks
    high = _leading_apart(values[low:][::-1], counts[low:][::-1], values[low])
    if array.dtype.kind == "i" and values[0] == np.iinfo(array.dtype).min and counts[0] >= _REPEATED:
        low = max(low, 1)  # data that is packed to fill its type leaves no gap above this mark
    return values[:low] + values[len(values) - high :]


def _leading_apart(values: list[float], counts: list[int], far_end: float) -> int:
    """How many of the first values lie beyond a gap. They come in order, from one end."""
    for count in range(min(_MOST_APART, len(values) // 2), 0, -1):
        gap, others = abs(values[count] - values[count - 1]), abs(far_end - values[count])
        is_repeated = count == 1 and counts[0] >= _REPEATED
        # A tail often has a few values that lie together, so a group must be further out than one value.
        if gap <= others / (_CLEAR_RANGE if is_repeated else _LONE_RANGE if count == 1 else 1):
            continue
        if count > _MOST_COMMON and median(counts[:count]) >= _REPEATED:
            continue
        steps = [abs(b - a) for a, b in pairwise(values[count : count + _NEIGHBOURS + 1])] or [0]
        is_apart = gap > _LONE_GAP * max(steps)
        if is_repeated and gap > others / _REPEATED_RANGE:
            is_heaped = counts[0] > 2 * median(counts[1 : 1 + _NEIGHBOURS])
            is_apart = gap > _REPEATED_GAP * (median(steps) if is_heaped else max(steps))
        if is_apart:
            return count
    return 0


def _tails(array: NDArray[Any], marks: Sequence[float]) -> tuple[list[float], list[int]]:
    """The lowest and the highest distinct values, in rising order, and how often each occurs."""
    length = _MOST_APART + _NEIGHBOURS + 1
    seen = np.unique(present(array[np.unravel_index(scattered(array.size, _SURVEYED), array.shape)], marks))
    values, counts = np.empty(0, array.dtype), np.empty(0, np.intp)
    for slab in _slabs(array):
        if len(seen) >= 2 * length:
            slab = slab[(slab <= seen[length - 1]) | (slab >= seen[-length])]
        found, times = np.unique(present(slab, marks), return_counts=True)
        values, places = np.unique(np.concatenate([values, found]), return_inverse=True)
        counts = np.bincount(places, np.concatenate([counts, times])).astype(np.intp)
        middle = slice(length, max(len(values) - length, length))
        values, counts = np.delete(values, middle), np.delete(counts, middle)
        seen = values if len(seen) < 2 * length else seen
    return values.tolist(), counts.tolist()


def present(values: NDArray[Any], marks: Sequence[float]) -> NDArray[Any]:
    tests = [values != values.dtype.type(mark) for mark in marks]
    if values.dtype.kind == "f":
        tests.append(np.isfinite(values))
    if all(test.all() for test in tests):
        return values
    kept: NDArray[Any] = values[np.logical_and.reduce(tests)]
    return kept


def _slabs(array: NDArray[Any]) -> Iterator[NDArray[Any]]:
    """Views that cover the array, small enough for any copy to be cheap."""
    array = array.transpose(np.argsort(np.abs(array.strides))[::-1])
    if array.size <= _SLAB:
        yield array
    elif rows := _SLAB // (array.size // len(array)):
        yield from (array[top : top + rows] for top in range(0, len(array), rows))
    else:
        for part in array:
            yield from _slabs(part)
