"""H32, H33: deblocking. The small jumps at a block's edges are spread over its inside, along trained ramps.

It is a post-filter: no prediction reads its result.
"""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.hpca.main.blocks.layout import select_component
from pillow_nncodec.hpca.main.blocks.state import Block, Tile
from pillow_nncodec.hpca.main.blocks.steps import block_step
from pillow_nncodec.hpca.main.constants import CELL_LOG, EDGE_FEATURES, PEAK, RAMPS_AT, SB_SIZE, SIDES, SMOOTH_DENSITY
from pillow_nncodec.native.arithmetic import clamp
from pillow_nncodec.native.c import Ptr, Ref, address, array, bint, cast, declare, i16, i32, isize, memcpy, void

EDGE: Final = EDGE_FEATURES * SB_SIZE  # the values that describe one edge, or one end's ramps
MAX_THRESHOLD: Final = 2047  # H32: eight features this large and a sample fit 16 bits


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
def scaled(value: i16, ramp: i16) -> i16:
    """`value` times ramp / 32768, rounded. Spelled so that compilers find the one instruction that does it."""
    return ((value * ramp >> 14) + 1) >> 1


@cfunc
@inline
@nogil
def measure_edge(
    size: i32, line: Ptr[i16], along: isize, across: isize, known: i32, threshold: i16, out: Ptr[i16]
) -> void:
    """H32: two features for each sample on an edge, from the four samples that cross it; zeros past `known`.

    line[0]  line[across]  |  line[2 * across]  line[3 * across]
                          edge
    """
    for index in range(size):
        crossing = line + index * along
        position: i16 = index
        inside: i16 = -1 if position < cast(i16, known) else 0  # memory past the tile may hold anything
        # Halving keeps every sum within 16 bits.
        jump: i16 = ((crossing[across] >> 1) - (crossing[2 * across] >> 1)) & inside
        outer: i16 = ((crossing[0] >> 1) - (crossing[3 * across] >> 1)) & inside
        bulge: i16 = jump - outer
        gap: i16 = jump + (bulge >> 1)
        negated: i16 = -gap
        size_of_gap: i16 = max(gap, negated)
        # A large gap is an edge in the picture, so the first feature falls back to zero.
        slack: i16 = 2 * threshold - min(size_of_gap, cast(i16, 2 * threshold))
        out[index] = within(gap, min(slack, threshold))
        out[SB_SIZE + index] = within(jump, threshold)


@cfunc
@inline
@nogil
def measure_column(size: i32, line: Ptr[i16], stride: isize, known: i32, threshold: i16, out: Ptr[i16]) -> void:
    crossings = declare(array(i16, 4 * SB_SIZE))
    for index in range(size):
        memcpy(crossings + 4 * index, line + index * stride, 8)
    measure_edge(size, crossings, 4, 1, known, threshold, out)


@cfunc
@nogil
def measure_column_of(log_side: i32, line: Ptr[i16], stride: isize, known: i32, threshold: i16, out: Ptr[i16]) -> void:
    if log_side <= 3:
        measure_column(8, line, stride, known, threshold, out)
    elif log_side == 4:
        measure_column(16, line, stride, known, threshold, out)
    elif log_side == 5:
        measure_column(32, line, stride, known, threshold, out)
    else:
        measure_column(64, line, stride, known, threshold, out)


@cfunc
@inline
@nogil
def ramps_of(tile: Ref[Tile], smooth: bint, log_side: i32) -> Ptr[i16]:
    ramps: Ptr[i16] = cast(Ptr[i16], tile.trained + RAMPS_AT)
    return ramps + ((2 * tile.secondary + smooth) * SIDES + log_side - CELL_LOG) * 2 * EDGE


@cfunc
@inline
@nogil
def ramped(edges: Ptr[i16], down: Ptr[i16], across: Ptr[i16], x: isize, y: isize, term: isize) -> i16:
    """What one feature of the top or bottom edge, and of the left or right one, adds to a sample."""
    return scaled(edges[term + x], down[term + y]) + scaled(edges[2 * EDGE + term + y], across[term + x])


@cfunc
@inline
@nogil
def deblock_block(width: i32, tile: Ref[Tile], block: Ref[Block], smooth: bint, target: Ptr[i16]) -> void:
    """H33. A ramp is below 1, so no product passes MAX_THRESHOLD."""
    edges = declare(array(i16, 4 * EDGE))  # top, bottom, left, right
    row = declare(array(i16, SB_SIZE))
    height: i32 = 1 << block.log_height
    lanes: i32 = max(width, 8)  # the least that fills a vector
    stride = tile.stride
    source = tile.plane + block.y * stride + block.x
    target += block.y * stride + block.x
    threshold: i16 = clamp(block_step(tile, block) >> 5, 1, MAX_THRESHOLD)  # one step, in halved samples
    # What is left of the tile, cut to a little more than any side so that it fits 16 bits.
    columns: i32 = min(tile.width - block.x, SB_SIZE + 2)
    rows: i32 = min(tile.height - block.y, SB_SIZE + 2)
    measure_edge(lanes, source - 2 * stride, 1, stride, columns if block.y else 0, threshold, edges)
    measure_edge(
        lanes, source + (height - 2) * stride, 1, stride, columns if height < rows else 0, threshold, edges + EDGE
    )
    measure_column_of(block.log_height, source - 2, stride, rows if block.x else 0, threshold, edges + 2 * EDGE)
    measure_column_of(
        block.log_height, source + width - 2, stride, rows if width < columns else 0, threshold, edges + 3 * EDGE
    )
    across = ramps_of(tile, smooth, block.log_width)
    down = ramps_of(tile, smooth, block.log_height)
    for y in range(min(height, rows)):
        for x in range(lanes):
            value: i16 = source[x] + ramped(edges, down, across, x, y, 0) + ramped(edges, down, across, x, y, SB_SIZE)
            row[x] = within(
                value + ramped(edges, down, across, x, y, 2 * SB_SIZE) + ramped(edges, down, across, x, y, 3 * SB_SIZE),
                PEAK,
            )
        for x in range(width):
            target[x] = row[x]
        source += stride
        target += stride


@cfunc
@nogil
def deblock_plane(tile: Ref[Tile], target: Ptr[i16]) -> void:
    """H32, H33: write the current plane, deblocked, to `target`. The cells say where its blocks lie."""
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
                smooth: bint = cells[block.x >> CELL_LOG].density < SMOOTH_DENSITY
                if block.log_width == 2:
                    deblock_block(4, tile, address(block), smooth, target)
                elif block.log_width == 3:
                    deblock_block(8, tile, address(block), smooth, target)
                elif block.log_width == 4:
                    deblock_block(16, tile, address(block), smooth, target)
                elif block.log_width == 5:
                    deblock_block(32, tile, address(block), smooth, target)
                else:
                    deblock_block(64, tile, address(block), smooth, target)
            block.x += 1 << block.log_width


@cfunc
@nogil
def deblock_planes(tile: Ref[Tile]) -> Ptr[i16]:
    """Each deblocked plane takes the place of the one before it. Returns the first, which is in the spare."""
    for component in range(tile.components):
        select_component(tile, component)
        deblock_plane(tile, tile.plane - tile.plane_size)
    return tile.first_plane - tile.plane_size
