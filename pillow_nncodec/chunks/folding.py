"""A chunk as one picture with no array section, and back. Stored arrays depend on these rules, so they never change."""

from collections.abc import Sequence
from functools import lru_cache
from math import prod
from typing import Any, NamedTuple

from numpy.typing import NDArray

from pillow_nncodec.container.array import checked_axes
from pillow_nncodec.limits import size_complaint
from pillow_nncodec.picture import Samples

_MAX_BANDS = {"CPN": 4, "HPCA": 4096}


class Folding(NamedTuple):
    chunk_shape: tuple[int, ...]  # of rank 2 or more
    order: tuple[int, ...]  # the axes that are stacked as rows, the rows, the columns, and those that are bands
    picture_shape: tuple[int, int, int]
    rows: int  # of one slice

    @property
    def is_plain(self) -> bool:
        """No slices are stacked as rows, where they could not help each other. Such chunks are still read."""
        height, width, bands = self.picture_shape
        return height == self.rows and not size_complaint(width, height, bands)

    def fold(self, chunk: NDArray[Any]) -> Samples:
        return chunk.reshape(self.chunk_shape).transpose(self.order).reshape(self.picture_shape)

    def unfold(self, samples: Samples) -> NDArray[Any]:
        back = sorted(range(len(self.order)), key=self.order.__getitem__)
        return samples.reshape([self.chunk_shape[axis] for axis in self.order]).transpose(back)


def image_axes_of(shape: Sequence[int], image_axes: Sequence[int] | None) -> tuple[int, int]:
    """Counted from 0, in the shape made up to rank 2."""
    if image_axes:
        return checked_axes(image_axes, len(shape))
    return _likeliest_image_axes(at_least_2d(shape))


def at_least_2d(shape: Sequence[int]) -> tuple[int, ...]:
    return (1,) * (2 - len(shape)) + tuple(shape)


@lru_cache(64)  # the chunks of an array share one
def plan_folding(shape: tuple[int, ...], image_axes: tuple[int, int] | None, format: str) -> Folding:
    """The axes outside the image become bands, from the last one back while they fit, and otherwise more rows."""
    shape, (rows, columns), max_bands = at_least_2d(shape), image_axes_of(shape, image_axes), _MAX_BANDS[format]
    stacked = [axis for axis in range(len(shape)) if axis not in (rows, columns)]
    banded: list[int] = []
    bands = 1
    while stacked and bands * shape[stacked[-1]] <= max_bands:
        bands *= shape[stacked[-1]]
        banded.insert(0, stacked.pop())
    height = prod(shape) // (shape[columns] * bands)
    return Folding(shape, (*stacked, rows, columns, *banded), (height, shape[columns], bands), shape[rows])


def _likeliest_image_axes(shape: Sequence[int]) -> tuple[int, int]:
    """The neighbouring axes with the longest short side; then the squarest; then the last."""
    first = max(range(len(shape) - 1), key=lambda at: (min(shape[at : at + 2]), -max(shape[at : at + 2]), at))
    return first, first + 1
