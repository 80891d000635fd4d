"""A numbering with its windows, chosen from the extents of the whole frame's numbers."""

from typing import Any, NamedTuple

import numpy as np

from pillow_nncodec.bound.encoder import choose_grid
from pillow_nncodec.native.dispatch import fastest
from pillow_nncodec.parallel import map_threads
from pillow_nncodec.values.encoding.parts import Numbering, Part, Words, patterns_of
from pillow_nncodec.values.encoding.probe import Probe
from pillow_nncodec.values.encoding.survey_vector_kernels import number_extents
from pillow_nncodec.values.encoding.windows import Numbers, full_shifts

_COMMON_SHARE = 0.03  # of the samples; the raw bits of fewer cost less than a mask would in time
_MOST_COMMON = 3


class Plan(NamedTuple):
    numbering: Numbering
    stored_type: np.dtype[Any]


def extents_of(part: Part, numbering: Numbering, is_exact: bool, threads: int | None) -> tuple[Numbers, int]:
    """Each band's lowest and highest number, and how many samples the numbering cannot give if it must be exact."""
    kernel, boxes = fastest(number_extents), choose_grid(*part.samples.shape).boxes()
    found = np.array(map_threads(lambda box: kernel(part.at(box.slices), numbering, is_exact), boxes, threads))
    return np.array([found[:, 0].min(0), found[:, 1].max(0)]), int(found[:, 2].sum())


def plain_plan(numbering: Numbering, extents: Numbers, dtype: np.dtype[Any]) -> Plan | None:
    """If every band's numbers fit the stored frame. They stay as they are if they can."""
    if full_shifts(extents).any():
        return None
    lowest, highest = int(extents[0].min()), int(extents[1].max())
    is_deep = dtype.itemsize == 2 and dtype.kind != "f"  # a lossy profile is to see such samples as they are
    stored_type = np.dtype(np.uint16 if is_deep or highest - lowest > 255 else np.uint8)
    top = 256**stored_type.itemsize - 1
    if lowest >= 0 and highest <= top:
        return Plan(numbering, stored_type)
    own = np.where(extents[0] <= extents[1], extents[0], lowest)
    return Plan(numbering.changed(offset=lowest if highest - lowest <= top else own), stored_type)


def tile_pixels(part: Part) -> int:
    grid = choose_grid(*part.samples.shape)
    return grid.tile_width * grid.tile_height


def common_patterns(probe: Probe) -> Words:
    """Values so common that, where samples have raw bits, they are cheaper in the mask."""
    patterns, counts = np.unique(patterns_of(probe.present), return_counts=True)
    commonest = np.argsort(-counts, kind="stable")[:_MOST_COMMON]
    common: Words = patterns[commonest[counts[commonest] > max(_COMMON_SHARE * counts.sum(), 8)]]
    return common
