"""Measures of detail for every square in a superblock, from 4x4 to 64x64."""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.hpca.main.blocks.steps import scaled_step
from pillow_nncodec.hpca.main.constants import QG_LOG, SB_SIZE
from pillow_nncodec.hpca.main.search.state import SQUARES, Search
from pillow_nncodec.native.arithmetic import float_bits
from pillow_nncodec.native.c import Ptr, Ref, array, bint, declare, f32, fabsf, i16, i32, isize, void

SUMS: Final = 8  # per sample: level, its square, the three gradient products, two with the first component, 1 / step


@cfunc
@inline
@nogil
def square_number(x: i32, y: i32, log_side: i32) -> i32:
    """The 256 squares of 4x4 come first, row by row, then the 64 of 8x8, and so on."""
    across: i32 = SB_SIZE >> log_side
    return (
        (1024 - 4 * across * across) // 3
        + ((y & (SB_SIZE - 1)) >> log_side) * across
        + ((x & (SB_SIZE - 1)) >> log_side)
    )


@cfunc
@inline
@nogil
def rough_log(energy: f32) -> f32:
    """A quarter of log2(4 * energy), with a floor, from the float's own bits."""
    amount: f32 = float_bits(fabsf(energy) + 0.004) - (125 << 23)
    return amount / (1 << 25)


@cfunc
@inline
@nogil
def sum_of_four(values: Ptr[f32]) -> f32:
    return values[0] + values[1] + values[2] + values[3]


@cfunc
@inline
@nogil
def add_row(secondary: bint, row: Ptr[i16], first: Ptr[i16], stride: isize, origin: i32, columns: Ptr[f32]) -> void:
    for x in range(SB_SIZE):
        level: f32 = row[x] - origin
        across: f32 = row[x + 1] - row[x]
        down: f32 = row[x + stride] - row[x]
        columns[x] += level
        columns[SB_SIZE + x] += level * level
        columns[2 * SB_SIZE + x] += across * across
        columns[3 * SB_SIZE + x] += down * down
        columns[4 * SB_SIZE + x] += across * down
        if secondary:
            first_across: f32 = first[x + 1] - first[x]
            first_down: f32 = first[x + stride] - first[x]
            columns[5 * SB_SIZE + x] += across * first_across + down * first_down
            columns[6 * SB_SIZE + x] += first_across * first_across + first_down * first_down


@cfunc
@nogil
def measure_texture(search: Ref[Search], x: i32, y: i32) -> void:
    """Reads one source sample past the superblock's right and bottom edges."""
    sums = declare(array(f32, SUMS * SQUARES))
    logs = declare(array(f32, SQUARES))
    scales = declare(array(f32, 16))
    columns = declare(array(f32, (SUMS - 1) * SB_SIZE))
    stride = search.tile.stride
    row = search.source + y * stride + x
    first = row - search.tile.component * search.tile.plane_size
    offsets = search.tile.offsets + (y >> QG_LOG) * search.tile.qg_stride + (x >> QG_LOG)
    step = search.tile.step
    for group in range(16):
        scales[group] = 16.0 / scaled_step(step, offsets[(group >> 2) * search.tile.qg_stride + (group & 3)])
    origin: i32 = row[SB_SIZE // 2 * (stride + 1)]
    for cell_row in range(SB_SIZE // 4):
        for index in range((SUMS - 1) * SB_SIZE):
            columns[index] = 0
        for _ in range(4):
            if search.tile.secondary:
                add_row(True, row, first, stride, origin, columns)
            else:
                add_row(False, row, first, stride, origin, columns)
            row += stride
            first += stride
        for kind in range(SUMS - 1):
            for cell in range(16):
                sums[kind * SQUARES + 16 * cell_row + cell] = sum_of_four(columns + kind * SB_SIZE + 4 * cell) / 16
        for cell in range(16):
            sums[7 * SQUARES + 16 * cell_row + cell] = scales[(cell_row >> 2) * 4 + (cell >> 2)]
    for cell in range(256):
        logs[cell] = rough_log(unexplained(sums + cell) * sums[7 * SQUARES + cell] * sums[7 * SQUARES + cell])
    fill_pyramid(logs)
    for kind in range(SUMS):
        fill_pyramid(sums + kind * SQUARES)

    # Variance, the structure tensor's two energies and its weaker axis, what is unexplained (the mean's logarithm and
    # the logarithms' mean), and the direction. The small terms in denominators calm flat squares.
    out: Ptr[f32] = search.texture
    for square in range(SQUARES):
        mean: Ptr[f32] = sums + square
        scale: f32 = mean[7 * SQUARES] * mean[7 * SQUARES]
        xx, yy, xy = mean[2 * SQUARES] * scale, mean[3 * SQUARES] * scale, mean[4 * SQUARES] * scale
        out[square] = rough_log((mean[SQUARES] - mean[0] * mean[0]) * scale)
        out[SQUARES + square] = rough_log(xx)
        out[2 * SQUARES + square] = rough_log(yy)
        out[3 * SQUARES + square] = rough_log((xx * yy - xy * xy) / (xx + yy + 0.01))
        out[4 * SQUARES + square] = rough_log(unexplained(mean) * scale)
        out[5 * SQUARES + square] = logs[square]
        out[6 * SQUARES + square] = (xx - yy) / (xx + yy + 0.3)
        out[7 * SQUARES + square] = 2 * xy / (xx + yy + 0.3)


@cfunc
@nogil
def fill_pyramid(means: Ptr[f32]) -> void:
    """From the means of the 4x4 squares to those of the larger ones, as `square_number` places them."""
    halve(8, means, means + 256)
    halve(4, means + 256, means + 320)
    halve(2, means + 320, means + 336)
    halve(1, means + 336, means + 340)
    for spare in range(341, SQUARES):
        means[spare] = 0


@cfunc
@inline
@nogil
def unexplained(mean: Ptr[f32]) -> f32:
    """The gradient energy that prediction from the first component would leave."""
    shared = mean[5 * SQUARES]
    return mean[2 * SQUARES] + mean[3 * SQUARES] - shared * shared / (mean[6 * SQUARES] + 1000)


@cfunc
@inline
@nogil
def halve(side: i32, fine: Ptr[f32], coarse: Ptr[f32]) -> void:
    for row in range(side):
        upper = fine + 4 * side * row
        for column in range(side):
            total = (
                upper[2 * column] + upper[2 * column + 1] + upper[2 * (side + column)] + upper[2 * (side + column) + 1]
            )
            coarse[row * side + column] = total / 4
