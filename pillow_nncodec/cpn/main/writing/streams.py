"""Lists and tiles as streams, and what sections cost."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.container.sections import Kind, Section
from pillow_nncodec.core.trained import trained
from pillow_nncodec.cpn.main.coding.encode_kernels import (
    new_tile,
    plan_copies,
    write_indices,
    write_list,
    write_uniform,
)
from pillow_nncodec.cpn.main.decoder import TRAINED_FILE
from pillow_nncodec.cpn.main.layout import COPYING
from pillow_nncodec.cpn.main.tables.pixel_keys import Entries
from pillow_nncodec.cpn.main.tables.table import ColourSpace, Table
from pillow_nncodec.picture import Grid
from pillow_nncodec.profile import Coded

_Indices = NDArray[np.uint16]
_Bytes = NDArray[np.uint8]
_SEARCH_DEPTHS = (1, 2, 4, 8, 16, 32, 32, 32, 32)  # by effort. Deeper searches gain nothing
_WORTH_MODELLING = 0.98  # of the size under UNIFORM, which decodes many times faster


def _written(write: Callable[[_Bytes], int], likely_size: int) -> bytes:
    """`write` starts afresh each time, and returns the length used or -1 if it ran out of room."""
    room = np.empty(likely_size + 64, np.uint8)
    while (length := write(room)) < 0:
        room = np.empty(4 * room.size, np.uint8)
    return room[:length].tobytes()


def list_stream(entries: Entries, space: ColourSpace) -> bytes:
    packed = np.ascontiguousarray(entries)
    return _written(lambda room: write_list(space, packed, trained(TRAINED_FILE), room)[0], 2 * packed.nbytes)


def indices_section(write: Callable[[_Bytes], int], pixels: int) -> Section:
    return Section(Kind.INDICES, _written(write, 3 * pixels))


def fresh_tile(shape: tuple[int, ...], table: Table, method: int, previous: _Indices | None = None) -> _Bytes:
    """`previous` holds the indices of the frame before."""
    memory: _Bytes = new_tile(table.memory, method, shape[1], shape[0], previous, trained(TRAINED_FILE))
    return memory


def plan_for(indices: _Indices, method: int, effort: int) -> _Bytes | None:
    plan: _Bytes | None = plan_copies(indices, _SEARCH_DEPTHS[effort - 1]) if method == COPYING else None
    return plan


def count_copies(plan: _Bytes | None) -> int:
    return 0 if plan is None else len(plan) - 1


def modelled_section(
    indices: _Indices, table: Table, method: int, previous: _Indices | None = None, plan: _Bytes | None = None
) -> Section:
    """COPYING needs a `plan`."""

    def write(room: _Bytes) -> int:
        return write_indices(fresh_tile(indices.shape, table, method, previous), indices, plan, room)

    return indices_section(write, indices.size)


def uniform_section(indices: _Indices, entries: int) -> Section:
    return indices_section(lambda room: write_uniform(entries, indices, indices.size, room), indices.size)


def size_of(coded: Coded) -> int:
    return sum(section.size for sections in (coded.model, *coded.tiles) for section in sections)


def gains_nothing(tiles: Sequence[Sequence[Section]], grid: Grid, entries: int) -> bool:
    """Whether these tiles had better be coded again with UNIFORM."""
    bits = 8 * sum(len(section.payload) for tile in tiles for section in tile)
    return bits > _WORTH_MODELLING * grid.width * grid.height * math.log2(entries)
