"""The decoded lines above and to the left of a block, and the features drawn from them."""

from typing import Annotated

from cython import cfunc, inline, nogil

from pillow_nncodec.hpca.main.blocks.state import Block, Border, Tile
from pillow_nncodec.hpca.main.constants import (
    BEYOND_FEATURES,
    CELL_LOG,
    GAIN_BITS,
    MAX_FEATURES,
    NEAR_FEATURES,
    PEAK,
    ROOT,
    SLOPE_FEATURES,
)
from pillow_nncodec.native.arithmetic import clamp, magnitude
from pillow_nncodec.native.c import Ptr, Ref, Struct, address, array, declare, i32, i64, isize, memcpy, void


class Side(Struct):
    near: Annotated[Ptr[i32], 2 * ROOT]  # the adjoining line, and its continuation past the block
    far: Annotated[Ptr[i32], ROOT]  # the line behind it


class Tensor(Struct):
    """Sums of products of the gradients along and across a side."""

    along: i32
    across: i32
    mixed: i32


@cfunc
@inline
@nogil
def borrowed(first: i32, previous: i32, first_gain: i32, previous_gain: i32) -> i32:
    """The share of a sample that comes from earlier components."""
    return (first * first_gain + previous * previous_gain + (1 << (GAIN_BITS - 1))) >> GAIN_BITS


@cfunc
@inline
@nogil
def read_line(
    tile: Ref[Tile], block: Ref[Block], at: isize, pitch: isize, known: i32, size: i32, line: Ptr[i32]
) -> void:
    """`known` samples less their borrowed share, then copies of the last."""
    own = tile.plane + at
    first_gain, previous_gain = block.gains[0], block.gains[1]
    if first_gain or previous_gain:
        first = tile.first_plane + at
        previous = tile.previous_plane + at
        for index in range(known):
            share = borrowed(first[index * pitch], previous[index * pitch], first_gain, previous_gain)
            line[index] = clamp(own[index * pitch] - share, -PEAK, PEAK)
    else:
        for index in range(known):
            line[index] = own[index * pitch]
    last = line[known - 1]
    for index in range(known, size):
        line[index] = last


@cfunc
@nogil
def fill_side(side: Ref[Side], value: i32) -> void:
    for index in range(ROOT):
        side.near[index] = value
        side.near[ROOT + index] = value
        side.far[index] = value


@cfunc
@nogil
def side_features(tile: Ref[Tile], side: Ref[Side], log_side: i32, log_beyond: i32, mean: i32, out: Ptr[i32]) -> i32:
    """Write the low frequencies of three lines, and up to 16 values of scrap after them; return how many."""
    near = declare(array(i32, 16))
    slope = declare(array(i32, 16))
    beyond = declare(array(i32, 16))
    size: i32 = 1 << log_side
    shift = 10 + (log_side & 6)
    beyond_shift = 10 + (log_beyond & 6)
    for frequency in range(16):
        near[frequency] = 1 << (shift - 1)
        slope[frequency] = 1 << (shift - 1)
        beyond[frequency] = 1 << (beyond_shift - 1)
    cosines = tile.line_cosines + (log_side - 2) * ROOT * 16
    for index in range(size):
        level = side.near[index] - mean
        rise = side.near[index] - side.far[index]
        for frequency in range(16):
            near[frequency] += level * cosines[frequency]
            slope[frequency] += rise * cosines[frequency]
        cosines += 16
    cosines = tile.line_cosines + (log_beyond - 2) * ROOT * 16
    for index in range(1 << log_beyond):
        level = side.near[size + index] - mean
        for frequency in range(16):
            beyond[frequency] += level * cosines[frequency]
        cosines += 16
    for frequency in range(16):
        out[frequency] = near[frequency] >> shift
    count = min(size, NEAR_FEATURES)
    for frequency in range(16):
        out[count + frequency] = slope[frequency] >> shift
    count += min(size, SLOPE_FEATURES)
    for frequency in range(16):
        out[count + frequency] = beyond[frequency] >> beyond_shift
    return count + min(1 << log_beyond, BEYOND_FEATURES)


@cfunc
@inline
@nogil
def side_tensor(side: Ref[Side], size: i32, tensor: Ref[Tensor]) -> void:
    along_sum: i32 = 0
    across_sum: i32 = 0
    mixed_sum: i32 = 0
    for index in range(size - 1):
        falling = side.near[index + 1] - side.far[index]
        rising = side.far[index + 1] - side.near[index]
        along = clamp((falling + rising + 4) >> 3, -2047, 2047)
        across = clamp((falling - rising + 4) >> 3, -2047, 2047)
        along_sum += along * along
        across_sum += across * across
        mixed_sum += along * across
    tensor.along = along_sum
    tensor.across = across_sum
    tensor.mixed = mixed_sum


@cfunc
@inline
@nogil
def direction_of(first: Ref[Tensor], second: Ref[Tensor]) -> i32:
    """0 for no clear direction, else one of eight directions at one of two strengths."""
    xx: i64 = first.along + second.across
    yy: i64 = first.across + second.along
    cosine: i64 = xx - yy
    sine: i64 = 2 * (first.mixed + second.mixed)
    coherent: i64 = cosine * cosine + sine * sine
    total: i64 = (xx + yy) * (xx + yy)
    if coherent <= total >> 2:
        return 0
    flat: i64 = max(cosine, -cosine)
    steep: i64 = max(sine, -sine)
    sector: i32 = 4 + 2 * (cosine < 0) + (sine < 0)
    if 5 * steep < 2 * flat:
        sector = cosine < 0
    elif 5 * flat < 2 * steep:
        sector = 2 + (sine < 0)
    return 1 + sector + 8 * (coherent > total - (total >> 2))


@cfunc
@nogil
def read_border(tile: Ref[Tile], block: Ref[Block], border: Ref[Border]) -> void:
    top = declare(Side)
    left = declare(Side)
    corner = declare(i32)
    x, y = block.x, block.y
    width: i32 = 1 << block.log_width
    height: i32 = 1 << block.log_height
    log_beyond = min(block.log_width, block.log_height)
    stride = tile.stride
    at = y * stride + x
    if y:
        size = width + (1 << log_beyond)
        known = min(tile.row_reach[(y >> CELL_LOG) - 1], tile.width, x + size) - x
        read_line(tile, block, at - stride, 1, known, size, top.near)
        read_line(tile, block, at - 2 * stride, 1, min(known, width), width, top.far)
    if x:
        size = height + (1 << log_beyond)
        known = min(tile.column_reach[(x >> CELL_LOG) - 1], tile.height, y + size) - y
        read_line(tile, block, at - 1, stride, known, size, left.near)
        read_line(tile, block, at - 2, stride, min(known, height), height, left.far)
    if x and y:
        read_line(tile, block, at - stride - 1, 1, 1, 1, address(corner))
    else:
        corner = top.near[0] if y else left.near[0] if x else 0
        if not y:
            fill_side(address(top), corner)
        if not x:
            fill_side(address(left), corner)

    top_sum: i32 = 0
    left_sum: i32 = 0
    for index in range(width):
        top_sum += top.near[index]
    for index in range(height):
        left_sum += left.near[index]
    mean = ((top_sum >> block.log_width) + (left_sum >> block.log_height)) >> 1
    border.mean = mean

    scrap = declare(array(i32, MAX_FEATURES + 32))
    top_count = side_features(tile, address(top), block.log_width, log_beyond, mean, scrap)
    count = top_count + side_features(tile, address(left), block.log_height, log_beyond, mean, scrap + top_count)
    scrap[count] = corner - mean
    memcpy(border.features, scrap, 4 * MAX_FEATURES)
    swapped: Ptr[i32] = border.features + MAX_FEATURES
    half: i32 = MAX_FEATURES // 2
    memcpy(swapped, scrap + top_count, 4 * half)
    memcpy(swapped + count - top_count, scrap, 4 * half)
    swapped[count] = corner - mean
    roughness: i32 = 0
    for index in range(count):
        roughness += magnitude(scrap[index])
    block.roughness = roughness

    top_tensor = declare(Tensor)
    left_tensor = declare(Tensor)
    side_tensor(address(top), width, address(top_tensor))
    side_tensor(address(left), height, address(left_tensor))
    if width >= height:
        block.direction = direction_of(address(top_tensor), address(left_tensor))
    else:
        block.direction = direction_of(address(left_tensor), address(top_tensor))
