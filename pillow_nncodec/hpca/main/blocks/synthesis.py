"""H31: the horizontal half of the inverse DCT, which ends in a block's samples."""

from cython import cfunc, inline, nogil

from pillow_nncodec.hpca.main.blocks.columns import fill_columns
from pillow_nncodec.hpca.main.blocks.samples import Ccp, ccp_of, ccp_prediction
from pillow_nncodec.hpca.main.blocks.state import Block, Border, Tile
from pillow_nncodec.hpca.main.constants import FREQUENCIES, PEAK, SB_SIZE
from pillow_nncodec.hpca.main.tables import row_cosines_of
from pillow_nncodec.native.c import Ptr, Ref, array, bint, declare, i16, i32, memcpy, sizeof, void
from pillow_nncodec.native.lanes import within16
from pillow_nncodec.native.simd import (
    Vector,
    add32,
    high_halves,
    load_halves,
    load_vector,
    low_halves,
    multiply_pairs,
    pack16,
    reverse32,
    shift_right32,
    splat16,
    splat32,
    store_high,
    store_low,
    store_vector,
    subtract32,
    zip_high16,
    zip_low16,
)


@cfunc
@inline
@nogil
def samples_of(ccp: Ccp, low_sums: Vector, high_sums: Vector, low: Ptr[i16], high: Ptr[i16]) -> Vector:
    """The eight samples at `low` and the eight at `high`, with their cross-component prediction."""
    front = shift_right32(low_halves(low_sums, high_sums), 10)
    back = shift_right32(high_halves(low_sums, high_sums), 10)
    if ccp.factors:
        first = load_halves(low + ccp.to_first, high + ccp.to_first)
        previous = load_halves(low + ccp.to_previous, high + ccp.to_previous)
        front = add32(front, ccp_prediction(ccp, zip_low16(first, previous)))
        back = add32(back, ccp_prediction(ccp, zip_high16(first, previous)))
    return within16(pack16(front, back), splat16(PEAK))


@cfunc
@inline
@nogil
def store_mirrored(ccp: Ccp, even: Vector, odd: Vector, left: Ptr[i16], right: Ptr[i16]) -> void:
    """Even frequencies are symmetric and odd ones antisymmetric, so their sums give both ends of a row."""
    samples = samples_of(ccp, add32(even, odd), reverse32(subtract32(even, odd)), left, right)
    store_low(left, samples)
    store_high(right, samples)


@cfunc
@inline
@nogil
def store_narrow(
    ccp: Ccp, width: i32, upper_sums: Vector, lower_sums: Vector, upper: Ptr[i16], lower: Ptr[i16]
) -> void:
    both = declare(array(i16, 16))
    samples = samples_of(ccp, upper_sums, lower_sums, upper, lower)
    if width == 8:
        store_low(upper, samples)
        store_high(lower, samples)
    else:
        store_vector(both, samples)
        memcpy(upper, both, 4 * sizeof(i16))
        memcpy(lower, both + 8, 4 * sizeof(i16))


@cfunc
@inline
@nogil
def fill_rows(is_wide: bint, tile: Ref[Tile], block: Ref[Block], pairs: Ptr[i32], groups: i32, mean: i32) -> void:
    """Eight columns of two rows at a time. The mean and the rounding start each sum, in 1,024ths."""
    width: i32 = 1 << block.log_width
    height: i32 = 1 << block.log_height
    stride = tile.stride
    ccp = ccp_of(tile, block)
    corner = tile.plane + block.y * stride + block.x
    for x in range(0, width >> 1 if is_wide else 1, 8):
        cosines = row_cosines_of(tile.tables, block.log_width, x)
        for y in range(0, height, 2):
            even = lower_even = splat32(1024 * mean + 512)
            odd = lower_odd = splat32(0)
            waves, amounts = cosines, pairs + y
            for _ in range(groups):
                wave = load_vector(waves)
                even = add32(even, multiply_pairs(splat32(amounts[0]), wave))
                lower_even = add32(lower_even, multiply_pairs(splat32(amounts[1]), wave))
                wave = load_vector(waves + 8)
                odd = add32(odd, multiply_pairs(splat32(amounts[SB_SIZE]), wave))
                lower_odd = add32(lower_odd, multiply_pairs(splat32(amounts[SB_SIZE + 1]), wave))
                waves += 16
                amounts += 2 * SB_SIZE
            row = corner + y * stride
            if is_wide:
                store_mirrored(ccp, even, odd, row + x, row + width - 8 - x)
                store_mirrored(ccp, lower_even, lower_odd, row + stride + x, row + stride + width - 8 - x)
            else:
                store_narrow(ccp, width, add32(even, odd), add32(lower_even, lower_odd), row, row + stride)


@cfunc
@nogil
def reconstruct(tile: Ref[Tile], block: Ref[Block], border: Ref[Border], levels: Ptr[i32], step: i32) -> void:
    """H28 to H31."""
    pairs = declare(array(i32, FREQUENCIES // 2 * SB_SIZE))
    groups = fill_columns(tile, block, border, levels, step, pairs)
    if block.log_width > 3:
        fill_rows(True, tile, block, pairs, groups, border.mean)
    else:
        fill_rows(False, tile, block, pairs, groups, border.mean)
