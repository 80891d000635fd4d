"""The encoder's handle on a table: entries in the order of their tree's leaves."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.cpn.main.tables.pixel_keys import KEY, Entries, Indexer, entries_of, keys_of
from pillow_nncodec.cpn.main.tables.table_kernels import index_previous, new_inherited_table, new_table, table_keys
from pillow_nncodec.picture import Colour, Samples


class ColourSpace:
    """What places an entry among the colours, besides its own bands and type."""

    def __init__(self, colour: Colour, palette: NDArray[np.uint8] | None) -> None:
        self.colour, self.palette = colour, None if palette is None else np.ascontiguousarray(palette)


class Table:
    def __init__(self, memory: NDArray[np.uint8], like: Entries) -> None:
        self.memory, self.keys = memory, table_keys(memory).view(KEY)
        self.entries: Entries = entries_of(self.keys, like)

    @classmethod
    def of(cls, entries: Entries, space: ColourSpace) -> "Table":
        return cls(new_table(space, entries, keys_of(entries)), entries)

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def indices_of(self) -> Indexer:
        """For pixels that are all in the table."""
        return Indexer(self.keys, np.arange(len(self)))


def refer_to(
    previous: Samples, entries: Entries, space: ColourSpace, inheriting: bool
) -> tuple[Table, NDArray[np.uint16]] | None:
    """The tile's table and the indices of the frame before in it, or None if there are too many colours."""
    indices = np.empty(previous.shape[:2], np.uint16)
    if inheriting:
        memory = new_inherited_table(space, keys_of(entries), previous, indices)
        return None if memory is None else (Table(memory, entries), indices)
    table = Table.of(entries, space)
    return (table, indices) if index_previous(space, table.memory, previous, indices) else None
