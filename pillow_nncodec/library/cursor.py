"""Frames in any order. One canvas holds the last frame that another builds on, so stepping takes linear time."""

from cython import cfunc, nogil

from pillow_nncodec.core.faults import OK
from pillow_nncodec.core.interface import has_palette
from pillow_nncodec.library.faults import in_section
from pillow_nncodec.library.frames import builds_on_previous, bytes_per_pixel
from pillow_nncodec.library.host import (
    Block,
    Host,
    close_account,
    free_block,
    open_account,
    reserve,
)
from pillow_nncodec.library.metadata import KEY_KIND
from pillow_nncodec.library.moves import MOVES_KIND, make_moves
from pillow_nncodec.library.painting import Part, paint_part
from pillow_nncodec.library.reader import Reader, close_reader, open_reader, select_frame
from pillow_nncodec.library.regions import REGIONS_KIND, SHEET_KIND, Regions, drop_sheet, paint_regions, take_first
from pillow_nncodec.library.rgba import find_range, prepare_colouring
from pillow_nncodec.library.sections import Span, keep_critical
from pillow_nncodec.library.sink import Box, Sink, contains, deliver, stored_sink
from pillow_nncodec.library.stack import BASE, Stack, free_stack, read_stack
from pillow_nncodec.native.c import NULL, Ptr, Ref, Struct, address, bint, cast, i32, i64, memset, sizeof, u8, void


class Cursor(Struct):
    reader: Reader
    stack: Stack
    stacked: i32  # the frame whose models the stack holds, or -1
    sheet_section: Span  # that frame's, if it has one
    moves_section: Span
    regions_section: Span
    regions: Regions
    tile_memory: Block
    canvas: Block
    painted: i32  # the frame on the canvas, whose sheet is in `regions`, or -1


@cfunc
@nogil
def open_cursor(cursor: Ref[Cursor], host: Ref[Host], data: Ptr[u8], size: i64) -> i64:
    """Close it even if this fails."""
    memset(cursor, 0, sizeof(Cursor))
    cursor.stacked = cursor.painted = -1
    return open_reader(address(cursor.reader), host, data, size)


@cfunc
@nogil
def close_cursor(cursor: Ref[Cursor]) -> void:
    host = cursor.reader.host
    close_reader(address(cursor.reader))
    free_stack(address(cursor.stack), host)
    free_stack(address(cursor.regions.stack), host)
    free_block(host, address(cursor.regions.bounds))
    drop_sheet(address(cursor.regions), host)
    free_block(host, address(cursor.tile_memory))
    free_block(host, address(cursor.canvas))


@cfunc
@nogil
def read_models(cursor: Ref[Cursor]) -> i64:
    """Of the selected frame."""
    reader = address(cursor.reader)
    if cursor.stacked == reader.head.number:
        return OK
    record, head = address(reader.records[reader.head.number]), address(reader.head)
    model = head.span
    keep_critical(address(model), KEY_KIND)
    take_first(address(model), SHEET_KIND, address(cursor.sheet_section))
    take_first(address(model), MOVES_KIND, address(cursor.moves_section))
    take_first(address(model), REGIONS_KIND, address(cursor.regions_section))
    opening = open_account(reader.host, record.for_model)
    fault = read_stack(address(cursor.stack), reader.host, address(reader.file), head.frame.coded, address(model))
    record.for_model = close_account(reader.host, record.for_model, opening)
    cursor.stacked = -1 if fault else head.number
    return fault


@cfunc
@nogil
def compose(cursor: Ref[Cursor], sink: Ref[Sink]) -> i64:
    """G2. If the selected frame builds on the one before, the sink is the canvas."""
    reader, regions, moves = address(cursor.reader), address(cursor.regions), address(cursor.moves_section)
    frame, bounds = address(reader.head.frame), cast(Ptr[i64], reader.bounds.data)
    part = Part(reader.host, address(reader.file), frame, bounds, address(cursor.stack), address(cursor.tile_memory))
    if not builds_on_previous(frame):
        drop_sheet(regions, reader.host)
    if cursor.sheet_section.count and (fault := paint_regions(regions, address(cursor.sheet_section), part, sink)):
        return fault
    if moves.count and (code := make_moves(address(moves.sections[0]), frame, sink, address(regions.sheet), part.host)):
        return in_section(code, moves.offsets[0])
    if fault := paint_part(part, sink):
        return fault
    return paint_regions(regions, address(cursor.regions_section), part, sink) if cursor.regions_section.count else OK


@cfunc
@nogil
def paint_selected(cursor: Ref[Cursor], sink: Ref[Sink]) -> i64:
    reader = address(cursor.reader)
    if fault := read_models(cursor):
        return fault
    record = address(reader.records[reader.head.number])
    opening = open_account(reader.host, record.for_tiles)
    fault = compose(cursor, sink)
    record.for_tiles = close_account(reader.host, record.for_tiles, opening)
    return fault


@cfunc
@nogil
def whole_canvas(cursor: Ref[Cursor]) -> Sink:
    frame = address(cursor.reader.head.frame)
    return stored_sink(frame, Box(0, 0, frame.width, frame.height), cursor.canvas.data)


@cfunc
@nogil
def play_to_selected(cursor: Ref[Cursor]) -> i64:
    """C27 and C30: from the last frame that stands alone, or from the one on the canvas."""
    reader = address(cursor.reader)
    frame, last = address(reader.head.frame), reader.head.number
    first: i32 = reader.records[last].keyframe
    painted = cursor.painted
    cursor.painted = -1  # a fault would leave it half overwritten
    if first <= painted <= last:
        first = painted + 1
    elif fault := reserve(
        reader.host, address(cursor.canvas), cast(i64, frame.width) * frame.height * bytes_per_pixel(frame)
    ):
        return fault
    canvas = whole_canvas(cursor)
    for number in range(first, last + 1):
        if fault := select_frame(reader, number):
            return fault
        if fault := paint_selected(cursor, address(canvas)):
            return fault
    cursor.painted = last
    return OK


@cfunc
@nogil
def needs_canvas(cursor: Ref[Cursor], box: Box) -> bint:
    """The selected frame builds on the one before, is on the canvas, or is wanted whole and the next needs it."""
    reader = address(cursor.reader)
    frame, number = address(reader.head.frame), reader.head.number
    if reader.records[number].keyframe < number or cursor.painted == number:
        return True
    is_built_on: bint = number + 1 < reader.count and reader.records[number + 1].keyframe == number
    return is_built_on and contains(box, Box(0, 0, frame.width, frame.height))


@cfunc
@nogil
def fill_sink(cursor: Ref[Cursor], sink: Ref[Sink], finds_range: bint) -> i64:
    """From the selected frame. A range that comes from the samples is the whole frame's, so that boxes fit together."""
    reader = address(cursor.reader)
    frame = address(reader.head.frame)
    uses_canvas: bint = finds_range or needs_canvas(cursor, sink.box)
    if not uses_canvas:
        cursor.painted = -1
        free_block(reader.host, address(cursor.canvas))
    elif fault := play_to_selected(cursor):
        return fault
    if finds_range:
        find_range(sink.colouring, cursor.canvas.data, cast(i64, frame.width) * frame.height)
    if sink.colouring and has_palette(address(frame.coded)):
        if fault := read_models(cursor):
            return fault
        model = address(cursor.stack.layers[BASE].model)
        prepare_colouring(sink.colouring, model.palette, model.palette_entries)
    elif sink.colouring:
        prepare_colouring(sink.colouring, NULL, 0)
    if not uses_canvas:
        return paint_selected(cursor, sink)
    canvas = whole_canvas(cursor)
    deliver(sink, address(canvas))
    return OK
