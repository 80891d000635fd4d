"""Tables: their entries, their tree, and the way between pixels and indices."""

from cython import nogil

from pillow_nncodec.cpn.main.tables.colour_set import Slot, collect, look_up, paint, slot_for
from pillow_nncodec.cpn.main.tables.tree import Fork, grow, leaf_for
from pillow_nncodec.native.c import Ptr, cast, i32, isize, readable, sizeof, u8, u16, u64, writable


def grow_tree(points: object, count: i32, order: object, spare: object, forks: object) -> None:
    """`order` starts as 0 to `count` - 1. No coordinate is negative."""
    tree = cast(Ptr[Fork], writable(forks, sizeof(Fork) * count))
    rows = cast(Ptr[i32], readable(points, 16 * count))
    leaves, room = cast(Ptr[i32], writable(order, 4 * count)), cast(Ptr[i32], writable(spare, 4 * count))
    with nogil:
        tree[0].right = grow(tree, rows, leaves, room, 0, count, 0)


def find_leaves(forks: object, entries: i32, points: object, count: i32, indices: object) -> None:
    tree = cast(Ptr[Fork], readable(forks, sizeof(Fork) * entries))
    rows = cast(Ptr[i32], readable(points, 16 * count))
    found = cast(Ptr[u16], writable(indices, 2 * count))
    with nogil:
        for row in range(count):
            found[row] = leaf_for(tree, rows + 4 * row)


def collect_pixels(pixels: object, size: i32, count: isize, table: object, bits: i32, keys: object, limit: i32) -> int:
    """`table` is zeros, with more slots than `limit`."""
    slots = cast(Ptr[Slot], writable(table, 16 << bits))
    source = cast(Ptr[u8], readable(pixels, size * count))
    found = cast(Ptr[u64], writable(keys, 8 * limit))
    with nogil:
        if size == 1:
            distinct = collect(slots, bits, source, 1, count, found, limit)
        elif size == 3:
            distinct = collect(slots, bits, source, 3, count, found, limit)
        elif size == 4:
            distinct = collect(slots, bits, source, 4, count, found, limit)
        else:
            distinct = collect(slots, bits, source, size, count, found, limit)
    return distinct


def fill_slots(table: object, bits: i32, keys: object, indices: object, count: i32) -> None:
    """`table` is zeros, with more slots than `count`. Of equal keys the first stays."""
    slots = cast(Ptr[Slot], writable(table, 16 << bits))
    key, index = cast(Ptr[u64], readable(keys, 8 * count)), cast(Ptr[u16], readable(indices, 2 * count))
    for row in range(count):
        slot = slot_for(slots, bits, key[row])
        if not slot.value:
            slot.key, slot.value = key[row], index[row] + 1


def index_pixels(table: object, bits: i32, pixels: object, size: i32, count: isize, indices: object) -> None:
    """A pixel that is not in `table` gets 65535."""
    slots = cast(Ptr[Slot], readable(table, 16 << bits))
    source = cast(Ptr[u8], readable(pixels, size * count))
    target = cast(Ptr[u16], writable(indices, 2 * count))
    with nogil:
        if size == 1:
            look_up(slots, bits, source, 1, count, target)
        elif size == 3:
            look_up(slots, bits, source, 3, count, target)
        elif size == 4:
            look_up(slots, bits, source, 4, count, target)
        else:
            look_up(slots, bits, source, size, count, target)


def paint_pixels(
    keys: object, entries: i32, plane: object, stride: isize, pixels: object, size: i32, width: isize, height: isize
) -> None:
    """Every index in `plane` is below `entries`."""
    colours = cast(Ptr[u64], readable(keys, 8 * entries))
    indices = cast(Ptr[u16], readable(plane, 2 * (stride * (height - 1) + width)))
    target = cast(Ptr[u8], writable(pixels, size * width * height))
    with nogil:
        for y in range(height):
            row, out = indices + y * stride, target + y * size * width
            if size == 1:
                paint(colours, row, 1, width, out)
            elif size == 2:
                paint(colours, row, 2, width, out)
            elif size == 3:
                paint(colours, row, 3, width, out)
            elif size == 4:
                paint(colours, row, 4, width, out)
            elif size == 6:
                paint(colours, row, 6, width, out)
            else:
                paint(colours, row, 8, width, out)
