"""The matrix product, blocked for the caches and the registers as in Goto and van de Geijn (2008).

Blocks of both operands are packed into panels: TILE_ROWS rows of the left one, or a cache line of columns of the
right one, with the summed index outermost. Two panels make one tile of the result, which stays in registers.

Pointers and strides are in bytes. `item` is 4 for float32 or 8 for float64, and inlining makes it a constant.
"""

from typing import Any, Final

import numpy as np
from cython import cfunc, inline, nogil

from pillow_nncodec.native.c import (
    Ptr,
    Ref,
    Struct,
    address,
    array,
    bint,
    cast,
    declare,
    f32,
    f64,
    isize,
    memcpy,
    memset,
    strided,
    u8,
    void,
    writable,
)

LINE_BYTES: Final = 64
TILE_ROWS: Final = 6  # with a line in each, 12 of AVX2's 16 registers
BLOCK_DEPTH: Final = 256  # a left panel stays in the first cache
BLOCK_ROWS: Final = 8 * TILE_ROWS
BLOCK_COLUMNS: Final = 256  # a right block stays in the second cache


class Operand(Struct):
    """A lane is a row of the left operand or a column of the right one."""

    data: Ptr[u8]
    lanes: isize
    lane_stride: isize
    depth_stride: isize
    matrix_stride: isize


class Product(Struct):
    left: Operand
    right: Operand
    out: Ptr[u8]
    depth: isize  # the length of each sum
    matrices: isize
    is_symmetric: bint
    left_panels: Ptr[u8]
    right_panels: Ptr[u8]


@cfunc
@inline
@nogil
def pack(
    panels: Ptr[u8], source: Ptr[u8], operand: Ref[Operand], lanes: isize, depth: isize, width: isize, item: isize
) -> void:
    """As [panel][depth][width]. Lanes past the last are zero."""
    across, down, size = operand.lane_stride, operand.depth_stride, width * item
    whole: isize = lanes // width if across == item else 0
    for k in range(depth if whole else 0):
        for panel in range(whole):
            memcpy(panels + (panel * depth + k) * size, source + k * down + panel * size, size)
    for panel in range(whole, (lanes + width - 1) // width):
        target, used = panels + panel * depth * size, min(width, lanes - panel * width)
        if used < width:
            memset(target, 0, depth * size)
        for lane in range(used):
            line = source + (panel * width + lane) * across
            for k in range(depth):
                memcpy(target + k * size + lane * item, line + k * down, item)


@cfunc
@inline
@nogil
def add_product(target: Ptr[u8], factor: Ptr[u8], source: Ptr[u8], at: isize, item: isize) -> void:
    if item == 4:
        cast(Ptr[f32], target)[at] += cast(Ptr[f32], factor)[0] * cast(Ptr[f32], source)[at]
    else:
        cast(Ptr[f64], target)[at] += cast(Ptr[f64], factor)[0] * cast(Ptr[f64], source)[at]


@cfunc
@inline
@nogil
def add_items(target: Ptr[u8], source: Ptr[u8], count: isize, item: isize) -> void:
    for at in range(count):
        if item == 4:
            cast(Ptr[f32], target)[at] += cast(Ptr[f32], source)[at]
        else:
            cast(Ptr[f64], target)[at] += cast(Ptr[f64], source)[at]


@cfunc
@inline
@nogil
def multiply_panels(
    tile: Ptr[u8], left: Ptr[u8], across: isize, down: isize, right: Ptr[u8], depth: isize, item: isize
) -> void:
    """`across` and `down` are the left panel's strides, as it need not be packed."""
    memset(tile, 0, TILE_ROWS * LINE_BYTES)
    end = left + depth * down
    while left != end:  # a loop that gcc could count, it would unroll and jam until the registers ran out
        for at in range(LINE_BYTES // item):
            for row in range(TILE_ROWS):
                add_product(tile + row * LINE_BYTES, left + row * across, right, at, item)
        left += down
        right += LINE_BYTES


@cfunc
@inline
@nogil
def multiply_blocks(
    job: Ref[Product], source: Ptr[u8], top: isize, rows: isize, first: isize, columns: isize, depth: isize, item: isize
) -> void:
    """Add the left block at `source` times the packed right block to the result, at row `top` and column `first`."""
    memory = declare(array(f64, TILE_ROWS * LINE_BYTES // 8))
    tile, width, stride = cast(Ptr[u8], address(memory[0])), LINE_BYTES // item, job.right.lanes * item
    is_in_place: bint = job.left.depth_stride == item and rows % TILE_ROWS == 0
    if not is_in_place:
        pack(job.left_panels, source, address(job.left), rows, depth, TILE_ROWS, item)
    across: isize = job.left.lane_stride if is_in_place else item
    down: isize = item if is_in_place else TILE_ROWS * item
    for row in range(0, rows, TILE_ROWS):
        panel = source + row * across if is_in_place else job.left_panels + row * depth * item
        column: isize = max(top + row - first, 0) // width * width if job.is_symmetric else 0
        while column < columns:
            multiply_panels(tile, panel, across, down, job.right_panels + column * depth * item, depth, item)
            for line in range(min(TILE_ROWS, rows - row)):
                out = job.out + (top + row + line) * stride + (first + column) * item
                if columns - column >= width:
                    add_items(out, tile + line * LINE_BYTES, width, item)
                else:
                    add_items(out, tile + line * LINE_BYTES, columns - column, item)
            column += width


@cfunc
@inline
@nogil
def multiply_matrices(job: Ref[Product], item: isize) -> void:
    """If the result is symmetric, tiles below its diagonal are mirrored instead."""
    left, right = address(job.left), address(job.right)
    for start in range(0, job.depth, BLOCK_DEPTH):
        depth: isize = min(BLOCK_DEPTH, job.depth - start)
        for first in range(0, right.lanes, BLOCK_COLUMNS):
            columns: isize = min(BLOCK_COLUMNS, right.lanes - first)
            source = right.data + start * right.depth_stride + first * right.lane_stride
            pack(job.right_panels, source, right, columns, depth, LINE_BYTES // item, item)
            bottom: isize = first + columns if job.is_symmetric else left.lanes
            for top in range(0, bottom, BLOCK_ROWS):
                source = left.data + start * left.depth_stride + top * left.lane_stride
                multiply_blocks(job, source, top, min(BLOCK_ROWS, bottom - top), first, columns, depth, item)
    side = right.lanes
    for row in range(side if job.is_symmetric else 0):
        for column in range(row):
            memcpy(job.out + (row * side + column) * item, job.out + (column * side + row) * item, item)


@cfunc
@inline
@nogil
def dot_items(out: Ptr[u8], first: Ptr[u8], second: Ptr[u8], depth: isize, item: isize) -> void:
    """Add to `out`, by way of a line of partial sums."""
    memory = declare(array(f64, LINE_BYTES // 8))
    sums, width = cast(Ptr[u8], address(memory[0])), LINE_BYTES // item
    memset(sums, 0, LINE_BYTES)
    for _ in range(depth // width):
        for at in range(width):
            add_product(sums, first + at * item, second, at, item)
        first += LINE_BYTES
        second += LINE_BYTES
    add_items(sums, sums + LINE_BYTES // 2, width // 2, item)
    add_items(sums, sums + LINE_BYTES // 4, width // 4, item)
    for at in range(depth % width):
        add_product(sums, first + at * item, second + at * item, 0, item)
    for at in range(width // 4):
        add_items(out, sums + at * item, 1, item)


@cfunc
@inline
@nogil
def multiply_pair(job: Ref[Product], item: isize) -> void:
    """A single row uses each item of the right operand once, so packing would not pay."""
    left, right = address(job.left), address(job.right)
    out, lanes = job.out, right.lanes
    memset(out, 0, left.lanes * lanes * item)
    if left.lanes == 1 and right.lane_stride == item:
        for k in range(job.depth):
            factor, line = left.data + k * left.depth_stride, right.data + k * right.depth_stride
            for at in range(lanes):
                add_product(out, factor, line, at, item)
    elif left.lanes == 1 and left.depth_stride == right.depth_stride == item:
        for at in range(lanes):
            dot_items(out + at * item, left.data, right.data + at * right.lane_stride, job.depth, item)
    else:
        multiply_matrices(job, item)


@cfunc
@nogil
def multiply_stacks(job: Ref[Product], item: isize) -> void:
    for _ in range(job.matrices):
        if item == 4:
            multiply_pair(job, 4)
        else:
            multiply_pair(job, 8)
        job.out += job.left.lanes * job.right.lanes * item
        job.left.data += job.left.matrix_stride
        job.right.data += job.right.matrix_stride


@cfunc
def describe_operand(operand: Ref[Operand], stack: Any, lane_axis: isize) -> void:
    shape, strides = stack.shape, stack.strides
    operand.data, operand.lanes = cast(Ptr[u8], strided(stack, False)), shape[lane_axis]
    operand.lane_stride, operand.depth_stride = strides[lane_axis], strides[3 - lane_axis]
    operand.matrix_stride = strides[0] if shape[0] > 1 else 0


def multiply(left: Any, right: Any, out: Any, is_symmetric: bint) -> None:
    """Stacks of one type, none empty. An operand has as many matrices as `out`, or one."""
    job = declare(Product)
    describe_operand(address(job.left), left, 1)
    describe_operand(address(job.right), right, 2)
    job.depth, job.matrices, job.is_symmetric = left.shape[2], len(out), is_symmetric
    item: isize = out.itemsize
    job.out = cast(Ptr[u8], writable(out, job.matrices * job.left.lanes * job.right.lanes * item))
    depth: isize = min(BLOCK_DEPTH, job.depth)
    right_bytes: isize = depth * ((min(BLOCK_COLUMNS, job.right.lanes) * item + LINE_BYTES - 1) & -LINE_BYTES)
    memory = np.empty(LINE_BYTES + right_bytes + depth * BLOCK_ROWS * item, np.uint8)
    start = cast(Ptr[u8], writable(memory, 0))
    job.right_panels = start + (-cast(isize, start) & LINE_BYTES - 1)
    job.left_panels = job.right_panels + right_bytes
    with nogil:
        multiply_stacks(address(job), item)
