"""A tile's indices as a section, and what sections cost."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.container.sections import Kind, Section
from pillow_nncodec.cpn.main.model.coding_kernels import write_indices, write_uniform
from pillow_nncodec.cpn.main.model.memory import TileMemory
from pillow_nncodec.cpn.main.tables.table import Table
from pillow_nncodec.picture import Grid
from pillow_nncodec.profile import Coded

_Indices = NDArray[np.uint16]
_WORTH_MODELLING = 0.98  # of the size under UNIFORM, which decodes many times faster


def indices_section(write: Callable[[NDArray[np.uint8]], int], pixels: int) -> Section:
    """`write` starts afresh each time, and returns the length used or -1 if it ran out of room."""
    stream = np.empty(3 * pixels + 64, np.uint8)
    while (length := write(stream)) < 0:
        stream = np.empty(4 * stream.size, np.uint8)
    return Section(Kind.INDICES, stream[:length].tobytes())


def modelled_section(indices: _Indices, table: Table, model: int, earlier: _Indices | None = None) -> Section:
    def write(stream: NDArray[np.uint8]) -> int:
        return write_indices(TileMemory(indices.shape, table, model, earlier), indices, stream, stream.size)

    return indices_section(write, indices.size)


def uniform_section(indices: _Indices, entries: int) -> Section:
    return indices_section(lambda room: write_uniform(entries, indices, indices.size, room, room.size), indices.size)


def size_of(coded: Coded) -> int:
    return sum(section.size for sections in (coded.model, *coded.tiles) for section in sections)


def gains_nothing(tiles: Sequence[Sequence[Section]], grid: Grid, entries: int) -> bool:
    """Whether these tiles had better be coded again with UNIFORM."""
    bits = 8 * sum(len(section.payload) for tile in tiles for section in tile)
    return bits > _WORTH_MODELLING * grid.width * grid.height * math.log2(entries)
