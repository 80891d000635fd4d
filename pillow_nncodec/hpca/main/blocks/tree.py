"""H18 to H21: the syntax of a superblock. That is its tree of splits, and each block's fields."""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.entropy.range_coder import RangeCoder, code_raw
from pillow_nncodec.hpca.main.blocks.border import read_border
from pillow_nncodec.hpca.main.blocks.cdfs import code_symbol
from pillow_nncodec.hpca.main.blocks.contexts import (
    NEW_FACTORS,
    ccp_mode_slot,
    class_slot,
    count_slot,
    factor_slot,
    inherit_factors,
    record_block,
    split_slot,
)
from pillow_nncodec.hpca.main.blocks.levels import code_index, code_levels
from pillow_nncodec.hpca.main.blocks.state import Block, Border, Tile, levels_of, shape_of, words_of
from pillow_nncodec.hpca.main.blocks.steps import block_step
from pillow_nncodec.hpca.main.blocks.synthesis import reconstruct
from pillow_nncodec.hpca.main.blocks.work import block_work
from pillow_nncodec.hpca.main.constants import CCP_LIMIT, CELL_LOG, NARROW, SPLITS, WIDE
from pillow_nncodec.native.arithmetic import log_steps, magnitude
from pillow_nncodec.native.c import Ptr, Ref, address, cast, declare, i32, void

# A split's low bit halves the height, and its high bit the width. The parts of each are coded in this order:
#   0 0    0 0    0 1    0 1
#   0 0    1 1    0 1    2 3
WHOLE: Final = 0
TWO_ROWS: Final = 1
TWO_COLUMNS: Final = 2
QUARTERS: Final = 3


@cfunc
@inline
@nogil
def parts_of(split: i32) -> i32:
    return 1 << ((split >> 1) + (split & 1))


@cfunc
@inline
@nogil
def place_part(block: Ref[Block], x: i32, y: i32, log_side: i32, split: i32, part: i32) -> void:
    """H18."""
    two_columns = split >> 1
    block.log_width = log_side - two_columns
    block.log_height = log_side - (split & 1)
    block.x = x + ((part & two_columns) << block.log_width)
    block.y = y + (part >> two_columns << block.log_height)


@cfunc
@inline
@nogil
def split_shown_by(log_width: i32, log_height: i32, log_side: i32) -> i32:
    """The sides of a node's first block show how it was split."""
    return TWO_COLUMNS * (log_width < log_side) + TWO_ROWS * (log_height < log_side)


@cfunc
@inline
@nogil
def count_symbol(count: i32) -> i32:
    """H20: 0 to 7 stand for themselves, then come quarter octaves up to 128, half octaves, and 1024."""
    return count if count < 8 else log_steps(count, 2) - 4 if count < 128 else log_steps(count, 1) + 10


@cfunc
@inline
@nogil
def count_bits(symbol: i32) -> i32:
    """H20: the raw bits that follow a symbol. Symbol 30 is a count of 1,024."""
    return 0 if symbol < 8 or symbol == 30 else (symbol >> 2) - 1 if symbol < 24 else (symbol >> 1) - 6


@cfunc
@inline
@nogil
def code_count(coder: Ref[RangeCoder], tile: Ref[Tile], slot: i32, most: i32, count: i32) -> i32:
    """H20: how many coefficients are coded, up to `most`."""
    last_symbol = count_symbol(most)
    symbol = code_symbol(WIDE, coder, tile.cdfs, slot, last_symbol + 1, count_symbol(count))
    if symbol < 8:
        return symbol
    if symbol == last_symbol:
        return most
    bits = count_bits(symbol)
    leading: i32 = 4 + (symbol & 3) if symbol < 24 else 2 + (symbol & 1)
    return (leading << bits) + code_raw(coder, bits, count & ((1 << bits) - 1))


@cfunc
@nogil
def code_factors(coder: Ref[RangeCoder], tile: Ref[Tile], block: Ref[Block]) -> void:
    """H21."""
    block.ccp_mode = code_symbol(NARROW, coder, tile.cdfs, ccp_mode_slot(tile, block), 4, block.ccp_mode)
    if block.ccp_mode != NEW_FACTORS:
        inherit_factors(tile, block, block.ccp_mode, block.factors)
        return
    for which in range(min(tile.component, 2)):
        size = code_index(coder, tile.cdfs, factor_slot(tile, block, which), magnitude(block.factors[which]))
        size = min(size, CCP_LIMIT)
        block.factors[which] = -size if size and code_raw(coder, 1, block.factors[which] < 0) else size


@cfunc
@nogil
def code_block(coder: Ref[RangeCoder], tile: Ref[Tile], block: Ref[Block]) -> void:
    """H19. A decoder reconstructs the block too; the encoder's search has done so already."""
    border = declare(Border)
    levels = levels_of(block)
    if coder.decoding:
        block.ccp_mode = block.factors[0] = block.factors[1] = block.count = block.class_index = 0
    if tile.secondary:
        code_factors(coder, tile, block)
    if coder.decoding:
        read_border(tile, block, address(border))
    step = block_step(tile, block)
    shape = shape_of(tile, block)
    slot = count_slot(tile, block, step)
    block.count = code_count(coder, tile, slot, shape.coefficients, block.count)
    slot = class_slot(tile, block, block.count)
    block.class_index = code_symbol(WIDE, coder, tile.cdfs, slot, shape.classes, block.class_index)
    if block.count:
        code_levels(coder, tile, block, levels)
    if coder.decoding:
        reconstruct(tile, block, address(border), levels, step)
        record_block(tile, block)
        tile.work += block_work(block)


@cfunc
@nogil
def code_node(coder: Ref[RangeCoder], tile: Ref[Tile], x: i32, y: i32, log_side: i32, plan: Ptr[i32]) -> Ptr[i32]:
    """H18. Encoding takes blocks from `plan` and returns where it stopped. Decoding uses it as room for one block."""
    block: Ref[Block] = cast(Ref[Block], plan)
    split: i32 = WHOLE if coder.decoding else split_shown_by(block.log_width, block.log_height, log_side)
    split = code_symbol(NARROW, coder, tile.cdfs, split_slot(tile, x, y, log_side), SPLITS, split)
    place = declare(Block)
    for part in range(parts_of(split)):
        place_part(address(place), x, y, log_side, split, part)
        if place.x >= tile.width or place.y >= tile.height:
            continue
        if split == QUARTERS and log_side - 1 > CELL_LOG:
            plan = code_node(coder, tile, place.x, place.y, log_side - 1, plan)
        else:
            block = cast(Ref[Block], plan)
            place_part(block, x, y, log_side, split, part)
            code_block(coder, tile, block)
            if not coder.decoding:
                plan += words_of(block)
    return plan
