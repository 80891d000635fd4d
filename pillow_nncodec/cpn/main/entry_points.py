"""The decoding core of the CPN main profile (spec/cpn.md). `core.interface` says what each entry point does."""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.core.arena import Arena, afford, empty_arena, is_overdrawn, take
from pillow_nncodec.core.faults import (
    IN_SECTION,
    NEEDS_MEMORY,
    OK,
    OUT_OF_WORK,
    TOO_MANY_COLOURS_BEFORE,
    TYPE_NOT_HELD,
    WRONG_SECTIONS,
    WRONG_TRAINED_TABLE,
)
from pillow_nncodec.core.interface import Model, Payload, TileJob, has_basic_type
from pillow_nncodec.cpn.main.coding.groups import TRAINED_BYTES
from pillow_nncodec.cpn.main.coding.plane import plane_row
from pillow_nncodec.cpn.main.coding.state import Tile, carve_tile, start_tile
from pillow_nncodec.cpn.main.coding.stream import Stream
from pillow_nncodec.cpn.main.coding.tiles import code_tile
from pillow_nncodec.cpn.main.coding.uniform import code_uniform
from pillow_nncodec.cpn.main.head import Head, carve_head, check_head, read_head
from pillow_nncodec.cpn.main.labels.reading import LABELS_SECTION, check_labels_head, decode_labels, labels_memory
from pillow_nncodec.cpn.main.layout import UNIFORM
from pillow_nncodec.cpn.main.tables.painting import Canvas, canvas_on, pad_entries, paint_row
from pillow_nncodec.cpn.main.tables.reference import Reference, carve_reference, refer_to
from pillow_nncodec.cpn.main.tables.tree import Table
from pillow_nncodec.cpn.main.work import ROW_WORK, SETUP_WORK, UNIFORM_WORK
from pillow_nncodec.entropy.range_coder import RangeCoder, start_coder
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
    memset,
    sizeof,
    u16,
    u64,
    void,
)

INDICES_SECTION: Final = ord("I")


class TileLayout(Struct):
    reference: Reference  # only if the frame uses the one before
    tile: Tile  # only if the tile has a section
    row: Ptr[u16]  # of indices, where they need no plane


@cfunc
@nogil
def cpn_read_model(model: Ref[Model], sections: Ptr[Payload], count: i32, arena: Ref[Arena]) -> i32:
    if count and sections[0].kind == LABELS_SECTION:
        model.tile_kinds[0], model.tile_sections = INDICES_SECTION, 1
        return check_labels_head(address(model.frame), sections, count)
    if not has_basic_type(address(model.frame)):
        return TYPE_NOT_HELD
    head = declare(Head)
    memset(address(head), 0, sizeof(Head))
    if fault := check_head(address(head), address(model.frame), sections, count):
        return fault
    if model.trained_size != TRAINED_BYTES:
        return WRONG_TRAINED_TABLE
    model.tile_kinds[0], model.tile_sections = INDICES_SECTION, head.stored.list.count > 1 or model.frame.uses_previous
    state = take(arena, sizeof(Head))
    carve_head(address(head), arena)
    if is_overdrawn(arena):
        return NEEDS_MEMORY
    if not afford(arena, SETUP_WORK):
        return OUT_OF_WORK
    if fault := read_head(address(head), model.trained, arena):
        return fault
    memcpy(state, address(head), sizeof(Head))
    model.state, model.palette, model.palette_entries = state, head.space.palette, head.space.palette_entries
    return OK


@cfunc
@inline
@nogil
def holds_labels(model: Ref[Model]) -> bint:
    """A label volume's tiles share nothing, so its model has no state."""
    return not model.state


@cfunc
@nogil
def carve_layout(layout: Ref[TileLayout], arena: Ref[Arena], model: Ref[Model], job: Ref[TileJob]) -> void:
    head = cast(Ref[Head], model.state)
    entries = head.stored.list.count
    layout.row = cast(Ptr[u16], take(arena, sizeof(u16) * job.width))
    if model.frame.uses_previous:
        reference = address(layout.reference)
        reference.space, reference.inheriting = head.space, head.inheriting
        reference.stored, reference.stored_count = cast(Ptr[u64], head.stored.list.entries), entries
        reference.width, reference.height, reference.table = job.width, job.height, head.table
        entries = carve_reference(reference, arena)
    if model.frame.uses_previous or (model.tile_sections and head.method != UNIFORM):
        carve_tile(address(layout.tile), arena, head.method, job.width, job.height, entries, model.frame.uses_previous)


@cfunc
@nogil
def cpn_tile_memory(model: Ref[Model], job: Ref[TileJob]) -> i64:
    if holds_labels(model):
        return labels_memory(address(model.frame), job)
    layout = declare(TileLayout)
    arena = empty_arena()
    carve_layout(address(layout), address(arena), model, job)
    return arena.used


@cfunc
@nogil
def cpn_decode_tile(model: Ref[Model], job: Ref[TileJob], arena: Ref[Arena]) -> i32:
    """N36 to N39."""
    if job.count != model.tile_sections or (job.count and job.sections[0].kind != INDICES_SECTION):
        return WRONG_SECTIONS
    if holds_labels(model):
        return decode_labels(address(model.frame), job, arena)
    layout = declare(TileLayout)
    carve_layout(address(layout), arena, model, job)
    if is_overdrawn(arena):
        return NEEDS_MEMORY
    head = cast(Ref[Head], model.state)
    row_work = ROW_WORK + cast(i64, job.width) * (1 + (head.space.pixel_bytes + 1) // 2)
    if not afford(arena, SETUP_WORK + job.height * row_work * (1 + model.frame.uses_previous)):
        return OUT_OF_WORK

    table: Ref[Table] = address(head.table)
    tile = address(layout.tile)
    if model.frame.uses_previous:
        indices = plane_row(tile.plane, tile.stride, 0)
        if fault := refer_to(address(layout.reference), address(job.previous), indices, tile.stride, arena):
            return fault | IN_SECTION if fault == TOO_MANY_COLOURS_BEFORE else fault
        table = address(layout.reference.table)
        if head.inheriting:
            pad_entries(table, address(head.space))

    canvas = canvas_on(address(job.out), job.width, address(head.space), table.entries)
    if not job.count:
        paint_one_entry(address(canvas), layout.row, job.height)
        return OK
    if head.method == UNIFORM:
        if not afford(arena, cast(i64, job.width) * job.height * UNIFORM_WORK):
            return OUT_OF_WORK
        read_uniform(address(canvas), layout.row, job.height, table.count, address(job.sections[0]))
        return OK
    if not afford(arena, start_tile(tile, table, model.trained)):
        return OUT_OF_WORK
    stream = declare(Stream)
    stream.data, stream.size, stream.canvas, stream.arena = job.sections[0].data, job.sections[0].size, canvas, arena
    return OUT_OF_WORK if code_tile(layout.tile, True, address(stream)) < 0 else OK


@cfunc
@nogil
def paint_one_entry(canvas: Ref[Canvas], row: Ptr[u16], height: i32) -> void:
    """N39: a tile with no section."""
    memset(row, 0, sizeof(u16) * canvas.width)
    for y in range(height):
        paint_row(canvas, row, y, True)


@cfunc
@nogil
def read_uniform(canvas: Ref[Canvas], row: Ptr[u16], height: i32, entries: i32, section: Ref[Payload]) -> void:
    """N38."""
    coder = declare(RangeCoder)
    start_coder(address(coder), section.data, section.size, True)
    for y in range(height):
        for x in range(canvas.width):
            row[x] = code_uniform(address(coder), entries, 0)
        paint_row(canvas, row, y, False)
