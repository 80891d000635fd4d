"""A chunk of any rank as one picture, and back. Stored arrays depend on these rules, so they never change."""

from collections.abc import Sequence
from math import prod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.picture import Samples


class Folding(NamedTuple):
    chunk_shape: tuple[int, ...]  # of rank 2 or more
    order: tuple[int, ...]  # the axes that are stacked as rows, the rows, the columns, and those that are bands
    picture_shape: tuple[int, int, int]

    def fold(self, chunk: NDArray[Any]) -> Samples:
        return chunk.reshape(self.chunk_shape).transpose(self.order).reshape(self.picture_shape)

    def unfold(self, samples: Samples) -> NDArray[Any]:
        return samples.reshape([self.chunk_shape[axis] for axis in self.order]).transpose(np.argsort(self.order))


def plan_folding(shape: Sequence[int], image_axes: Sequence[int] | None, max_bands: int) -> Folding:
    """The axes outside the image become bands, from the last one back while they fit, and otherwise more rows."""
    if image_axes and not (
        all(-len(shape) <= axis < len(shape) for axis in image_axes) and (image_axes[0] - image_axes[1]) % len(shape)
    ):
        raise ValueError(f"image_axes={tuple(image_axes)} does not name two of the array's {len(shape)} axes")
    shape = (1,) * (2 - len(shape)) + tuple(shape)
    rows, columns = (axis % len(shape) for axis in image_axes or _likeliest_image_axes(shape))
    stacked = [axis for axis in range(len(shape)) if axis not in (rows, columns)]
    banded: list[int] = []
    bands = 1
    while stacked and bands * shape[stacked[-1]] <= max_bands:
        bands *= shape[stacked[-1]]
        banded.insert(0, stacked.pop())
    height = prod(shape) // (shape[columns] * bands)
    return Folding(shape, (*stacked, rows, columns, *banded), (height, shape[columns], bands))


def _likeliest_image_axes(shape: Sequence[int]) -> tuple[int, int]:
    """The neighbouring axes with the longest short side; then the squarest; then the last."""
    first = max(range(len(shape) - 1), key=lambda at: (min(shape[at : at + 2]), -max(shape[at : at + 2]), at))
    return first, first + 1
