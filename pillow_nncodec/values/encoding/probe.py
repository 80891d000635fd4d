"""Small patches from all over a frame, on which the encoder compares its choices."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.sampling import scattered
from pillow_nncodec.values.encoding.parts import Numbering, Part

_PATCH_PIXELS, _PATCH_WIDTH = 80, 20  # room for the highest order of differences, and two more each way
_SAMPLES = 1 << 13
_FEWEST_PATCHES = 12
_TRIAL_BANDS = 6


class Probe:
    def __init__(self, part: Part, patch_height: int) -> None:
        """`part` holds the patches, one below another."""
        self.part, self.patch_height = part, patch_height

    @classmethod
    def of(cls, part: Part) -> "Probe":
        height, width, bands = part.samples.shape
        if is_column := width < min(height, _PATCH_WIDTH // 2):  # V16 then predicts mostly from above
            height, width = width, height
        across = min(width, max(_PATCH_WIDTH, _PATCH_PIXELS // height))
        down = min(height, _PATCH_PIXELS // across)
        count = min(max(_SAMPLES // (bands * across * down), _FEWEST_PATCHES), height * width // (across * down))
        tops, lefts = _corners(height - down + 1, width - across + 1, count if part.mask is None else 8 * count)
        if part.mask is not None:
            middles = tops + down // 2, lefts + across // 2
            is_present = (part.mask[middles[::-1] if is_column else middles] == 0).any(1)
            useful = np.flatnonzero(is_present | ~is_present.any())
            chosen = useful[scattered(len(useful), count)]
            tops, lefts = tops[chosen], lefts[chosen]
        rows = (tops[:, None] + np.arange(down)).reshape(-1, 1)
        columns = lefts.repeat(down)[:, None] + np.arange(across)
        return cls(part.at((columns, rows) if is_column else (rows, columns)), down)

    @cached_property
    def present(self) -> NDArray[Any]:
        """The values of all bands that are not missing."""
        values: NDArray[Any] = self.part.samples[self.part.is_present]
        return values

    def thinned(self, numbering: Numbering) -> tuple["Probe", Numbering]:
        """Both with only a few of the bands."""
        samples, mask, classes = self.part
        bands = scattered(samples.shape[2], _TRIAL_BANDS)
        part = Part(samples[:, :, bands], mask if mask is None or mask.shape[2] == 1 else mask[:, :, bands], classes)
        return Probe(part, self.patch_height), Numbering(numbering.maps[bands], numbering.entries, numbering.slots)


def _corners(rows: int, columns: int, count: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """A Fibonacci lattice, which covers both directions evenly."""
    steps = np.arange(count) + 0.5
    return (steps * (rows / count)).astype(np.intp), (steps * 0.6180339887 % 1 * columns).astype(np.intp)
