"""The tiles of a frame or region that lie under a sink, on the caller's threads.

The calling thread measures every tile first, and gives each thread its memory. So a thread allocates nothing.
"""

from cython import cfunc, nogil

from pillow_nncodec.core.arena import ALIGNMENT, Arena, empty_arena
from pillow_nncodec.core.faults import OK
from pillow_nncodec.library.frames import File, Frame, bytes_per_pixel
from pillow_nncodec.library.host import Block, Host, admit, reserve, spend
from pillow_nncodec.library.sections import Span, read_span
from pillow_nncodec.library.sink import Box, Sink, deliver, overlap, stored_sink, surface_at, takes_directly
from pillow_nncodec.library.stack import Stack
from pillow_nncodec.library.tiles import run_stack, take_samples
from pillow_nncodec.native.c import NULL, Ptr, Ref, Struct, address, bint, cast, declare, i32, i64, u8, u32, void


class Part(Struct):
    """A frame's own tiles, or a region's."""

    host: Ref[Host]
    file: Ref[File]
    frame: Ref[Frame]
    bounds: Ptr[i64]
    stack: Ref[Stack]
    memory: Ref[Block]  # for the threads


class Worker(Struct):
    """One thread's, in the first ALIGNMENT bytes of its memory."""

    work: i64  # what is left
    fault: i64  # of the first tile, in the file's order, in which it found one
    faulty_tile: i32


class Painting(Struct):
    part: Part
    sink: Ref[Sink]
    grid: Box  # the columns and rows of the tiles
    memory: Ptr[u8]
    share: i64  # bytes of it for each thread
    is_shared: bint


@cfunc
@nogil
def tile_number(painting: Ref[Painting], index: i32) -> i32:
    """Tiles side by side share pages of memory, which two threads would both clear, so threads go down the columns."""
    grid = painting.grid
    columns, rows = grid.right - grid.left, grid.bottom - grid.top
    column: i32 = index // rows if painting.is_shared else index % columns
    row: i32 = index % rows if painting.is_shared else index // columns
    return (grid.top + row) * painting.part.frame.columns + grid.left + column


@cfunc
@nogil
def coded_box(frame: Ref[Frame]) -> Box:
    return Box(frame.left, frame.top, frame.left + frame.coded.width, frame.top + frame.coded.height)


@cfunc
@nogil
def tile_box(frame: Ref[Frame], tile: i32) -> Box:
    """C26."""
    left: i32 = frame.left + tile % frame.columns * frame.coded.tile_width
    top: i32 = frame.top + tile // frame.columns * frame.coded.tile_height
    return overlap(Box(left, top, left + frame.coded.tile_width, top + frame.coded.tile_height), coded_box(frame))


@cfunc
@nogil
def read_tile_span(span: Ref[Span], part: Ref[Part], tile: i32, checks: bint) -> i64:
    return read_span(span, part.file.data, part.bounds[tile], part.bounds[tile + 1], checks)


@cfunc
@nogil
def paint_tile(painting: Ref[Painting], tile: i32, arena: Ref[Arena]) -> i64:
    """On an arena of no bytes it only measures, and leaves the checksums for later."""
    span, frame, stack = declare(Span), painting.part.frame, painting.part.stack
    if fault := read_tile_span(address(span), address(painting.part), tile, arena.memory != NULL):
        return fault
    box = tile_box(frame, tile)
    width, height = box.right - box.left, box.bottom - box.top
    if takes_directly(painting.sink, box):
        return run_stack(stack, address(span), width, height, surface_at(painting.sink, frame, box), arena)
    whole = stored_sink(frame, box, take_samples(arena, cast(i64, width) * height * bytes_per_pixel(frame)))
    fault = run_stack(stack, address(span), width, height, surface_at(address(whole), frame, box), arena)
    if arena.memory and not fault:
        deliver(painting.sink, address(whole))
    return fault


@cfunc
@nogil
def worker_of(painting: Ref[Painting], thread: i64) -> Ref[Worker]:
    worker: Ref[Worker] = cast(Ref[Worker], painting.memory + thread * painting.share)
    return worker


@cfunc
@nogil
def paint_task(job: Ptr[void], index: u32, thread: u32) -> void:
    painting = cast(Ref[Painting], job)
    worker, tile = worker_of(painting, thread), tile_number(painting, index)
    if worker.fault and (tile > worker.faulty_tile or worker.work < 0):
        return
    arena = Arena(cast(Ptr[u8], worker) + ALIGNMENT, painting.share - ALIGNMENT, 0, worker.work)
    if fault := paint_tile(painting, tile, address(arena)):
        worker.fault, worker.faulty_tile = fault, tile
    worker.work = arena.work


@cfunc
@nogil
def measure_share(painting: Ref[Painting], count: i32, room: i64) -> i64:
    """A tile with a fault is measured as far as decoding will get."""
    span = declare(Span)
    painting.share = 0
    for index in range(count):
        arena, tile = empty_arena(), tile_number(painting, index)
        paint_tile(painting, tile, address(arena))
        painting.share = max(painting.share, (arena.used + 2 * ALIGNMENT - 1) & -ALIGNMENT)
        if refusal := admit(painting.share, room):
            damage = read_tile_span(address(span), address(painting.part), tile, True)
            return damage if damage else refusal  # a cause comes before its effects
    return OK


@cfunc
@nogil
def paint_part(part: Part, sink: Ref[Sink]) -> i64:
    """The two overlap. If the part uses the frame before, the sink holds all of that."""
    host, frame, memory = part.host, part.frame, part.memory
    box = overlap(sink.box, coded_box(frame))
    width, height = frame.coded.tile_width, frame.coded.tile_height
    right, bottom = (box.right - frame.left + width - 1) // width, (box.bottom - frame.top + height - 1) // height
    grid = Box((box.left - frame.left) // width, (box.top - frame.top) // height, right, bottom)
    count: i32 = (grid.right - grid.left) * (grid.bottom - grid.top)
    painting = Painting(part, sink, grid, NULL, 0, False)
    room: i64 = host.room + memory.size
    if fault := measure_share(address(painting), count, room):
        return fault
    threads: i32 = min(host.threads, count)
    while admit(threads * painting.share, room):
        threads -= 1
    if fault := reserve(host, memory, threads * painting.share):
        return fault
    painting.memory, painting.is_shared = memory.data, threads > 1
    for thread in range(threads):
        worker = worker_of(address(painting), thread)
        worker.work, worker.fault, worker.faulty_tile = host.work, OK, frame.tiles
    if threads > 1:
        host.run(host.user, paint_task, address(painting), count, threads)
    else:
        for index in range(count):
            paint_task(address(painting), index, 0)
    first = worker_of(address(painting), 0)
    spent: i64 = 0
    for thread in range(threads):
        worker = worker_of(address(painting), thread)
        spent += host.work - worker.work
        if worker.faulty_tile < first.faulty_tile:
            first = worker
    refusal = spend(host, spent)
    return first.fault if first.fault else refusal
