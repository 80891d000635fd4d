"""First weights for the Kohonen layer, by splitting colour space where it varies most."""

from typing import Annotated, Final

import numpy as np
from cython import cfunc, nogil

from pillow_nncodec.native.c import (
    Ptr,
    Ref,
    Struct,
    array,
    cast,
    declare,
    f32,
    f64,
    i32,
    memcpy,
    sizeof,
    void,
    writable,
)

ROUND_SHARE: Final[f64] = 0.8  # each round splits every cluster this near the widest, which saves keeping a heap


class Cell(Struct):
    point: Annotated[Ptr[f32], 4]
    weight: f32  # its importance in where clusters are split
    count: f32  # its share of the pixels


class Cluster(Struct):
    start: i32
    end: i32
    axis: i32
    centre: Annotated[Ptr[f32], 4]
    spread: f64  # weighted squared deviation along `axis`, the widest
    error: f64  # squared error of its pixels


@cfunc
@nogil
def measure(cluster: Ref[Cluster], cells: Ptr[Cell]) -> void:
    sums = declare(array(f64, 4))
    spreads = declare(array(f64, 4))
    errors = declare(array(f64, 4))
    total: f64 = 0
    for axis in range(4):
        sums[axis] = spreads[axis] = errors[axis] = 0
    for at in range(cluster.start, cluster.end):
        total += cells[at].weight
        for axis in range(4):
            sums[axis] += cells[at].weight * cells[at].point[axis]
    for axis in range(4):
        cluster.centre[axis] = sums[axis] / total
    for at in range(cluster.start, cluster.end):
        for axis in range(4):
            away = cells[at].point[axis] - cluster.centre[axis]
            spreads[axis] += cells[at].weight * away * away
            errors[axis] += cells[at].count * away * away
    cluster.error = errors[0] + errors[1] + errors[2] + errors[3]
    cluster.axis = 0
    for axis in range(1, 4):
        if spreads[axis] > spreads[cluster.axis]:
            cluster.axis = axis
    cluster.spread = spreads[cluster.axis] if cluster.end - cluster.start > 1 else 0


@cfunc
@nogil
def split(cluster: Ref[Cluster], other: Ref[Cluster], cells: Ptr[Cell]) -> void:
    middle: i32 = cluster.start
    axis = cluster.axis
    for at in range(cluster.start, cluster.end):
        cell = cells[at]
        cells[at] = cells[middle]
        cells[middle] = cell
        middle += cell.point[axis] <= cluster.centre[axis]
    other.end = cluster.end
    other.start = cluster.end = min(max(middle, cluster.start + 1), cluster.end - 1)
    measure(cluster, cells)
    measure(other, cells)


def split_cells(table: object, count: i32, centres: object, most: i32, least: i32, error: f64) -> tuple[int, float]:
    """Split the widest clusters until there are `most`, or at least `least` and their squared error is `error`.

    Return how many were made, and their error.
    """
    cells = cast(Ptr[Cell], writable(table, sizeof(Cell) * count))
    scratch = np.empty(sizeof(Cluster) * most, np.uint8)
    clusters = cast(Ptr[Cluster], writable(scratch, sizeof(Cluster) * most))
    out = cast(Ptr[f32], writable(centres, 16 * most))
    made: i32 = 1
    with nogil:
        clusters[0].start, clusters[0].end = 0, count
        measure(clusters, cells)
        left = clusters[0].error
        bar = clusters[0].spread
        while bar > 0 and made < most and (made < least or left > error):
            widest: f64 = 0
            number: i32 = 0
            while number < made and made < most and (made < least or left > error):
                cluster = clusters + number
                if cluster.spread >= bar:
                    left -= cluster.error
                    split(cluster, clusters + made, cells)
                    left += cluster.error + clusters[made].error
                    made += 1
                widest = max(widest, cluster.spread)
                number += 1
            bar = ROUND_SHARE * widest
        for number in range(made):
            memcpy(out + 4 * number, clusters[number].centre, 16)
    return made, left
