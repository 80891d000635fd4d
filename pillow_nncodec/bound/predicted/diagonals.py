"""Planes stored in wavefront order (B15, B16).

0 1 2 3 4 5      Sample (x, y) lies on diagonal x + 2y and depends only on earlier diagonals, so the samples of
2 3 4 5 6 7      one diagonal are the lanes of a vector. Each diagonal is padded with copies of its two ends,
4 5 6 7 8 9      which stand in for whatever lies outside the tile.
"""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.core.arena import Arena, is_overdrawn, take
from pillow_nncodec.native.c import Ptr, Ref, Struct, cast, i16, i32, isize, sizeof, void

VECTOR_LANES: Final = 8  # of 32 bits
PAD: Final = 4  # no tap lies further than this beyond the end of its diagonal
GUTTER: Final = 2 * PAD  # between two diagonals
PLANE_ZERO: Final = -32768  # a plane holds this plus each index, as vectors multiply only signed lanes


class Diagonals(Struct):
    width: isize
    height: isize
    count: isize
    origins: Ptr[i32]  # row y of diagonal t is at origins[t] + y in a plane
    plane_size: isize  # below 2**24, by B4
    pitch: isize  # the room that the longest diagonal needs


@cfunc
@inline
@nogil
def first_row(diagonals: Ref[Diagonals], diagonal: isize) -> isize:
    return max(diagonal - diagonals.width + 2, 0) >> 1


@cfunc
@inline
@nogil
def row_count(diagonals: Ref[Diagonals], diagonal: isize) -> isize:
    return min(diagonal >> 1, diagonals.height - 1) + 1 - first_row(diagonals, diagonal)


@cfunc
@inline
@nogil
def in_plane(diagonals: Ref[Diagonals], diagonal: isize, y: isize) -> isize:
    """B16: where a plane holds row y of this diagonal, or of the nearest one that exists."""
    return diagonals.origins[min(max(diagonal, 0), diagonals.count - 1)] + y


@cfunc
@nogil
def carve_diagonals(diagonals: Ref[Diagonals], width: isize, height: isize, arena: Ref[Arena]) -> void:
    """Each diagonal has room for whole vectors. The fixed filter reads twice as many lanes, also from the last."""
    diagonals.width, diagonals.height, diagonals.count = width, height, width + 2 * (height - 1)
    diagonals.origins = cast(Ptr[i32], take(arena, diagonals.count * sizeof(i32)))
    diagonals.plane_size, diagonals.pitch = GUTTER, 0
    for diagonal in range(diagonals.count):
        if not is_overdrawn(arena):
            diagonals.origins[diagonal] = diagonals.plane_size - first_row(diagonals, diagonal)
        room = ((row_count(diagonals, diagonal) + VECTOR_LANES - 1) & -VECTOR_LANES) + GUTTER
        diagonals.plane_size += room
        diagonals.pitch = max(diagonals.pitch, room)
    diagonals.plane_size += VECTOR_LANES


@cfunc
@inline
@nogil
def pad_16_bits(first: Ptr[i16], count: isize) -> void:
    top, bottom = first[0], first[count - 1]
    for index in range(PAD):
        first[index - PAD] = top
    for index in range(PAD):
        first[count + index] = bottom


@cfunc
@inline
@nogil
def pad_32_bits(first: Ptr[i32], count: isize) -> void:
    """Traces and weights are read at most two rows before a diagonal's first, and one after its last."""
    top, bottom = first[0], first[count - 1]
    first[-2] = first[-1] = top
    first[count] = bottom
