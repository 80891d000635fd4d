"""H30: the vertical half of the inverse DCT. spec/hpca.md shows that no sum leaves 32 bits.

Each product is shifted before it is added, so each needs a lane of its own. A *term* is a coefficient as the pair
(value & 15, value >> 4), which `multiply_pairs` takes with the pair (cosine, 16 * cosine).
"""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.hpca.main.blocks.klt import TERM_BITS, dequantised, is_transposed, low_frequencies
from pillow_nncodec.hpca.main.blocks.state import Block, Border, Tile, scan_of, shape_of
from pillow_nncodec.hpca.main.constants import FREQUENCIES, KLT_SIZE, MAX_COEFFICIENTS, SB_SIZE
from pillow_nncodec.hpca.main.tables import KLT_REACH, SCAN_SHIFT, KltColumns, column_cosines_of, scan_column, scan_row
from pillow_nncodec.native.c import (
    NULL,
    Ptr,
    Ref,
    address,
    array,
    bint,
    cast,
    declare,
    i32,
    isize,
    memset,
    sizeof,
    u16,
    void,
)
from pillow_nncodec.native.lanes import pair_of
from pillow_nncodec.native.simd import (
    Vector,
    add32,
    and_bits,
    has_bits,
    load_vector,
    max16,
    multiply_pairs,
    or_bits,
    pack16,
    shift_left32,
    shift_right32,
    splat16,
    splat32,
    store_vector,
    zip_high32,
    zip_low32,
)

LARGE_PART: Final = 1 << (TERM_BITS - 2)


@cfunc
@inline
@nogil
def plus_wave(sums: Vector, term: i32, wave: Vector) -> Vector:
    return add32(sums, shift_right32(multiply_pairs(splat32(term), wave), 6))


@cfunc
@inline
@nogil
def add_wave(height: i32, column: Ptr[i32], wave: Ptr[i32], value: i32) -> void:
    term = pair_of(value & 15, value >> 4)
    for y in range(0, height, 8):
        store_vector(column + y, plus_wave(load_vector(column + y), term, load_vector(wave + y)))


@cfunc
@inline
@nogil
def shed_excess(height: i32, column: Ptr[i32], wave: Ptr[i32], value: i32) -> i32:
    """Add waves until the rest of `value` has TERM_BITS. Multiples of 64 lose nothing in H30's shift."""
    while (value + 2 * LARGE_PART) >> TERM_BITS:
        part: i32 = LARGE_PART if value > 0 else -LARGE_PART
        add_wave(height, column, wave, part)
        value -= part
    return value


@cfunc
@inline
@nogil
def add_high_frequencies(tile: Ref[Tile], block: Ref[Block], levels: Ptr[i32], step: i32, sums: Ptr[i32]) -> void:
    """H29, H30: the coefficients past the KLT that are not zero."""
    coded = declare(array(u16, MAX_COEFFICIENTS))
    shape = shape_of(tile, block)
    scan = scan_of(tile, shape)
    height: i32 = 1 << block.log_height
    waves = column_cosines_of(tile.tables, block.log_height)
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
        column, wave = sums + scan_column(scan[index], tall) * height, waves + scan_row(scan[index], tall) * height
        add_wave(height, column, wave, shed_excess(height, column, wave, value))


@cfunc
@nogil
def shed_low_excess(tile: Ref[Tile], block: Ref[Block], low: Ptr[i32], sums: Ptr[i32]) -> void:
    shape = shape_of(tile, block)
    scan = scan_of(tile, shape)
    height: i32 = 1 << block.log_height
    waves = column_cosines_of(tile.tables, block.log_height)
    turn: i32 = SCAN_SHIFT * is_transposed(block, block.class_index)
    for index in range(shape.klt_size):
        column = sums + scan_column(scan[index], turn) * max(height, 8)
        low[index] = shed_excess(height, column, waves + scan_row(scan[index], turn) * height, low[index])


@cfunc
@inline
@nogil
def paired(first: Vector, second: Vector, shift: i32) -> Vector:
    first, second = shift_right32(first, shift), shift_right32(second, shift)
    return max16(pack16(zip_low32(first, second), zip_high32(first, second)), splat16(-32767))


@cfunc
@inline
@nogil
def start_column(is_tall: bint, sums: Ptr[Vector], earlier: Ptr[i32], at: isize, start: Vector) -> void:
    sums[0] = sums[1] = start
    if earlier != NULL:
        sums[0] = add32(start, load_vector(earlier + at))
        if is_tall:
            sums[1] = add32(start, load_vector(earlier + at + 8))


@cfunc
@inline
@nogil
def add_term(is_tall: bint, sums: Ptr[Vector], term: i32, wave: Ptr[i32]) -> void:
    sums[0] = plus_wave(sums[0], term, load_vector(wave))
    if is_tall:
        sums[1] = plus_wave(sums[1], term, load_vector(wave + 8))


@cfunc
@inline
@nogil
def store_group_rows(target: Ptr[i32], sums: Ptr[Vector], shift: i32) -> Vector:
    """Eight rows of four columns. Returns their bits."""
    even, odd = paired(sums[0], sums[4], shift), paired(sums[2], sums[6], shift)
    store_vector(target, even)
    store_vector(target + SB_SIZE, odd)
    return or_bits(even, odd)


@cfunc
@inline
@nogil
def sum_columns(
    is_tall: bint,
    tile: Ref[Tile],
    block: Ref[Block],
    klt: Ref[KltColumns],
    terms: Ptr[i32],
    earlier: Ptr[i32],
    groups: i32,
    pairs: Ptr[i32],
) -> i32:
    """Four columns at a time, each with a vector for eight rows, or two for sixteen."""
    sums = declare(array(Vector, 8))
    height: isize = 1 << block.log_height
    pitch: isize = height if is_tall else 8
    waves = column_cosines_of(tile.tables, block.log_height)
    shift: i32 = 4 + (block.log_height >> 1) + (block.log_width >> 1)
    start = splat32(1 << shift >> 1)
    used: i32 = 0
    for group in range(groups):
        found = splat32(0)
        for y in range(0, height if is_tall else 1, 16):
            start_column(is_tall, sums, earlier, 4 * group * pitch + y, start)
            start_column(is_tall, sums + 2, earlier, (4 * group + 1) * pitch + y, start)
            start_column(is_tall, sums + 4, earlier, (4 * group + 2) * pitch + y, start)
            start_column(is_tall, sums + 6, earlier, (4 * group + 3) * pitch + y, start)
            for row in range(cast(isize, klt.depths[group])):
                order = klt.order + 4 * (KLT_REACH * group + row)
                wave = waves + row * height + y
                add_term(is_tall, sums, terms[order[0]], wave)
                add_term(is_tall, sums + 2, terms[order[1]], wave)
                add_term(is_tall, sums + 4, terms[order[2]], wave)
                add_term(is_tall, sums + 6, terms[order[3]], wave)
            found = or_bits(found, store_group_rows(pairs + y, sums, shift))
            if is_tall:
                found = or_bits(found, store_group_rows(pairs + y + 8, sums + 1, shift))
        used = group + 1 if has_bits(found) else used
        pairs += 2 * SB_SIZE
    return used


@cfunc
@inline
@nogil
def fill_columns(
    tile: Ref[Tile], block: Ref[Block], border: Ref[Border], levels: Ptr[i32], step: i32, pairs: Ptr[i32]
) -> i32:
    """H28 to H30. Returns how many groups of four columns are used.

    `pairs` is [group][parity][SB_SIZE]: a group's two even columns, and then its two odd ones.
    """
    low = declare(array(i32, KLT_SIZE + 1))
    sums = declare(array(i32, FREQUENCIES * SB_SIZE))  # [column][y], of the waves that are added one at a time
    shape = shape_of(tile, block)
    klt: Ref[KltColumns] = address(tile.tables.klt_columns[2 * shape.number + is_transposed(block, block.class_index)])
    height: i32 = 1 << block.log_height
    pitch: isize = max(height, 8)
    groups = klt.groups
    is_small = low_frequencies(tile, block, border, levels, step, low)
    has_sums: bint = block.count > KLT_SIZE or not is_small
    if has_sums:
        span: i32 = tile.trained[shape.spans_at + 2 * max(block.count - 1, 0) + (block.log_width < block.log_height)]
        groups = max(groups, (span + 3) >> 2)
        memset(sums, 0, 4 * groups * pitch * sizeof(i32))
        add_high_frequencies(tile, block, levels, step, sums)
        if not is_small:
            shed_low_excess(tile, block, low, sums)
    for at in range(0, shape.klt_size, 8):
        values = load_vector(low + at)
        store_vector(low + at, or_bits(shift_left32(shift_right32(values, 4), 16), and_bits(values, splat32(15))))
    low[KLT_SIZE] = 0

    earlier: Ptr[i32] = NULL
    if has_sums:
        earlier = sums
    if height > 8:
        return sum_columns(True, tile, block, klt, low, earlier, groups, pairs)
    return sum_columns(False, tile, block, klt, low, earlier, groups, pairs)
