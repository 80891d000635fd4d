"""The Kohonen layer's winner for each pixel, found through a tree of the entries and a cache of small cells."""

from typing import Annotated, Final

from cython import cfunc, inline, nogil

from pillow_nncodec.cpn.main.hashing import GOLDEN, hashed
from pillow_nncodec.cpn.main.quantising.kd_tree import Search, visit
from pillow_nncodec.cpn.main.quantising.points import rough_distance, squared_distance
from pillow_nncodec.cpn.main.quantising.targets import Rows, target_row
from pillow_nncodec.cpn.main.tables.colour_set import ColourSet, key_at, slot_for
from pillow_nncodec.native.c import Ptr, Ref, Struct, address, bint, cast, f64, i32, i64, isize, u16, u64

CACHE_BITS: Final = 15  # half a megabyte, which stays in the second-level cache


class Cached(Struct):
    cell: u64  # plus one, so that zeros are an empty cache
    nearest: Annotated[Ptr[u16], 4]


class WinnerSearch(Struct):
    search: Search
    indices: Ptr[u16]  # for each leaf, the table's index
    cache: Ptr[Cached]
    greedy: bint  # the leaf nearest to the centre of a cell wins all of it
    shift: i32  # cells are 2**shift wide
    pinned: ColourSet  # colours of flat areas, and their indices


@cfunc
@inline
@nogil
def winner_of(layer: Ref[WinnerSearch], point: Ptr[i32]) -> i32:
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
        visit(search, search.root, 0)
        cached.cell, cached.nearest[0], cached.nearest[1] = cell + 1, search.nearest[0], search.nearest[1]
    first, second = search.leaves + 4 * cached.nearest[0], search.leaves + 4 * cached.nearest[1]
    return cached.nearest[0 if layer.greedy else rough_distance(point, second) < rough_distance(point, first)]


@cfunc
@nogil
def find_row(layer: Ref[WinnerSearch], rows: Ref[Rows], y: i32, points: Ptr[i32], winners: Ptr[u16]) -> f64:
    """Return the row's squared error. `points` are the table's, by index."""
    target_row(rows, y)
    size = rows.form.size
    pixels = rows.pixels + cast(isize, y) * rows.width * size
    total: f64 = 0
    for x in range(rows.width):
        index: i32 = -1
        if layer.pinned.count:
            index = slot_for(address(layer.pinned), key_at(pixels + x * size, size)).value - 1
        if index < 0:
            index = layer.indices[winner_of(layer, rows.targets + 4 * x)]
        winners[x] = index
        total += squared_distance(rows.here + 4 * x, points + 4 * index)
    return total
