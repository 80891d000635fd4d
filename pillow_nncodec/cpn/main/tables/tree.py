"""The tree over a table's entries. An entry's index is its place among the leaves, from the left."""

from typing import Final

from cython import cfunc, nogil

from pillow_nncodec.native.arithmetic import magnitude
from pillow_nncodec.native.c import Ptr, Struct, i32, i64, memcpy

DEEPEST: Final = 24  # below this, forks just halve their entries


class Fork(Struct):
    """Forks are numbered by the first index on their right. Fork 0 is not one: its `right` is the root."""

    axis: i32
    threshold: i32  # points on the left are at most this on the axis
    left: i32
    right: i32
    left_leaves: i32
    right_leaves: i32


@cfunc
@nogil
def grow(forks: Ptr[Fork], points: Ptr[i32], order: Ptr[i32], spare: Ptr[i32], low: i32, high: i32, depth: i32) -> i32:
    """Sort `order[low:high]`, which numbers rows of `points`, into leaf order. Return the fork, or 0 for a leaf."""
    if high - low < 2:
        return 0
    axis: i32 = 0
    mean: i32 = 0
    widest: i64 = -1
    for trial in range(4):
        total: i64 = 0
        for at in range(low, high):
            total += points[4 * order[at] + trial]
        centre: i32 = total // (high - low)
        spread: i64 = 0
        for at in range(low, high):
            spread += magnitude(points[4 * order[at] + trial] - centre)
        if spread > widest:
            axis, mean, widest = trial, centre, spread
    middle = (low + high) >> 1
    threshold = mean
    if widest and depth < DEEPEST:
        middle = low
        moved: i32 = 0
        below: i32 = 0
        above: i32 = 1 << 30
        for at in range(low, high):
            value = points[4 * order[at] + axis]
            if value <= mean:
                order[middle] = order[at]
                middle += 1
                below = max(below, value)
            else:
                spare[moved] = order[at]
                moved += 1
                above = min(above, value)
        memcpy(order + middle, spare, 4 * moved)
        threshold = (below + above) >> 1
    forks[middle].axis = axis
    forks[middle].threshold = threshold
    forks[middle].left_leaves, forks[middle].right_leaves = middle - low, high - middle
    forks[middle].left = grow(forks, points, order, spare, low, middle, depth + 1)
    forks[middle].right = grow(forks, points, order, spare, middle, high, depth + 1)
    return middle


@cfunc
@nogil
def leaf_for(forks: Ptr[Fork], point: Ptr[i32]) -> i32:
    index: i32 = 0
    fork = forks[0].right
    while fork:
        if point[forks[fork].axis] > forks[fork].threshold:
            index, fork = fork, forks[fork].right
        else:
            fork = forks[fork].left
    return index
