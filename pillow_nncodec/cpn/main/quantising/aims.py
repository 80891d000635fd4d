"""The colour that each pixel aims at: its own, drawn toward the similar ones that are coded after it.

An index is cheap for the pixels that follow, so it pays to choose one that will suit them too.
"""

from typing import Any

from cython import cfunc, inline, nogil

from pillow_nncodec.cpn.main.quantising.source import Source, open_source, place_pixel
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
    steps: Ptr[f32]  # to the right, and then down
    pulls: Ptr[f32]  # likewise
    textures: Ptr[f32]  # the lesser squared step to the right and down


@cfunc
def open_rows(rows: Ref[Rows], competition: Any, samples: Any, scratch: bytearray) -> void:
    """`scratch` is empty. The caller keeps it for as long as it uses `rows`."""
    open_source(address(rows.source), competition.space)
    rows.height, rows.width = samples.shape[0], samples.shape[1]
    rows.pixels = cast(Ptr[u8], readable(samples, cast(isize, rows.source.size) * rows.width * rows.height))
    rows.pull, rows.reach = competition.pull, competition.reach
    room = 4 * (rows.width + 1)
    scratch += bytes(24 * room)
    rows.here = cast(Ptr[i32], writable(scratch, 24 * room))
    rows.below, rows.aims = rows.here + room, rows.here + 2 * room
    rows.steps = cast(Ptr[f32], rows.aims + room)
    rows.pulls = rows.steps + 2 * room
    rows.textures = rows.pulls + 2 * rows.width


@cfunc
@nogil
def place_row(rows: Ref[Rows], y: isize, points: Ptr[i32]) -> void:
    source = rows.source
    pixels = rows.pixels + y * rows.width * source.size
    if source.size == source.bands == 3:  # worth a loop of its own
        for x in range(rows.width):
            for band in range(4):
                points[4 * x + band] = pixels[3 * x + band] if band < 3 else 0
    else:
        for x in range(rows.width):
            place_pixel(address(source), pixels + x * source.size, points + 4 * x)
    memcpy(points + 4 * rows.width, points + 4 * (rows.width - 1), 16)


@cfunc
@inline
@nogil
def squared_step(step: Ptr[f32]) -> f32:
    return step[0] * step[0] + step[1] * step[1] + step[2] * step[2] + step[3] * step[3]


@cfunc
@nogil
def aim_row(rows: Ref[Rows], y: i32) -> void:
    """Call for each row in turn."""
    if y == 0:
        place_row(rows, 0, rows.below)
    rows.here, rows.below = rows.below, rows.here
    place_row(rows, min(y + 1, rows.height - 1), rows.below)
    here, below, aims, textures = rows.here, rows.below, rows.aims, rows.textures
    pull: f32 = rows.pull
    reach: f32 = rows.reach
    one: f32 = 1
    east: f32
    south: f32
    width: isize = rows.width
    # Three plain loops, each of which the compiler vectorises.
    across, down = rows.steps, rows.steps + 4 * width
    for at in range(4 * width):
        across[at], down[at] = here[at + 4] - here[at], below[at] - here[at]
    eastward, southward = rows.pulls, rows.pulls + width
    for x in range(width):
        east, south = squared_step(across + 4 * x), squared_step(down + 4 * x)
        textures[x] = min(east, south)
        eastward[x], southward[x] = pull / (one + east * reach), pull / (one + south * reach)
    for x in range(width):
        east, south = eastward[x], southward[x]
        for at in range(4 * x, 4 * x + 4):
            aims[at] = cast(i32, east * across[at] + south * down[at] + here[at] + one / 2)
