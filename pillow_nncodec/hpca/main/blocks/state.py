"""What coding a tile keeps track of."""

from typing import Annotated, Final

from cython import cfunc, inline, nogil

from pillow_nncodec.hpca.main.blocks.symbols import Distributions
from pillow_nncodec.hpca.main.constants import (
    CELL_LOG,
    EIGEN_SIZE,
    FREQUENCIES,
    MAX_COEFFICIENTS,
    ROOT,
    SHAPES,
)
from pillow_nncodec.native.c import Ptr, Ref, Struct, address, bint, cast, i8, i16, i32, isize, u8, u16, void

MAGNITUDE_STRIDE: Final = 64  # a scan entry is this times the row, plus the column
FEATURE_ROOM: Final = 64
MAX_ACTIVITY: Final = 1024  # above 7 magnitudes of 63 and a running mean of 8 more


class Shape(Struct):
    """A row of `Tables.directory`. Tall blocks use the tables of their wide transposes."""

    index: i32
    coefficients: i32
    eigen_size: i32
    features: i32
    classes: i32  # a square has two for each table: as it stands, and transposed
    scan_at: i32  # byte offsets into the table file
    spans_at: i32
    bands_at: i32
    tables_at: i32
    first_table: i32  # tables and coefficients in the shapes before this one
    first_coefficient: i32


class Staircase(Struct):
    """A shape's low coefficients, column by column. Each column has its lowest frequencies."""

    columns: i32
    depths: Annotated[Ptr[u8], FREQUENCIES]
    order: Annotated[Ptr[u8], EIGEN_SIZE]  # places in the scan


class Cell(Struct):
    """What a block leaves in each of its 4x4 cells."""

    sides: u8  # 16 * log width + log height
    density: u8  # coded coefficients per sample, in quarter octaves
    gains: Annotated[Ptr[i8], 2]


class Block(Struct):
    """A block's syntax. In the encoder's plan, its `count` levels follow it."""

    x: i32
    y: i32
    log_width: i32
    log_height: i32
    gain_mode: i32
    gains: Annotated[Ptr[i32], 2]
    roughness: i32  # of its border
    direction: i32
    count: i32
    choice: i32  # the class


class Border(Struct):
    """What the decoded samples around a block say about it."""

    mean: i32
    features: Annotated[Ptr[i32], 2 * FEATURE_ROOM]  # top side first, then the same with the left side first


class Tile(Struct):
    width: i32
    height: i32
    components: i32
    stride: isize
    plane_size: isize
    planes: Ptr[i16]  # at the first component's first sample; a spare plane lies before it
    cell_stride: isize
    cell_count: isize
    all_cells: Ptr[Cell]
    zone_stride: isize
    zone_count: isize
    all_offsets: Ptr[i8]
    steps: Ptr[i32]  # per component: the step, then a weight for each band
    tables: Ptr[u8]
    directory: Ptr[Shape]
    cosines: Ptr[i32]  # [log side - 2][frequency][sample]
    line_cosines: Ptr[i32]  # [log side - 2][sample][16 frequencies]
    staircases: Annotated[Ptr[Staircase], 2 * SHAPES]  # as each shape stands, and transposed
    models: Ref[Distributions]

    # The component being coded.
    component: i32
    later: bint
    step: i32
    weights: Ptr[i32]  # one for each frequency band
    plane: Ptr[i16]
    first_plane: Ptr[i16]
    previous_plane: Ptr[i16]
    cells: Ptr[Cell]
    offsets: Ptr[i8]
    row_reach: Ptr[i32]  # per row of cells: how far right it is decoded
    column_reach: Ptr[i32]
    eigen_weights: Annotated[Ptr[i32], SHAPES * EIGEN_SIZE]
    magnitudes: Annotated[Ptr[u8], (FREQUENCIES + 2) * MAGNITUDE_STRIDE]  # all zero between blocks
    positions: Annotated[Ptr[u16], MAX_COEFFICIENTS]
    activities: Annotated[Ptr[u16], MAX_ACTIVITY]


@cfunc
@inline
@nogil
def shape_of(tile: Ref[Tile], block: Ref[Block]) -> Ref[Shape]:
    shape: Ref[Shape] = address(tile.directory[5 * (block.log_width - 2) + block.log_height - 2])
    return shape


@cfunc
@inline
@nogil
def numbered_shape(tile: Ref[Tile], number: i32) -> Ref[Shape]:
    shape: Ref[Shape] = address(tile.directory[5 * ((number + 1) >> 1) + (number >> 1)])
    return shape


@cfunc
@inline
@nogil
def size_group(block: Ref[Block]) -> i32:
    return min((block.log_width + block.log_height - 4) >> 1, 3)


@cfunc
@inline
@nogil
def scan_of(tile: Ref[Tile], shape: Ref[Shape]) -> Ptr[u16]:
    scan: Ptr[u16] = cast(Ptr[u16], tile.tables + shape.scan_at)
    return scan


@cfunc
@inline
@nogil
def cosines_of(tile: Ref[Tile], log_side: i32) -> Ptr[i32]:
    return tile.cosines + (log_side - 2) * FREQUENCIES * ROOT


@cfunc
@inline
@nogil
def cell_at(tile: Ref[Tile], x: i32, y: i32) -> Ptr[Cell]:
    """Coordinates past the tile's edge mean the last cell inside."""
    return tile.cells + (min(y, tile.height - 1) >> CELL_LOG) * tile.cell_stride + (min(x, tile.width - 1) >> CELL_LOG)


@cfunc
@inline
@nogil
def set_reach(tile: Ref[Tile], x: i32, y: i32, width: i32, height: i32, right: i32, bottom: i32) -> void:
    """Record that the rectangle's rows are decoded as far as `right`, and its columns as far as `bottom`."""
    rows = tile.row_reach + (y >> CELL_LOG)
    columns = tile.column_reach + (x >> CELL_LOG)
    for row in range(height >> CELL_LOG):
        rows[row] = right
    for column in range(width >> CELL_LOG):
        columns[column] = bottom
