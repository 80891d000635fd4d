"""A tile cut into blocks, for either stage."""

from cython import cfunc, inline, nogil

from pillow_nncodec.native.c import Struct, i32


class BlockGrid(Struct):
    """Blocks at the right and bottom edges may reach past the tile."""

    height: i32  # of a block
    width: i32
    area: i32
    down: i32
    across: i32
    count: i32  # at most the tile's pixels


@cfunc
@inline
@nogil
def cut_into_blocks(height: i32, width: i32, size: i32) -> BlockGrid:
    """HP9: a side longer than the tile's shrinks to it."""
    down, across = (height + size - 1) // size, (width + size - 1) // size
    height, width = min(size, height), min(size, width)
    return BlockGrid(height, width, height * width, down, across, down * across)
