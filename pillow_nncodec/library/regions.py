"""Regions and sheets, which are laid out as frames inside a section (spec/regions.md)."""

from typing import Final

from cython import cfunc, nogil

from pillow_nncodec.core.faults import OK
from pillow_nncodec.core.interface import has_palette
from pillow_nncodec.library.faults import (
    BAD_REGION_FLAGS,
    BAD_REGIONS,
    BAD_SHEET,
    ERROR_BITS,
    NOTHING_TO_MOVE,
    SHEET_TOO_LARGE,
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
    bytes_per_pixel,
    have_like_form,
    have_like_pixels,
    read_frame,
)
from pillow_nncodec.library.host import BYTES_PER_UNIT, Block, Host, free_block, reserve, spend
from pillow_nncodec.library.painting import Part, coded_box, paint_part
from pillow_nncodec.library.reader import read_bounds
from pillow_nncodec.library.sections import Span, append, keep_critical, payload_start, read_span
from pillow_nncodec.library.sink import Box, Sink, overlap, stored_sink
from pillow_nncodec.library.stack import Stack, read_stack
from pillow_nncodec.native.c import (
    Ptr,
    Ref,
    Struct,
    address,
    bint,
    cast,
    declare,
    i32,
    i64,
    memcpy,
    sizeof,
    void,
)

SHEET_KIND: Final = ord("S")
REGIONS_KIND: Final = ord("G")
MAX_REGIONS: Final = 1024
MOST_FRAMES_IN_SHEET: Final = 4


class Regions(Struct):
    """Memory for one region after another, and for the sheet."""

    stack: Stack
    bounds: Block
    sheet: Sink
    sheet_memory: Block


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
def drop_sheet(regions: Ref[Regions], host: Ref[Host]) -> void:
    regions.sheet.box = Box(0, 0, 0, 0)
    free_block(host, address(regions.sheet_memory))


@cfunc
@nogil
def check_sheet(sheet: Ref[Frame], frame: Ref[Frame]) -> i32:
    """G12 and G13."""
    if sheet.flags & (MORE | USES_PREVIOUS | SAME_METADATA | TIMED | PATCH) or has_palette(address(sheet.coded)):
        return BAD_SHEET
    if not have_like_pixels(address(sheet.coded), address(frame.coded)):
        return BAD_SHEET
    return SHEET_TOO_LARGE if sheet.width * sheet.height > MOST_FRAMES_IN_SHEET * frame.width * frame.height else OK


@cfunc
@nogil
def check_region(region: Ref[Frame], holder: Ref[Frame], is_sheet: bint) -> i32:
    """G8 and G9."""
    if builds_on_previous(region) and not have_like_form(region, holder):
        return UNLIKE_PREVIOUS
    if is_sheet:
        return check_sheet(region, holder)
    barred: i32 = MORE | SAME_METADATA | RESIZED | TIMED | (0 if builds_on_previous(holder) else USES_PREVIOUS)
    return OK if region.flags & (PATCH | barred) == PATCH else BAD_REGION_FLAGS


@cfunc
@nogil
def start_sheet(regions: Ref[Regions], host: Ref[Host], sheet: Ref[Frame]) -> i64:
    """G14."""
    size: i64 = cast(i64, sheet.width) * sheet.height * bytes_per_pixel(sheet)
    if fault := reserve(host, address(regions.sheet_memory), size):
        return fault
    regions.sheet = stored_sink(sheet, Box(0, 0, sheet.width, sheet.height), regions.sheet_memory.data)
    return spend(host, size // BYTES_PER_UNIT)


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
def paint_regions(regions: Ref[Regions], section: Ref[Span], part: Part, sink: Ref[Sink]) -> i64:
    """G4, G7 and G11, for a `G` or an `S` section of the frame whose part this is."""
    offset, size = section.offsets[0], section.sections[0].size
    is_sheet: bint = section.sections[0].kind == SHEET_KIND
    holder, region = declare(Frame), declare(Frame)
    memcpy(address(holder), part.frame, sizeof(Frame))
    if is_sheet and not builds_on_previous(address(holder)):
        return in_section(NOTHING_TO_MOVE, offset)
    start: i64 = payload_start(offset, size)
    payload = File(part.file.data, start + size, part.file.format, part.file.profile, 0, 0)
    for _ in range(MAX_REGIONS):
        payload.width, payload.height = holder.width, holder.height
        if fault := read_frame(address(region), address(payload), start):
            return in_section(BAD_REGIONS, offset) if fault & ERROR_BITS == TRUNCATED else fault
        if code := check_region(address(region), address(holder), is_sheet):
            return in_section(code, start)
        if region.end > payload.size:
            break
        if is_sheet:
            if fault := start_sheet(regions, part.host, address(region)):
                return fault
            holder, sink, is_sheet = region, address(regions.sheet), False
        if fault := paint_region(regions, address(region), part, sink):
            return fault
        if region.end == payload.size:
            return OK
        start = region.end
    return in_section(BAD_REGIONS, offset)
