"""The statistics from which `adaptive_quantisation` sets each quantisation group's step."""

from cython import cfunc, nogil

from pillow_nncodec.hpca.main.blocks.state import Tile
from pillow_nncodec.hpca.main.constants import SB_SIZE
from pillow_nncodec.hpca.main.search.texture import sum_of_four
from pillow_nncodec.native.c import Ptr, Ref, array, declare, f32, fabsf, i16, void


@cfunc
@nogil
def measure_cells(tile: Ref[Tile], source: Ptr[i16], variances: Ptr[f32]) -> void:
    sums = declare(array(f32, SB_SIZE))
    squares = declare(array(f32, SB_SIZE))
    stride = tile.stride
    for cell in range(0, tile.cell_count, 16):
        top = source + 4 * (cell // tile.cell_stride * stride + cell % tile.cell_stride)
        for x in range(SB_SIZE):
            first: f32 = top[x]
            second: f32 = top[stride + x]
            third: f32 = top[2 * stride + x]
            fourth: f32 = top[3 * stride + x]
            sums[x] = first + second + third + fourth
            squares[x] = first * first + second * second + third * third + fourth * fourth
        for lane in range(16):
            mean: f32 = sum_of_four(sums + 4 * lane) / 16
            variance: f32 = sum_of_four(squares + 4 * lane) / 16 - mean * mean
            variances[cell + lane] = fabsf(variance)  # rounding can leave it below 0
