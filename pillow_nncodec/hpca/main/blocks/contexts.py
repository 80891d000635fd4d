"""Which CDF codes each piece of a block's side information. Contexts look at three cells:

       . . T .      T  the top neighbour
    . +-------+     L  the left neighbour
    . |       |     C  the collocated cell, in the plane before
    L |    C  |
    . +-------+

A block's density is 48 + 4 * log2((2 * count + 1) / area), so about 52 where every coefficient is coded, and 4 less
for each halving. `constants` lists each family's contexts.
"""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.hpca.main.blocks.state import (
    Block,
    Cell,
    Tile,
    cell_at,
    fill_words,
    mark_decoded,
    shape_of,
    size_group,
)
from pillow_nncodec.hpca.main.constants import (
    CCP_FACTOR_SLOTS,
    CCP_MODE_SLOTS,
    CELL_LOG,
    CLASS_SLOTS,
    COUNT_SLOTS,
    DIRECTIONS,
    NARROW,
    SHAPES,
    SPLIT_SLOTS,
    WIDE,
)
from pillow_nncodec.native.arithmetic import clamp, log_steps
from pillow_nncodec.native.c import Ptr, Ref, address, bint, cast, declare, i32, memcpy, sizeof, u8, void

FULL_DENSITY: Final = 52
CORNER_SIDES: Final = 0x44  # at the tile's corner, both neighbours are middling: 16x16, with 1 coefficient in 32
CORNER_DENSITY: Final = 32
# Sums of two neighbours' densities, at which a split becomes likelier: 1 coefficient in 32, and about 1 in 6.
BUSY_PAIR: Final = 64
DENSE_PAIR: Final = 84

# The modes of cross-component prediction (H21).
NO_FACTORS: Final = 0
LEFT_FACTORS: Final = 1
TOP_FACTORS: Final = 2
NEW_FACTORS: Final = 3


@cfunc
@inline
@nogil
def neighbour(tile: Ref[Tile], x: i32, y: i32, log_width: i32, log_height: i32, on_top: bint) -> Cell:
    """H18, H19, H21: the cell beside the middle of the left or top side; at the tile's edge, the other one."""
    if y and (on_top or not x):
        return cell_at(tile, x + (1 << log_width >> 1), y - 1)[0]
    if x:
        return cell_at(tile, x - 1, y + (1 << log_height >> 1))[0]
    blank = declare(Cell)
    blank.sides = CORNER_SIDES
    blank.density = CORNER_DENSITY
    blank.factors[0] = 0
    blank.factors[1] = 0
    return blank


@cfunc
@inline
@nogil
def collocated_cell(tile: Ref[Tile], x: i32, y: i32, log_width: i32, log_height: i32) -> Cell:
    """H18, H19: the cell at the centre, in the plane before."""
    return cell_at(tile, x + (1 << log_width >> 1), y + (1 << log_height >> 1))[-tile.cell_count]


@cfunc
@nogil
def split_slot(tile: Ref[Tile], x: i32, y: i32, log_side: i32) -> i32:
    """H18: by how many halvings, up to 2, each neighbour and the collocated block are finer than the node."""
    left = neighbour(tile, x, y, log_side, log_side, False)
    top = neighbour(tile, x, y, log_side, log_side, True)
    hint = declare(i32)
    if tile.secondary:
        sides: i32 = collocated_cell(tile, x, y, log_side, log_side).sides
        hint = clamp((2 * log_side + 1 - (sides >> 4) - (sides & 15)) >> 1, 0, 2)
    else:
        density: i32 = left.density + top.density
        hint = (density >= BUSY_PAIR) + (density >= DENSE_PAIR)
    finer = 3 * clamp(log_side - (left.sides & 15), 0, 2) + clamp(log_side - (top.sides >> 4), 0, 2)
    return SPLIT_SLOTS + NARROW * (((4 * tile.secondary + log_side - 3) * 3 + hint) * 9 + finer)


@cfunc
@inline
@nogil
def inherit_factors(tile: Ref[Tile], block: Ref[Block], mode: i32, factors: Ptr[i32]) -> void:
    """H21: the factors of any mode but NEW_FACTORS."""
    cell = neighbour(tile, block.x, block.y, block.log_width, block.log_height, mode == TOP_FACTORS)
    inherits: bint = mode in (LEFT_FACTORS, TOP_FACTORS)
    factors[0] = cell.factors[0] if inherits else 0
    factors[1] = cell.factors[1] if inherits else 0


@cfunc
@nogil
def ccp_mode_slot(tile: Ref[Tile], block: Ref[Block]) -> i32:
    """H21: by which neighbours have factors, with a fifth context where both have the same."""
    left = neighbour(tile, block.x, block.y, block.log_width, block.log_height, False)
    top = neighbour(tile, block.x, block.y, block.log_width, block.log_height, True)
    kind: i32 = (left.factors[0] | left.factors[1] != 0) + 2 * (top.factors[0] | top.factors[1] != 0)
    if kind == 3 and left.factors[0] == top.factors[0] and left.factors[1] == top.factors[1]:
        kind = 4
    return CCP_MODE_SLOTS + NARROW * (5 * size_group(block) + kind)


@cfunc
@inline
@nogil
def factor_slot(tile: Ref[Tile], block: Ref[Block], which: i32) -> i32:
    """H21. The second plane has one factor. After it, the second factor's context is whether the first is 0."""
    return CCP_FACTOR_SLOTS + NARROW * (0 if tile.component == 1 else 1 if which == 0 else 2 + (block.factors[0] != 0))


@cfunc
@nogil
def count_slot(tile: Ref[Tile], block: Ref[Block], step: i32) -> i32:
    """H19: by the count that the neighbours lead one to expect, and a hint from the border or the plane before."""
    left = neighbour(tile, block.x, block.y, block.log_width, block.log_height, False)
    top = neighbour(tile, block.x, block.y, block.log_width, block.log_height, True)
    log_area = block.log_width + block.log_height
    # In octaves: 2 + log2 of the count that this block would have at the neighbours' mean density.
    expected = clamp(((left.density + top.density - 2 * FULL_DENSITY) >> 3) + log_area + 2, 0, 9)
    if tile.secondary:
        collocated: i32 = collocated_cell(tile, block.x, block.y, block.log_width, block.log_height).density
        # Likewise at the collocated block's density, in steps of an octave and a half.
        hint = clamp((collocated - FULL_DENSITY + 4 * log_area) // 6, 0, 4)
    else:
        # In octaves: roughness * sqrt(area) / step, with everything below 11 steps in the first context.
        hint = clamp((log_steps(block.roughness + 1, 1) - log_steps(step, 1) + log_area + 3) >> 1, 0, 4)
    return COUNT_SLOTS + WIDE * (((SHAPES * tile.secondary + shape_of(tile, block).number) * 10 + expected) * 5 + hint)


@cfunc
@inline
@nogil
def class_slot(tile: Ref[Tile], block: Ref[Block], count: i32) -> i32:
    """H19: by the border's direction, and by the count in three groups: next to none, a few, or a dozen and more."""
    group: i32 = (SHAPES * tile.secondary + shape_of(tile, block).number) * 3 + (count > 1) + (count > 11)
    return CLASS_SLOTS + WIDE * (group * DIRECTIONS + block.direction)


@cfunc
@nogil
def record_block(tile: Ref[Tile], block: Ref[Block]) -> void:
    """H19: record a finished block for those that follow."""
    width: i32 = 1 << block.log_width
    height: i32 = 1 << block.log_height
    cell = declare(Cell)
    cell.sides = 16 * block.log_width + block.log_height
    cell.density = FULL_DENSITY + log_steps(2 * block.count + 1, 2) - 4 * (block.log_width + block.log_height + 1)
    cell.factors[0] = block.factors[0]
    cell.factors[1] = block.factors[1]
    word = declare(i32)
    memcpy(address(word), address(cell), sizeof(Cell))
    cells = cell_at(tile, block.x, block.y)
    stride = tile.cell_stride
    for _ in range(height >> CELL_LOG):
        fill_words(cast(Ptr[u8], cells), width >> CELL_LOG, word)
        cells += stride
    mark_decoded(tile, block.x, block.y, width, height, block.x + width, block.y + height)
