"""A few boxes that cover the marked pixels, and not many others."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.picture import Box

Mask: TypeAlias = NDArray[np.bool_]

CELL = 8  # pixels a side, between which cuts are made
_MOST_CUTS = 5  # one within the other, so there are at most 32 boxes


def bounding_box(mask: Mask) -> Box | None:
    rows = np.asarray(mask.any(axis=1)).nonzero()[0]
    if not len(rows):
        return None
    top, bottom = int(rows[0]), int(rows[-1]) + 1
    columns = np.asarray(mask[top:bottom].any(axis=0)).nonzero()[0]
    return Box(int(columns[0]), top, int(columns[-1]) + 1, bottom)


def cover(mask: Mask, overhead: int, share: float) -> list[Box]:
    """Each further box counts as `overhead` pixels, and a cut must leave at most this share of the area."""
    if (whole := bounding_box(mask)) is None or whole.area <= 2 * overhead:
        return [whole] if whole else []
    cells = cells_of(mask[whole.slices])
    parts = _cut(cells, Box(0, 0, *cells.shape[::-1]), overhead / CELL**2, share, _MOST_CUTS)
    boxes = (Box(*(CELL * side for side in part)).moved(whole.left, whole.top) for part in parts)
    return [_tightened(mask, box) for box in boxes]


def cells_of(mask: Mask) -> Mask:
    """Whether each cell has a mark. Its eight bytes in a row are taken as one word."""
    height, width = (-(-side // CELL) for side in mask.shape)
    padded = np.zeros((height * CELL, width * CELL), bool)
    padded[: mask.shape[0], : mask.shape[1]] = mask
    return np.asarray(np.bitwise_or.reduce(padded.view(np.uint64).reshape(height, CELL, width), axis=1) != 0)


def _tightened(mask: Mask, box: Box) -> Box:
    inner = bounding_box(mask[box.slices])
    assert inner
    return inner.moved(box.left, box.top)


def _cut(cells: Mask, box: Box, overhead: float, share: float, cuts: int) -> list[Box]:
    """`box` has a mark on each of its sides."""
    inside = cells[box.slices]
    if not cuts or np.count_nonzero(inside) + overhead >= share * box.area:
        return [box]
    (by_rows, row), (by_columns, column) = _best_cut(inside), _best_cut(inside.T)
    if min(by_rows, by_columns) + overhead >= box.area:  # no one cut helps a ring, but its halves can be cut
        by_rows, by_columns = box.shape[::-1]
        row, column = (side // 2 for side in box.shape)
    if by_rows <= by_columns:
        halves = box._replace(bottom=box.top + row), box._replace(top=box.top + row)
    else:
        halves = box._replace(right=box.left + column), box._replace(left=box.left + column)
    parts = [part for half in halves for part in _cut(cells, _tightened(cells, half), overhead, share, cuts - 1)]
    return parts if sum(part.area + overhead for part in parts) - overhead < share * box.area else [box]


def _best_cut(cells: Mask) -> tuple[int, int]:
    """The least area that two boxes take, one above the other, and the row at which they part."""
    height, width = cells.shape
    if height == 1:
        return 2 * width, 0
    is_marked, rows = np.asarray(cells.any(axis=1)), np.arange(1, height + 1)
    margins = np.where(is_marked, [cells.argmax(axis=1), cells[:, ::-1].argmax(axis=1)], width)
    above, below = (
        (width - np.minimum.accumulate(margins[:, ::way], axis=1).sum(axis=0))
        * np.maximum.accumulate(rows * is_marked[::way])
        for way in (1, -1)
    )
    areas = above[:-1] + below[-2::-1]
    return int(areas.min()), int(areas.argmin()) + 1
