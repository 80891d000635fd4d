"""A k-d tree over points, in which to find the two that are nearest to a target."""

from typing import Annotated

from cython import cfunc, nogil

from pillow_nncodec.cpn.main.quantising.points import squared_distance
from pillow_nncodec.cpn.main.tables.splitting import Sorter, Split, plan_split, split_points
from pillow_nncodec.native.c import Ptr, Ref, Struct, address, declare, i32, i64, void


class KdNode(Struct):
    """Nodes are numbered by the first leaf on their right, and 0 stands for a leaf."""

    axis: i32
    threshold: i32  # points on the left are at most this on the axis
    left: i32
    right: i32


class Search(Struct):
    nodes: Ptr[KdNode]
    root: i32
    leaves: Ptr[i32]  # the points, in leaf order
    target: Annotated[Ptr[i32], 4]
    nearest: Annotated[Ptr[i32], 2]
    distances: Annotated[Ptr[i64], 2]


@cfunc
@nogil
def grow_kd_nodes(nodes: Ptr[KdNode], sorter: Ref[Sorter], low: i32, high: i32) -> i32:
    """Sort a stretch of the order into leaf order, and return its node's number."""
    if high - low < 2:
        return 0
    split = declare(Split)
    split = plan_split(sorter, low, high)
    split_points(sorter, low, high, address(split))
    node: Ref[KdNode] = address(nodes[split.middle])
    node.axis, node.threshold = split.axis, split.threshold
    node.left = grow_kd_nodes(nodes, sorter, low, split.middle)
    node.right = grow_kd_nodes(nodes, sorter, split.middle, high)
    return split.middle


@cfunc
@nogil
def visit(search: Ref[Search], number: i32, leaf: i32) -> void:
    """Keep the two nearest leaves under `number`, whose first leaf is `leaf`."""
    while number:
        node: Ref[KdNode] = address(search.nodes[number])
        beyond: i64 = search.target[node.axis] - node.threshold
        if beyond > 0:
            visit(search, node.right, number)
            number = node.left
        else:
            visit(search, node.left, leaf)
            number, leaf = node.right, number
        if beyond * beyond >= search.distances[1]:
            return
    distance = squared_distance(search.target, search.leaves + 4 * leaf)
    if distance < search.distances[0]:
        search.nearest[1], search.distances[1] = search.nearest[0], search.distances[0]
        search.nearest[0], search.distances[0] = leaf, distance
    elif distance < search.distances[1]:
        search.nearest[1], search.distances[1] = leaf, distance
