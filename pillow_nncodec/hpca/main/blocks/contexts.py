"""Which distribution codes each piece of a block's side information."""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.hpca.main.blocks.state import Block, Cell, Tile, cell_at, set_reach, shape_of, size_group
from pillow_nncodec.hpca.main.constants import (
    CELL_LOG,
    CLASS_SLOTS,
    COUNT_SLOTS,
    DIRECTIONS,
    GAIN_MODE_SLOTS,
    GAIN_SLOTS,
    SHAPES,
    SPLIT_SLOTS,
)
from pillow_nncodec.native.arithmetic import clamp, log_steps
from pillow_nncodec.native.c import Ptr, Ref, bint, declare, i32, void

NO_GAINS: Final = 0
LEFT_GAINS: Final = 1
TOP_GAINS: Final = 2
NEW_GAINS: Final = 3


@cfunc
@inline
@nogil
def neighbour(tile: Ref[Tile], x: i32, y: i32, log_width: i32, log_height: i32, on_top: bint) -> Cell:
    """The cell beside the middle of the left or top side; at the tile's edge, the other one."""
    if y and (on_top or not x):
        return cell_at(tile, x + (1 << log_width >> 1), y - 1)[0]
    if x:
        return cell_at(tile, x - 1, y + (1 << log_height >> 1))[0]
    blank = declare(Cell)
    blank.sides = 0x44
    blank.density = 32
    blank.gains[0] = 0
    blank.gains[1] = 0
    return blank


@cfunc
@inline
@nogil
def cell_behind(tile: Ref[Tile], x: i32, y: i32, log_width: i32, log_height: i32) -> Cell:
    """The previous component's cell at the centre."""
    return cell_at(tile, x + (1 << log_width >> 1), y + (1 << log_height >> 1))[-tile.cell_count]


@cfunc
@nogil
def split_slot(tile: Ref[Tile], x: i32, y: i32, log_side: i32) -> i32:
    left = neighbour(tile, x, y, log_side, log_side, False)
    top = neighbour(tile, x, y, log_side, log_side, True)
    hint = declare(i32)
    if tile.later:
        sides: i32 = cell_behind(tile, x, y, log_side, log_side).sides
        hint = clamp((2 * log_side + 1 - (sides >> 4) - (sides & 15)) >> 1, 0, 2)
    else:
        density: i32 = left.density + top.density
        hint = (density >= 64) + (density >= 84)
    finer = 3 * clamp(log_side - (left.sides & 15), 0, 2) + clamp(log_side - (top.sides >> 4), 0, 2)
    return SPLIT_SLOTS + 16 * (((4 * tile.later + log_side - 3) * 3 + hint) * 9 + finer)


@cfunc
@inline
@nogil
def inherit_gains(tile: Ref[Tile], block: Ref[Block], mode: i32, gains: Ptr[i32]) -> void:
    cell = neighbour(tile, block.x, block.y, block.log_width, block.log_height, mode == TOP_GAINS)
    inherits: bint = mode in (LEFT_GAINS, TOP_GAINS)
    gains[0] = cell.gains[0] if inherits else 0
    gains[1] = cell.gains[1] if inherits else 0


@cfunc
@nogil
def gain_mode_slot(tile: Ref[Tile], block: Ref[Block]) -> i32:
    left = neighbour(tile, block.x, block.y, block.log_width, block.log_height, False)
    top = neighbour(tile, block.x, block.y, block.log_width, block.log_height, True)
    kind: i32 = (left.gains[0] | left.gains[1] != 0) + 2 * (top.gains[0] | top.gains[1] != 0)
    if kind == 3 and left.gains[0] == top.gains[0] and left.gains[1] == top.gains[1]:
        kind = 4
    return GAIN_MODE_SLOTS + 16 * (5 * size_group(block) + kind)


@cfunc
@inline
@nogil
def gain_slot(tile: Ref[Tile], block: Ref[Block], which: i32) -> i32:
    return GAIN_SLOTS + 16 * (0 if tile.component == 1 else 1 if which == 0 else 2 + (block.gains[0] != 0))


@cfunc
@nogil
def count_slot(tile: Ref[Tile], block: Ref[Block], step: i32) -> i32:
    left = neighbour(tile, block.x, block.y, block.log_width, block.log_height, False)
    top = neighbour(tile, block.x, block.y, block.log_width, block.log_height, True)
    log_area = block.log_width + block.log_height
    expected = clamp((left.density + top.density + 8 * log_area - 88) >> 3, 0, 9)
    if tile.later:
        behind: i32 = cell_behind(tile, block.x, block.y, block.log_width, block.log_height).density
        hint = clamp((behind + 4 * log_area - 52) // 6, 0, 4)
    else:
        hint = clamp((log_steps(block.roughness + 1, 1) - log_steps(step, 1) + log_area + 3) >> 1, 0, 4)
    return COUNT_SLOTS + 32 * (((SHAPES * tile.later + shape_of(tile, block).index) * 10 + expected) * 5 + hint)


@cfunc
@inline
@nogil
def class_slot(tile: Ref[Tile], block: Ref[Block], count: i32) -> i32:
    group: i32 = (SHAPES * tile.later + shape_of(tile, block).index) * 3 + (count > 1) + (count > 11)
    return CLASS_SLOTS + 32 * (group * DIRECTIONS + block.direction)


@cfunc
@nogil
def leave_traces(tile: Ref[Tile], block: Ref[Block]) -> void:
    """Record a finished block for those that follow."""
    width: i32 = 1 << block.log_width
    height: i32 = 1 << block.log_height
    cell = declare(Cell)
    cell.sides = 16 * block.log_width + block.log_height
    cell.density = log_steps(2 * block.count + 1, 2) + 48 - 4 * (block.log_width + block.log_height)
    cell.gains[0] = block.gains[0]
    cell.gains[1] = block.gains[1]
    cells = cell_at(tile, block.x, block.y)
    stride = tile.cell_stride
    for _ in range(height >> CELL_LOG):
        for column in range(width >> CELL_LOG):
            cells[column] = cell
        cells += stride
    set_reach(tile, block.x, block.y, width, height, block.x + width, block.y + height)
