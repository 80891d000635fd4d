"""The stages of encoding one tile, for `TileEncoder`. `memory` is what `new_search` gave."""

from typing import Any, Final

import numpy as np
from cython import cfunc, nogil

from pillow_nncodec.core.holding import held_in
from pillow_nncodec.core.interface import Model, Surface
from pillow_nncodec.entropy.range_coder import RangeCoder, finish_encoding, start_coder
from pillow_nncodec.hpca.main.blocks.state import Cell
from pillow_nncodec.hpca.main.blocks.steps import code_offsets
from pillow_nncodec.hpca.main.blocks.tree import code_node
from pillow_nncodec.hpca.main.constants import SB_LOG, SB_SIZE, SHAPES, SLOTS
from pillow_nncodec.hpca.main.output.deblocking import deblock_planes
from pillow_nncodec.hpca.main.search.colour import Overshoot, fill_sources, measure_error
from pillow_nncodec.hpca.main.search.constants import BLOCK_ROW_WORDS, SPLIT_ROW_WORDS
from pillow_nncodec.hpca.main.search.layout import select_source, source_plane, start_search
from pillow_nncodec.hpca.main.search.masking import measure_cells, sharpen_cells
from pillow_nncodec.hpca.main.search.opening import (
    open_model,
    open_search,
    point_at_rows,
    point_at_samples,
    point_at_tables,
)
from pillow_nncodec.hpca.main.search.partition import plan_node
from pillow_nncodec.hpca.main.search.state import Search
from pillow_nncodec.hpca.main.search.texture import measure_texture
from pillow_nncodec.hpca.main.search.training import add_block_rows, note_deblocking
from pillow_nncodec.hpca.main.tables import Shape, place_shapes
from pillow_nncodec.native.c import (
    NULL,
    Ptr,
    Ref,
    address,
    array,
    cast,
    declare,
    f32,
    i16,
    i32,
    memcpy,
    readable,
    sizeof,
    u8,
    u16,
    u32,
    void,
    writable,
)

WORST_BYTES_PER_SAMPLE: Final = 6  # an escaped index has at most 35 bits, and its block's other fields add a few


def shape_directory() -> tuple[list[Any], int]:
    """Each `Shape` as a dictionary, and the size of the table file."""
    shapes = declare(array(Shape, SHAPES))
    size = place_shapes(shapes)
    return [shapes[number] for number in range(SHAPES)], size


def new_model(header: Any, section: bytes, trained: Any) -> object:
    """`header` is a `FrameHeader`. The caller keeps `trained` alive."""
    return open_model(header, section, trained)


def new_search(model: Any, width: i32, height: i32, tables: Any, effort: Any) -> object:
    """`effort` is a dictionary of the fields of an `Effort`. The caller keeps `model` and `tables` alive."""
    memory = open_search(cast(Ref[Model], held_in(model)), width, height)
    search = cast(Ref[Search], held_in(memory))
    point_at_tables(search, tables)
    search.effort = effort
    start_search(search, cast(Ptr[u16], readable(tables.rates, SLOTS * sizeof(u16))))
    return memory


def load_samples(memory: Any, samples: Any, matrix: Any, pure: f32, band: f32) -> None:
    """`pure` and `band` are as in an `Overshoot`."""
    search = cast(Ref[Search], held_in(memory))
    picture = declare(Surface)
    point_at_samples(search, samples, address(picture))
    weights = cast(Ptr[f32], readable(matrix, search.tile.components * search.tile.parameters.bands * sizeof(f32)))
    with nogil:
        fill_sources(search, address(picture), weights, Overshoot(pure, band))


def cell_statistics(memory: Any) -> Any:
    """Of the first source plane: its cells' variances, and their details."""
    search = cast(Ref[Search], held_in(memory))
    tile = search.tile
    statistics = np.empty((2, tile.cell_count // tile.cell_stride, tile.cell_stride), np.float32)
    target = cast(Ptr[f32], writable(statistics, 2 * tile.cell_count * sizeof(f32)))
    with nogil:
        measure_cells(tile, source_plane(search, 0), target, target + tile.cell_count)
    return statistics


def emphasise(memory: Any, shares: Any) -> None:
    search = cast(Ref[Search], held_in(memory))
    given = cast(Ptr[f32], readable(shares, search.tile.cell_count * sizeof(f32)))
    with nogil:
        sharpen_cells(search.tile, source_plane(search, 0), given)


def set_seams(memory: Any, sides: i32, tries: i32) -> None:
    search = cast(Ref[Search], held_in(memory))
    search.seams, search.seam_tries = sides, tries


def set_offsets(memory: Any, offsets: Any, lambda_shares: Any) -> None:
    """The first component's step offsets, which the others repeat, and its shares of lambda."""
    search = cast(Ref[Search], held_in(memory))
    memcpy(search.tile.all_offsets, readable(offsets, search.tile.qg_count), search.tile.qg_count)
    size = search.tile.qg_count * sizeof(f32)
    memcpy(search.lambda_shares, readable(lambda_shares, size), size)
    search.has_offsets = True


@cfunc
@nogil
def encode_plane(coder: Ref[RangeCoder], search: Ref[Search]) -> void:
    tile = search.tile
    code_offsets(coder, tile, search.has_offsets and not tile.secondary)
    for y in range(0, tile.height, SB_SIZE):
        for x in range(0, tile.width, SB_SIZE):
            words: i32 = 0
            if search.guide == NULL:
                measure_texture(search, x, y)
            plan_node(search, x, y, SB_LOG, search.plan, address(words))
            code_node(coder, tile, x, y, SB_LOG, search.plan)
            if search.block_rows.room:
                add_block_rows(search, search.plan, words)


def encode_planes(memory: Any, guide: Any) -> Any:
    """The `C` payload, once. The planes are left decoded. `guide` is None, or an earlier pass's `chosen_cells`."""
    coder = declare(RangeCoder)
    search = cast(Ref[Search], held_in(memory))
    tile = search.tile
    guides: Ptr[Cell] = NULL
    if guide is not None:
        guides = cast(Ptr[Cell], readable(guide, tile.components * tile.cell_count * sizeof(Cell)))
    stream = np.empty(WORST_BYTES_PER_SAMPLE * tile.components * tile.plane_size, np.uint8)
    start_coder(address(coder), cast(Ptr[u8], writable(stream, len(stream))), len(stream), False)
    with nogil:
        for component in range(tile.components):
            select_source(search, component)
            search.guide = guides + component * tile.cell_count if guides != NULL else NULL
            encode_plane(address(coder), search)
    return stream[: finish_encoding(address(coder))].tobytes()


def chosen_cells(memory: Any) -> Any:
    tile = cast(Ref[Search], held_in(memory)).tile
    cells = np.empty(tile.components * tile.cell_count * sizeof(Cell), np.uint8)
    memcpy(writable(cells, len(cells)), tile.all_cells, len(cells))
    return cells


def squared_error(memory: Any, samples: Any) -> int:
    """Once, after `encode_planes`, as deblocking moves the planes."""
    search = cast(Ref[Search], held_in(memory))
    picture = declare(Surface)
    point_at_samples(search, samples, address(picture))
    with nogil:
        total = measure_error(search, deblock_planes(search.tile), address(picture))
    return total


def watch(memory: Any, block_rows: Any, split_rows: Any, tally: Any) -> None:
    """For training: arrays that `encode_planes` is to fill. The caller keeps them alive."""
    search = cast(Ref[Search], held_in(memory))
    point_at_rows(address(search.block_rows), block_rows, BLOCK_ROW_WORDS)
    point_at_rows(address(search.split_rows), split_rows, SPLIT_ROW_WORDS)
    search.tile.cdfs.tally = cast(Ptr[u32], writable(tally, SLOTS * sizeof(u32)))


def rows_filled(memory: Any) -> tuple[int, int]:
    search = cast(Ref[Search], held_in(memory))
    return search.block_rows.count, search.split_rows.count


def deblocking_rows(memory: Any, component: i32) -> Any:
    """For training, after `encode_planes`: what `note_deblocking` says, as [y][x][3]."""
    search = cast(Ref[Search], held_in(memory))
    if not 0 <= component < search.tile.components:
        raise ValueError(f"there is no component {component}")
    rows = np.empty((search.tile.height, search.tile.width, 3), np.int16)
    note_deblocking(search, component, cast(Ptr[i16], writable(rows, rows.nbytes)))
    return rows
