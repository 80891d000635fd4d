"""The trained tables (spec/hpca.md): where each lies in the table file, and the forms in which kernels want them."""

from typing import Annotated, Final

from cython import cfunc, inline, nogil

from pillow_nncodec.hpca.main.constants import (
    BEYOND_FEATURES,
    CELL_LOG,
    COSINES_AT,
    EDGE_FEATURES,
    FREQUENCIES,
    KLT_SIZE,
    NEAR_FEATURES,
    RAMPS_AT,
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
    memcmp,
    memcpy,
    memset,
    sizeof,
    table,
    u8,
    u16,
    void,
)
from pillow_nncodec.native.lanes import pair_of
from pillow_nncodec.native.simd import Vector, load_halves, shift_left16, store_vector, zip_high16, zip_low16

SCAN_SHIFT: Final = 6  # a scan entry is 64 times the row, plus the column
SCAN_STRIDE: Final = 1 << SCAN_SHIFT
LINE_FREQUENCIES: Final = 16  # NEAR_FEATURES, in whole vectors
ALL_SIDES: Final = 2 * SB_SIZE - (1 << CELL_LOG)  # 4 + 8 + 16 + 32 + 64
RAMP_KINDS: Final = 4  # [secondary][smooth]
RAMPS: Final = 2 * EDGE_FEATURES  # of a side: [end][feature]
KLT_REACH: Final = 16  # a KLT's frequencies are below this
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
    """The coefficients of a shape's KLT, in groups of four columns. Each column has its lowest frequencies:

    0 2 5 9  | 12     `depths` is 4, 1
    1 4 8 11 |        `order` is 0, 2, 5, 9, 1, 4, 8, 11, 3, 7, 10, -, 6, -, -, -, and so on
    3 7 10   |
    6        |
    """

    groups: i32
    depths: Annotated[Ptr[u8], FREQUENCIES // 4]
    order: Annotated[Ptr[u8], KLT_REACH * KLT_REACH]  # [group][row][column]: the position, or KLT_SIZE


class Tables(Struct):
    """The cosines and the ramps are pairs of 16-bit values, as the functions that find them say."""

    column_cosines: Annotated[Ptr[i32], FREQUENCIES * ALL_SIDES]
    row_cosines: Annotated[Ptr[i32], SIDES * SB_SIZE // 2 * FREQUENCIES // 2]
    line_cosines: Annotated[Ptr[i32], ALL_SIDES // 2 * LINE_FREQUENCIES]
    column_ramps: Annotated[Ptr[i32], RAMP_KINDS * ALL_SIDES * RAMPS]
    shapes: Annotated[Ptr[Shape], SHAPES]
    klt_columns: Annotated[Ptr[KltColumns], 2 * SHAPES]  # [shape][transposed]


@cfunc
@inline
@nogil
def smaller_sides(log_side: i32) -> isize:
    """Their total length."""
    return (1 << log_side) - (1 << CELL_LOG)


@cfunc
@inline
@nogil
def column_cosines_of(tables: Ref[Tables], log_side: i32) -> Ptr[i32]:
    """[frequency][sample]: the cosine, and 16 times it."""
    return tables.column_cosines + FREQUENCIES * smaller_sides(log_side)


@cfunc
@inline
@nogil
def row_cosines_of(tables: Ref[Tables], log_side: i32, x: i32) -> Ptr[i32]:
    """[group of four frequencies][parity][16 samples from `x`]: the group's two frequencies of that parity.

    The samples are in the order of a low zip and then a high one. A side of up to 8 is in both halves.
    """
    return tables.row_cosines + ((log_side - CELL_LOG) * (SB_SIZE // 2) + x) * (FREQUENCIES // 2)


@cfunc
@inline
@nogil
def line_cosines_of(tables: Ref[Tables], log_side: i32) -> Ptr[i32]:
    """[two samples][LINE_FREQUENCIES]: the cosines at both."""
    return tables.line_cosines + LINE_FREQUENCIES // 2 * smaller_sides(log_side)


@cfunc
@inline
@nogil
def row_ramps_of(trained: Ptr[u8], kind: i32, log_side: i32) -> Ptr[i16]:
    """[RAMPS][SB_SIZE], as the file has them."""
    ramps: Ptr[i16] = cast(Ptr[i16], trained + RAMPS_AT)
    return ramps + (kind * SIDES + log_side - CELL_LOG) * RAMPS * SB_SIZE


@cfunc
@inline
@nogil
def column_ramps_of(tables: Ref[Tables], kind: i32, log_side: i32) -> Ptr[i32]:
    """[sample][RAMPS]: the same value twice, as a lane of 32 bits is the quickest to spread over a vector."""
    return tables.column_ramps + (kind * ALL_SIDES + smaller_sides(log_side)) * RAMPS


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
    memset(klt.depths, 0, sizeof(klt.depths))
    memset(klt.order, KLT_SIZE, sizeof(klt.order))
    for position in range(size):
        column, row = scan_column(scan[position], turn), scan_row(scan[position], turn)
        klt.order[4 * (KLT_REACH * (column >> 2) + row) + (column & 3)] = position
        klt.depths[column >> 2] = max(klt.depths[column >> 2], row + 1)
    klt.groups = 1
    while klt.depths[klt.groups]:
        klt.groups += 1


@cfunc
@inline
@nogil
def load_spread(values: Ptr[i16]) -> Vector:
    """So that a low zip takes eight values in their order."""
    return load_halves(values, values + 4)


@cfunc
@nogil
def derive_cosines(stored: Ptr[i16], log_side: i32, tables: Ref[Tables]) -> void:
    """`stored` is [frequency][SB_SIZE], with zeros past the side."""
    side: i32 = 1 << log_side
    target = column_cosines_of(tables, log_side)
    for frequency in range(min(side, FREQUENCIES)):
        for y in range(0, side, 8):
            cosines = load_spread(stored + frequency * SB_SIZE + y)
            store_vector(target + frequency * side + y, zip_low16(cosines, shift_left16(cosines, 4)))
    apart: isize = 8 if side > 8 else 0
    for x in range(0, side >> 1, 16):
        target = row_cosines_of(tables, log_side, x)
        for pair in range(min(side, FREQUENCIES) >> 1):
            first = stored + (2 * pair - (pair & 1)) * SB_SIZE + x
            second = first + 2 * SB_SIZE
            lower, higher = load_halves(first, first + apart), load_halves(second, second + apart)
            store_vector(target + 16 * pair, zip_low16(lower, higher))
            store_vector(target + 16 * pair + 8, zip_high16(lower, higher))
    target = line_cosines_of(tables, log_side)
    for sample in range(0, side, 2):
        for frequency in range(LINE_FREQUENCIES):
            memcpy(target + frequency, stored + frequency * SB_SIZE + sample, sizeof(i32))
        target += LINE_FREQUENCIES


@cfunc
@nogil
def derive_tables(trained: Ptr[u8], tables: Ref[Tables]) -> void:
    """`trained` is a whole table file."""
    stored: Ptr[i16] = cast(Ptr[i16], trained + COSINES_AT)
    for log_side in range(CELL_LOG, CELL_LOG + SIDES):
        derive_cosines(stored + (log_side - CELL_LOG) * FREQUENCIES * SB_SIZE, log_side, tables)
        for kind in range(RAMP_KINDS):
            ramps, doubled = row_ramps_of(trained, kind, log_side), column_ramps_of(tables, kind, log_side)
            for sample in range(1 << log_side):
                for ramp in range(RAMPS):
                    share = ramps[ramp * SB_SIZE + sample]
                    doubled[RAMPS * sample + ramp] = pair_of(share, share)
    place_shapes(tables.shapes)
    for index in range(2 * SHAPES):
        shape: Ref[Shape] = address(tables.shapes[index >> 1])
        scan: Ptr[u16] = cast(Ptr[u16], trained + shape.scan_at)
        half_sized = tables.shapes[max(shape.number - 2, 0)]
        if half_sized.klt_size == KLT_SIZE and not memcmp(scan, trained + half_sized.scan_at, KLT_SIZE * sizeof(u16)):
            tables.klt_columns[index] = tables.klt_columns[index - 4]
        else:
            fill_klt_columns(scan, shape.klt_size, SCAN_SHIFT * (index & 1), address(tables.klt_columns[index]))
