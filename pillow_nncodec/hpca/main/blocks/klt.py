"""H28, H29: the lowest DCT coefficients of a block, from its class's predictor and inverse KLT."""

from cython import cfunc, inline, nogil

from pillow_nncodec.hpca.main.blocks.state import FEATURE_ROOM, Block, Border, Tile, shape_of
from pillow_nncodec.hpca.main.constants import COEFFICIENT_PEAK, KLT_SIZE
from pillow_nncodec.hpca.main.tables import Shape
from pillow_nncodec.native.c import Ptr, Ref, array, bint, cast, declare, i8, i32, i64, void


@cfunc
@inline
@nogil
def table_number(block: Ref[Block], class_index: i32) -> i32:
    """H10."""
    return class_index >> 1 if block.log_width == block.log_height else class_index


@cfunc
@inline
@nogil
def is_transposed(block: Ref[Block], class_index: i32) -> bint:
    """H10."""
    return class_index & 1 if block.log_width == block.log_height else block.log_width < block.log_height


@cfunc
@inline
@nogil
def class_table(tile: Ref[Tile], shape: Ref[Shape], number: i32) -> Ptr[i8]:
    """The predictor, with a row for each border feature, then the KLT, with a row for each eigenvector."""
    size = (shape.features + shape.klt_size) * shape.klt_size
    table: Ptr[i8] = cast(Ptr[i8], tile.trained + shape.tables_at + number * size)
    return table


@cfunc
@inline
@nogil
def mix_rows_of(size: i32, rows: Ptr[i8], amounts: Ptr[i32], count: i32, out: Ptr[i32]) -> void:
    sums = declare(array(i32, KLT_SIZE))
    for column in range(size):
        sums[column] = 0
    for row in range(count):
        amount = amounts[row]
        for column in range(size):
            sums[column] += amount * rows[column]
        rows += size
    for column in range(size):
        out[column] = sums[column]


@cfunc
@nogil
def mix_rows(size: i32, rows: Ptr[i8], amounts: Ptr[i32], count: i32, out: Ptr[i32]) -> void:
    """The sum of `count` rows, each times its amount. A constant size keeps the sums in vector registers."""
    if size == 64:
        mix_rows_of(64, rows, amounts, count, out)
    elif size == 32:
        mix_rows_of(32, rows, amounts, count, out)
    else:
        mix_rows_of(16, rows, amounts, count, out)


@cfunc
@inline
@nogil
def predict(tile: Ref[Tile], block: Ref[Block], border: Ref[Border], class_index: i32, out: Ptr[i32]) -> void:
    """H28: the class's prediction of the lowest frequencies. A sum is below 53 * 46,340 * 128, or 2**29."""
    shape = shape_of(tile, block)
    size = shape.klt_size
    features: Ptr[i32] = border.features + FEATURE_ROOM * is_transposed(block, class_index)
    mix_rows(size, class_table(tile, shape, table_number(block, class_index)), features, shape.features, out)
    shift = shape.prediction_shift
    for index in range(size):
        out[index] = (out[index] + (1 << (shift - 1))) >> shift


@cfunc
@inline
@nogil
def dequantised(amount: i32, step: i32, base: i32) -> i32:
    """H29. `amount` is in 128ths of a step, `step` in 256ths of a unit."""
    value: i64 = base + ((cast(i64, amount) * step + (1 << 14)) >> 15)
    peak: i64 = COEFFICIENT_PEAK
    return min(max(value, -peak), peak)


@cfunc
@inline
@nogil
def low_frequencies(
    tile: Ref[Tile], block: Ref[Block], border: Ref[Border], levels: Ptr[i32], step: i32, low: Ptr[i32]
) -> void:
    """H28, H29. An amount is at most 64 * 131,260 * 128, which is below 2**31, as is `step` times a weight."""
    coded = declare(array(i32, KLT_SIZE))
    shape = shape_of(tile, block)
    size = shape.klt_size
    predict(tile, block, border, block.class_index, low)
    basis = class_table(tile, shape, table_number(block, block.class_index)) + shape.features * size
    mix_rows(size, basis, levels, min(block.count, size), coded)
    weights: Ptr[i32] = tile.klt_weights + shape.number * KLT_SIZE
    for index in range(size):
        low[index] = dequantised(coded[index], step * weights[index], low[index])
