"""The trained tables (spec/hpca.md): where each lies in the table file, and the forms in which kernels want them."""

from typing import Annotated, Final

from cython import cfunc, inline, nogil

from pillow_nncodec.hpca.main.constants import (
    BEYOND_FEATURES,
    CELL_LOG,
    COSINES_AT,
    FREQUENCIES,
    KLT_SIZE,
    NEAR_FEATURES,
    SB_SIZE,
    SHAPES,
    SHAPES_AT,
    SIDES,
    SLOPE_FEATURES,
)
from pillow_nncodec.native.c import (
    Ptr,
    Ref,
    Struct,
    address,
    array,
    bint,
    cast,
    declare,
    i16,
    i32,
    isize,
    memcpy,
    memset,
    sizeof,
    table,
    u8,
    u16,
    void,
)

SCAN_SHIFT: Final = 6  # a scan entry is 64 times the row, plus the column
SCAN_STRIDE: Final = 1 << SCAN_SHIFT
LINE_FREQUENCIES: Final = 16  # NEAR_FEATURES, in whole vectors
FIRST_COSINE: Final = 1024  # frequency 0 of a side of 4: one half, times 2**11
TABLE_COUNTS: Final[Ptr[u8]] = table((16, 32, 16, 28, 16, 16, 12, 6, 4))


class Shape(Struct):
    """A block size that is at least as wide as tall. Its transpose shares its tables."""

    number: i32
    log_width: i32
    log_height: i32
    coefficients: i32
    klt_size: i32
    features: i32
    prediction_shift: i32  # H28
    tables: i32
    classes: i32  # H10: a square has two for each table, as it stands and transposed
    scan_at: i32  # byte offsets in the table file
    spans_at: i32
    subbands_at: i32
    tables_at: i32
    first_table: i32  # how many tables and coefficients the shapes before this one have
    first_coefficient: i32


class KltColumns(Struct):
    """The coefficients of a shape's KLT, column by column. Each column has its lowest frequencies:

    0 2 5 9    `depths` is 4, 3, 2, 1
    1 4 8      `order` is 0, 1, 3, 6, 2, 4, 7, 5, 8, 9
    3 7
    6
    """

    columns: i32
    depths: Annotated[Ptr[u8], FREQUENCIES]
    order: Annotated[Ptr[u8], KLT_SIZE]  # positions in the scan


class Tables(Struct):
    cosines: Annotated[Ptr[i32], SIDES * FREQUENCIES * SB_SIZE]  # [side][frequency][sample]
    line_cosines: Annotated[Ptr[i32], SIDES * SB_SIZE * LINE_FREQUENCIES]  # [side][sample][frequency]
    shapes: Annotated[Ptr[Shape], SHAPES]
    klt_columns: Annotated[Ptr[KltColumns], 2 * SHAPES]  # [shape][transposed]


@cfunc
@inline
@nogil
def side_features(side: i32, shorter_side: i32) -> i32:
    """H23: how many features one side of a border gives."""
    return min(side, NEAR_FEATURES) + min(side, SLOPE_FEATURES) + min(shorter_side, BEYOND_FEATURES)


@cfunc
@nogil
def place_shapes(shapes: Ptr[Shape]) -> i32:
    """Fill in all SHAPES, and return the size of the table file."""
    at: i32 = SHAPES_AT
    tables: i32 = 0
    coefficients: i32 = 0
    for number in range(SHAPES):
        shape: Ref[Shape] = address(shapes[number])
        shape.number = number
        shape.log_width, shape.log_height = CELL_LOG + ((number + 1) >> 1), CELL_LOG + (number >> 1)
        width: i32 = 1 << shape.log_width
        height: i32 = 1 << shape.log_height
        shape.coefficients = min(width, FREQUENCIES) * min(height, FREQUENCIES)
        shape.klt_size = min(shape.coefficients, KLT_SIZE)
        shape.features = side_features(width, height) + side_features(height, height) + 1
        shape.prediction_shift = 7 - ((shape.log_width + shape.log_height) >> 1)
        shape.tables = TABLE_COUNTS[number]
        shape.classes = shape.tables << (width == height)
        shape.scan_at = at
        shape.spans_at = shape.scan_at + 2 * shape.coefficients
        shape.subbands_at = shape.spans_at + 2 * shape.coefficients
        shape.tables_at = shape.subbands_at + shape.coefficients
        shape.first_table, shape.first_coefficient = tables, coefficients
        at = shape.tables_at + shape.tables * (shape.features + shape.klt_size) * shape.klt_size
        tables += shape.tables
        coefficients += shape.coefficients
    return at


@cfunc
@nogil
def is_table_file(trained: Ptr[u8], size: isize) -> bint:
    """Kernels read the file in place, so a big-endian processor would take its scans for places far outside a block."""
    shapes = declare(array(Shape, SHAPES))
    return size == place_shapes(shapes) and cast(Ptr[i16], trained + COSINES_AT)[0] == FIRST_COSINE


@cfunc
@inline
@nogil
def scan_column(entry: isize, turn: i32) -> isize:
    """`turn` is SCAN_SHIFT to swap the entry's row and column, else 0."""
    return entry >> turn & SCAN_STRIDE - 1


@cfunc
@inline
@nogil
def scan_row(entry: isize, turn: i32) -> isize:
    return scan_column(entry, SCAN_SHIFT - turn)


@cfunc
@nogil
def fill_klt_columns(scan: Ptr[u16], size: i32, turn: i32, klt: Ref[KltColumns]) -> void:
    positions = declare(array(u8, FREQUENCIES * FREQUENCIES))
    memset(klt, 0, sizeof(KltColumns))
    for position in range(size):
        column = scan_column(scan[position], turn)
        positions[FREQUENCIES * column + scan_row(scan[position], turn)] = position
        klt.depths[column] += 1
    order: Ptr[u8] = klt.order
    while klt.depths[klt.columns]:
        memcpy(order, positions + FREQUENCIES * klt.columns, klt.depths[klt.columns])
        order += klt.depths[klt.columns]
        klt.columns += 1


@cfunc
@nogil
def derive_tables(trained: Ptr[u8], tables: Ref[Tables]) -> void:
    """`trained` is a whole table file."""
    stored: Ptr[i16] = cast(Ptr[i16], trained + COSINES_AT)
    for index in range(SIDES * FREQUENCIES * SB_SIZE):
        tables.cosines[index] = stored[index]
    for side in range(SIDES):
        for sample in range(1 << CELL_LOG + side):
            line: Ptr[i32] = tables.line_cosines + (side * SB_SIZE + sample) * LINE_FREQUENCIES
            for frequency in range(LINE_FREQUENCIES):
                line[frequency] = stored[(side * FREQUENCIES + frequency) * SB_SIZE + sample]
    place_shapes(tables.shapes)
    for index in range(2 * SHAPES):
        shape: Ref[Shape] = address(tables.shapes[index >> 1])
        scan: Ptr[u16] = cast(Ptr[u16], trained + shape.scan_at)
        fill_klt_columns(scan, shape.klt_size, SCAN_SHIFT * (index & 1), address(tables.klt_columns[index]))
