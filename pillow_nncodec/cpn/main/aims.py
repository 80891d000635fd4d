"""The colour that each pixel aims at: its own, drawn toward the similar ones that are coded after it.

An index is cheap for the pixels that follow, so it pays to choose one that will suit them too.
"""

from typing import Any

from cython import cfunc, inline, nogil

from pillow_nncodec.cpn.main.source import Source, open_source, place_pixel
from pillow_nncodec.native.c import (
    Ptr,
    Ref,
    Struct,
    address,
    cast,
    f32,
    i32,
    isize,
    memcpy,
    readable,
    u8,
    void,
    writable,
)


class Rows(Struct):
    source: Source
    pixels: Ptr[u8]
    width: i32
    height: i32
    pull: f32  # toward a neighbour of nearly the same colour
    reach: f32  # one over the squared distance at which the pull is halved
    here: Ptr[i32]  # the row's points, and the last one again
    below: Ptr[i32]
    aims: Ptr[i32]
    textures: Ptr[f32]  # the lesser squared step to the right and down


@cfunc
def open_rows(rows: Ref[Rows], competition: Any, samples: Any) -> bytearray:
    """The caller keeps what this returns for as long as it uses `rows`."""
    open_source(address(rows.source), competition.space)
    rows.height, rows.width = samples.shape[0], samples.shape[1]
    rows.pixels = cast(Ptr[u8], readable(samples, cast(isize, rows.source.size) * rows.width * rows.height))
    rows.pull, rows.reach = competition.pull, competition.reach
    room = 4 * (rows.width + 1)
    scratch = bytearray(16 * room)
    rows.here = cast(Ptr[i32], writable(scratch, 16 * room))
    rows.below, rows.aims = rows.here + room, rows.here + 2 * room
    rows.textures = cast(Ptr[f32], rows.aims + room)
    return scratch


@cfunc
@nogil
def place_row(rows: Ref[Rows], y: isize, points: Ptr[i32]) -> void:
    source = rows.source
    pixels = rows.pixels + y * rows.width * source.size
    for x in range(rows.width):
        place_pixel(address(source), pixels + x * source.size, points + 4 * x)
    memcpy(points + 4 * rows.width, points + 4 * (rows.width - 1), 16)


@cfunc
@inline
@nogil
def squared_step(point: Ptr[i32], other: Ptr[i32]) -> f32:
    total: f32 = 0
    for axis in range(4):
        step: f32 = other[axis] - point[axis]
        total += step * step
    return total


@cfunc
@nogil
def aim_row(rows: Ref[Rows], y: i32) -> void:
    """Call for each row in turn."""
    if y == 0:
        place_row(rows, 0, rows.below)
    rows.here, rows.below = rows.below, rows.here
    place_row(rows, min(y + 1, rows.height - 1), rows.below)
    here, below, aims, textures = rows.here, rows.below, rows.aims, rows.textures
    pull, reach = rows.pull, rows.reach
    one: f32 = 1
    width: isize = rows.width
    for x in range(width):
        point, east, south = here + 4 * x, here + 4 * x + 4, below + 4 * x
        across, down = squared_step(point, east), squared_step(point, south)
        textures[x] = min(across, down)
        eastward, southward = pull / (one + across * reach), pull / (one + down * reach)
        for axis in range(4):
            moved = eastward * (east[axis] - point[axis]) + southward * (south[axis] - point[axis])
            aims[4 * x + axis] = cast(i32, moved + point[axis] + one / 2)
