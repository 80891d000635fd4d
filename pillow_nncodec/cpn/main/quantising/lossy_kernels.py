"""Winners for a tile's pixels, and the loop that codes them with rate-distortion optimisation."""

from typing import Any

from cython import cfunc, inline, nogil

from pillow_nncodec.core.arena import empty_arena
from pillow_nncodec.core.holding import allocate, held_in
from pillow_nncodec.cpn.main.coding.candidates import Pixel
from pillow_nncodec.cpn.main.coding.pixels import begin_pixel, code_pixel
from pillow_nncodec.cpn.main.coding.plane import plane_row
from pillow_nncodec.cpn.main.coding.rows import begin_row, end_row
from pillow_nncodec.cpn.main.coding.runs import code_run, next_span
from pillow_nncodec.cpn.main.coding.state import Tile
from pillow_nncodec.cpn.main.layout import MATCHING, SMOOTH
from pillow_nncodec.cpn.main.quantising.choice import MISS_BITS, Target, choose_index, greedy_index, loss_of
from pillow_nncodec.cpn.main.quantising.error_control import ErrorControl, next_lambda, note_row, start_control
from pillow_nncodec.cpn.main.quantising.kd_tree import KdNode, grow_kd_nodes
from pillow_nncodec.cpn.main.quantising.points import PixelFormat, describe_format, place_pixel, squared_distance
from pillow_nncodec.cpn.main.quantising.targets import Rows, open_rows, target_row
from pillow_nncodec.cpn.main.quantising.winners import CACHE_BITS, Cached, WinnerSearch, find_row
from pillow_nncodec.cpn.main.tables.colour_set import ColourSet
from pillow_nncodec.cpn.main.tables.colour_space import AXES
from pillow_nncodec.cpn.main.tables.splitting import Sorter, carve_sorter, start_sorter
from pillow_nncodec.entropy.range_coder import RangeCoder, finish_encoding, start_coder
from pillow_nncodec.native.c import (
    Ptr,
    Ref,
    Struct,
    address,
    bint,
    cast,
    declare,
    f32,
    f64,
    i32,
    isize,
    memcpy,
    readable,
    sizeof,
    u8,
    u16,
    void,
    writable,
)


class Job(Struct):
    """A `lossy.ChoiceJob`."""

    rows: Rows
    winners: Ptr[u16]
    row_errors: Ptr[f64]
    pinned: Ptr[u8]
    lambdas: Ptr[f32]
    masking: f32
    greedy: bint
    control: ErrorControl
    target: Target  # the part that all pixels share
    error: f64


@cfunc
@nogil
def set_row_lambdas(job: Ref[Job], y: i32, lambda_: f32) -> void:
    rows = address(job.rows)
    target_row(rows, y)
    winners = job.winners + y * rows.width
    for x in range(rows.width):
        job.lambdas[x] = lambda_ * min(0.1 + rows.textures[x] * job.masking, 1) if job.masking else lambda_
        if job.pinned[winners[x]] and squared_distance(rows.here + 4 * x, job.target.points + 4 * winners[x]) == 0:
            job.lambdas[x] = 0


@cfunc
@inline
@nogil
def set_target(target: Ref[Target], job: Ref[Job], y: isize, x: isize) -> void:
    width = job.rows.width
    target.point, target.winner, target.lambda_ = job.rows.targets + 4 * x, job.winners[y * width + x], job.lambdas[x]
    target.east = job.winners[y * width + min(x + 1, width - 1)]
    target.south = job.winners[min(y + 1, job.rows.height - 1) * width + x]


@cfunc
@inline
@nogil
def run_length(job: Ref[Job], target: Ref[Target], y: i32, start: i32, span: i32, index: i32) -> i32:
    winners = job.winners + y * job.rows.width
    for x in range(start, start + span):
        if winners[x] != index:
            set_target(target, job, y, x)
            if (
                loss_of(target, index) - loss_of(target, target.winner) >= MISS_BITS * target.lambda_
                or not target.lambda_
            ):
                return x - start
    return span


@cfunc
@inline
@nogil
def choose_rows(tile: Tile, method: i32, job: Ref[Job], stream: Ptr[u8], size: isize) -> isize:
    coder = declare(RangeCoder)
    pixel = declare(Pixel)
    target = declare(Target)
    start_coder(address(coder), stream, size, False)
    tile.method, target = method, job.target
    start_control(address(job.control), job.row_errors, tile.height)
    for y in range(tile.height):
        lambda_ = next_lambda(address(job.control))
        set_row_lambdas(job, y, lambda_)
        winners = job.winners + y * tile.width
        begin_row(address(coder), address(tile), winners)
        while tile.x < tile.width:
            if span := next_span(address(tile), address(pixel.neighbours)):
                length = run_length(job, address(target), y, tile.x, span, tile.plane[tile.at - 1])
                code_run(address(coder), address(tile), address(pixel.neighbours), span, length)
            else:
                begin_pixel(address(tile), address(pixel))
                set_target(address(target), job, y, tile.x)
                if not target.lambda_:
                    index = target.winner
                elif job.greedy:
                    index = greedy_index(address(tile), address(target))
                else:
                    index = choose_index(address(tile), address(pixel), address(target))
                code_pixel(address(coder), address(tile), address(pixel), index)
        chosen = end_row(address(tile))
        error: f64 = 0
        for x in range(tile.width):
            error += squared_distance(job.rows.here + 4 * x, job.target.points + 4 * chosen[x])
        job.error += error
        note_row(address(job.control), lambda_, job.row_errors[y], error)
    return finish_encoding(address(coder))


def write_chosen(tile_memory: Any, given: Any, stream: Any) -> int:
    """Return the stream's length, or -1 if it does not fit."""
    tile: Tile = cast(Ptr[Tile], held_in(tile_memory))[0]
    job = declare(Job)
    capacity: isize = len(stream)
    _memory = open_rows(address(job.rows), given.kohonen, given.pixels)
    count: isize = tile.width * tile.height
    job.winners = cast(Ptr[u16], readable(given.winners, sizeof(u16) * count))
    job.row_errors = cast(Ptr[f64], readable(given.row_errors, sizeof(f64) * tile.height))
    points = cast(Ptr[i32], readable(given.kohonen.points, sizeof(i32) * AXES * tile.entries))
    job.pinned = cast(Ptr[u8], readable(given.kohonen.pinned, tile.entries))
    job.lambdas = job.rows.textures  # each lambda takes the place of the texture that it depends on
    job.control.lambda_, job.masking, job.error = given.lambda_, given.masking, 0
    job.control.active, job.control.allowance = given.allowance is not None, given.allowance or 0
    job.target.points, job.target.lookahead, job.greedy = points, given.tuning.lookahead, given.tuning.greedy
    room = cast(Ptr[u8], writable(stream, capacity))
    with nogil:
        if tile.method == MATCHING:
            length = choose_rows(tile, MATCHING, address(job), room, capacity)
        else:
            length = choose_rows(tile, SMOOTH, address(job), room, capacity)
    given.error = job.error
    if given.chosen is not None:
        chosen = cast(Ptr[u16], writable(given.chosen, sizeof(u16) * count))
        for y in range(tile.height):
            memcpy(chosen + y * tile.width, plane_row(tile.plane, tile.stride, y), sizeof(u16) * tile.width)
    return length


def grow_kd_tree(points: object, count: i32, order: object, nodes: object) -> int:
    """Return the root."""
    sorter = declare(Sorter)
    arena = empty_arena()
    carve_sorter(address(sorter), address(arena), count)
    _memory = allocate(address(arena))
    carve_sorter(address(sorter), address(arena), count)
    sorter.points, sorter.order = (
        cast(Ptr[i32], readable(points, sizeof(i32) * AXES * count)),
        cast(Ptr[i32], writable(order, sizeof(i32) * count)),
    )
    start_sorter(address(sorter), count)
    return grow_kd_nodes(cast(Ptr[KdNode], writable(nodes, sizeof(KdNode) * count)), address(sorter), 0, count)


def find_winners(given: Any, pixels: object, winners: object, errors: object) -> None:
    """`given` is a `kohonen.KohonenLayer`. Fills `winners`, and `errors` with each row's squared error."""
    layer = declare(WinnerSearch)
    rows = declare(Rows)
    _memory = open_rows(address(rows), given, pixels)
    width, height = rows.width, rows.height
    entries: i32 = len(given.points)
    points = cast(Ptr[i32], readable(given.points, sizeof(i32) * AXES * entries))
    layer.search.nodes = cast(Ptr[KdNode], readable(given.nodes, sizeof(KdNode) * entries))
    layer.search.root, layer.greedy = given.root, given.greedy
    layer.search.leaves = cast(Ptr[i32], readable(given.leaves, sizeof(i32) * AXES * entries))
    layer.indices = cast(Ptr[u16], readable(given.indices, sizeof(u16) * entries))
    layer.shift, layer.pinned = given.shift, cast(Ptr[ColourSet], held_in(given.pins.memory))[0]
    cache = bytearray(sizeof(Cached) << CACHE_BITS)
    layer.cache = cast(Ptr[Cached], writable(cache, sizeof(Cached) << CACHE_BITS))
    out = cast(Ptr[u16], writable(winners, sizeof(u16) * width * height))
    row_errors = cast(Ptr[f64], writable(errors, sizeof(f64) * height))
    with nogil:
        for y in range(height):
            row_errors[y] = find_row(address(layer), address(rows), y, points, out + y * width)


def place_pixels(space: object, pixels: object, count: isize, points: object) -> None:
    form = declare(PixelFormat)
    describe_format(address(form), space)
    given, out = (
        cast(Ptr[u8], readable(pixels, form.size * count)),
        cast(Ptr[i32], writable(points, sizeof(i32) * AXES * count)),
    )
    with nogil:
        for at in range(count):
            place_pixel(address(form), given + at * form.size, out + 4 * at)
