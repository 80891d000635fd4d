"""Planes stored diagonal by diagonal.

Sample (x, y) lies on diagonal x + 2y and depends only on earlier diagonals, so the samples of one diagonal are
the lanes of a vector. Each diagonal is padded with copies of its two ends, which stand in for whatever lies outside.
"""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.bound.raster import Raster, read_row, write_row
from pillow_nncodec.native.c import Ptr, Ref, Struct, i32, isize, u16, void

LANES: Final = 32
PAD: Final = 4  # no tap lies further than this beyond the end of its diagonal
GAP: Final = 16  # room for the padding of two diagonals; keeps vectors aligned


class Diagonals(Struct):
    width: isize
    height: isize
    count: isize
    origins: Ptr[i32]  # row y of diagonal t is at origins[t] + y in a plane
    plane_size: isize
    longest: isize  # the room that one diagonal can need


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
def nearest(diagonals: Ref[Diagonals], diagonal: isize) -> isize:
    return min(max(diagonal, 0), diagonals.count - 1)


@cfunc
@nogil
def lay_out(diagonals: Ref[Diagonals]) -> void:
    """Fill `origins`, `plane_size` and `longest`. Each diagonal has room for whole vectors."""
    diagonals.plane_size = GAP
    diagonals.longest = 0
    for diagonal in range(diagonals.count):
        diagonals.origins[diagonal] = diagonals.plane_size - first_row(diagonals, diagonal)
        room = (row_count(diagonals, diagonal) + LANES - 1) // LANES * LANES + GAP
        diagonals.plane_size += room
        diagonals.longest = max(diagonals.longest, room)


@cfunc
@inline
@nogil
def pad_short(first: Ptr[u16], count: isize) -> void:
    top, bottom = first[0], first[count - 1]
    for index in range(PAD):
        first[index - PAD] = top
        first[count + index] = bottom


@cfunc
@inline
@nogil
def pad_long(first: Ptr[i32], count: isize) -> void:
    top, bottom = first[0], first[count - 1]
    for index in range(PAD):
        first[index - PAD] = top
        first[count + index] = bottom


@cfunc
@nogil
def load_plane(diagonals: Ref[Diagonals], raster: Ref[Raster], band: isize, plane: Ptr[u16], row: Ptr[u16]) -> void:
    for y in range(diagonals.height):
        read_row(raster, band, y, row)
        origins, lane = diagonals.origins + 2 * y, plane + y
        for x in range(diagonals.width):
            lane[origins[x]] = row[x]


@cfunc
@nogil
def store_plane(diagonals: Ref[Diagonals], raster: Ref[Raster], band: isize, plane: Ptr[u16], row: Ptr[u16]) -> void:
    for y in range(diagonals.height):
        origins, lane = diagonals.origins + 2 * y, plane + y
        for x in range(diagonals.width):
            row[x] = lane[origins[x]]
        write_row(raster, band, y, row)
