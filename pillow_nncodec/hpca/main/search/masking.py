"""What `adaptive_quantisation` asks of the first source plane: the statistics of its cells, and their emphasis."""

from cython import cfunc, inline, nogil

from pillow_nncodec.hpca.main.blocks.state import Tile
from pillow_nncodec.hpca.main.constants import CELL_LOG, PEAK, SB_SIZE
from pillow_nncodec.hpca.main.search.texture import sum_of_four
from pillow_nncodec.native.arithmetic import clamp
from pillow_nncodec.native.c import Ptr, Ref, array, cast, declare, f32, fabsf, i16, i32, isize, memcpy, sizeof, void


@cfunc
@inline
@nogil
def laplacian(sample: Ptr[i16], stride: isize) -> f32:
    total: i32 = sample[-stride] + sample[-1] + sample[1] + sample[stride] - 4 * sample[0]
    return total


@cfunc
@nogil
def measure_cells(tile: Ref[Tile], source: Ptr[i16], variances: Ptr[f32], details: Ptr[f32]) -> void:
    """A cell's detail is the mean square of its Laplacian."""
    sums = declare(array(f32, SB_SIZE))
    squares = declare(array(f32, SB_SIZE))
    curves = declare(array(f32, SB_SIZE))
    stride = tile.stride
    for cell in range(0, tile.cell_count, 16):
        row = source + 4 * (cell // tile.cell_stride * stride + cell % tile.cell_stride)
        for x in range(SB_SIZE):
            sums[x] = squares[x] = curves[x] = 0
        for _ in range(4):
            for x in range(SB_SIZE):
                level: f32 = row[x]
                curve: f32 = laplacian(row + x, stride)
                sums[x] += level
                squares[x] += level * level
                curves[x] += curve * curve
            row += stride
        for lane in range(16):
            mean: f32 = sum_of_four(sums + 4 * lane) / 16
            variance: f32 = sum_of_four(squares + 4 * lane) / 16 - mean * mean
            variances[cell + lane] = fabsf(variance)  # rounding can leave it below 0
        for lane in range(16):
            details[cell + lane] = sum_of_four(curves + 4 * lane) / 16


@cfunc
@nogil
def sharpen_cells(tile: Ref[Tile], source: Ptr[i16], shares: Ptr[f32]) -> void:
    """Take each cell's share of the Laplacian off its samples, by way of the spare plane."""
    spread = declare(array(f32, SB_SIZE))
    stride = tile.stride
    spare = tile.first_plane - tile.plane_size
    rows: isize = tile.cell_count // tile.cell_stride << CELL_LOG
    for cell in range(0, tile.cell_count, 16):
        at: isize = 4 * (cell // tile.cell_stride * stride + cell % tile.cell_stride)
        for lane in range(16):
            share = shares[cell + lane]
            spread[4 * lane] = spread[4 * lane + 1] = spread[4 * lane + 2] = spread[4 * lane + 3] = share
        for _ in range(4):
            for x in range(SB_SIZE):
                change: i32 = cast(i32, spread[x] * laplacian(source + at + x, stride))
                spare[at + x] = clamp(source[at + x] - change, -PEAK, PEAK)
            at += stride
    for y in range(rows):
        memcpy(source + y * stride, spare + y * stride, (tile.cell_stride << CELL_LOG) * sizeof(i16))
