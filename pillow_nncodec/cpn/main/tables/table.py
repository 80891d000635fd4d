"""The Grossberg table: entries in the order of their tree's leaves, and where each lies in colour space."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.cpn.main.tables.pixel_keys import Entries, Indexer, Keys, entries_of, keys_of
from pillow_nncodec.cpn.main.tables.table_kernels import find_leaves, grow_tree
from pillow_nncodec.picture import Colour, Samples

# From red, green, blue and alpha to brightness, two colour differences and alpha: near four times a rotation.
_AXES = np.array([[7, 9, 5, 0], [7, 0, -10, 0], [7, -9, 5, 0], [0, 0, 0, 12]], np.int32)
_ORIGIN = 1 << 20  # keeps every coordinate positive
_SPREAD_BANDS = {1: (0, 0, 0), 2: (0, 0, 0, 1), 3: (0, 1, 2), 4: (0, 1, 2, 3)}
_FORK_FIELDS = 6


def unsigned(entries: Entries) -> NDArray[np.int32]:
    """Samples counted from the least value of their type."""
    return entries.astype(np.int32) + (32768 if entries.dtype == np.int16 else 0)


def tree_of(points: NDArray[np.int32]) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """The forks, and each leaf's row of `points`."""
    order = np.arange(len(points), dtype=np.int32)
    forks = np.zeros((len(points), _FORK_FIELDS), np.int32)
    grow_tree(points, len(points), order, np.empty_like(order), forks)
    return forks, order


class ColourSpace(NamedTuple):
    colour: Colour
    palette: NDArray[np.uint8] | None

    def points(self, entries: Entries) -> NDArray[np.int32]:
        values = unsigned(entries)
        if self.palette is not None:
            shown = self.palette[np.minimum(values[:, 0], len(self.palette) - 1)].astype(np.int32)
            if self.colour.has_alpha:
                shown[:, 3] = values[:, 1]
            values = shown
        elif self.colour == Colour.BILEVEL:
            values *= 255
        values = values[:, _SPREAD_BANDS[values.shape[1]]]
        points: NDArray[np.int32] = np.ascontiguousarray(values @ _AXES[: values.shape[1]] + _ORIGIN >> 1)
        return points


class Table:
    def __init__(self, entries: Entries, space: ColourSpace) -> None:
        points = space.points(entries)
        self.space = space
        self.forks, order = tree_of(points)
        self.entries = entries[order]
        self.points = points[order]
        self.levels = self.points[:, 0] + self.points[:, 3]
        self.keys = keys_of(self.entries)

    def __len__(self) -> int:
        return len(self.keys)

    def indexer(self) -> Indexer:
        """For pixels that are all in the table."""
        return Indexer(self.keys, np.arange(len(self)))

    def likely_indices(self, samples: Samples, distinct: Keys) -> NDArray[np.uint16]:
        """Each pixel's own entry, or the leaf that the thresholds lead it to. `distinct` lists the pixels."""
        leaves = np.empty(len(distinct), np.uint16)
        find_leaves(self.forks, len(self), self.space.points(entries_of(distinct, samples)), len(distinct), leaves)
        return Indexer(np.concatenate([self.keys, distinct]), np.concatenate([np.arange(len(self)), leaves]))(samples)
