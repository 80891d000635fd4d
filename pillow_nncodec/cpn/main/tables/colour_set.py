"""A set of pixels that numbers them in order of first appearance: a hash table with linear probing."""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.core.arena import Arena, take
from pillow_nncodec.cpn.main.hashing import hashed
from pillow_nncodec.cpn.main.tables.colour_space import ENTRY_BYTES
from pillow_nncodec.native.arithmetic import bit_length
from pillow_nncodec.native.c import (
    NULL,
    Ptr,
    Ref,
    Struct,
    address,
    bint,
    cast,
    i32,
    i64,
    isize,
    memcmp,
    memset,
    sizeof,
    u8,
    u16,
    u64,
    void,
)

# Most pictures have few colours, so only as many slots are cleared and used as keep the table sparse.
FIRST_SLOT_BITS: Final = 10
SPARSENESS: Final = 16  # slots for each colour, until all are in use. A set at its limit still has three


class Slot(Struct):
    key: u64
    value: i64  # one more than the colour's number, or 0 while the slot is free


class ColourSet(Struct):
    slots: Ptr[Slot]
    bits: i32  # 1 << bits slots are in use
    most_bits: i32
    colours: Ptr[u64]  # entries, by number
    count: i32
    limit: i32
    look_ups: i64  # these two count work: a file can choose colours that all collide
    probes: i64


@cfunc
@nogil
def carve_set(colours: Ref[ColourSet], arena: Ref[Arena], limit: i32, spare: i32) -> void:
    """The list of colours gets room for `spare` more than the limit."""
    colours.limit, colours.most_bits = limit, bit_length(3 * limit + 1)
    colours.slots = cast(Ptr[Slot], take(arena, sizeof(Slot) << colours.most_bits))
    colours.colours = cast(Ptr[u64], take(arena, ENTRY_BYTES * (limit + spare)))


@cfunc
@nogil
def start_set(colours: Ref[ColourSet], bits: i32) -> void:
    colours.count = colours.look_ups = colours.probes = 0
    spread_over(colours, bits)


@cfunc
@nogil
def spread_over(colours: Ref[ColourSet], bits: i32) -> void:
    colours.bits = min(bits, colours.most_bits)
    memset(colours.slots, 0, sizeof(Slot) << colours.bits)
    for number in range(colours.count):
        key = key_at(cast(Ptr[u8], colours.colours + number), ENTRY_BYTES)
        slot = slot_for(colours, key)
        slot.key, slot.value = key, number + 1


@cfunc
@inline
@nogil
def key_at(pixel: Ptr[u8], size: i32) -> u64:
    """The pixel's bytes as a little-endian number."""
    key: u64 = 0
    for byte in range(size):
        key |= cast(u64, pixel[byte]) << 8 * byte
    return key


@cfunc
@inline
@nogil
def slot_for(colours: Ref[ColourSet], key: u64) -> Ref[Slot]:
    """The slot that holds `key`, or the free one where it belongs. It counts probes, so each thread needs a copy."""
    at = hashed(key ^ key >> 29, colours.bits)  # the shift lets a wide pixel's last bands reach all of the hash
    while colours.slots[at].key != key and colours.slots[at].value:
        at = (at + 1) & ((1 << colours.bits) - 1)
        colours.probes += 1
    found: Ref[Slot] = address(colours.slots[at])
    return found


@cfunc
@nogil
def add_colour(colours: Ref[ColourSet], slot: Ref[Slot], key: u64) -> void:
    """`slot` is the free one for `key`, and the set is below its limit."""
    entry = cast(Ptr[u8], colours.colours + colours.count)
    for byte in range(ENTRY_BYTES):
        entry[byte] = key >> 8 * byte & 255
    colours.count += 1
    slot.key, slot.value = key, colours.count
    if SPARSENESS * colours.count > 1 << colours.bits and colours.bits < colours.most_bits:
        spread_over(colours, colours.bits + 3)


@cfunc
@inline
@nogil
def same_ahead(pixel: Ptr[u8], size: i32, most: isize) -> isize:
    """How many pixels from this one on are equal: at least 1 and at most `most`. Long stretches may come short."""
    length: isize = 1
    if most > 8 and memcmp(pixel, pixel + size, 8 * size) != 0:
        return 1
    while length + 64 <= most and memcmp(pixel + size * (length - 1), pixel + size * length, 64 * size) == 0:
        length += 64
    while length + 8 <= most and memcmp(pixel + size * (length - 1), pixel + size * length, 8 * size) == 0:
        length += 8
    return length


@cfunc
@inline
@nogil
def visit_pixels(
    colours: Ref[ColourSet], pixels: Ptr[u8], size: i32, count: isize, numbers: Ptr[u16], adding: bint
) -> bint:
    at: isize = 0
    look_ups: i64 = 0
    while at < count:
        key = key_at(pixels + size * at, size)
        slot = slot_for(colours, key)
        number: u16 = slot.value - 1
        if adding and not slot.value:
            if colours.count == colours.limit:
                return False
            number = colours.count
            add_colour(colours, slot, key)
        end = at + same_ahead(pixels + size * at, size, count - at)
        if numbers != NULL:
            numbers[at] = number
            for other in range(at + 1, end):
                numbers[other] = number
        at, look_ups = end, look_ups + 1
    colours.look_ups += look_ups
    return True


@cfunc
@inline
@nogil
def number_pixels(
    colours: Ref[ColourSet], pixels: Ptr[u8], size: i32, count: isize, numbers: Ptr[u16], adding: bint
) -> bint:
    """Write each pixel's number, unless `numbers` is NULL. Return False if the set would pass its limit.

    Without `adding`, a pixel that is not in the set gets 65,535. The common sizes get a loop of their own.
    """
    if size == 1:
        return visit_pixels(colours, pixels, 1, count, numbers, adding)
    if size == 3:
        return visit_pixels(colours, pixels, 3, count, numbers, adding)
    if size == 4:
        return visit_pixels(colours, pixels, 4, count, numbers, adding)
    return visit_pixels(colours, pixels, size, count, numbers, adding)


@cfunc
@inline
@nogil
def most_colours(pixel_bytes: i32, pixels: i64, limit: i32) -> i32:
    """No set needs room for more."""
    return min(limit, pixels, cast(i64, 1) << 8 * min(pixel_bytes, 4))
