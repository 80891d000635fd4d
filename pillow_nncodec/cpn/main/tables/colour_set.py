"""Hash tables keyed by a pixel's bytes."""

from cython import cfunc, inline, nogil

from pillow_nncodec.cpn.main.hashing import hashed
from pillow_nncodec.native.c import Ptr, Ref, Struct, address, cast, i32, i64, isize, memcmp, u8, u16, u64, void


class Slot(Struct):
    key: u64
    value: i64  # 0 while the slot is free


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
def slot_for(slots: Ptr[Slot], bits: i32, key: u64) -> Ref[Slot]:
    """The slot that holds `key`, or the free one where it belongs. One must be free."""
    at = hashed(key ^ key >> 29, bits)
    while slots[at].key != key and slots[at].value:
        at = (at + 1) & ((1 << bits) - 1)
    found: Ref[Slot] = address(slots[at])
    return found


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
def collect(slots: Ptr[Slot], bits: i32, pixels: Ptr[u8], size: i32, count: isize, found: Ptr[u64], limit: i32) -> i32:
    """List the distinct pixels in `found`, which has room for `limit`. Return how many, or `limit` + 1."""
    distinct: i32 = 0
    at: isize = 0
    while at < count:
        key = key_at(pixels + size * at, size)
        slot = slot_for(slots, bits, key)
        if not slot.value:
            if distinct == limit:
                return limit + 1
            slot.key, slot.value = key, 1
            found[distinct] = key
            distinct += 1
        at += same_ahead(pixels + size * at, size, count - at)
    return distinct


@cfunc
@inline
@nogil
def look_up(slots: Ptr[Slot], bits: i32, pixels: Ptr[u8], size: i32, count: isize, indices: Ptr[u16]) -> void:
    at: isize = 0
    while at < count:
        index: u16 = slot_for(slots, bits, key_at(pixels + size * at, size)).value - 1
        end = at + same_ahead(pixels + size * at, size, count - at)
        indices[at] = index
        for other in range(at + 1, end):
            indices[other] = index
        at = end
