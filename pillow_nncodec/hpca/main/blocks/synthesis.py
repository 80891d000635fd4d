"""H31: the horizontal half of the inverse DCT, which ends in a block's samples."""

from cython import cfunc, inline, nogil

from pillow_nncodec.hpca.main.blocks.columns import fill_columns
from pillow_nncodec.hpca.main.blocks.samples import Ccp, ccp_of, ccp_prediction
from pillow_nncodec.hpca.main.blocks.state import Block, Border, Tile
from pillow_nncodec.hpca.main.constants import CELL_LOG, FREQUENCIES, PEAK, SB_SIZE
from pillow_nncodec.hpca.main.tables import row_cosines_of
from pillow_nncodec.native.c import Ptr, Ref, array, bint, declare, i16, i32, memcpy, sizeof, void
from pillow_nncodec.native.lanes import within16
from pillow_nncodec.native.simd import (
    Vector,
    add32,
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
def samples_of(ccp: Ccp, front: Vector, back: Vector, low: Ptr[i16], high: Ptr[i16]) -> Vector:
    """The eight samples at `low` and the eight at `high`. `front` has the sums of the first four of each."""
    front, back = shift_right32(front, 10), shift_right32(back, 10)
    if ccp.factors:
        first = load_halves(low + ccp.to_first, high + ccp.to_first)
        previous = load_halves(low + ccp.to_previous, high + ccp.to_previous)
        front = add32(front, ccp_prediction(ccp, zip_low16(first, previous)))
        back = add32(back, ccp_prediction(ccp, zip_high16(first, previous)))
    return within16(pack16(front, back), splat16(PEAK))


@cfunc
@inline
@nogil
def fill_wide_rows(tile: Ref[Tile], block: Ref[Block], pairs: Ptr[i32], groups: i32, start: i32) -> void:
    """Even frequencies are symmetric and odd ones antisymmetric, so their sums give both ends of a row."""
    width: i32 = 1 << block.log_width
    stride = tile.stride
    ccp = ccp_of(tile, block)
    for x in range(0, width >> 1, 16):
        cosines = row_cosines_of(tile.tables, block.log_width, x)
        left = tile.plane + block.y * stride + block.x + x
        for y in range(1 << block.log_height):
            even = later_even = splat32(start)
            odd = later_odd = splat32(0)
            waves, amounts = cosines, pairs + y
            for _ in range(groups):
                even = add32(even, multiply_pairs(splat32(amounts[0]), load_vector(waves)))
                later_even = add32(later_even, multiply_pairs(splat32(amounts[0]), load_vector(waves + 8)))
                odd = add32(odd, multiply_pairs(splat32(amounts[SB_SIZE]), load_vector(waves + 16)))
                later_odd = add32(later_odd, multiply_pairs(splat32(amounts[SB_SIZE]), load_vector(waves + 24)))
                waves += 32
                amounts += 2 * SB_SIZE
            store_vector(left, samples_of(ccp, add32(even, odd), add32(later_even, later_odd), left, left + 8))
            if width > 16:
                right = left + width - 16 - 2 * x
                front, back = reverse32(subtract32(later_even, later_odd)), reverse32(subtract32(even, odd))
                store_vector(right, samples_of(ccp, front, back, right, right + 8))
            left += stride


@cfunc
@inline
@nogil
def fill_narrow_rows(tile: Ref[Tile], block: Ref[Block], pairs: Ptr[i32], start: i32) -> void:
    """Two rows at a time, one in each half."""
    both = declare(array(i16, 16))
    stride = tile.stride
    ccp = ccp_of(tile, block)
    waves = row_cosines_of(tile.tables, block.log_width, 0)
    upper = tile.plane + block.y * stride + block.x
    is_narrowest: bint = block.log_width == CELL_LOG
    for y in range(0, 1 << block.log_height, 2):
        front = back = splat32(start)
        for pair in range(2 if is_narrowest else 4):
            amounts = low_halves(splat32(pairs[pair * SB_SIZE + y]), splat32(pairs[pair * SB_SIZE + y + 1]))
            front = add32(front, multiply_pairs(amounts, load_vector(waves + 16 * pair)))
            back = add32(back, multiply_pairs(amounts, load_vector(waves + 16 * pair + 8)))
        samples = samples_of(ccp, front, back, upper, upper + stride)
        if is_narrowest:
            store_vector(both, samples)
            memcpy(upper, both, 4 * sizeof(i16))
            memcpy(upper + stride, both + 8, 4 * sizeof(i16))
        else:
            store_low(upper, samples)
            store_high(upper + stride, samples)
        upper += 2 * stride


@cfunc
@nogil
def reconstruct(tile: Ref[Tile], block: Ref[Block], border: Ref[Border], levels: Ptr[i32], step: i32) -> void:
    """H28 to H31. The mean and the rounding start each sum, in 1,024ths."""
    pairs = declare(array(i32, FREQUENCIES // 2 * SB_SIZE))
    groups = fill_columns(tile, block, border, levels, step, pairs)
    if block.log_width > 3:
        fill_wide_rows(tile, block, pairs, groups, 1024 * border.mean + 512)
    else:
        fill_narrow_rows(tile, block, pairs, 1024 * border.mean + 512)
