"""The tree over a table's entries. An entry's index is its place among the leaves, from the left.

A node cuts its entries along one axis into up to eight branches, by three levels of forks. Fork 1 is the first, forks
2f and 2f + 1 lie under fork f, and the numbers 8 to 15 are the branches.
"""

from typing import Annotated, Final

from cython import cfunc, inline, nogil

from pillow_nncodec.cpn.main.layout import BRANCHES
from pillow_nncodec.cpn.main.tables.splitting import Sorter, Split, plan_split, split_points
from pillow_nncodec.native.arithmetic import bit_length, log_steps
from pillow_nncodec.native.c import Ptr, Ref, Struct, address, declare, i16, i32, memset, sizeof, u16, void

DEEPEST: Final = 8  # nodes with this many above them just halve their entries
POINT_BITS: Final = 13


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
    size: i32  # that number, in half octaves


class Tree(Struct):
    sorter: Sorter
    nodes: Ptr[Node]  # room for one fewer than the entries
    count: i32


@cfunc
@nogil
def fit_points(points: Ptr[i32], count: i32, origin: Ptr[i32]) -> i32:
    """Move the points to start at 0 on each axis, and shrink them to POINT_BITS. Return the shift."""
    extent: i32 = 0
    for axis in range(4):
        least = greatest = points[axis]
        for at in range(count):
            least, greatest = min(least, points[4 * at + axis]), max(greatest, points[4 * at + axis])
        origin[axis], extent = least, max(extent, greatest - least)
    shift: i32 = max(bit_length(extent) - POINT_BITS, 1)
    for at in range(4 * count):
        points[at] = (points[at] - origin[at & 3]) >> shift
    return shift


@cfunc
@nogil
def grow(tree: Ref[Tree], low: i32, high: i32, depth: i32) -> i32:
    """Sort a stretch of the order into leaf order, and return its branch. Nodes are numbered as they are begun."""
    if high - low < 2:
        return ~low
    number = tree.count
    tree.count += 1
    node: Ref[Node] = address(tree.nodes[number])
    memset(node, 0, sizeof(Node))
    split = declare(Split)
    split = plan_split(address(tree.sorter), low, high)
    split.halving |= depth >= DEEPEST
    node.axis, node.least = split.axis, 1 << POINT_BITS
    greatest: i32 = 0
    for at in range(low, high):
        value = tree.sorter.points[4 * tree.sorter.order[at] + node.axis]
        node.least, greatest = min(node.least, value), max(greatest, value)
    node.scale, node.size = 65536 // (greatest - node.least + 1), log_steps(greatest - node.least + 1, 1)
    grow_fork(tree, node, split, 1, low, high, depth)
    return number


@cfunc
@nogil
def grow_fork(tree: Ref[Tree], node: Ref[Node], split: Split, fork: i32, low: i32, high: i32, depth: i32) -> void:
    if fork >= BRANCHES:
        node.branches[fork - BRANCHES] = grow(tree, low, high, depth + 1)
        return
    split_points(address(tree.sorter), low, high, address(split))
    node.last_left[fork] = split.middle - 1
    grow_fork(tree, node, split, 2 * fork, low, split.middle, depth)
    if split.middle < high:
        node.thresholds[fork], node.two_sided[fork] = split.threshold, -1
        node.lone_left[fork] = -1 if split.middle - low == 1 else 0
        node.lone_right[fork] = -1 if high - split.middle == 1 else 0
        grow_fork(tree, node, split, 2 * fork + 1, split.middle, high, depth)


@cfunc
@inline
@nogil
def root_of(entries: i32) -> i32:
    return 0 if entries > 1 else ~0


@cfunc
@nogil
def leaf_for(nodes: Ptr[Node], root: i32, point: Ptr[i32]) -> i32:
    branch = root
    while branch >= 0:
        node: Ref[Node] = address(nodes[branch])
        fork: i32 = 1
        while fork < BRANCHES:
            fork = 2 * fork + (node.two_sided[fork] != 0 and point[node.axis] > node.thresholds[fork])
        branch = node.branches[fork - BRANCHES]
    return ~branch
