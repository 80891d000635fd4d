"""Winners for a tile's pixels, and the loop that codes them with rate-aware choice."""

from typing import Any

from cython import cfunc, inline, nogil

from pillow_nncodec.core.arena import empty_arena
from pillow_nncodec.cpn.main.coding.candidates import Pixel
from pillow_nncodec.cpn.main.coding.pixels import begin_pixel, code_pixel
from pillow_nncodec.cpn.main.coding.plane import plane_row
from pillow_nncodec.cpn.main.coding.rows import begin_row, end_row
from pillow_nncodec.cpn.main.coding.runs import code_run, next_span
from pillow_nncodec.cpn.main.coding.state import Tile
from pillow_nncodec.cpn.main.holding import allocate, held_in
from pillow_nncodec.cpn.main.layout import MATCHING, SMOOTH
from pillow_nncodec.cpn.main.quantising.aims import Rows, aim_row, open_rows
from pillow_nncodec.cpn.main.quantising.choice import MISS_BITS, Wish, choose_index, guess_index, loss_of
from pillow_nncodec.cpn.main.quantising.search_tree import Fork, grow_forks
from pillow_nncodec.cpn.main.quantising.source import Source, open_source, place_pixel, squared_distance
from pillow_nncodec.cpn.main.quantising.steering import Steering, next_price, note_row, start_steering
from pillow_nncodec.cpn.main.quantising.winners import CACHE_BITS, Cached, Layer, find_row
from pillow_nncodec.cpn.main.tables.colour_set import ColourSet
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
    """A `lossy.TileJob`."""

    rows: Rows
    winners: Ptr[u16]
    row_errors: Ptr[f64]
    pinned: Ptr[u8]
    prices: Ptr[f32]
    masking: f32
    hasty: bint
    steering: Steering
    wish: Wish  # the part that all pixels share
    error: f64


@cfunc
@nogil
def price_row(job: Ref[Job], y: i32, price: f32) -> void:
    rows = address(job.rows)
    aim_row(rows, y)
    winners = job.winners + y * rows.width
    for x in range(rows.width):
        job.prices[x] = price * min(0.1 + rows.textures[x] * job.masking, 1) if job.masking else price
        if job.pinned[winners[x]] and squared_distance(rows.here + 4 * x, job.wish.points + 4 * winners[x]) == 0:
            job.prices[x] = 0


@cfunc
@inline
@nogil
def wish_for(wish: Ref[Wish], job: Ref[Job], y: isize, x: isize) -> void:
    width = job.rows.width
    wish.point, wish.winner, wish.price = job.rows.aims + 4 * x, job.winners[y * width + x], job.prices[x]
    wish.east = job.winners[y * width + min(x + 1, width - 1)]
    wish.south = job.winners[min(y + 1, job.rows.height - 1) * width + x]


@cfunc
@inline
@nogil
def run_length(job: Ref[Job], wish: Ref[Wish], y: i32, start: i32, span: i32, index: i32) -> i32:
    winners = job.winners + y * job.rows.width
    for x in range(start, start + span):
        if winners[x] != index:
            wish_for(wish, job, y, x)
            if loss_of(wish, index) - loss_of(wish, wish.winner) >= MISS_BITS * wish.price or not wish.price:
                return x - start
    return span


@cfunc
@inline
@nogil
def choose_rows(tile: Tile, method: i32, job: Ref[Job], stream: Ptr[u8], size: isize) -> isize:
    coder = declare(RangeCoder)
    pixel = declare(Pixel)
    wish = declare(Wish)
    start_coder(address(coder), stream, size, False)
    tile.method, wish = method, job.wish
    start_steering(address(job.steering), job.row_errors, tile.height)
    for y in range(tile.height):
        price = next_price(address(job.steering))
        price_row(job, y, price)
        winners = job.winners + y * tile.width
        begin_row(address(coder), address(tile), winners)
        while tile.x < tile.width:
            if span := next_span(address(tile), address(pixel.neighbours)):
                length = run_length(job, address(wish), y, tile.x, span, tile.plane[tile.at - 1])
                code_run(address(coder), address(tile), address(pixel.neighbours), span, length)
            else:
                begin_pixel(address(tile), address(pixel))
                wish_for(address(wish), job, y, tile.x)
                if not wish.price:
                    index = wish.winner
                elif job.hasty:
                    index = guess_index(address(tile), address(wish))
                else:
                    index = choose_index(address(tile), address(pixel), address(wish))
                code_pixel(address(coder), address(tile), address(pixel), index)
        chosen = end_row(address(tile))
        error: f64 = 0
        for x in range(tile.width):
            error += squared_distance(job.rows.here + 4 * x, job.wish.points + 4 * chosen[x])
        job.error += error
        note_row(address(job.steering), price, job.row_errors[y], error)
    return finish_encoding(address(coder))


def write_chosen(tile_memory: Any, given: Any, stream: Any) -> int:
    """Return the stream's length, or -1 if it does not fit."""
    tile: Tile = cast(Ptr[Tile], held_in(tile_memory))[0]
    job = declare(Job)
    capacity: isize = len(stream)
    scratch = bytearray()
    open_rows(address(job.rows), given.competition, given.pixels, scratch)
    count: isize = tile.width * tile.height
    job.winners = cast(Ptr[u16], readable(given.winners, 2 * count))
    job.row_errors = cast(Ptr[f64], readable(given.row_errors, 8 * tile.height))
    points = cast(Ptr[i32], readable(given.competition.points, 16 * tile.entries))
    job.pinned = cast(Ptr[u8], readable(given.competition.pinned, tile.entries))
    job.prices = job.rows.textures  # each price takes the place of the texture that it depends on
    job.steering.price, job.masking, job.error = given.price, given.masking, 0
    job.steering.active, job.steering.allowance = given.allowance is not None, given.allowance or 0
    job.wish.points, job.wish.foresight, job.hasty = points, given.style.foresight, given.style.hasty
    target = cast(Ptr[u8], writable(stream, capacity))
    with nogil:
        if tile.method == MATCHING:
            length = choose_rows(tile, MATCHING, address(job), target, capacity)
        else:
            length = choose_rows(tile, SMOOTH, address(job), target, capacity)
    given.error = job.error
    if given.chosen is not None:
        chosen = cast(Ptr[u16], writable(given.chosen, 2 * count))
        for y in range(tile.height):
            memcpy(chosen + y * tile.width, plane_row(tile.plane, tile.stride, y), 2 * tile.width)
    return length


def grow_search_tree(points: object, count: i32, order: object, forks: object) -> int:
    """Return the root."""
    sorter = declare(Sorter)
    arena = empty_arena()
    carve_sorter(address(sorter), address(arena), count)
    _memory = allocate(address(arena))
    carve_sorter(address(sorter), address(arena), count)
    sorter.points, sorter.order = (
        cast(Ptr[i32], readable(points, 16 * count)),
        cast(Ptr[i32], writable(order, 4 * count)),
    )
    start_sorter(address(sorter), count)
    return grow_forks(cast(Ptr[Fork], writable(forks, sizeof(Fork) * count)), address(sorter), 0, count)


def find_winners(given: Any, pixels: object, winners: object, errors: object) -> None:
    """`given` is a `competition.Competition`. Fills `winners`, and `errors` with each row's squared error."""
    layer = declare(Layer)
    rows = declare(Rows)
    scratch = bytearray()
    open_rows(address(rows), given, pixels, scratch)
    width, height = rows.width, rows.height
    entries: i32 = len(given.points)
    points = cast(Ptr[i32], readable(given.points, 16 * entries))
    layer.search.forks = cast(Ptr[Fork], readable(given.forks, sizeof(Fork) * entries))
    layer.search.root, layer.hasty = given.root, given.hasty
    layer.search.leaves = cast(Ptr[i32], readable(given.leaves, 16 * entries))
    layer.indices = cast(Ptr[u16], readable(given.indices, 2 * entries))
    layer.shift, layer.pinned = given.shift, cast(Ptr[ColourSet], held_in(given.pins.memory))[0]
    cache = bytearray(sizeof(Cached) << CACHE_BITS)
    layer.cache = cast(Ptr[Cached], writable(cache, sizeof(Cached) << CACHE_BITS))
    out = cast(Ptr[u16], writable(winners, 2 * width * height))
    row_errors = cast(Ptr[f64], writable(errors, 8 * height))
    with nogil:
        for y in range(height):
            row_errors[y] = find_row(address(layer), address(rows), y, points, out + y * width)


def place_pixels(space: object, pixels: object, count: isize, points: object) -> None:
    source = declare(Source)
    open_source(address(source), space)
    given, out = cast(Ptr[u8], readable(pixels, source.size * count)), cast(Ptr[i32], writable(points, 16 * count))
    with nogil:
        for at in range(count):
            place_pixel(address(source), given + at * source.size, out + 4 * at)
