"""What a tile takes from the previous frame: its indices, and perhaps its colours."""

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.cpn.main.layout import MAX_ENTRIES
from pillow_nncodec.cpn.main.tables.pixel_keys import Entries, distinct_keys, entries_of, keys_of
from pillow_nncodec.cpn.main.tables.table import ColourSpace, Table
from pillow_nncodec.picture import Samples


def refer_to(
    previous: Samples, entries: Entries, space: ColourSpace, inheriting: bool
) -> tuple[Table, NDArray[np.uint16]] | None:
    """The tile's table and the previous tile's indices in it, or None if there are too many colours."""
    distinct = distinct_keys(previous, MAX_ENTRIES - inheriting * len(entries))
    if distinct is None:
        return None
    if inheriting:
        table = Table(entries_of(np.concatenate([distinct, keys_of(entries)]), previous), space)
        return table, table.indices_of(previous)
    table = Table(entries, space)
    return table, table.likely_indices(previous, distinct)
