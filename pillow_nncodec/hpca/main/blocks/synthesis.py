"""From a block's class and levels to its samples. spec/hpca.md shows that no sum leaves 32 bits."""

from cython import cfunc, inline, nogil

from pillow_nncodec.hpca.main.blocks.border import borrowed
from pillow_nncodec.hpca.main.blocks.state import Block, Border, Shape, Tile, cosines_of, scan_of, shape_of
from pillow_nncodec.hpca.main.constants import (
    BANDS,
    COEFFICIENT_PEAK,
    EIGEN_SIZE,
    FREQUENCIES,
    MAX_FEATURES,
    PEAK,
    ROOT,
)
from pillow_nncodec.native.arithmetic import clamp
from pillow_nncodec.native.c import Ptr, Ref, array, bint, cast, declare, i8, i16, i32, i64, memcpy, void


@cfunc
@inline
@nogil
def table_number(block: Ref[Block], choice: i32) -> i32:
    return choice >> 1 if block.log_width == block.log_height else choice


@cfunc
@inline
@nogil
def is_transposed(block: Ref[Block], choice: i32) -> bint:
    return choice & 1 if block.log_width == block.log_height else block.log_width < block.log_height


@cfunc
@inline
@nogil
def class_table(tile: Ref[Tile], shape: Ref[Shape], number: i32) -> Ptr[i8]:
    """A row for each border feature, then a row for each eigenvector."""
    size = (shape.features + shape.eigen_size) * shape.eigen_size
    table: Ptr[i8] = cast(Ptr[i8], tile.tables + shape.tables_at + number * size)
    return table


@cfunc
@inline
@nogil
def mix_rows_of(size: i32, rows: Ptr[i8], amounts: Ptr[i32], count: i32, out: Ptr[i32]) -> void:
    sums = declare(array(i32, EIGEN_SIZE))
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
def predict(tile: Ref[Tile], block: Ref[Block], border: Ref[Border], choice: i32, out: Ptr[i32]) -> void:
    shape = shape_of(tile, block)
    size = shape.eigen_size
    features: Ptr[i32] = border.features + MAX_FEATURES * is_transposed(block, choice)
    mix_rows(size, class_table(tile, shape, table_number(block, choice)), features, shape.features, out)
    shift = 7 - ((block.log_width + block.log_height) >> 1)
    for index in range(size):
        out[index] = (out[index] + (1 << (shift - 1))) >> shift


@cfunc
@inline
@nogil
def dequantised(amount: i64, step: i64, base: i64) -> i32:
    """`amount` is in 128ths of a step, `step` in 256ths of a unit."""
    return min(max(base + ((amount * step + (1 << 14)) >> 15), -COEFFICIENT_PEAK), COEFFICIENT_PEAK)


@cfunc
@inline
@nogil
def add_to_column(height: i32, columns: Ptr[i32], cosines: Ptr[i32], entry: i32, flip: bint, value: i32) -> void:
    column = columns + (entry >> 6 if flip else entry & 63) * height
    wave = cosines + (entry & 63 if flip else entry >> 6) * ROOT
    sums = declare(array(i32, ROOT))
    for y in range(height):
        sums[y] = column[y] + (value * wave[y] >> 6)
    for y in range(height):
        column[y] = sums[y]


@cfunc
@inline
@nogil
def fill_columns(
    height: i32,
    tile: Ref[Tile],
    block: Ref[Block],
    low: Ptr[i32],
    levels: Ptr[i32],
    step: i32,
    flip: bint,
    columns: Ptr[i32],
) -> i32:
    """The vertical half of the inverse DCT, over the coefficients that are not zero. Returns the columns used."""
    shape = shape_of(tile, block)
    scan = scan_of(tile, shape)
    cosines = cosines_of(tile, block.log_height)
    tall: bint = block.log_width < block.log_height
    used: i32 = 0
    for index in range(max(block.count, shape.eigen_size)):
        used = max(used, scan[index] >> 6 if tall else scan[index] & 63)
    used += 1
    for index in range(used * height):
        columns[index] = 0
    for index in range(shape.eigen_size):
        add_to_column(height, columns, cosines, scan[index], flip, low[index])
    bands = tile.tables + shape.bands_at
    weights = tile.steps + tile.component * (1 + BANDS) + 1
    for index in range(shape.eigen_size, block.count):
        if levels[index]:
            value = dequantised(levels[index] * 128, cast(i64, step) * weights[bands[index]], 0)
            add_to_column(height, columns, cosines, scan[index], tall, value)
    shift = 4 + (block.log_height >> 1) + (block.log_width >> 1)
    for index in range(used * height):
        columns[index] = clamp((columns[index] + (1 << (shift - 1))) >> shift, -32767, 32767)
    return used


@cfunc
@inline
@nogil
def fill_rows(width: i32, tile: Ref[Tile], block: Ref[Block], columns: Ptr[i32], used: i32, mean: i32) -> void:
    """The horizontal half, two rows at a time, then the mean and what is borrowed."""
    upper = declare(array(i32, ROOT))
    lower = declare(array(i32, ROOT))
    height: i32 = 1 << block.log_height
    cosines = cosines_of(tile, block.log_width)
    for pair in range(height >> 1):
        for x in range(width):
            upper[x] = 512
            lower[x] = 512
        wave = cosines
        amounts = columns + 2 * pair
        for _ in range(used):
            for x in range(width):
                upper[x] += amounts[0] * wave[x]
                lower[x] += amounts[1] * wave[x]
            wave += ROOT
            amounts += height
        store_row(width, tile, block, block.y + 2 * pair, upper, mean)
        store_row(width, tile, block, block.y + 2 * pair + 1, lower, mean)


@cfunc
@inline
@nogil
def store_row(width: i32, tile: Ref[Tile], block: Ref[Block], y: i32, sums: Ptr[i32], mean: i32) -> void:
    at = y * tile.stride + block.x
    first_gain, previous_gain = block.gains[0], block.gains[1]
    row = declare(array(i16, ROOT))
    if first_gain or previous_gain:
        first = tile.first_plane + at
        previous = tile.previous_plane + at
        for x in range(width):
            row[x] = clamp(
                (sums[x] >> 10) + mean + borrowed(first[x], previous[x], first_gain, previous_gain), -PEAK, PEAK
            )
    else:
        for x in range(width):
            row[x] = clamp((sums[x] >> 10) + mean, -PEAK, PEAK)
    memcpy(tile.plane + at, row, 2 * width)


@cfunc
@nogil
def reconstruct(tile: Ref[Tile], block: Ref[Block], border: Ref[Border], levels: Ptr[i32], step: i32) -> void:
    low = declare(array(i32, EIGEN_SIZE))
    coded = declare(array(i32, EIGEN_SIZE))
    columns = declare(array(i32, FREQUENCIES * ROOT))
    shape = shape_of(tile, block)
    size = shape.eigen_size
    predict(tile, block, border, block.choice, low)
    basis = class_table(tile, shape, table_number(block, block.choice)) + shape.features * size
    mix_rows(size, basis, levels, min(block.count, size), coded)
    weights: Ptr[i32] = tile.eigen_weights + shape.index * EIGEN_SIZE
    for index in range(size):
        low[index] = dequantised(coded[index], cast(i64, step) * weights[index], low[index])

    flip = is_transposed(block, block.choice)
    if block.log_height == 2:
        used = fill_columns(4, tile, block, low, levels, step, flip, columns)
    elif block.log_height == 3:
        used = fill_columns(8, tile, block, low, levels, step, flip, columns)
    elif block.log_height == 4:
        used = fill_columns(16, tile, block, low, levels, step, flip, columns)
    elif block.log_height == 5:
        used = fill_columns(32, tile, block, low, levels, step, flip, columns)
    else:
        used = fill_columns(64, tile, block, low, levels, step, flip, columns)
    if block.log_width == 2:
        fill_rows(4, tile, block, columns, used, border.mean)
    elif block.log_width == 3:
        fill_rows(8, tile, block, columns, used, border.mean)
    elif block.log_width == 4:
        fill_rows(16, tile, block, columns, used, border.mean)
    elif block.log_width == 5:
        fill_rows(32, tile, block, columns, used, border.mean)
    else:
        fill_rows(64, tile, block, columns, used, border.mean)
