"""What is known about a pixel that was no candidate, before its way down the tree begins (N33, N34)."""

from typing import Annotated, Final

from cython import cfunc, inline, nogil

from pillow_nncodec.cpn.main.coding.candidates import TURNS, Pixel
from pillow_nncodec.cpn.main.coding.groups import FORK_LEAN
from pillow_nncodec.cpn.main.coding.node_weights import NodeGroups, NodeWeights
from pillow_nncodec.cpn.main.coding.state import Tile
from pillow_nncodec.cpn.main.hashing import GOLDEN
from pillow_nncodec.cpn.main.layout import MATCHING
from pillow_nncodec.cpn.main.tables.colour_space import AXES
from pillow_nncodec.cpn.main.tables.tree import Node
from pillow_nncodec.native.c import Ptr, Ref, Struct, cast, i16, i32, isize, u16, u64, void
from pillow_nncodec.native.lanes import pair_of
from pillow_nncodec.native.simd import (
    Vector,
    add32,
    load_halves,
    multiply_pairs,
    shift_right32,
    splat32,
    store_low,
    zip_high32,
    zip_high64,
    zip_low16,
    zip_low32,
    zip_low64,
)

FULL_LEAN: Final = 16384  # stands for 1
NEAR_LANES: Final = 8  # W, WW, NW, N, NN, NE, what they predict, and one to spare


class Prediction(Struct):
    near: Annotated[Ptr[i16], AXES * NEAR_LANES]  # coordinates, by axis
    point: Annotated[Ptr[i32], AXES]
    candidates: Annotated[Ptr[u16], TURNS]
    limit: i16  # a prediction this far from a threshold has a full lean
    gain: i16  # FULL_LEAN over that
    activity: i32
    # N34: a hashed key is the node, a cell or an index in 16 bits, and which of the three it is in 2. The hash is
    # linear, so these parts are multiplied once.
    cell_key: u64  # for each step of the cell
    west_key: u64
    north_key: u64
    leaning: Ptr[NodeWeights]  # the first of this pixel's class
    groups: NodeGroups
    nodes: Ptr[Node]


@cfunc
@inline
@nogil
def paired_points(points: Ptr[i16], first: isize, second: isize) -> Vector:
    """For each axis, the coordinates of two entries side by side."""
    one, other = points + AXES * first, points + AXES * second
    return zip_low16(load_halves(one, one), load_halves(other, other))


@cfunc
@inline
@nogil
def predict_point(tile: Ref[Tile], pixel: Ref[Pixel], prediction: Ref[Prediction]) -> void:
    """N33. In sixteenths, unless there is a match to go by:

        -2
    -3   8   4
     9   X
    """
    points, at, up = tile.points, tile.plane + tile.at, tile.stride
    left = paired_points(points, pixel.west, at[-2])
    above = paired_points(points, at[-up - 1], pixel.north)
    beyond = paired_points(points, at[-2 * up], at[1 - up])
    total = add32(multiply_pairs(left, splat32(9)), multiply_pairs(above, splat32(pair_of(-3, 8))))
    point = shift_right32(add32(total, multiply_pairs(beyond, splat32(pair_of(-2, 4)))), 4)
    first, second = zip_low32(left, above), zip_low32(beyond, point)
    store_low(prediction.near, zip_low64(first, second))
    store_low(prediction.near + NEAR_LANES, zip_high64(first, second))
    first, second = zip_high32(left, above), zip_high32(beyond, point)
    store_low(prediction.near + 2 * NEAR_LANES, zip_low64(first, second))
    store_low(prediction.near + 3 * NEAR_LANES, zip_high64(first, second))
    if tile.method == MATCHING:
        source = at - (tile.back or tile.offset)
        sides = add32(
            multiply_pairs(paired_points(points, pixel.west, source[-1]), splat32(pair_of(7, -7))),
            multiply_pairs(paired_points(points, pixel.north, source[-up]), splat32(pair_of(7, -7))),
        )
        point = add32(multiply_pairs(paired_points(points, source[0], source[0]), splat32(1)), shift_right32(sides, 3))
    store_low(prediction.point, point)


@cfunc
@inline
@nogil
def predict(tile: Ref[Tile], pixel: Ref[Pixel], prediction: Ref[Prediction]) -> void:
    """N33, N34."""
    predict_point(tile, pixel, prediction)
    for turn in range(TURNS):
        prediction.candidates[turn] = pixel.candidates[turn]
    prediction.limit, prediction.activity = pixel.gradient >> 2, pixel.activity
    prediction.gain = FULL_LEAN // prediction.limit
    prediction.cell_key = 0 if tile.method == MATCHING else 4 * GOLDEN
    prediction.west_key = cast(u64, 4 * pixel.west + 1) * GOLDEN
    prediction.north_key = cast(u64, 4 * pixel.north + 2) * GOLDEN
    spread_class = pixel.match.mismatch if tile.method == MATCHING else min(pixel.activity >> 2, 3)
    prediction.leaning = tile.node_groups.trained + FORK_LEAN + 16 * spread_class
    prediction.groups, prediction.nodes = tile.node_groups, tile.nodes
