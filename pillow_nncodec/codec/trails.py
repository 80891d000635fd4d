"""An edge rings into its surroundings. Once it has gone that ringing is a trail, unless it is coded again too."""

from collections.abc import Sequence

import numpy as np

from pillow_nncodec.codec.covering import CELL, Mask, cells_of
from pillow_nncodec.codec.trail_kernels import invented_and_true_detail
from pillow_nncodec.container.regions import Move
from pillow_nncodec.picture import Picture, Samples

# Invented detail shows if its mean square is above the first, and this share of the true detail besides.
_FAINT, _MASKED = 0.75, 0.25
# Where so many cells show some, the edge of every patch shows too. On a coarse grid those look like any other blocks.
_COARSE_SHARE, _COARSE_CELLS = 0.25, 4


def with_trails(changed: Mask, moves: Sequence[Move], picture: Picture, decoded: Samples, reach: int) -> Mask:
    """Also marks the ringing that adjoins a change, up to `reach` pixels. `decoded` is the frame before, moved."""
    cells, steps = cells_of(changed), reach // CELL
    near = _spread(cells, steps)
    if moves:  # what has moved was not coded beside the changes outside it, such as the edge of a scrolled page
        moved = np.zeros_like(changed)
        for move in moves:
            moved[move.target.slices] = True
        near &= cells_of(~moved) | _spread(cells_of(changed & moved), steps)
    wanted, shown = map(np.ascontiguousarray, (picture.samples, decoded))
    invented, true = invented_and_true_detail(wanted, shown, np.flatnonzero(near), CELL, picture.colour.has_alpha)
    rings = near.copy()
    rings[near] = invented > _FAINT + _MASKED * true
    for _ in range(steps):
        cells |= _spread(cells, 1) & rings
    side, unchanged = CELL, near & ~cells_of(changed)
    if np.count_nonzero(rings & unchanged) > _COARSE_SHARE * np.count_nonzero(unchanged):
        side *= _COARSE_CELLS
        for axis in (0, 1):
            cells = np.logical_or.reduceat(cells, range(0, cells.shape[axis], _COARSE_CELLS), axis)
    else:
        cells &= rings
    return changed | cells.repeat(side, axis=1)[:, : picture.width].repeat(side, axis=0)[: picture.height]


def _spread(cells: Mask, steps: int) -> Mask:
    cells = cells.copy()
    for view in (cells, cells.T):
        for _ in range(steps):
            view[1:] |= view[:-1]
            view[:-1] |= view[1:]
    return cells
