"""Point a Tile at the arrays of a Workspace."""

from typing import Any

from cython import cfunc, nogil

from pillow_nncodec.hpca.main.blocks.levels import fill_context_tables
from pillow_nncodec.hpca.main.blocks.state import Cell, Shape, Staircase, Tile, numbered_shape, scan_of
from pillow_nncodec.hpca.main.blocks.symbols import Distributions
from pillow_nncodec.hpca.main.constants import (
    CELL_LOG,
    EIGEN_SIZE,
    FIXED_WORDS,
    FREQUENCIES,
    FREQUENCY_BANDS,
    MARGIN,
    ROOT,
    SHAPES,
    SLOTS,
    ZONE_LOG,
)
from pillow_nncodec.native.c import (
    NULL,
    Ptr,
    Ref,
    address,
    array,
    cast,
    declare,
    i8,
    i16,
    i32,
    isize,
    memcpy,
    memset,
    readable,
    sizeof,
    u8,
    u16,
    void,
    writable,
)


@cfunc
@nogil
def fill_staircase(scan: Ptr[u16], size: i32, turn: i32, stairs: Ref[Staircase]) -> void:
    """`turn` is 6 to swap each scan entry's row and column, else 0."""
    places = declare(array(u8, FREQUENCIES * FREQUENCIES))
    memset(stairs, 0, sizeof(Staircase))
    for index in range(size):
        column: i32 = scan[index] >> turn & 63
        places[FREQUENCIES * column + (scan[index] >> (6 - turn) & 63)] = index
        stairs.depths[column] += 1
    order: Ptr[u8] = stairs.order
    while stairs.depths[stairs.columns]:
        memcpy(order, places + FREQUENCIES * stairs.columns, stairs.depths[stairs.columns])
        order += stairs.depths[stairs.columns]
        stairs.columns += 1


@cfunc
def open_tile(tile: Ref[Tile], space: Any) -> void:
    """Raises if an array is too small."""
    tile.width = space.width
    tile.height = space.height
    tile.components = space.components
    width: isize = (tile.width + ROOT - 1) & -ROOT
    height: isize = (tile.height + ROOT - 1) & -ROOT
    tile.stride = width + 2 * MARGIN
    tile.plane_size = tile.stride * (height + 2 * MARGIN)
    tile.planes = cast(Ptr[i16], writable(space.planes, 2 * tile.plane_size * (tile.components + 1)))
    tile.planes += tile.plane_size + MARGIN * tile.stride + MARGIN
    tile.cell_stride = width >> CELL_LOG
    tile.cell_count = tile.cell_stride * (height >> CELL_LOG)
    tile.all_cells = cast(Ptr[Cell], writable(space.cells, sizeof(Cell) * tile.cell_count * tile.components))
    tile.zone_stride = width >> ZONE_LOG
    tile.zone_count = tile.zone_stride * (height >> ZONE_LOG)
    tile.all_offsets = cast(Ptr[i8], writable(space.offsets, tile.zone_count * tile.components))
    tile.row_reach = cast(Ptr[i32], writable(space.reach, width + height))
    tile.column_reach = tile.row_reach + (height >> CELL_LOG)
    tile.steps = cast(Ptr[i32], readable(space.steps, 4 * (1 + FREQUENCY_BANDS) * tile.components))
    tables = space.tables
    tile.tables = cast(Ptr[u8], readable(tables.data, 2 * FIXED_WORDS + SLOTS))
    tile.directory = cast(Ptr[Shape], readable(tables.directory, 25 * sizeof(Shape)))
    tile.cosines = cast(Ptr[i32], readable(tables.wide_cosines, 4 * 5 * FREQUENCIES * ROOT))
    tile.line_cosines = cast(Ptr[i32], readable(tables.line_cosines, 4 * 5 * ROOT * 16))
    tile.models = cast(Ref[Distributions], writable(space.distributions, sizeof(Distributions)))
    tile.models.priors = tile.tables + 2 * FIXED_WORDS
    tile.models.costs = NULL
    tile.models.tally = NULL
    memset(tile.magnitudes, 0, sizeof(tile.magnitudes))
    fill_context_tables(tile)
    for index in range(2 * SHAPES):
        shape = numbered_shape(tile, index >> 1)
        fill_staircase(scan_of(tile, shape), shape.eigen_size, 6 * (index & 1), address(tile.staircases[index]))


@cfunc
@nogil
def select_component(tile: Ref[Tile], component: i32) -> void:
    tile.component = component
    tile.later = component > 0
    tile.plane = tile.planes + component * tile.plane_size
    tile.first_plane = tile.planes
    tile.previous_plane = tile.planes + max(component - 1, 0) * tile.plane_size
    tile.cells = tile.all_cells + component * tile.cell_count
    tile.offsets = tile.all_offsets + component * tile.zone_count
    own_steps = tile.steps + component * (1 + FREQUENCY_BANDS)
    tile.step, tile.weights = own_steps[0], own_steps + 1
    for number in range(SHAPES):
        shape = numbered_shape(tile, number)
        for index in range(shape.eigen_size):
            tile.eigen_weights[number * EIGEN_SIZE + index] = tile.weights[tile.tables[shape.bands_at + index]]
