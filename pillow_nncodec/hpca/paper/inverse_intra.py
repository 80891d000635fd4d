"""Inverse IntraPCA: with the blocks as its rows, a plane is means + eigenvectors x coefficients."""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.hpca.paper.constants import SCALE_BITS, SUM_BITS
from pillow_nncodec.hpca.paper.fixed_point import rounded
from pillow_nncodec.hpca.paper.tile import (
    BLOCK_EIGENVECTORS,
    BLOCK_MEANS,
    COEFFICIENTS,
    SCALES,
    StoredPlane,
    StoredTile,
    stored_values,
)
from pillow_nncodec.native.c import (
    Ptr,
    Ref,
    address,
    array,
    declare,
    i8,
    i16,
    i32,
    i64,
    isize,
    memcpy,
    memset,
    sizeof,
    u8,
    void,
)
from pillow_nncodec.native.lanes import pair_of, rounded32
from pillow_nncodec.native.simd import (
    Vector,
    add32,
    high_halves,
    load_vector,
    low_halves,
    multiply_pairs,
    pack16,
    splat32,
    store_vector,
)

CHUNK: Final = 64  # places of a block that are summed at once: half of AVX2's registers


@cfunc
@inline
@nogil
def chunked_area(tile: Ref[StoredTile]) -> i32:
    return (tile.blocks.area + CHUNK - 1) & -CHUNK


@cfunc
@inline
@nogil
def paired_rows(plane: Ref[StoredPlane]) -> i64:
    return (plane.rank + 1) & -2


@cfunc
@inline
@nogil
def scaled_length(tile: Ref[StoredTile], plane: Ref[StoredPlane]) -> i64:
    return paired_rows(plane) * chunked_area(tile)


@cfunc
@nogil
def scale_coefficients(tile: Ref[StoredTile], plane: Ref[StoredPlane], scaled: Ptr[i16]) -> void:
    """HP11, as [chunk][pair of rows][CHUNK][2], with zeros past the last row and the block's last place."""
    scales: Ptr[u8] = tile.fields[SCALES].data + plane.scales
    coefficients = stored_values(tile, COEFFICIENTS, plane.coefficients)
    area: isize = tile.blocks.area
    memset(scaled, 0, scaled_length(tile, plane) * sizeof(i16))
    for first in range(0, area, CHUNK):
        count: isize = min(CHUNK, area - first)
        for row in range(plane.rank):
            scale: i32 = scales[2 * row] << 8 | scales[2 * row + 1]
            source, target = coefficients + row * area + first, scaled + (row & -2) * CHUNK + (row & 1)
            for at in range(count):
                target[2 * at] = rounded(source[at] * scale, SCALE_BITS)
        scaled += paired_rows(plane) * CHUNK


@cfunc
@inline
@nogil
def sum_chunk(elements: Ptr[i8], scaled: Ptr[i16], rank: isize, mean: i32, samples: Ptr[i16]) -> void:
    """HP12. 512 terms of at most 128 * 32767 stay below 2**31."""
    sums = declare(array(Vector, CHUNK // 8))
    for at in range(CHUNK // 8):
        sums[at] = splat32(0)
    for row in range(0, rank, 2):
        pair = splat32(pair_of(elements[row], elements[min(row + 1, rank - 1)]))
        for at in range(CHUNK // 8):
            sums[at] = add32(sums[at], multiply_pairs(pair, load_vector(scaled + row * CHUNK + 16 * at)))
    for at in range(CHUNK // 16):
        low = add32(rounded32(sums[2 * at], SUM_BITS), splat32(mean))
        high = add32(rounded32(sums[2 * at + 1], SUM_BITS), splat32(mean))
        store_vector(samples + 16 * at, pack16(low_halves(low, high), high_halves(low, high)))


@cfunc
@inline
@nogil
def place_chunk(
    row: Ptr[i16], stride: isize, samples: Ptr[i16], count: isize, x: isize, block_width: isize, visible: isize
) -> void:
    """HP9: `count` places of a block, from column `x` of `row` on. Only `visible` of its columns are in the tile."""
    next_row: isize = block_width - x
    memcpy(row + min(x, visible), samples, sizeof(i16) * min(count, max(visible - x, 0)))
    while next_row < count:
        row += stride
        memcpy(row, samples + next_row, sizeof(i16) * min(count - next_row, visible))
        next_row += block_width


@cfunc
@nogil
def sum_block_row(tile: Ref[StoredTile], plane: Ref[StoredPlane], scaled: Ptr[i16], top: i32, out: Ptr[i16]) -> void:
    """HP12. Each chunk of coefficients serves all the blocks while it is in the cache."""
    grid = address(tile.blocks)
    width: isize = tile.width
    rank: isize = plane.rank
    side: isize = grid.width
    first_block: isize = top // grid.height * grid.across
    eigenvectors = stored_values(tile, BLOCK_EIGENVECTORS, plane.eigenvectors + first_block * rank)
    means = stored_values(tile, BLOCK_MEANS, plane.means + first_block)
    samples = declare(array(i16, CHUNK))
    places: isize = min(grid.height, tile.height - top) * side
    for first in range(0, places, CHUNK):
        count: isize = min(CHUNK, places - first)
        y, x, chunk = first // side, first % side, scaled + first * paired_rows(plane)
        for block in range(grid.across):
            sum_chunk(eigenvectors + block * rank, chunk, rank, means[block] * plane.step, samples)
            row, visible = out + y * width + block * side, min(side, width - block * side)
            # With constants, the paper's block sizes and the encoder's own take one move for each row.
            if count == CHUNK and visible == side == 8:
                place_chunk(row, width, samples, CHUNK, 0, 8, 8)
            elif count == CHUNK and visible == side == 16:
                place_chunk(row, width, samples, CHUNK, 0, 16, 16)
            else:
                place_chunk(row, width, samples, count, x, side, visible)


@cfunc
@nogil
def inverse_intra_pca(
    tile: Ref[StoredTile], plane: Ref[StoredPlane], scaled: Ptr[i16], top: i32, rows: i32, out: Ptr[i16]
) -> void:
    """HP10 or HP12, for `rows` of the plane from `top`, where a block starts."""
    if plane.rank:
        y: i32 = 0
        while y < rows:
            sum_block_row(tile, plane, scaled, top + y, out + y * tile.width)
            y += tile.blocks.height
    else:
        coefficients, step = stored_values(tile, COEFFICIENTS, plane.coefficients + top * tile.width), plane.step
        for at in range(rows * tile.width):
            out[at] = coefficients[at] * step
