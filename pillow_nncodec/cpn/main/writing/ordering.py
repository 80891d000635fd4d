"""The order in which the encoder stores a table's entries. Any will do, but short steps cost less."""

import numpy as np

from pillow_nncodec.cpn.main.tables.pixel_keys import Entries
from pillow_nncodec.cpn.main.tables.table import ColourSpace, Table
from pillow_nncodec.cpn.main.writing.writing_vector_kernels import chain_entries
from pillow_nncodec.native.dispatch import fastest

_chain_entries = fastest(chain_entries)
_WINDOW = 2048  # entries among which the next is sought; a power of two


def storage_order(entries: Entries, space: ColourSpace) -> Entries:
    count, bands = entries.shape
    if bands == 1 or count < 2:
        return np.sort(entries, axis=0)
    if count > _WINDOW:  # so that the window holds similar colours
        entries = Table.of(entries, space).entries
    # The bands as N14 codes them, up to a constant: green and blue relative to the band before.
    coded = np.zeros((4, count), np.int32)
    coded[:bands] = entries.T
    if bands >= 3:
        coded[1:3] = np.diff(coded[:3], axis=0)
    order = np.arange(count, dtype=np.int32)
    _chain_entries(coded, order, count, _WINDOW)
    return entries[order]
