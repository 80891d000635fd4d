"""Moves and regions (spec/regions.md)."""

from typing import Final

from cython import cfunc, nogil

from pillow_nncodec.core.faults import OK
from pillow_nncodec.core.fields import Fields, fields_of, read_uvar
from pillow_nncodec.core.interface import Payload
from pillow_nncodec.library.faults import (
    BAD_MOVE,
    BAD_MOVES_FIELDS,
    BAD_REGION_FLAGS,
    BAD_REGIONS,
    ERROR_BITS,
    NOTHING_TO_MOVE,
    TOO_MUCH_WORK,
    TRUNCATED,
    UNLIKE_PREVIOUS,
    in_section,
)
from pillow_nncodec.library.frames import (
    MORE,
    PATCH,
    RESIZED,
    SAME_METADATA,
    TIMED,
    USES_PREVIOUS,
    File,
    Frame,
    builds_on_previous,
    have_like_pixels,
    read_frame,
)
from pillow_nncodec.library.host import BYTES_PER_UNIT, Block, Host, spend
from pillow_nncodec.library.painting import Part, coded_box, paint_part
from pillow_nncodec.library.reader import read_bounds
from pillow_nncodec.library.sections import Span, append, is_used_up, keep_critical, payload_start, read_span
from pillow_nncodec.library.sink import Sink, overlap, pixel_in
from pillow_nncodec.library.stack import Stack, read_stack
from pillow_nncodec.native.c import (
    Ptr,
    Ref,
    Struct,
    address,
    array,
    bint,
    cast,
    declare,
    i32,
    i64,
    isize,
    memcpy,
    u8,
    void,
)

MOVES_KIND: Final = ord("Y")
REGIONS_KIND: Final = ord("G")
MAX_MOVES: Final = 1024
MAX_REGIONS: Final = 1024
NUMBERS_OF_MOVE: Final = 6
MOVED_ROW_WORK: Final = 20
MOVED_BYTES: Final = 2048  # at a time, within a row


class Regions(Struct):
    """Memory for one region after another."""

    stack: Stack
    bounds: Block


@cfunc
@nogil
def take_first(model: Ref[Span], kind: i32, taken: Ref[Span]) -> void:
    """G1: move the model's first section to `taken`, if it is of this kind."""
    taken.count = 0
    if model.count and model.sections[0].kind == kind:
        append(taken, model.sections[0], model.offsets[0])
        model.sections[0].kind = 0
        keep_critical(model, 0)


@cfunc
@nogil
def move_row(target: Ptr[u8], source: Ptr[u8], size: isize, is_rightward: bint) -> void:
    """Where the two overlap."""
    held = declare(array(u8, MOVED_BYTES))
    for done in range(0, size, MOVED_BYTES):
        count: isize = min(size - done, MOVED_BYTES)
        at: isize = size - done - count if is_rightward else done
        memcpy(held, source + at, count)
        memcpy(target + at, held, count)


@cfunc
@nogil
def make_move(fields: Ref[Fields], canvas: Ref[Sink], host: Ref[Host]) -> i32:
    """G5 and G6."""
    left = read_uvar(fields)
    top = read_uvar(fields)
    width = read_uvar(fields)
    height = read_uvar(fields)
    from_left = read_uvar(fields)
    from_top = read_uvar(fields)
    if not 1 <= width <= canvas.box.right - max(left, from_left):
        return BAD_MOVE
    if not 1 <= height <= canvas.box.bottom - max(top, from_top):
        return BAD_MOVE
    size: isize = width * canvas.pixel_size
    if spend(host, height * (size // BYTES_PER_UNIT + MOVED_ROW_WORK)):
        return TOO_MUCH_WORK
    for row in range(height):
        y = height - 1 - row if top > from_top else row
        target, source = pixel_in(canvas, left, top + y), pixel_in(canvas, from_left, from_top + y)
        if top == from_top:
            move_row(target, source, size, left > from_left)
        else:
            memcpy(target, source, size)
    return OK


@cfunc
@nogil
def make_moves(section: Ref[Payload], frame: Ref[Frame], canvas: Ref[Sink], host: Ref[Host]) -> i32:
    """G3 and G4."""
    fields = fields_of(section)
    count = read_uvar(address(fields))
    if not 1 <= count <= MAX_MOVES:
        return BAD_MOVES_FIELDS
    moves = fields
    for _ in range(NUMBERS_OF_MOVE * count):
        read_uvar(address(fields))
    if not is_used_up(address(fields)):
        return BAD_MOVES_FIELDS
    if not builds_on_previous(frame):
        return NOTHING_TO_MOVE
    for _ in range(count):
        if fault := make_move(address(moves), canvas, host):
            return fault
    return OK


@cfunc
@nogil
def read_region(region: Ref[Frame], payload: Ref[File], start: i64, holder: Ref[Frame], offset: i64) -> i64:
    """G7 to G9. `payload` is the file as far as the end of the regions' section, which is at `offset`."""
    if fault := read_frame(region, payload, start):
        return in_section(BAD_REGIONS, offset) if fault & ERROR_BITS == TRUNCATED else fault
    is_alike: bint = region.width == holder.width and region.height == holder.height
    if builds_on_previous(region) and not (is_alike and have_like_pixels(address(region.coded), address(holder.coded))):
        return in_section(UNLIKE_PREVIOUS, start)
    barred: i32 = MORE | SAME_METADATA | RESIZED | TIMED | (0 if builds_on_previous(holder) else USES_PREVIOUS)
    if region.flags & (PATCH | barred) != PATCH:
        return in_section(BAD_REGION_FLAGS, start)
    return in_section(BAD_REGIONS, offset) if region.end > payload.size else OK


@cfunc
@nogil
def paint_region(regions: Ref[Regions], region: Ref[Frame], part: Part, sink: Ref[Sink]) -> i64:
    """G10. `part` is that of the frame that holds it."""
    model, box = declare(Span), overlap(sink.box, coded_box(region))
    if box.left >= box.right or box.top >= box.bottom:
        return OK
    if fault := read_span(address(model), part.file.data, region.head_start, region.head_end, True):
        return fault
    keep_critical(address(model), 0)
    if fault := read_stack(address(regions.stack), part.host, part.file, region.coded, address(model)):
        return fault
    if fault := read_bounds(address(regions.bounds), part.host, region):
        return fault
    part.frame, part.stack, part.bounds = region, address(regions.stack), cast(Ptr[i64], regions.bounds.data)
    return paint_part(part, sink)


@cfunc
@nogil
def paint_regions(regions: Ref[Regions], section: Ref[Payload], offset: i64, holder: Part, sink: Ref[Sink]) -> i64:
    """G11."""
    file, region = holder.file, declare(Frame)
    start: i64 = payload_start(offset, section.size)
    payload = File(file.data, start + section.size, file.format, file.profile, holder.frame.width, holder.frame.height)
    for _ in range(MAX_REGIONS):
        if fault := read_region(address(region), address(payload), start, holder.frame, offset):
            return fault
        if fault := paint_region(regions, address(region), holder, sink):
            return fault
        if region.end == payload.size:
            return OK
        start = region.end
    return in_section(BAD_REGIONS, offset)
