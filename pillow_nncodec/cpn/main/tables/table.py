"""The Grossberg table: entries in the order of their tree's leaves, and where each lies in colour space."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.cpn.main.layout import NODE_BYTES
from pillow_nncodec.cpn.main.tables.pixel_keys import Entries, Indexer, Keys, entries_of, keys_of
from pillow_nncodec.cpn.main.tables.table_kernels import find_leaves, grow_tree
from pillow_nncodec.picture import Colour, Samples

# From red, green, blue and alpha to brightness, two colour differences and alpha: near twelve times a rotation.
_AXES = np.array([[7, 9, 5, 0], [7, 0, -10, 0], [7, -9, 5, 0], [0, 0, 0, 12]], np.int32)
_GREY = _AXES[:3].sum(axis=0, dtype=np.int32)
_AXES_OF_BANDS = {1: _GREY[None], 2: np.stack([_GREY, _AXES[3]]), 3: _AXES[:3], 4: _AXES}


def unsigned(entries: Entries) -> NDArray[np.int32]:
    """Samples counted from the least value of their type."""
    values = entries.astype(np.int32)
    return values + 32768 if entries.dtype == np.int16 else values


class ColourSpace(NamedTuple):
    colour: Colour
    palette: NDArray[np.uint8] | None

    def positions(self, entries: Entries) -> NDArray[np.int32]:
        values = unsigned(entries)
        if self.palette is not None:
            shown = self.palette.take(values[:, 0], axis=0, mode="clip").astype(np.int32)
            if self.colour.has_alpha:
                shown[:, 3] = values[:, 1]
            values = shown
        elif self.colour == Colour.BILEVEL:
            values *= 255
        positions: NDArray[np.int32] = values.dot(_AXES_OF_BANDS[values.shape[1]])
        return positions


class Table:
    def __init__(self, entries: Entries, space: ColourSpace) -> None:
        count = len(entries)
        self._space = space
        self._origin = np.empty(4, np.int32)
        self.nodes = np.empty((count, NODE_BYTES), np.uint8)
        self.points, self.levels = np.empty((count, 4), np.int16), np.empty(count, np.int16)
        orders = np.empty((2, count), np.int32)
        self._shift = grow_tree(self, space.positions(entries), count, orders, self._origin)
        self.entries: Entries = entries.take(orders[0], axis=0)
        self.keys = keys_of(self.entries)

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def indices_of(self) -> Indexer:
        """For pixels that are all in the table."""
        return Indexer(self.keys, np.arange(len(self)))

    def likely_indices(self, samples: Samples, distinct: Keys) -> NDArray[np.uint16]:
        """Each pixel's own entry, or the leaf that the thresholds lead it to. `distinct` lists the pixels."""
        points = self._space.positions(entries_of(distinct, samples)) - self._origin >> self._shift
        leaves = np.empty(len(distinct), np.uint16)
        find_leaves(self.nodes, len(self), points, len(distinct), leaves)
        return Indexer(np.concatenate([self.keys, distinct]), np.concatenate([np.arange(len(self)), leaves]))(samples)
