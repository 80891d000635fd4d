"""H30, H31: the inverse DCT, which ends in a block's samples. spec/hpca.md shows that no sum leaves 32 bits."""

from cython import cfunc, inline, nogil

from pillow_nncodec.hpca.main.blocks.border import ccp_prediction
from pillow_nncodec.hpca.main.blocks.klt import dequantised, is_transposed, low_frequencies
from pillow_nncodec.hpca.main.blocks.state import Block, Border, Tile, cosines_of, scan_of, shape_of
from pillow_nncodec.hpca.main.constants import FREQUENCIES, KLT_SIZE, MAX_COEFFICIENTS, PEAK, SB_SIZE
from pillow_nncodec.hpca.main.tables import SCAN_SHIFT, KltColumns, scan_column, scan_row
from pillow_nncodec.native.arithmetic import clamp
from pillow_nncodec.native.c import (
    Ptr,
    Ref,
    Struct,
    address,
    array,
    cast,
    declare,
    i16,
    i32,
    isize,
    memset,
    sizeof,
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
    first_factor: i32
    previous_factor: i32


@cfunc
@inline
@nogil
def add_to_column(height: i32, columns: Ptr[i32], cosines: Ptr[i32], entry: isize, turn: i32, value: i32) -> void:
    """H30: one coefficient's wave. `turn` is as for `scan_column`."""
    column = columns + scan_column(entry, turn) * height
    wave = cosines + scan_row(entry, turn) * SB_SIZE
    sums = declare(array(i32, SB_SIZE))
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
    """H29, H30: the coefficients past the KLT that are not zero."""
    coded = declare(array(u16, MAX_COEFFICIENTS))
    shape = shape_of(tile, block)
    scan = scan_of(tile, shape)
    cosines = cosines_of(tile, block.log_height)
    subbands = tile.trained + shape.subbands_at
    weights = tile.weights
    tall: i32 = SCAN_SHIFT * (block.log_width < block.log_height)
    found: isize = 0
    for index in range(KLT_SIZE, block.count):
        coded[found] = index
        found += levels[index] != 0
    for number in range(found):
        index = coded[number]
        value = dequantised(levels[index] * 128, step * weights[subbands[index]], 0)
        add_to_column(height, columns, cosines, scan[index], tall, value)


@cfunc
@inline
@nogil
def add_down(height: i32, depth: i32, low: Ptr[i32], order: Ptr[u8], wave: Ptr[i32], sums: Ptr[i32]) -> void:
    for frequency in range(depth):
        value = low[order[frequency]]
        for y in range(height):
            sums[y] += value * wave[frequency * SB_SIZE + y] >> 6


@cfunc
@inline
@nogil
def fill_columns(
    height: i32, tile: Ref[Tile], block: Ref[Block], low: Ptr[i32], levels: Ptr[i32], step: i32, columns: Ptr[i32]
) -> i32:
    """H30: the vertical half of the inverse DCT. Returns the columns used."""
    sums = declare(array(i32, SB_SIZE))
    shape = shape_of(tile, block)
    klt: Ref[KltColumns] = address(tile.tables.klt_columns[2 * shape.number + is_transposed(block, block.class_index)])
    used: i32 = klt.columns
    has_high: i32 = -cast(i32, block.count > KLT_SIZE)
    if has_high:
        used = tile.trained[shape.spans_at + 2 * (block.count - 1) + (block.log_width < block.log_height)]
        memset(columns, 0, used * height * sizeof(i32))
        add_high_frequencies(height, tile, block, levels, step, columns)
    cosines = cosines_of(tile, block.log_height)
    shift: i32 = 4 + (block.log_height >> 1) + (block.log_width >> 1)
    order: Ptr[u8] = klt.order
    for column in range(used):
        for y in range(height):
            sums[y] = (columns[y] & has_high) + (1 << shift >> 1)
        depth: i32 = klt.depths[column]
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
    """H31: the horizontal half, four rows at a time. The mean and the rounding start each sum, in 1,024ths."""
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
            wave += SB_SIZE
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
    even = declare(array(i32, SB_SIZE // 2))
    odd = declare(array(i32, SB_SIZE // 2))
    sums = declare(array(i32, SB_SIZE))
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
                odd[x] += amounts[height] * wave[SB_SIZE + x]
            wave += 2 * SB_SIZE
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
    rows.first_factor, rows.previous_factor = block.factors[0], block.factors[1]
    return rows


@cfunc
@inline
@nogil
def store_row(width: i32, sums: Ptr[i32], rows: Ref[Rows]) -> void:
    """H31: add the cross-component prediction, and clamp."""
    row = declare(array(i16, SB_SIZE))
    target = rows.target
    if rows.first_factor or rows.previous_factor:
        for x in range(width):
            share = ccp_prediction(
                target[rows.to_first + x], target[rows.to_previous + x], rows.first_factor, rows.previous_factor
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
    """H28 to H31."""
    low = declare(array(i32, KLT_SIZE))
    columns = declare(array(i32, (FREQUENCIES + 1) * SB_SIZE))
    low_frequencies(tile, block, border, levels, step, low)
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
