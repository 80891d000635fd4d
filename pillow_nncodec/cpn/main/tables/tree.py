"""A table and the tree over its entries. An entry's index is its place among the leaves, from the left.

A node cuts its entries along one axis into up to eight branches, by three levels of forks:

                  1
          2               3            forks
      4       5       6       7
    8   9  10  11  12  13  14  15      branches
"""

from typing import Annotated, Final

from cython import cfunc, inline, nogil

from pillow_nncodec.core.arena import Arena, take
from pillow_nncodec.cpn.main.tables.colour_space import AXES, ENTRY_BYTES, ColourSpace, position_of
from pillow_nncodec.cpn.main.tables.splitting import Sorter, Split, carve_sorter, plan_split, split_points, start_sorter
from pillow_nncodec.cpn.main.work import NODE_GROWTH_WORK, SORT_WORK
from pillow_nncodec.native.arithmetic import bit_length, log_steps
from pillow_nncodec.native.c import (
    Ptr,
    Ref,
    Struct,
    address,
    array,
    cast,
    declare,
    i16,
    i32,
    i64,
    memset,
    sizeof,
    u8,
    u16,
    u64,
    void,
)

BRANCHES: Final = 8  # of a node: its forks then fill one vector of 16-bit lanes, with lane 0 to spare
DEEPEST: Final = 8  # a node under this many just halves its entries, so no leaf lies under more than 14
POINT_BITS: Final = 13  # a prediction, which can overshoot, and its distance from a threshold then fit 16 bits


class Node(Struct):
    """The masks are -1 or 0."""

    thresholds: Annotated[Ptr[i16], BRANCHES]  # by fork: points on the left are at most this on the axis
    last_left: Annotated[Ptr[u16], BRANCHES]  # the last index on the left
    two_sided: Annotated[Ptr[i16], BRANCHES]  # a mask: the right side has entries
    lone_left: Annotated[Ptr[i16], BRANCHES]  # a mask: the left side has just one
    lone_right: Annotated[Ptr[i16], BRANCHES]
    branches: Annotated[Ptr[i32], BRANCHES]  # a node's number, or the complement of a leaf's index
    axis: i32
    least: i32  # coordinate on the axis
    scale: i32  # 65536 over the number of coordinates from the least to the greatest
    log_extent: i32  # that number, its extent, in half octaves


class Table(Struct):
    """The Grossberg layer. Its arrays are by index."""

    count: i32
    entries: Ptr[u64]
    points: Ptr[i16]  # AXES coordinates each, from 0 to below 2**POINT_BITS
    levels: Ptr[i16]  # luma plus alpha: one coordinate that stands for all
    nodes: Ptr[Node]  # fewer than the entries
    origin: Annotated[Ptr[i32], AXES]  # a point is its position less this, shifted right
    shift: i32
    # Only while it is built:
    sorter: Sorter
    node_count: i32
    work: i64


@cfunc
@nogil
def carve_table(table: Ref[Table], arena: Ref[Arena], most: i32) -> void:
    table.entries = cast(Ptr[u64], take(arena, ENTRY_BYTES * most))
    table.points = cast(Ptr[i16], take(arena, sizeof(i16) * AXES * (most + 1)))  # a vector holds two
    table.levels = cast(Ptr[i16], take(arena, sizeof(i16) * most))
    table.nodes = cast(Ptr[Node], take(arena, sizeof(Node) * most))
    carve_sorter(address(table.sorter), arena, most)


@cfunc
@nogil
def build_table(table: Ref[Table], space: Ref[ColourSpace], entries: Ptr[u64], count: i32) -> i64:
    """N15 to N17, for at least one entry. Return the work done."""
    sorter = address(table.sorter)
    table.count, table.node_count, table.work = count, 0, SORT_WORK * count
    for at in range(count):
        position_of(space, cast(Ptr[u8], entries + at), sorter.points + AXES * at)
    fit_points(table)
    start_sorter(sorter, count)
    grow(table, 0, count, 0)
    for index in range(count):
        point = sorter.points + AXES * sorter.order[index]
        for axis in range(AXES):
            table.points[AXES * index + axis] = point[axis]
        table.entries[index], table.levels[index] = entries[sorter.order[index]], point[0] + point[3]
    memset(table.points + AXES * count, 0, sizeof(i16) * AXES)
    return table.work


@cfunc
@nogil
def fit_points(table: Ref[Table]) -> void:
    """N15: move the positions to start at 0 on each axis, and shrink them to POINT_BITS."""
    points, count = table.sorter.points, table.count
    extent: i32 = 0
    for axis in range(AXES):
        least = greatest = points[axis]
        for at in range(count):
            least, greatest = min(least, points[AXES * at + axis]), max(greatest, points[AXES * at + axis])
        table.origin[axis], extent = least, max(extent, greatest - least)
    table.shift = max(bit_length(extent) - POINT_BITS, 1)
    for at in range(count):
        to_point(table, points + AXES * at)


@cfunc
@inline
@nogil
def to_point(table: Ref[Table], position: Ptr[i32]) -> void:
    for axis in range(AXES):
        position[axis] = (position[axis] - table.origin[axis]) >> table.shift


@cfunc
@nogil
def grow(table: Ref[Table], low: i32, high: i32, depth: i32) -> i32:
    """N16, N17: sort a stretch of the order into leaf order, and return its branch."""
    if high - low < 2:
        return ~low
    number = table.node_count
    table.node_count += 1
    table.work += NODE_GROWTH_WORK + SORT_WORK * (high - low)
    node: Ref[Node] = address(table.nodes[number])
    memset(node, 0, sizeof(Node))
    split = declare(Split)
    split = plan_split(address(table.sorter), low, high)
    split.halving |= depth >= DEEPEST
    least: i32 = 1 << POINT_BITS
    greatest: i32 = 0
    for at in range(low, high):
        value = table.sorter.points[AXES * table.sorter.order[at] + split.axis]
        least, greatest = min(least, value), max(greatest, value)
    extent = greatest - least + 1
    node.axis, node.least = split.axis, least
    node.scale, node.log_extent = 65536 // extent, log_steps(extent, 1)
    grow_fork(table, node, split, 1, low, high, depth)
    return number


@cfunc
@nogil
def grow_fork(table: Ref[Table], node: Ref[Node], split: Split, fork: i32, low: i32, high: i32, depth: i32) -> void:
    """N16."""
    if high - low == 1 and fork < BRANCHES:  # the commonest case, in which every fork from here on is idle
        while fork < BRANCHES:
            node.last_left[fork] = low
            fork *= 2
    if fork >= BRANCHES:
        node.branches[fork - BRANCHES] = grow(table, low, high, depth + 1)
        return
    split_points(address(table.sorter), low, high, address(split))
    node.last_left[fork] = split.middle - 1
    grow_fork(table, node, split, 2 * fork, low, split.middle, depth)
    if split.middle < high:
        node.thresholds[fork], node.two_sided[fork] = split.threshold, -1
        node.lone_left[fork] = -1 if split.middle - low == 1 else 0
        node.lone_right[fork] = -1 if high - split.middle == 1 else 0
        grow_fork(table, node, split, 2 * fork + 1, split.middle, high, depth)


@cfunc
@inline
@nogil
def root_of(entries: i32) -> i32:
    return 0 if entries > 1 else ~0


@cfunc
@nogil
def leaf_for(table: Ref[Table], space: Ref[ColourSpace], entry: Ptr[u8]) -> i32:
    """N37: where the thresholds lead a colour."""
    point = declare(array(i32, AXES))
    position_of(space, entry, point)
    to_point(table, point)
    branch = root_of(table.count)
    while branch >= 0:
        node: Ref[Node] = address(table.nodes[branch])
        fork: i32 = 1
        while fork < BRANCHES:
            fork = 2 * fork + (node.two_sided[fork] != 0 and point[node.axis] > node.thresholds[fork])
        branch = node.branches[fork - BRANCHES]
    return ~branch
