"""Sorting points into the two sides of a fork."""

from cython import cfunc, nogil

from pillow_nncodec.core.arena import Arena, take
from pillow_nncodec.native.arithmetic import magnitude
from pillow_nncodec.native.c import Ptr, Ref, Struct, bint, cast, i32, i64, memcpy, sizeof, void


class Sorter(Struct):
    points: Ptr[i32]  # four coordinates each, none negative
    order: Ptr[i32]  # numbers of points; each fork sorts a stretch of it
    spare: Ptr[i32]


class Split(Struct):
    axis: i32
    halving: bint  # by count, whatever the coordinates
    middle: i32  # where the right side starts in the order
    threshold: i32


@cfunc
@nogil
def carve_sorter(sorter: Ref[Sorter], arena: Ref[Arena], count: i32) -> void:
    sorter.points = cast(Ptr[i32], take(arena, sizeof(i32) * 4 * count))
    sorter.order = cast(Ptr[i32], take(arena, sizeof(i32) * count))
    sorter.spare = cast(Ptr[i32], take(arena, sizeof(i32) * count))


@cfunc
@nogil
def start_sorter(sorter: Ref[Sorter], count: i32) -> void:
    for at in range(count):
        sorter.order[at] = at


@cfunc
@nogil
def mean_of(sorter: Ref[Sorter], low: i32, high: i32, axis: i32) -> i32:
    total: i64 = 0
    for at in range(low, high):
        total += sorter.points[4 * sorter.order[at] + axis]
    return total // (high - low)


@cfunc
@nogil
def plan_split(sorter: Ref[Sorter], low: i32, high: i32) -> Split:
    """N16: along the axis on which the points lie furthest from their mean, or by halving if they are all equal."""
    plan = Split(0, False, 0, 0)
    widest: i64 = -1
    for axis in range(4):
        mean = mean_of(sorter, low, high, axis)
        spread: i64 = 0
        for at in range(low, high):
            spread += magnitude(sorter.points[4 * sorter.order[at] + axis] - mean)
        if spread > widest:
            plan.axis, widest = axis, spread
    plan.halving = widest == 0
    return plan


@cfunc
@nogil
def split_points(sorter: Ref[Sorter], low: i32, high: i32, split: Ref[Split]) -> void:
    """N16: fill in `middle` and `threshold`. The left side is never empty, and each side keeps its order."""
    mean = mean_of(sorter, low, high, split.axis)
    if split.halving:
        split.middle, split.threshold = (low + high + 1) >> 1, mean
        return
    order, middle = sorter.order, low
    moved: i32 = 0
    below: i32 = 0
    above: i32 = 1 << 30
    for at in range(low, high):  # with no branch, as the side cannot be predicted
        number = order[at]
        value = sorter.points[4 * number + split.axis]
        is_right: i32 = value > mean
        order[middle] = sorter.spare[moved] = number
        middle, moved = middle + 1 - is_right, moved + is_right
        below, above = max(below, value * (1 - is_right)), min(above, value | (1 - is_right) << 30)
    memcpy(order + middle, sorter.spare, 4 * moved)
    split.middle, split.threshold = middle, (below + above) >> 1
