"""Tables: their entries, their tree, and the way between pixels and indices."""

from typing import Any

from cython import nogil

from pillow_nncodec.cpn.main.tables.colour_set import Slot, collect, look_up, slot_for
from pillow_nncodec.cpn.main.tables.splitting import open_sorter
from pillow_nncodec.cpn.main.tables.tree import Node, Tree, fit_points, grow, leaf_for, root_of
from pillow_nncodec.native.c import (
    Ptr,
    address,
    cast,
    declare,
    i16,
    i32,
    isize,
    readable,
    sizeof,
    u8,
    u16,
    u64,
    writable,
)


def grow_tree(table: Any, positions: object, count: i32, orders: object, origin: object) -> int:
    """Fill a `table.Table`'s nodes, points and levels. A point is its position less `origin`, shifted by the result."""
    tree = declare(Tree)
    open_sorter(address(tree.sorter), positions, count, orders)
    tree.nodes, tree.count = cast(Ptr[Node], writable(table.nodes, sizeof(Node) * count)), 0
    points, levels = (
        cast(Ptr[i16], writable(table.points, 8 * count)),
        cast(Ptr[i16], writable(table.levels, 2 * count)),
    )
    least = cast(Ptr[i32], writable(origin, 16))
    with nogil:
        shift = fit_points(tree.sorter.points, count, least)
        grow(address(tree), 0, count, 0)
        for index in range(count):
            point = tree.sorter.points + 4 * tree.sorter.order[index]
            for axis in range(4):
                points[4 * index + axis] = point[axis]
            levels[index] = point[0] + point[3]
    return shift


def find_leaves(nodes: object, entries: i32, points: object, count: i32, indices: object) -> None:
    tree = cast(Ptr[Node], readable(nodes, sizeof(Node) * entries))
    rows = cast(Ptr[i32], readable(points, 16 * count))
    found = cast(Ptr[u16], writable(indices, 2 * count))
    with nogil:
        for row in range(count):
            found[row] = leaf_for(tree, root_of(entries), rows + 4 * row)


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
