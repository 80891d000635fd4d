"""A frame's palette and table sections."""

from typing import Final

from cython import cfunc, nogil

from pillow_nncodec.core.arena import Arena, afford, take
from pillow_nncodec.core.faults import (
    BAD_ENTRY_COUNT,
    BAD_TABLE_FIELDS,
    IN_SECTION,
    NOTHING_TO_INHERIT,
    OK,
    OUT_OF_WORK,
    PALETTE_CUT_SHORT,
    PLANE_TOO_LARGE,
    TOO_MANY_BANDS,
    UNKNOWN_SETTINGS,
    WRONG_SECTIONS,
)
from pillow_nncodec.core.fields import fields_of, read_bytes, read_u8, read_uvar
from pillow_nncodec.core.interface import RGB_ALPHA, UINT8, FrameInfo, Payload, has_palette
from pillow_nncodec.cpn.main.coding.lists import EntryList, carve_list, code_list, list_work
from pillow_nncodec.cpn.main.coding.plane import plane_places
from pillow_nncodec.cpn.main.layout import (
    COPYING,
    INHERITING,
    KNOWN_SETTINGS,
    MAX_BANDS,
    MAX_COPYING_WIDTH,
    MAX_ENTRIES,
    MAX_PLANE,
    METHOD_BITS,
    TWO_TONE,
)
from pillow_nncodec.cpn.main.tables.colour_space import ENTRY_BYTES, ColourSpace, colour_space
from pillow_nncodec.cpn.main.tables.painting import pad_entries
from pillow_nncodec.cpn.main.tables.tree import Table, build_table, carve_table
from pillow_nncodec.entropy.range_coder import RangeCoder, start_coder
from pillow_nncodec.native.c import Ptr, Ref, Struct, address, bint, cast, declare, i32, i64, memset, u8, u64, void

PALETTE_SECTION: Final = ord("P")
TABLE_SECTION: Final = ord("T")
ENTRIES_PER_PIXEL: Final = 4  # N7


class StoredList(Struct):
    stream: Payload
    list: EntryList


class Head(Struct):
    method: i32
    inheriting: bint
    space: ColourSpace
    palette: StoredList  # of no entries, if the frame has none
    stored: StoredList  # the table section's
    table: Table  # of the stored entries. With `inheriting` each tile has its own instead


@cfunc
@nogil
def check_head(head: Ref[Head], frame: Ref[FrameInfo], sections: Ptr[Payload], count: i32) -> i32:
    """N1 to N7: everything but the streams, which cannot be at fault."""
    if count != 1 + has_palette(frame) or sections[count - 1].kind != TABLE_SECTION:
        return WRONG_SECTIONS
    if has_palette(frame) and sections[0].kind != PALETTE_SECTION:
        return WRONG_SECTIONS
    if frame.bands > MAX_BANDS:
        return TOO_MANY_BANDS | IN_SECTION * count
    if plane_places(frame.tile_width, frame.tile_height) > MAX_PLANE:
        return PLANE_TOO_LARGE | IN_SECTION * count
    head.space = head.stored.list.space = colour_space(frame.sample_type, frame.colour, frame.bands)
    head.palette.list.space, head.palette.list.count = colour_space(UINT8, RGB_ALPHA, 4), 0
    if has_palette(frame):
        fields = fields_of(address(sections[0]))
        head.palette.list.count = read_u8(address(fields)) + 1
        head.palette.stream = read_bytes(address(fields), fields.left)
        if fields.failed:
            return PALETTE_CUT_SHORT | IN_SECTION
    fault = check_table(head, frame, address(sections[count - 1]))
    return fault | IN_SECTION * count if fault else OK


@cfunc
@nogil
def check_table(head: Ref[Head], frame: Ref[FrameInfo], section: Ref[Payload]) -> i32:
    """N4 to N7."""
    fields = fields_of(section)
    settings = read_u8(address(fields))
    count = read_uvar(address(fields))
    head.stored.stream = read_bytes(address(fields), fields.left)
    if fields.failed:
        return BAD_TABLE_FIELDS
    head.method, head.inheriting = settings & METHOD_BITS, settings & INHERITING != 0
    if settings & ~KNOWN_SETTINGS or head.method > COPYING or (head.method == COPYING and frame.uses_previous):
        return UNKNOWN_SETTINGS
    if head.method == COPYING and frame.tile_width > MAX_COPYING_WIDTH:
        return PLANE_TOO_LARGE
    if head.inheriting and not frame.uses_previous:
        return NOTHING_TO_INHERIT
    pixels = cast(i64, frame.tile_width) * frame.tile_height
    if count > MAX_ENTRIES or count > ENTRIES_PER_PIXEL * pixels or not (count or head.inheriting):
        return BAD_ENTRY_COUNT
    if head.method == TWO_TONE and (count != 2 or head.inheriting):
        return BAD_ENTRY_COUNT
    head.stored.list.count = count
    return OK


@cfunc
@nogil
def carve_stored(stored: Ref[StoredList], arena: Ref[Arena], step: i32) -> void:
    stored.list.entries, stored.list.step = take(arena, step * stored.list.count), step
    if stored.list.count:
        carve_list(address(stored.list), arena)


@cfunc
@nogil
def carve_head(head: Ref[Head], arena: Ref[Arena]) -> void:
    carve_stored(address(head.palette), arena, head.palette.list.space.pixel_bytes)
    carve_stored(address(head.stored), arena, ENTRY_BYTES)
    if not head.inheriting:
        carve_table(address(head.table), arena, head.stored.list.count)


@cfunc
@nogil
def read_stored(stored: Ref[StoredList], trained: Ptr[u8], arena: Ref[Arena]) -> bint:
    """N14. Return whether the work sufficed."""
    if not stored.list.count:  # as in most frames of an animation
        return True
    if not afford(arena, list_work(address(stored.list))):
        return False
    coder = declare(RangeCoder)
    start_coder(address(coder), stored.stream.data, stored.stream.size, True)
    memset(stored.list.entries, 0, stored.list.step * stored.list.count)
    code_list(address(coder), address(stored.list), trained)
    return True


@cfunc
@nogil
def read_head(head: Ref[Head], trained: Ptr[u8], arena: Ref[Arena]) -> i32:
    """N14 to N17, once the head is checked and carved."""
    if not (read_stored(address(head.palette), trained, arena) and read_stored(address(head.stored), trained, arena)):
        return OUT_OF_WORK
    head.space.palette, head.space.palette_entries = head.palette.list.entries, head.palette.list.count
    if not head.inheriting:
        entries = cast(Ptr[u64], head.stored.list.entries)
        if not afford(arena, build_table(address(head.table), address(head.space), entries, head.stored.list.count)):
            return OUT_OF_WORK
        pad_entries(address(head.table), address(head.space))
    return OK
