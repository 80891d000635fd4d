"""What a tile takes from the frame before: its indices, and perhaps its colours."""

from cython import cfunc, nogil

from pillow_nncodec.core.arena import Arena, afford, take
from pillow_nncodec.core.faults import OK, OUT_OF_WORK, TOO_MANY_COLOURS_BEFORE
from pillow_nncodec.core.interface import Surface
from pillow_nncodec.cpn.main.layout import MAX_ENTRIES
from pillow_nncodec.cpn.main.tables.colour_set import (
    FIRST_SLOT_BITS,
    ColourSet,
    carve_set,
    key_at,
    most_colours,
    number_pixels,
    slot_for,
    start_set,
)
from pillow_nncodec.cpn.main.tables.colour_space import ENTRY_BYTES, ColourSpace
from pillow_nncodec.cpn.main.tables.tree import Table, build_table, carve_table, leaf_for
from pillow_nncodec.cpn.main.work import LEAF_WORK, LOOK_UP_WORK, PIECE, PROBE_WORK
from pillow_nncodec.native.c import Ptr, Ref, Struct, address, bint, cast, i32, i64, isize, memcpy, sizeof, u8, u16, u64


class Reference(Struct):
    # From the caller:
    space: ColourSpace
    inheriting: bint
    stored: Ptr[u64]  # the table section's entries
    stored_count: i32
    width: i32
    height: i32
    table: Table  # with `inheriting`, it is built here instead
    # From `carve_reference`:
    colours: ColourSet  # of the frame before
    indices: Ptr[u16]  # for each of those
    piece: Ptr[u8]  # some pixels of a row, packed


@cfunc
@nogil
def carve_reference(reference: Ref[Reference], arena: Ref[Arena]) -> i32:
    """N8. Return the most entries that the tile's table can have."""
    appended = reference.stored_count if reference.inheriting else 0
    pixels = cast(i64, reference.width) * reference.height
    limit = most_colours(reference.space.pixel_bytes, pixels, MAX_ENTRIES - appended)
    carve_set(address(reference.colours), arena, limit, appended)
    reference.indices = cast(Ptr[u16], take(arena, sizeof(u16) * limit))
    reference.piece = take(arena, ENTRY_BYTES * PIECE)
    if not reference.inheriting:
        return reference.stored_count
    carve_table(address(reference.table), arena, limit + appended)
    return limit + appended


@cfunc
@nogil
def refer_to(
    reference: Ref[Reference], previous: Ref[Surface], indices: Ptr[u16], stride: isize, arena: Ref[Arena]
) -> i32:
    """N36, N37: settle the tile's table, and write the indices that the pixels of the frame before have in it."""
    colours, space = address(reference.colours), address(reference.space)
    start_set(colours, FIRST_SLOT_BITS)
    for y in range(reference.height):
        for x in range(0, reference.width, PIECE):
            count: i32 = min(reference.width - x, PIECE)
            pixels = packed(previous, space, x, y, count, reference.piece)
            if not number_pixels(colours, pixels, space.pixel_bytes, count, indices + y * stride + x, True):
                return TOO_MANY_COLOURS_BEFORE
            if not afford_set(colours, arena):
                return OUT_OF_WORK
    if reference.inheriting:
        memcpy(colours.colours + colours.count, reference.stored, ENTRY_BYTES * reference.stored_count)
        entries = colours.count + reference.stored_count
        if not afford(arena, build_table(address(reference.table), space, colours.colours, entries)):
            return OUT_OF_WORK
    if not index_colours(reference, arena):
        return OUT_OF_WORK
    by_number, width = reference.indices, reference.width
    for y in range(reference.height):
        row = indices + y * stride
        for x in range(width):
            row[x] = by_number[row[x]]
    return OK


@cfunc
@nogil
def index_colours(reference: Ref[Reference], arena: Ref[Arena]) -> bint:
    """N37: the lowest index whose entry is the colour, or else its leaf. Return whether the work sufficed."""
    colours, table, space = address(reference.colours), address(reference.table), address(reference.space)
    if not reference.inheriting:
        if not afford(arena, LEAF_WORK * colours.count):
            return False
        for number in range(colours.count):
            reference.indices[number] = leaf_for(table, space, cast(Ptr[u8], colours.colours + number))
    for index in range(table.count - 1, -1, -1):
        slot = slot_for(colours, key_at(cast(Ptr[u8], table.entries + index), space.pixel_bytes))
        if slot.value:
            reference.indices[slot.value - 1] = index
        colours.look_ups += 1
        if not afford_set(colours, arena):
            return False
    return True


@cfunc
@nogil
def afford_set(colours: Ref[ColourSet], arena: Ref[Arena]) -> bint:
    work = LOOK_UP_WORK * colours.look_ups + PROBE_WORK * colours.probes
    colours.look_ups = colours.probes = 0
    return afford(arena, work)


@cfunc
@nogil
def packed(surface: Ref[Surface], space: Ref[ColourSpace], x: isize, y: isize, count: i32, room: Ptr[u8]) -> Ptr[u8]:
    """`count` pixels of a row with no gaps between their samples: where they lie, or copied to `room`."""
    pixels = surface.data + y * surface.row_stride + x * surface.pixel_stride
    step, size = surface.pixel_stride, space.pixel_bytes
    if step == size and (space.bands == 1 or surface.band_stride == space.sample_bytes):
        return pixels
    if surface.is_padded:
        for at in range(count):
            memcpy(room + 3 * at, pixels + step * at, 4)
        return room
    for byte in range(size):
        source = pixels + byte // space.sample_bytes * surface.band_stride + byte % space.sample_bytes
        for at in range(count):
            room[size * at + byte] = source[step * at]
    return room
