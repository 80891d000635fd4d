"""The Kohonen layer's winner for each pixel, found through a tree of the entries and a cache of small cells."""

from typing import Annotated, Final

from cython import cfunc, inline, nogil

from pillow_nncodec.cpn.main.model.decision import GOLDEN, hashed
from pillow_nncodec.cpn.main.quantising.aims import Rows, aim_row
from pillow_nncodec.cpn.main.quantising.source import squared_distance
from pillow_nncodec.cpn.main.tables.colour_set import Slot, key_at, slot_for
from pillow_nncodec.cpn.main.tables.tree import Fork
from pillow_nncodec.native.c import Ptr, Ref, Struct, address, cast, f64, i32, i64, isize, u16, u64, void

CACHE_BITS: Final = 15


class Cached(Struct):
    cell: u64  # plus one, so that zeros are an empty cache
    nearest: Annotated[Ptr[u16], 4]


class Search(Struct):
    forks: Ptr[Fork]
    leaves: Ptr[i32]  # the entries' points, in leaf order
    target: Annotated[Ptr[i32], 4]
    nearest: Annotated[Ptr[i32], 2]
    distances: Annotated[Ptr[i64], 2]


class Layer(Struct):
    search: Search
    indices: Ptr[u16]  # for each leaf, the table's index
    cache: Ptr[Cached]
    shift: i32  # cells are 2**shift wide
    pinned: Ptr[Slot]  # colours of flat areas, and their indices
    pinned_bits: i32


@cfunc
@nogil
def visit(search: Ref[Search], fork: i32, leaf: i32) -> void:
    """Keep the two nearest leaves under `fork`, whose first leaf is `leaf`."""
    while fork:
        node: Ref[Fork] = address(search.forks[fork])
        beyond: i64 = search.target[node.axis] - node.threshold
        if beyond > 0:
            visit(search, node.right, fork)
            fork = node.left
        else:
            visit(search, node.left, leaf)
            fork, leaf = node.right, fork
        if beyond * beyond >= search.distances[1]:
            return
    distance = squared_distance(search.target, search.leaves + 4 * leaf)
    if distance < search.distances[0]:
        search.nearest[1], search.distances[1] = search.nearest[0], search.distances[0]
        search.nearest[0], search.distances[0] = leaf, distance
    elif distance < search.distances[1]:
        search.nearest[1], search.distances[1] = leaf, distance


@cfunc
@inline
@nogil
def winner_of(layer: Ref[Layer], point: Ptr[i32]) -> i32:
    """The nearer of the two leaves nearest to the centre of the point's cell."""
    search = address(layer.search)
    cell: u64 = 0
    for axis in range(4):
        cell = cell * GOLDEN + (point[axis] >> layer.shift)
    cached: Ref[Cached] = address(layer.cache[hashed(cell, CACHE_BITS)])
    if cached.cell != cell + 1:
        for axis in range(4):
            search.target[axis] = point[axis] >> layer.shift << layer.shift | (1 << layer.shift) >> 1
        search.nearest[0] = search.nearest[1] = 0
        search.distances[0] = search.distances[1] = cast(i64, 1) << 62
        visit(search, search.forks[0].right, 0)
        cached.cell, cached.nearest[0], cached.nearest[1] = cell + 1, search.nearest[0], search.nearest[1]
    first, second = search.leaves + 4 * cached.nearest[0], search.leaves + 4 * cached.nearest[1]
    return cached.nearest[squared_distance(point, second) < squared_distance(point, first)]


@cfunc
@nogil
def find_row(layer: Ref[Layer], rows: Ref[Rows], y: i32, points: Ptr[i32], winners: Ptr[u16]) -> f64:
    """Return the row's squared error. `points` are the table's, by index."""
    aim_row(rows, y)
    size = rows.source.size
    pixels = rows.pixels + cast(isize, y) * rows.width * size
    total: f64 = 0
    for x in range(rows.width):
        index: i32 = -1
        if layer.pinned_bits > 1:
            index = slot_for(layer.pinned, layer.pinned_bits, key_at(pixels + x * size, size)).value - 1
        if index < 0:
            index = layer.indices[winner_of(layer, rows.aims + 4 * x)]
        winners[x] = index
        total += squared_distance(rows.here + 4 * x, points + 4 * index)
    return total
