"""Named values (spec/metadata.md, "Properties")."""

from typing import Final

from cython import cfunc, nogil

from pillow_nncodec.core.fields import Fields, fields_of, read_bytes, read_u8, read_uvar
from pillow_nncodec.core.interface import Payload
from pillow_nncodec.native.c import Ptr, Ref, Struct, address, bint, i32, isize, memcmp, table, u8

MAX_PROPERTIES: Final = 4096
LEAST_CODE_POINTS: Final[Ptr[i32]] = table([0, 0x80, 0x800, 0x10000])  # by the number of continuation bytes
PEAK_NAME: Final[Ptr[u8]] = table(b"peak")
LARGEST_PEAK: Final = 65535


class Property(Struct):
    name: Ptr[u8]
    name_size: isize
    value: Ptr[u8]
    value_size: isize


@cfunc
@nogil
def read_property(fields: Ref[Fields]) -> Property:
    name = read_bytes(fields, read_uvar(fields))
    value = read_bytes(fields, read_uvar(fields))
    return Property(name.data, name.size, value.data, value.size)


@cfunc
@nogil
def is_utf8(text: Ptr[u8], size: isize) -> bint:
    fields = Fields(text, size, False)
    while fields.left:
        first = read_u8(address(fields))
        if first < 0x80:
            continue
        more: i32 = 1 + (first >= 0xE0) + (first >= 0xF0)
        point: i32 = first & 0x3F >> more
        for _ in range(more):
            byte = read_u8(address(fields))
            if byte >> 6 != 2:
                return False
            point = point << 6 | byte & 0x3F
        if not 0xC0 <= first < 0xF8 or not LEAST_CODE_POINTS[more] <= point <= 0x10FFFF or 0xD800 <= point < 0xE000:
            return False
    return True


@cfunc
@nogil
def count_properties(content: Ref[Payload]) -> i32:
    """0 if the layout is broken, or they are too many."""
    fields = fields_of(content)
    count: i32 = 0
    while fields.left and count < MAX_PROPERTIES:
        read_property(address(fields))
        count += 1
    return 0 if fields.failed or fields.left else count


@cfunc
@nogil
def compare_name(item: Ref[Property], name: Ptr[u8], size: isize) -> isize:
    return item.name_size - size if item.name_size != size else memcmp(item.name, name, size)


@cfunc
@nogil
def list_properties(properties: Ptr[Property], order: Ptr[i32], count: i32, content: Ref[Payload]) -> bint:
    """M10: whether their names are UTF-8, and differ. `order` is room to sort them, as names can be long."""
    fields = fields_of(content)
    for number in range(count):
        new = read_property(address(fields))
        properties[number] = new
        low: i32 = 0
        high: i32 = number
        while low < high:
            middle: i32 = (low + high) // 2
            difference = compare_name(address(properties[order[middle]]), new.name, new.name_size)
            if not difference:
                return False
            if difference < 0:
                low = middle + 1
            else:
                high = middle
        for place in range(number, low, -1):
            order[place] = order[place - 1]
        order[low] = number
        if not is_utf8(new.name, new.name_size):
            return False
    return True


@cfunc
@nogil
def find_peak(properties: Ptr[Property], count: i32) -> i32:
    """The sample value that is white, or 0 if none is stated that 16 bits can hold."""
    peak: i32 = 0
    for number in range(count):
        item = address(properties[number])
        for at in range(0 if compare_name(item, PEAK_NAME, 4) else item.value_size):
            digit: i32 = item.value[at] - 0x30
            peak = 10 * peak + digit
            if not 0 <= digit <= 9 or peak > LARGEST_PEAK:
                return 0
    return peak
