"""What all tiles of a frame share: colour eigenvectors, means and quantiser steps."""

from dataclasses import dataclass
from itertools import accumulate

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pillow_nncodec.container.frames import FrameHeader
from pillow_nncodec.container.sections import Kind, Section
from pillow_nncodec.entropy.sequence import pack_integers, unpack_integers
from pillow_nncodec.hpca.main.constants import FREQUENCY_BANDS

FEW_BANDS = 4  # even a single pixel may have this many components
MAX_SHIFT = 24
MAX_PRECISION_DROP = 15
MAX_ROW_SUM = 1 << 16
MAX_STEP = 1 << 19
EVEN_WEIGHT = 16
_STEP_ORIGIN = np.array([0] + [EVEN_WEIGHT] * FREQUENCY_BANDS)


@dataclass(frozen=True)
class Axes:
    """Band b of a pixel is `means[b] + (eigenvectors[b] . components >> shifts[b])`, kept within the range."""

    eigenvectors: NDArray[np.int32]  # [band][component]
    drops: NDArray[np.int32]  # per component: low bits of its eigenvector that are zero, and not stored
    shifts: NDArray[np.int32]
    means: NDArray[np.int32]
    lowest: int
    highest: int


def build_model(axes: Axes, steps: NDArray[np.int32]) -> Section:
    """`steps` has a row for each component: its step, then a weight for each frequency band."""
    levels = np.concatenate([[axes.lowest, axes.highest], axes.means])
    parts = [np.array([len(steps)]), *map(_differences, (axes.shifts, axes.drops, levels))]
    parts += [_differences(steps - _STEP_ORIGIN).ravel(), _differences(axes.eigenvectors >> axes.drops).T.ravel()]
    return Section(Kind.PARAMETERS, pack_integers(np.concatenate(parts)))


def parse_model(frame: FrameHeader, section: Section) -> tuple[Axes, NDArray[np.int32]]:
    bands = frame.bands - frame.colour.has_alpha
    components = int(unpack_integers(section.payload, 1)[0])
    most = min(bands, max(frame.grid.width * frame.grid.height, FEW_BANDS))
    if not 1 <= components <= most:
        raise section.malformed(f"{components} components, where the frame can have 1 to {most}", "H4")
    ends = list(accumulate([1, bands, components, 2 + bands, components * (1 + FREQUENCY_BANDS), components * bands]))
    values = unpack_integers(section.payload, ends[-1])
    # These series are nearly always short, and then lists are several times quicker than arrays.
    short = values[: ends[3]].tolist()
    shifts, drops, (lowest, highest, *means) = (list(accumulate(short[ends[n] : ends[n + 1]])) for n in range(3))
    if min(shifts + drops) < 0 or max(shifts) > MAX_SHIFT or max(drops) > MAX_PRECISION_DROP:
        raise section.malformed("a shift is out of range", "H5")
    limits = np.iinfo(frame.dtype)
    if not (limits.min <= lowest <= min(means) and max(means) <= highest <= limits.max):
        raise section.malformed("the range or a mean is out of bounds", "H6")
    steps = values[ends[3] : ends[4]].reshape(components, -1).cumsum(axis=0, dtype=np.int64) + _STEP_ORIGIN
    if any(min(row) < 1 or row[0] > MAX_STEP or max(row[1:]) > 255 for row in steps.tolist()):
        raise section.malformed("a step or a weight is out of range", "H7")
    eigenvectors = values[ends[4] :].reshape(components, bands).cumsum(axis=1, dtype=np.int64).T << drops
    if np.abs(eigenvectors).sum(axis=1, dtype=np.float64).max() > MAX_ROW_SUM:
        raise section.malformed("the eigenvectors are too long", "H8")
    axes = Axes(_narrow(eigenvectors), _narrow(drops), _narrow(shifts), _narrow(means), lowest, highest)
    return axes, _narrow(steps)


def _narrow(values: ArrayLike) -> NDArray[np.int32]:
    return np.ascontiguousarray(values, np.int32)


def _differences(series: NDArray[np.integer]) -> NDArray[np.integer]:
    """Along the first axis, with the first value as it is."""
    changes = series.copy()
    changes[1:] -= series[:-1]
    return changes
