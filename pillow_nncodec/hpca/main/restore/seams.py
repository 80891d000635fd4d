"""Spread the small steps at a block's edges over its inside, along trained ramps."""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.hpca.main.blocks.state import Block, Tile
from pillow_nncodec.hpca.main.blocks.steps import block_step
from pillow_nncodec.hpca.main.constants import CELL_LOG, PEAK, RAMPS_AT, ROOT, SEAM_FEATURES
from pillow_nncodec.native.arithmetic import clamp, magnitude
from pillow_nncodec.native.c import Ptr, Ref, address, array, bint, cast, declare, i16, i32, isize, memcpy, void

EDGE: Final = SEAM_FEATURES * ROOT  # the values that describe one edge, or one end's ramps


@cfunc
@inline
@nogil
def within(value: i16, limit: i16) -> i16:
    """Every value here is 16 bits wide, so that a vector holds twice as many."""
    low: i16 = -limit
    raised: i16 = max(value, low)
    return min(raised, limit)


@cfunc
@inline
@nogil
def scaled(value: i16, factor: i16) -> i16:
    """`value` times factor / 32768, rounded. Spelled so that compilers find the one instruction that does it."""
    return ((value * factor >> 14) + 1) >> 1


@cfunc
@inline
@nogil
def measure_edge(
    size: i32, inside: Ptr[i16], along: isize, inward: isize, known: i32, limit: i32, out: Ptr[i16]
) -> void:
    """Three features for each sample on an edge; zeros past the `known` ones."""
    lines = declare(array(i16, 4 * ROOT))
    for line in range(4):
        for index in range(size):
            lines[line * ROOT + index] = inside[index * along + (line - 2) * inward]
    for index in range(size):
        reach = limit if index < known else 0
        jump = lines[ROOT + index] - lines[2 * ROOT + index]
        outer = lines[index] - lines[ROOT + index]
        inner = lines[2 * ROOT + index] - lines[3 * ROOT + index]
        gap = jump - ((outer + inner) >> 1)
        # A large gap is an edge in the picture, so this feature falls back to zero.
        fading = clamp(2 * reach - magnitude(gap), 0, reach)
        out[index] = clamp(gap, -fading, fading)
        out[ROOT + index] = clamp(jump, -reach, reach)
        out[2 * ROOT + index] = clamp(outer - inner, -reach, reach)


@cfunc
@nogil
def measure_edge_of(
    log_side: i32, inside: Ptr[i16], along: isize, inward: isize, known: i32, limit: i32, out: Ptr[i16]
) -> void:
    if log_side == 2:
        measure_edge(4, inside, along, inward, known, limit, out)
    elif log_side == 3:
        measure_edge(8, inside, along, inward, known, limit, out)
    elif log_side == 4:
        measure_edge(16, inside, along, inward, known, limit, out)
    else:
        measure_edge(1 << log_side, inside, along, inward, known, limit, out)


@cfunc
@inline
@nogil
def ramps_of(tile: Ref[Tile], log_side: i32) -> Ptr[i16]:
    ramps: Ptr[i16] = cast(Ptr[i16], tile.tables) + RAMPS_AT + (5 * tile.later + log_side - 2) * 2 * EDGE
    return ramps


@cfunc
@inline
@nogil
def mend_block(width: i32, tile: Ref[Tile], block: Ref[Block], target: Ptr[i16]) -> void:
    edges = declare(array(i16, 4 * EDGE))  # top, bottom, left, right
    row = declare(array(i16, ROOT))
    height: i32 = 1 << block.log_height
    stride = tile.stride
    source = tile.plane + block.y * stride + block.x
    target += block.y * stride + block.x
    limit = clamp(block_step(tile, block) >> 4, 1, 2047)
    columns = tile.width - block.x
    rows = tile.height - block.y
    measure_edge(width, source, 1, stride, columns if block.y else 0, limit, edges)
    measure_edge(
        width, source + (height - 1) * stride, 1, -stride, columns if height < rows else 0, limit, edges + EDGE
    )
    measure_edge_of(block.log_height, source, stride, 1, rows if block.x else 0, limit, edges + 2 * EDGE)
    measure_edge_of(
        block.log_height, source + width - 1, stride, -1, rows if width < columns else 0, limit, edges + 3 * EDGE
    )
    across = ramps_of(tile, block.log_width)
    down = ramps_of(tile, block.log_height)
    for y in range(min(height, rows)):
        for x in range(width):
            row[x] = source[x]
        for term in range(2 * SEAM_FEATURES):
            for x in range(width):
                row[x] += scaled(edges[term * ROOT + x], down[term * ROOT + y])
                row[x] += scaled(edges[2 * EDGE + term * ROOT + y], across[term * ROOT + x])
        for x in range(width):
            row[x] = within(row[x], PEAK)
        memcpy(target, row, 2 * width)
        source += stride
        target += stride


@cfunc
@nogil
def mend_seams(tile: Ref[Tile], target: Ptr[i16]) -> void:
    """Write the mended plane to `target`."""
    block = declare(Block)
    for y in range(0, tile.height, 4):
        cells = tile.cells + (y >> CELL_LOG) * tile.cell_stride
        block.y = y
        block.x = 0
        while block.x < tile.width:
            sides: i32 = cells[block.x >> CELL_LOG].sides
            block.log_width = sides >> 4
            block.log_height = sides & 15
            starts_here: bint = y & ((1 << block.log_height) - 1) == 0
            if starts_here:
                if block.log_width == 2:
                    mend_block(4, tile, address(block), target)
                elif block.log_width == 3:
                    mend_block(8, tile, address(block), target)
                elif block.log_width == 4:
                    mend_block(16, tile, address(block), target)
                elif block.log_width == 5:
                    mend_block(32, tile, address(block), target)
                else:
                    mend_block(64, tile, address(block), target)
            block.x += 1 << block.log_width
