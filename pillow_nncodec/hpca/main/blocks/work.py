"""What decoding costs, in the units of core/arena.py. Each figure covers the slowest stream that was measured."""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.hpca.main.blocks.state import Block, Tile, superblocks_in
from pillow_nncodec.native.c import Ref, i32, i64

TILE_WORK: Final = 20_000  # resetting the CDFs, and building those that every tile uses
SUPERBLOCK_WORK: Final = 6000  # the first touch of its memory, and its splits
BLOCK_WORK: Final = 550  # its border, its symbols, its prediction, and its edges in deblocking
SAMPLE_WORK: Final = 1  # the inverse DCT of the lowest frequencies, and deblocking
COEFFICIENT_WORK: Final = 36  # an index with an escape, and its share of the transforms
RUN_WORK: Final = 40  # one band of SB_SIZE pixels: rounding and clamping
PRODUCT_WORK: Final = 8  # and each component's part in them
STORE_WORK: Final = 2  # one sample, with any strides


@cfunc
@inline
@nogil
def block_work(block: Ref[Block]) -> i32:
    return BLOCK_WORK + (SAMPLE_WORK << block.log_width + block.log_height) + COEFFICIENT_WORK * block.count


@cfunc
@inline
@nogil
def colour_work(tile: Ref[Tile]) -> i64:
    """H9 allows 2**20 runs of all components, and there are at most 2**12 bands, so this is below 2**40."""
    row: i64 = superblocks_in(tile.width) * (RUN_WORK + PRODUCT_WORK * tile.components) + STORE_WORK * tile.width
    return row * tile.height * tile.parameters.bands
