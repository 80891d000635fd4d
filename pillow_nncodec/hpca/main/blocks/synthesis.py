"""From a block's class and levels to its samples. spec/hpca.md shows that no sum leaves 32 bits."""

from cython import cfunc, inline, nogil

from pillow_nncodec.hpca.main.blocks.border import borrowed
from pillow_nncodec.hpca.main.blocks.state import (
    FEATURE_ROOM,
    Block,
    Border,
    Shape,
    Staircase,
    Tile,
    cosines_of,
    scan_of,
    shape_of,
)
from pillow_nncodec.hpca.main.constants import (
    COEFFICIENT_PEAK,
    EIGEN_SIZE,
    FREQUENCIES,
    MAX_COEFFICIENTS,
    PEAK,
    ROOT,
)
from pillow_nncodec.native.arithmetic import clamp
from pillow_nncodec.native.c import (
    Ptr,
    Ref,
    Struct,
    address,
    array,
    bint,
    cast,
    declare,
    i8,
    i16,
    i32,
    i64,
    isize,
    memset,
    u8,
    u16,
    void,
)


class Rows(Struct):
    """Where a block's next row goes. As a local it stays in registers, where the tile's fields would be reloaded."""

    target: Ptr[i16]
    stride: isize
    to_first: isize
    to_previous: isize
    first_gain: i32
    previous_gain: i32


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
    features: Ptr[i32] = border.features + FEATURE_ROOM * is_transposed(block, choice)
    mix_rows(size, class_table(tile, shape, table_number(block, choice)), features, shape.features, out)
    shift = 7 - ((block.log_width + block.log_height) >> 1)
    for index in range(size):
        out[index] = (out[index] + (1 << (shift - 1))) >> shift


@cfunc
@inline
@nogil
def dequantised(amount: i32, step: i32, base: i32) -> i32:
    """`amount` is in 128ths of a step, `step` in 256ths of a unit."""
    value: i64 = base + ((cast(i64, amount) * step + (1 << 14)) >> 15)
    peak: i64 = COEFFICIENT_PEAK
    return min(max(value, -peak), peak)


@cfunc
@inline
@nogil
def add_to_column(height: i32, columns: Ptr[i32], cosines: Ptr[i32], entry: isize, turn: i32, value: i32) -> void:
    """`turn` is 6 to swap the scan entry's row and column, else 0."""
    column = columns + (entry >> turn & 63) * height
    wave = cosines + (entry >> (6 - turn) & 63) * ROOT
    sums = declare(array(i32, ROOT))
    for y in range(height):
        sums[y] = column[y] + (value * wave[y] >> 6)
    for y in range(height):
        column[y] = sums[y]


@cfunc
@inline
@nogil
def add_high_frequencies(
    height: i32, tile: Ref[Tile], block: Ref[Block], levels: Ptr[i32], step: i32, columns: Ptr[i32]
) -> void:
    """The coefficients past the eigenbasis that are not zero."""
    coded = declare(array(u16, MAX_COEFFICIENTS))
    shape = shape_of(tile, block)
    scan = scan_of(tile, shape)
    cosines = cosines_of(tile, block.log_height)
    bands = tile.tables + shape.bands_at
    weights = tile.weights
    tall: i32 = 6 * (block.log_width < block.log_height)
    found: isize = 0
    for index in range(EIGEN_SIZE, block.count):
        coded[found] = index
        found += levels[index] != 0
    for number in range(found):
        index = coded[number]
        value = dequantised(levels[index] * 128, step * weights[bands[index]], 0)
        add_to_column(height, columns, cosines, scan[index], tall, value)


@cfunc
@inline
@nogil
def add_down(height: i32, depth: i32, low: Ptr[i32], order: Ptr[u8], wave: Ptr[i32], sums: Ptr[i32]) -> void:
    for frequency in range(depth):
        value = low[order[frequency]]
        for y in range(height):
            sums[y] += value * wave[frequency * ROOT + y] >> 6


@cfunc
@inline
@nogil
def fill_columns(
    height: i32, tile: Ref[Tile], block: Ref[Block], low: Ptr[i32], levels: Ptr[i32], step: i32, columns: Ptr[i32]
) -> i32:
    """The vertical half of the inverse DCT. Returns the columns used."""
    sums = declare(array(i32, ROOT))
    shape = shape_of(tile, block)
    stairs: Ref[Staircase] = address(tile.staircases[2 * shape.index + is_transposed(block, block.choice)])
    used: i32 = stairs.columns
    has_high: i32 = -cast(i32, block.count > EIGEN_SIZE)
    if has_high:
        used = tile.tables[shape.spans_at + 2 * (block.count - 1) + (block.log_width < block.log_height)]
        memset(columns, 0, 4 * used * height)
        add_high_frequencies(height, tile, block, levels, step, columns)
    cosines = cosines_of(tile, block.log_height)
    shift: i32 = 4 + (block.log_height >> 1) + (block.log_width >> 1)
    order: Ptr[u8] = stairs.order
    for column in range(used):
        for y in range(height):
            sums[y] = (columns[y] & has_high) + (1 << shift >> 1)
        depth: i32 = stairs.depths[column]
        if height <= 8 and depth == height:
            add_down(height, height, low, order, cosines, sums)
        else:
            add_down(height, depth, low, order, cosines, sums)
        for y in range(height):
            columns[y] = clamp(sums[y] >> shift, -32767, 32767)
        order += depth
        columns += height
    return used


@cfunc
@inline
@nogil
def fill_rows(width: i32, tile: Ref[Tile], block: Ref[Block], columns: Ptr[i32], used: i32, mean: i32) -> void:
    """The horizontal half, four rows at a time, then the mean and what is borrowed."""
    first = declare(array(i32, 16))
    second = declare(array(i32, 16))
    third = declare(array(i32, 16))
    fourth = declare(array(i32, 16))
    height: isize = 1 << block.log_height
    cosines = cosines_of(tile, block.log_width)
    rows = rows_of(tile, block)
    for y in range(0, height, 4):
        for x in range(width):
            first[x] = second[x] = third[x] = fourth[x] = 1024 * mean + 512
        wave = cosines
        amounts = columns + y
        for _ in range(used):
            for x in range(width):
                first[x] += amounts[0] * wave[x]
                second[x] += amounts[1] * wave[x]
                third[x] += amounts[2] * wave[x]
                fourth[x] += amounts[3] * wave[x]
            wave += ROOT
            amounts += height
        store_row(width, first, address(rows))
        store_row(width, second, address(rows))
        store_row(width, third, address(rows))
        store_row(width, fourth, address(rows))


@cfunc
@inline
@nogil
def fill_wide_rows(width: i32, tile: Ref[Tile], block: Ref[Block], columns: Ptr[i32], used: i32, mean: i32) -> void:
    """As `fill_rows`, with half the products: even frequencies are symmetric, and odd ones antisymmetric."""
    even = declare(array(i32, ROOT // 2))
    odd = declare(array(i32, ROOT // 2))
    sums = declare(array(i32, ROOT))
    height: i32 = 1 << block.log_height
    half: i32 = width >> 1
    rows = rows_of(tile, block)
    cosines = cosines_of(tile, block.log_width)
    for y in range(height):
        columns[used * height + y] = 0
    for y in range(height):
        for x in range(half):
            even[x] = 1024 * mean + 512
            odd[x] = 0
        wave = cosines
        amounts = columns + y
        for _ in range((used + 1) >> 1):
            for x in range(half):
                even[x] += amounts[0] * wave[x]
                odd[x] += amounts[height] * wave[ROOT + x]
            wave += 2 * ROOT
            amounts += 2 * height
        for x in range(half):
            sums[x] = even[x] + odd[x]
        for x in range(half):
            sums[half + x] = even[half - 1 - x] - odd[half - 1 - x]
        store_row(width, sums, address(rows))


@cfunc
@inline
@nogil
def rows_of(tile: Ref[Tile], block: Ref[Block]) -> Rows:
    rows = declare(Rows)
    rows.stride = tile.stride
    rows.target = tile.plane + block.y * tile.stride + block.x
    rows.to_first, rows.to_previous = -tile.component * tile.plane_size, -tile.plane_size
    rows.first_gain, rows.previous_gain = block.gains[0], block.gains[1]
    return rows


@cfunc
@inline
@nogil
def store_row(width: i32, sums: Ptr[i32], rows: Ref[Rows]) -> void:
    row = declare(array(i16, ROOT))
    target = rows.target
    if rows.first_gain or rows.previous_gain:
        for x in range(width):
            share = borrowed(
                target[rows.to_first + x], target[rows.to_previous + x], rows.first_gain, rows.previous_gain
            )
            row[x] = clamp((sums[x] >> 10) + share, -PEAK, PEAK)
    else:
        for x in range(width):
            row[x] = clamp(sums[x] >> 10, -PEAK, PEAK)
    for x in range(width):
        target[x] = row[x]
    rows.target += rows.stride


@cfunc
@nogil
def reconstruct(tile: Ref[Tile], block: Ref[Block], border: Ref[Border], levels: Ptr[i32], step: i32) -> void:
    low = declare(array(i32, EIGEN_SIZE))
    coded = declare(array(i32, EIGEN_SIZE))
    columns = declare(array(i32, (FREQUENCIES + 1) * ROOT))
    shape = shape_of(tile, block)
    size = shape.eigen_size
    predict(tile, block, border, block.choice, low)
    basis = class_table(tile, shape, table_number(block, block.choice)) + shape.features * size
    mix_rows(size, basis, levels, min(block.count, size), coded)
    weights: Ptr[i32] = tile.eigen_weights + shape.index * EIGEN_SIZE
    for index in range(size):
        low[index] = dequantised(coded[index], step * weights[index], low[index])

    if block.log_height == 2:
        used = fill_columns(4, tile, block, low, levels, step, columns)
    elif block.log_height == 3:
        used = fill_columns(8, tile, block, low, levels, step, columns)
    elif block.log_height == 4:
        used = fill_columns(16, tile, block, low, levels, step, columns)
    elif block.log_height == 5:
        used = fill_columns(32, tile, block, low, levels, step, columns)
    else:
        used = fill_columns(64, tile, block, low, levels, step, columns)
    if block.log_width == 2:
        fill_rows(4, tile, block, columns, used, border.mean)
    elif block.log_width == 3:
        fill_rows(8, tile, block, columns, used, border.mean)
    elif block.log_width == 4:
        fill_rows(16, tile, block, columns, used, border.mean)
    elif block.log_width == 5:
        fill_wide_rows(32, tile, block, columns, used, border.mean)
    else:
        fill_wide_rows(64, tile, block, columns, used, border.mean)
