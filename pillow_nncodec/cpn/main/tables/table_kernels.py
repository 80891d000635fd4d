"""The core's tables and sets of colours, for the encoder. `holding` says how Python keeps them."""

from typing import Any

from cython import cfunc, nogil

from pillow_nncodec.core.arena import empty_arena, take
from pillow_nncodec.core.describing import describe_surface
from pillow_nncodec.core.holding import allocate, held_in, part_of
from pillow_nncodec.core.interface import Surface
from pillow_nncodec.cpn.main.tables.colour_set import (
    FIRST_SLOT_BITS,
    ColourSet,
    add_colour,
    carve_set,
    key_at,
    most_colours,
    number_pixels,
    slot_for,
    start_set,
)
from pillow_nncodec.cpn.main.tables.colour_space import ENTRY_BYTES, ColourSpace
from pillow_nncodec.cpn.main.tables.describing import describe_space
from pillow_nncodec.cpn.main.tables.reference import Reference, carve_reference, refer_to
from pillow_nncodec.cpn.main.tables.tree import Table, build_table, carve_table
from pillow_nncodec.native.c import (
    NULL,
    Ptr,
    Ref,
    address,
    cast,
    declare,
    i32,
    isize,
    memcpy,
    readable,
    sizeof,
    u8,
    u16,
    u64,
    writable,
)


def new_table(space: Any, like: Any, keys: Any) -> Any:
    """`like` is an array with the bands and the type of the entries that `keys` stand for."""
    table = declare(Table)
    described = declare(ColourSpace)
    describe_space(address(described), space, like)
    count: i32 = len(keys)
    entries = cast(Ptr[u64], readable(keys, ENTRY_BYTES * count))
    arena = empty_arena()
    take(address(arena), sizeof(Table))
    carve_table(address(table), address(arena), count)
    memory = allocate(address(arena))
    held = cast(Ref[Table], take(address(arena), sizeof(Table)))
    carve_table(held, address(arena), count)
    with nogil:
        build_table(held, address(described), entries, count)
    return memory


def new_inherited_table(space: Any, keys: Any, previous: Any, indices: Any) -> Any:
    """The colours of `previous` and then `keys`, or None if those are too many. Fills `indices` for `previous`."""
    reference = declare(Reference)
    reference.inheriting, reference.stored_count = True, len(keys)
    reference.stored = cast(Ptr[u64], readable(keys, ENTRY_BYTES * reference.stored_count))
    return referred(address(reference), space, previous, indices)


def index_previous(space: Any, table: Any, previous: Any, indices: Any) -> bool:
    """Fill `indices` with the nearest entries of a table, or return False if `previous` has too many colours."""
    reference = declare(Reference)
    memcpy(address(reference.table), held_in(table), sizeof(Table))
    reference.inheriting, reference.stored_count = False, reference.table.count
    return referred(address(reference), space, previous, indices) is not None


@cfunc
def referred(reference: Ref[Reference], space: Any, previous: Any, indices: Any) -> Any:
    surface = declare(Surface)
    describe_space(address(reference.space), space, previous)
    describe_surface(address(surface), previous, reference.space.bands, False)
    reference.height, reference.width = previous.shape[:2]
    target = cast(Ptr[u16], writable(indices, sizeof(u16) * reference.width * reference.height))
    arena = empty_arena()
    take(address(arena), sizeof(Table))
    carve_reference(reference, address(arena))
    memory = allocate(address(arena))
    held = take(address(arena), sizeof(Table))
    carve_reference(reference, address(arena))
    with nogil:
        fault = refer_to(reference, address(surface), target, reference.width, address(arena))
    memcpy(held, address(reference.table), sizeof(Table))
    return None if fault else memory


def table_keys(memory: Any) -> Any:
    """The bytes of a table's entries, by index."""
    table = cast(Ref[Table], held_in(memory))
    return part_of(memory, cast(Ptr[u8], table.entries), ENTRY_BYTES * table.count)


@cfunc
def new_set(limit: i32, bits: i32) -> Any:
    colours = declare(ColourSet)
    arena = empty_arena()
    take(address(arena), sizeof(ColourSet))
    carve_set(address(colours), address(arena), limit, 0)
    memory = allocate(address(arena))
    held = cast(Ref[ColourSet], take(address(arena), sizeof(ColourSet)))
    carve_set(held, address(arena), limit, 0)
    start_set(held, bits or held.most_bits)
    return memory


def collect_pixels(pixels: object, size: i32, count: isize, limit: i32) -> Any:
    """The bytes of the distinct pixels' entries, or None if there are more than `limit`."""
    source = cast(Ptr[u8], readable(pixels, size * count))
    memory = new_set(most_colours(size, count, limit), FIRST_SLOT_BITS)
    colours = cast(Ref[ColourSet], held_in(memory))
    with nogil:
        fits = number_pixels(colours, source, size, count, NULL, True)
    return part_of(memory, cast(Ptr[u8], colours.colours), ENTRY_BYTES * colours.count) if fits else None


def new_index(keys: Any, indices: object) -> Any:
    """A set in which each key has the index given, not its number. Of equal keys the first stays."""
    count: i32 = len(keys)
    entries, index = cast(Ptr[u8], readable(keys, ENTRY_BYTES * count)), cast(Ptr[u16], readable(indices, 2 * count))
    memory = new_set(count, 0)  # at its full size, so it is never numbered anew
    colours = cast(Ref[ColourSet], held_in(memory))
    for row in range(count):
        key = key_at(entries + ENTRY_BYTES * row, ENTRY_BYTES)
        slot = slot_for(colours, key)
        if not slot.value:
            add_colour(colours, slot, key)
            slot.value = index[row] + 1
    return memory


def index_pixels(index: Any, pixels: object, size: i32, count: isize, indices: object) -> None:
    """A pixel that is not in the index gets 65,535."""
    colours: ColourSet = cast(Ptr[ColourSet], held_in(index))[0]
    source = cast(Ptr[u8], readable(pixels, size * count))
    target = cast(Ptr[u16], writable(indices, 2 * count))
    with nogil:
        number_pixels(address(colours), source, size, count, target, False)
