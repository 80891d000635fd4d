"""InterPCA's passes over the pixels."""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.hpca.paper.blocks import cut_into_blocks
from pillow_nncodec.native.c import (
    Ptr,
    array,
    cast,
    declare,
    f32,
    f64,
    fabsf,
    i32,
    i64,
    isize,
    readable,
    sizeof,
    sqrtf,
    u8,
    void,
    writable,
)

SWEEPS: Final = 4  # Jacobi's method converges quadratically: more would not show in a float


@cfunc
@inline
@nogil
def add_pixel(sums: Ptr[i32], pixel: Ptr[u8]) -> void:
    """Add its three values, their squares, and their products in pairs."""
    red: i32 = pixel[0]
    green: i32 = pixel[1]
    blue: i32 = pixel[2]
    sums[0] += red
    sums[1] += green
    sums[2] += blue
    sums[3] += red * red
    sums[4] += green * green
    sums[5] += blue * blue
    sums[6] += red * green
    sums[7] += red * blue
    sums[8] += green * blue


@cfunc
@nogil
def block_statistics(
    pixels: Ptr[u8], stride: isize, height: isize, width: isize, mean: Ptr[f32], scatter: Ptr[f32]
) -> void:
    """The mean colour, and the 3x3 sum of products of the differences from it."""
    totals = declare(array(i64, 9))
    for at in range(9):
        totals[at] = 0
    row = declare(array(i32, 9))  # a row of the widest block fits 32 bits
    for y in range(height):
        for at in range(9):
            row[at] = 0
        for x in range(width):
            add_pixel(row, pixels + y * stride + 3 * x)
        for at in range(9):
            totals[at] += row[at]
    share: f64 = 1.0 / (height * width)
    for one in range(3):
        mean[one] = totals[one] * share
        for other in range(3):
            product: i64 = totals[3 + one] if one == other else totals[5 + one + other]
            scatter[3 * one + other] = product - totals[one] * share * totals[other]


def block_grid(height: i32, width: i32, size: i32) -> list[int]:
    grid = cut_into_blocks(height, width, size)
    return [grid.height, grid.width, grid.area, grid.down, grid.across, grid.count]


def measure_blocks(pixels: object, height: isize, width: isize, size: isize, means: object, scatters: object) -> None:
    """Fill float32 `means` (blocks, 3) and `scatters` (blocks, 3, 3) from RGB pixels."""
    grid = cut_into_blocks(height, width, size)
    source = cast(Ptr[u8], readable(pixels, 3 * height * width))
    mean = cast(Ptr[f32], writable(means, 3 * grid.count * sizeof(f32)))
    scatter = cast(Ptr[f32], writable(scatters, 9 * grid.count * sizeof(f32)))
    with nogil:
        for block in range(grid.count):
            top: isize = block // grid.across * size
            left: isize = block % grid.across * size
            corner = source + 3 * (top * width + left)
            rows: isize = min(size, height - top)
            block_statistics(corner, 3 * width, rows, min(size, width - left), mean + 3 * block, scatter + 9 * block)


@cfunc
@inline
@nogil
def turn(first: Ptr[f32], second: Ptr[f32], cosine: f32, sine: f32) -> void:
    before: f32 = first[0]
    first[0] = cosine * before - sine * second[0]
    second[0] = sine * before + cosine * second[0]


@cfunc
@inline
@nogil
def rotate(matrix: Ptr[f32], vectors: Ptr[f32], one: isize, other: isize) -> void:
    """A Jacobi rotation, which zeroes matrix[one, other]."""
    coupling: f32 = matrix[3 * one + other]
    gap: f32 = matrix[4 * other] - matrix[4 * one]
    if fabsf(coupling) <= 1e-5 * fabsf(gap) + 1e-6:  # an angle far below what a stored byte can show
        return
    root: f32 = sqrtf(gap * gap + 4 * coupling * coupling)
    tangent: f32 = 2 * coupling / (gap + root if gap >= 0 else gap - root)
    cosine: f32 = 1 / sqrtf(1 + tangent * tangent)
    for at in range(3):
        turn(matrix + 3 * one + at, matrix + 3 * other + at, cosine, cosine * tangent)
        turn(vectors + 3 * one + at, vectors + 3 * other + at, cosine, cosine * tangent)
    for at in range(3):
        turn(matrix + 3 * at + one, matrix + 3 * at + other, cosine, cosine * tangent)


def diagonalise(matrices: object, eigenvectors: object, count: isize) -> None:
    """Leave the eigenvalues of symmetric 3x3 float32 matrices on their diagonals, and the vectors in rows.

    The general `eigh` takes several times as long on matrices this small.
    """
    matrix = cast(Ptr[f32], writable(matrices, 9 * count * sizeof(f32)))
    vectors = cast(Ptr[f32], writable(eigenvectors, 9 * count * sizeof(f32)))
    with nogil:
        for block in range(count):
            for at in range(9):
                vectors[9 * block + at] = at % 4 == 0
        for _ in range(SWEEPS):
            for pair in range(3):
                for block in range(count):  # innermost, so that the divisions of many blocks overlap
                    rotate(matrix + 9 * block, vectors + 9 * block, pair // 2, min(pair + 1, 2))


def project(pixels: object, height: isize, width: isize, size: isize, forms: object, plane: object) -> None:
    """Fill a float32 plane. Each block has a row of `forms`: the weights of R, G and B, and a constant."""
    grid = cut_into_blocks(height, width, size)
    source = cast(Ptr[u8], readable(pixels, 3 * height * width))
    form_of = cast(Ptr[f32], readable(forms, 4 * grid.count * sizeof(f32)))
    out = cast(Ptr[f32], writable(plane, height * width * sizeof(f32)))
    with nogil:
        for y in range(height):
            for column in range(grid.across):
                form = form_of + 4 * (y // size * grid.across + column)
                red, green, blue, constant = form[0], form[1], form[2], form[3]
                for at in range(y * width + column * size, y * width + min(column * size + size, width)):
                    out[at] = red * source[3 * at] + green * source[3 * at + 1] + blue * source[3 * at + 2] + constant
