"""The colour that each pixel aims at: its own, drawn toward the similar ones that are coded after it.

An index is cheap for the pixels that follow, so it pays to choose one that will suit them too.
"""

from typing import Any

from cython import cfunc, inline, nogil

from pillow_nncodec.core.arena import Arena, empty_arena, take
from pillow_nncodec.core.holding import allocate
from pillow_nncodec.cpn.main.quantising.points import PixelFormat, describe_format, place_pixel
from pillow_nncodec.cpn.main.tables.colour_space import AXES
from pillow_nncodec.native.c import (
    Ptr,
    Ref,
    Struct,
    address,
    cast,
    f32,
    i32,
    i64,
    isize,
    memcpy,
    readable,
    sizeof,
    u8,
    void,
)


class Rows(Struct):
    form: PixelFormat
    pixels: Ptr[u8]
    width: i32
    height: i32
    pull: f32  # toward a neighbour of nearly the same colour
    falloff: f32  # one over the squared distance at which the pull is halved
    here: Ptr[i32]  # the row's points, and the last one again
    below: Ptr[i32]
    targets: Ptr[i32]
    steps: Ptr[f32]  # to the right, and then down
    pulls: Ptr[f32]  # likewise
    textures: Ptr[f32]  # the lesser squared step to the right and down


@cfunc
def carve_rows(rows: Ref[Rows], arena: Ref[Arena]) -> void:
    width: i64 = rows.width
    point_bytes: i64 = sizeof(i32) * AXES * (width + 1)
    rows.here = cast(Ptr[i32], take(arena, point_bytes))
    rows.below = cast(Ptr[i32], take(arena, point_bytes))
    rows.targets = cast(Ptr[i32], take(arena, point_bytes))
    rows.steps = cast(Ptr[f32], take(arena, sizeof(f32) * 2 * AXES * width))
    rows.pulls = cast(Ptr[f32], take(arena, sizeof(f32) * 2 * width))
    rows.textures = cast(Ptr[f32], take(arena, sizeof(f32) * width))


@cfunc
def open_rows(rows: Ref[Rows], kohonen: Any, samples: Any) -> Any:
    """Return their memory, which the caller keeps for as long as it uses `rows`."""
    describe_format(address(rows.form), kohonen.space)
    rows.height, rows.width = samples.shape[0], samples.shape[1]
    rows.pixels = cast(Ptr[u8], readable(samples, cast(isize, rows.form.size) * rows.width * rows.height))
    rows.pull, rows.falloff = kohonen.pull, kohonen.falloff
    arena = empty_arena()
    carve_rows(rows, address(arena))
    memory = allocate(address(arena))
    carve_rows(rows, address(arena))
    return memory


@cfunc
@nogil
def place_row(rows: Ref[Rows], y: isize, points: Ptr[i32]) -> void:
    form = rows.form
    pixels = rows.pixels + y * rows.width * form.size
    if form.size == form.bands == 3:  # worth a loop of its own
        for x in range(rows.width):
            for band in range(4):
                points[4 * x + band] = pixels[3 * x + band] if band < 3 else 0
    else:
        for x in range(rows.width):
            place_pixel(address(form), pixels + x * form.size, points + 4 * x)
    memcpy(points + 4 * rows.width, points + 4 * (rows.width - 1), 16)


@cfunc
@inline
@nogil
def squared_step(step: Ptr[f32]) -> f32:
    return step[0] * step[0] + step[1] * step[1] + step[2] * step[2] + step[3] * step[3]


@cfunc
@nogil
def target_row(rows: Ref[Rows], y: i32) -> void:
    """Call for each row in turn."""
    if y == 0:
        place_row(rows, 0, rows.below)
    rows.here, rows.below = rows.below, rows.here
    place_row(rows, min(y + 1, rows.height - 1), rows.below)
    here, below, targets, textures = rows.here, rows.below, rows.targets, rows.textures
    pull: f32 = rows.pull
    falloff: f32 = rows.falloff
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
        eastward[x], southward[x] = pull / (one + east * falloff), pull / (one + south * falloff)
    for x in range(width):
        east, south = eastward[x], southward[x]
        for at in range(4 * x, 4 * x + 4):
            targets[at] = cast(i32, east * across[at] + south * down[at] + here[at] + one / 2)
