"""What all tiles of a frame share: colour eigenvectors, means and quantiser steps."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from construct import GreedyBytes, Struct
from numpy.typing import NDArray

from pillow_nncodec.container.fields import Uvar
from pillow_nncodec.container.frames import FrameHeader
from pillow_nncodec.container.sections import Kind, Section, expect
from pillow_nncodec.entropy.sequence import pack_integers, unpack_integers
from pillow_nncodec.hpca.main.constants import BANDS

EIGENVECTORS = Struct("components" / Uvar, "values" / GreedyBytes)
MODEL_KINDS = (Kind.EIGENVECTORS, Kind.MEANS, Kind.PARAMETERS)
MAX_SHIFT = 24
MAX_PRECISION_DROP = 15
MAX_ROW_SUM = 1 << 16
MAX_STEP = 1 << 19
EVEN_WEIGHT = 16
_STEP_ORIGIN = np.array([0] + [EVEN_WEIGHT] * BANDS)


@dataclass(frozen=True)
class Axes:
    """Band b of a pixel is `means[b] + (eigenvectors[b] . components >> shifts[b])`, kept within the range."""

    eigenvectors: NDArray[np.int32]  # [band][component]
    drops: NDArray[np.int32]  # per component: low bits of its eigenvector that are zero, and not stored
    shifts: NDArray[np.int32]
    means: NDArray[np.int32]
    lowest: int
    highest: int


def build_model(axes: Axes, steps: NDArray[np.int32]) -> list[Section]:
    """`steps` has a row for each component: its step, then a weight for each frequency band."""
    stored = np.diff(axes.eigenvectors >> axes.drops, axis=0, prepend=0).T
    values = np.concatenate([np.diff(axes.shifts, prepend=0), np.diff(axes.drops, prepend=0), stored.ravel()])
    return [
        Section(Kind.EIGENVECTORS, EIGENVECTORS.build({"components": len(steps), "values": pack_integers(values)})),
        Section(Kind.MEANS, pack_integers(np.diff([axes.lowest, axes.highest, *axes.means], prepend=0))),
        Section(Kind.PARAMETERS, pack_integers(np.diff(steps, axis=0, prepend=_STEP_ORIGIN[None]))),
    ]


def parse_model(frame: FrameHeader, model: Sequence[Section], offset: int) -> tuple[Axes, NDArray[np.int32]]:
    vectors, means, parameters = expect(model, MODEL_KINDS, offset)
    bands = frame.bands - frame.colour.has_alpha
    fields = vectors.parse(EIGENVECTORS, "H3")
    components = fields.components
    if not 1 <= components <= bands:
        raise vectors.malformed(f"{components} components for {bands} bands", "H4")
    values = unpack_integers(fields["values"], bands + components + components * bands)
    shifts, drops = values[:bands].cumsum(dtype=np.int64), values[bands : bands + components].cumsum(dtype=np.int64)
    if not (_within(shifts, 0, MAX_SHIFT) and _within(drops, 0, MAX_PRECISION_DROP)):
        raise vectors.malformed("a shift is out of range", "H5")
    eigenvectors = values[bands + components :].reshape(components, bands).cumsum(axis=1, dtype=np.int64).T << drops
    if np.abs(eigenvectors).sum(axis=1, dtype=np.float64).max() > MAX_ROW_SUM:
        raise vectors.malformed("the eigenvectors are too long", "H6")

    levels = unpack_integers(means.payload, 2 + bands).cumsum(dtype=np.int64)
    lowest, highest = int(levels[0]), int(levels[1])
    limits = np.iinfo(frame.dtype)
    if not (limits.min <= lowest <= highest <= limits.max and _within(levels, lowest, highest)):
        raise means.malformed("the range or a mean is out of bounds", "H7")

    steps = unpack_integers(parameters.payload, components * (1 + BANDS)).reshape(components, -1)
    wide_steps = steps.cumsum(axis=0, dtype=np.int64) + _STEP_ORIGIN
    if not (_within(wide_steps[:, 0], 1, MAX_STEP) and _within(wide_steps[:, 1:], 1, 255)):
        raise parameters.malformed("a step or a weight is out of range", "H8")
    narrow = [np.ascontiguousarray(array, np.int32) for array in (eigenvectors, drops, shifts, levels[2:], wide_steps)]
    return Axes(narrow[0], narrow[1], narrow[2], narrow[3], lowest, highest), narrow[4]


def _within(values: NDArray[np.int64], low: int, high: int) -> bool:
    return bool(low <= values.min() and values.max() <= high)
