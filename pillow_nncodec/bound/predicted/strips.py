"""Move a strip of rows into a plane of diagonals, or out of it."""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.bound.predicted.diagonals import PLANE_ZERO, Diagonals
from pillow_nncodec.native.c import Ptr, Ref, array, bint, declare, i16, i32, isize, u16, void
from pillow_nncodec.native.simd import (
    Vector,
    load_halves,
    load_vector,
    splat16,
    store_high,
    store_low,
    store_vector,
    xor_bits,
    zip_high16,
    zip_low16,
)

STRIP_ROWS: Final = 8  # the lanes of half a vector
STRIP_SLANT: Final = 2 * (STRIP_ROWS - 1)  # diagonals that start before the last row does


@cfunc
@inline
@nogil
def interleave_rows(source: Ptr[Vector], target: Ptr[Vector]) -> void:
    """Done three times, this transposes each half's square."""
    for row in range(STRIP_ROWS // 2):
        target[2 * row] = zip_low16(source[row], source[row + STRIP_ROWS // 2])
        target[2 * row + 1] = zip_high16(source[row], source[row + STRIP_ROWS // 2])


@cfunc
@inline
@nogil
def move_block(origins: Ptr[i32], plane: Ptr[i16], rows: Ptr[u16], pitch: isize, to_rows: bint) -> void:
    """Sixteen diagonals. In each row they start two columns further left."""
    block, other = declare(array(Vector, STRIP_ROWS)), declare(array(Vector, STRIP_ROWS))
    for at in range(STRIP_ROWS):
        if to_rows:
            block[at] = load_halves(plane + origins[at], plane + origins[at + STRIP_ROWS])
        else:
            block[at] = load_vector(rows + at * (pitch - 2))
    interleave_rows(block, other)
    interleave_rows(other, block)
    interleave_rows(block, other)
    for at in range(STRIP_ROWS):
        moved = xor_bits(other[at], splat16(PLANE_ZERO))
        if to_rows:
            store_vector(rows + at * (pitch - 2), moved)
        else:
            store_low(plane + origins[at], moved)
            store_high(plane + origins[at + STRIP_ROWS], moved)


@cfunc
@inline
@nogil
def move_samples(origins: Ptr[i32], plane: Ptr[i16], row: Ptr[u16], start: isize, end: isize, to_rows: bint) -> void:
    for x in range(start, end):
        if to_rows:
            row[x] = plane[origins[x]] - PLANE_ZERO
        else:
            plane[origins[x]] = row[x] + PLANE_ZERO


@cfunc
@nogil
def move_strip(
    diagonals: Ref[Diagonals], top: isize, plane: Ptr[i16], rows: Ptr[u16], pitch: isize, to_rows: bint
) -> void:
    """The rows from `top` that exist, which are `pitch` apart. Blocks cover the diagonals that cross them all."""
    width, origins, count = diagonals.width, diagonals.origins + 2 * top, min(diagonals.height - top, STRIP_ROWS)
    crossing: isize = width - STRIP_SLANT if count == STRIP_ROWS and width >= STRIP_SLANT + 16 else 0
    for start in range(0, crossing, 16):
        first: isize = min(STRIP_SLANT + start, width - 16)
        move_block(origins + first, plane + top, rows + first, pitch, to_rows)
    for y in range(count):
        before: isize = STRIP_SLANT - 2 * y if crossing else 0
        move_samples(origins + 2 * y, plane + top + y, rows + y * pitch, 0, before, to_rows)
        move_samples(origins + 2 * y, plane + top + y, rows + y * pitch, before + crossing, width, to_rows)
