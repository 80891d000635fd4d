"""H32, H33: deblocking. The small jumps at a block's edges are spread over its inside, along trained ramps.

It is a post-filter: no prediction reads its result.
"""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.hpca.main.blocks.layout import select_plane
from pillow_nncodec.hpca.main.blocks.samples import load_columns
from pillow_nncodec.hpca.main.blocks.state import Block, Tile, cell_at
from pillow_nncodec.hpca.main.blocks.steps import block_step
from pillow_nncodec.hpca.main.blocks.tree import QUARTERS, parts_of, place_part, split_shown_by
from pillow_nncodec.hpca.main.constants import CELL_LOG, PEAK, SB_LOG, SB_SIZE, SMOOTH_DENSITY
from pillow_nncodec.hpca.main.tables import RAMPS, column_ramps_of, row_ramps_of
from pillow_nncodec.native.arithmetic import clamp
from pillow_nncodec.native.c import Ptr, Ref, address, array, bint, declare, i16, i32, isize, memcpy, sizeof, void
from pillow_nncodec.native.lanes import magnitudes16, splat_halves16, within16
from pillow_nncodec.native.simd import (
    Vector,
    add16,
    high_halves,
    load_halves,
    load_vector,
    low_halves,
    max16,
    min16,
    multiply_rounded16,
    shift_right16,
    splat16,
    splat32,
    store_low,
    store_vector,
    subtract16,
    zip_high16,
    zip_low16,
)

MAX_THRESHOLD: Final = 2047  # H32: eight features this large and a sample fit 16 bits


@cfunc
@inline
@nogil
def measure_edges(crossing: Ptr[Vector], thresholds: Vector) -> void:
    """H32: the two features take the place of the first two samples. With a threshold of 0 they are 0.

    crossing[0]  crossing[1]  |  crossing[2]  crossing[3]
                             edge
    """
    # Halving keeps every sum within 16 bits.
    jump = subtract16(shift_right16(crossing[1], 1), shift_right16(crossing[2], 1))
    outer = subtract16(shift_right16(crossing[0], 1), shift_right16(crossing[3], 1))
    gap = add16(jump, shift_right16(subtract16(jump, outer), 1))
    # A large gap is an edge in the picture, so the first feature falls back to zero.
    slack = max16(subtract16(add16(thresholds, thresholds), magnitudes16(gap)), splat16(0))
    crossing[0] = within16(gap, min16(slack, thresholds))
    crossing[1] = within16(jump, thresholds)


@cfunc
@inline
@nogil
def measure_ends(top: Ptr[i16], bottom: Ptr[i16], stride: isize, thresholds: Vector, found: Ptr[Vector]) -> void:
    """Eight places on the top edge in the low halves, and on the bottom one in the high halves."""
    found[0] = load_halves(top - 2 * stride, bottom - 2 * stride)
    found[1] = load_halves(top - stride, bottom - stride)
    found[2] = load_halves(top, bottom)
    found[3] = load_halves(top + stride, bottom + stride)
    measure_edges(found, thresholds)


@cfunc
@inline
@nogil
def store_doubled(low: Ptr[i32], high: Ptr[i32], values: Vector) -> void:
    front, back = zip_low16(values, values), zip_high16(values, values)
    store_vector(low, low_halves(front, back))
    store_vector(high, high_halves(front, back))


@cfunc
@inline
@nogil
def measure_sides(left: Ptr[i16], right: Ptr[i16], stride: isize, thresholds: Vector, out: Ptr[i32]) -> void:
    """Eight rows. `out` is [RAMPS][SB_SIZE], with each feature twice in its word, as for `column_ramps_of`."""
    found = declare(array(Vector, 4))
    load_columns(left - 2, right - 2, stride, False, found)
    measure_edges(found, thresholds)
    store_doubled(out, out + 2 * SB_SIZE, found[0])
    store_doubled(out + SB_SIZE, out + 3 * SB_SIZE, found[1])


@cfunc
@inline
@nogil
def ramped(end: Vector, down: Ptr[i32], sides: Ptr[i32], across: Vector, ramp: isize) -> Vector:
    """H33: what one feature of the top or bottom edge, and of the left or right one, adds to a row."""
    sideways = multiply_rounded16(splat32(sides[ramp * SB_SIZE]), across)
    return add16(multiply_rounded16(end, splat32(down[ramp])), sideways)


@cfunc
@inline
@nogil
def deblock_block(is_wide: bint, tile: Ref[Tile], block: Ref[Block], smooth: bint, target: Ptr[i16]) -> void:
    """H33. A ramp is below 1, so no product passes MAX_THRESHOLD. Past the tile, it reads and writes anything."""
    sides = declare(array(i32, RAMPS * SB_SIZE))
    front = declare(array(Vector, 4))
    back = declare(array(Vector, 4))
    narrowest = declare(array(i16, 8))
    width: i32 = 1 << block.log_width
    height: i32 = 1 << block.log_height
    stride = tile.stride
    source = tile.plane + block.y * stride + block.x
    target += block.y * stride + block.x
    threshold = clamp(block_step(tile, block) >> 5, 1, MAX_THRESHOLD)  # one step, in halved samples
    columns, rows = tile.width - block.x, tile.height - block.y
    thresholds = splat_halves16(threshold if block.x else 0, threshold if width < columns else 0)
    for y in range(0, min(height, rows), 8):
        measure_sides(source + y * stride, source + y * stride + width, stride, thresholds, sides + y)
    thresholds = splat_halves16(threshold if block.y else 0, threshold if height < rows else 0)
    across = row_ramps_of(tile.trained, 2 * tile.secondary + smooth, block.log_width)
    all_down = column_ramps_of(tile.tables, 2 * tile.secondary + smooth, block.log_height)
    for x in range(0, min(width, columns) if is_wide else 1, 16):
        measure_ends(source + x, source + x + height * stride, stride, thresholds, front)
        back[0], back[1] = front[0], front[1]
        if is_wide:
            measure_ends(source + x + 8, source + x + 8 + height * stride, stride, thresholds, back)
        top_gap, top_jump = low_halves(front[0], back[0]), low_halves(front[1], back[1])
        bottom_gap, bottom_jump = high_halves(front[0], back[0]), high_halves(front[1], back[1])
        left_gap, left_jump = load_vector(across + x), load_vector(across + SB_SIZE + x)
        right_gap, right_jump = load_vector(across + 2 * SB_SIZE + x), load_vector(across + 3 * SB_SIZE + x)
        at: isize = x
        for y in range(min(height, rows)):
            down, side = all_down + RAMPS * y, sides + y
            change = add16(ramped(top_gap, down, side, left_gap, 0), ramped(top_jump, down, side, left_jump, 1))
            later = add16(ramped(bottom_gap, down, side, right_gap, 2), ramped(bottom_jump, down, side, right_jump, 3))
            row = within16(add16(add16(load_vector(source + at), change), later), splat16(PEAK))
            if is_wide:
                store_vector(target + at, row)
            elif width == 8:
                store_low(target + at, row)
            else:
                store_low(narrowest, row)
                memcpy(target + at, narrowest, 4 * sizeof(i16))
            at += stride


@cfunc
@nogil
def deblock_node(tile: Ref[Tile], x: i32, y: i32, log_side: i32, target: Ptr[i16]) -> void:
    """The cells say how the node was split."""
    block = declare(Block)
    sides: i32 = cell_at(tile, x, y)[0].sides
    split = split_shown_by(sides >> 4, sides & 15, log_side)
    for part in range(parts_of(split)):
        place_part(address(block), x, y, log_side, split, part)
        if block.x >= tile.width or block.y >= tile.height:
            continue
        smooth: bint = cell_at(tile, block.x, block.y)[0].density < SMOOTH_DENSITY
        if split == QUARTERS and log_side - 1 > CELL_LOG:
            deblock_node(tile, block.x, block.y, log_side - 1, target)
        elif block.log_width > 3:
            deblock_block(True, tile, address(block), smooth, target)
        else:
            deblock_block(False, tile, address(block), smooth, target)


@cfunc
@nogil
def deblock_plane(tile: Ref[Tile], target: Ptr[i16]) -> void:
    """H32, H33: write the current plane, deblocked, to `target`."""
    for y in range(0, tile.height, SB_SIZE):
        for x in range(0, tile.width, SB_SIZE):
            deblock_node(tile, x, y, SB_LOG, target)


@cfunc
@nogil
def deblock_planes(tile: Ref[Tile]) -> Ptr[i16]:
    """Each deblocked plane takes the place of the one before it. Returns the first, which is in the spare."""
    for component in range(tile.components):
        select_plane(tile, component)
        deblock_plane(tile, tile.plane - tile.plane_size)
    return tile.first_plane - tile.plane_size
