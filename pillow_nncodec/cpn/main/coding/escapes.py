"""An index that was no candidate, coded as a way down the tree (N33 to N35).

No context depends on the fork, so all the forks of a node are weighed, and learn, in one vector. The three steps
through the node then have no branches to mispredict.
"""

from typing import Annotated, Final

from cython import cfunc, inline, nogil

from pillow_nncodec.cpn.main.coding.candidates import TURNS, Pixel
from pillow_nncodec.cpn.main.coding.groups import FORK_LEAN, FORK_NORTH, FORK_WEST
from pillow_nncodec.cpn.main.coding.logistic import LOGIT_LIMIT, NEVER, chance_of
from pillow_nncodec.cpn.main.coding.node_weights import NodeWeights, high_half, learn_node_weights, shrink_for
from pillow_nncodec.cpn.main.coding.state import Tile
from pillow_nncodec.cpn.main.hashing import hashed
from pillow_nncodec.cpn.main.layout import MATCHING
from pillow_nncodec.cpn.main.tables.colour_space import AXES
from pillow_nncodec.cpn.main.tables.tree import BRANCHES, Node, root_of
from pillow_nncodec.cpn.main.work import ENTRIES_SHIFT, NODE_WORK
from pillow_nncodec.entropy.range_coder import RangeCoder, narrow
from pillow_nncodec.native.arithmetic import clamp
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
    isize,
    memcpy,
    memset,
    sizeof,
    u16,
    u64,
    void,
)

SUMMED: Final = 5  # vectors whose means count as they are
FULL_LEAN: Final = 16384  # stands for 1
RULED_OUT: Final = 4096  # more than any logit, and a power of two so that a mask can select it


class Prediction(Struct):
    """Points near which the pixel's colour is expected."""

    near: Annotated[Ptr[i16], 6 * AXES]  # those of W, WW, NW, N, NN and NE
    point: Annotated[Ptr[i16], AXES]
    limit: i16  # a prediction this far from a threshold has a full lean
    gain: i16  # FULL_LEAN over that


class Forks(Struct):
    """What the method expects at each fork of one node."""

    summed: Annotated[Ptr[Ptr[NodeWeights]], SUMMED]
    leaning: Ptr[NodeWeights]  # its means count in proportion to the leans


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
    near = prediction.near
    memcpy(near, points + 4 * pixel.west, 8)
    memcpy(near + 4, points + 4 * at[-2], 8)
    memcpy(near + 8, points + 4 * at[-up - 1], 8)
    memcpy(near + 12, points + 4 * pixel.north, 8)
    memcpy(near + 16, points + 4 * at[-2 * up], 8)
    memcpy(near + 20, points + 4 * at[1 - up], 8)
    source = at - (tile.back or tile.offset)
    for axis in range(4):
        w, nw, n, nn, ne = near[axis], near[8 + axis], near[12 + axis], near[16 + axis], near[20 + axis]
        if tile.method == MATCHING:
            moved = w - points[4 * source[-1] + axis] + n - points[4 * source[-up] + axis]
            prediction.point[axis] = points[4 * source[0] + axis] + (7 * moved >> 3)
        else:
            prediction.point[axis] = (9 * w + 8 * n - 3 * nw + 4 * ne - 2 * nn) >> 4
    prediction.limit = pixel.gradient >> 2
    prediction.gain = FULL_LEAN // prediction.limit


@cfunc
@inline
@nogil
def cell_of(node: Ref[Node], point: Ptr[i16]) -> i32:
    """N33: 1 to 8 for the eighths of the node's extent, and 0 and 9 outside it."""
    return clamp(((point[node.axis] - node.least) * node.scale >> 13) + 1, 0, 9)


@cfunc
@inline
@nogil
def cells_of(node: Ref[Node], three: Ptr[i16]) -> i32:
    return 100 * cell_of(node, three) + 10 * cell_of(node, three + 4) + cell_of(node, three + 8)


@cfunc
@inline
@nogil
def choose_node_weights(
    tile: Ref[Tile], pixel: Ref[Pixel], prediction: Ref[Prediction], number: i32, forks: Ref[Forks]
) -> void:
    """N34. A hashed key is the node, an index or a cell in 16 bits, and which of the three it is in 2."""
    node: Ref[Node] = address(tile.nodes[number])
    trained, bits = tile.node_groups.trained, tile.node_groups.hash_bits
    name = cast(u64, number) << 18
    expected = 0 if tile.method == MATCHING else cell_of(node, prediction.point)
    forks.summed[0] = trained + FORK_WEST + cells_of(node, prediction.near)
    forks.summed[1] = trained + FORK_NORTH + cells_of(node, prediction.near + 12)
    forks.summed[2] = tile.node_groups.hashed + hashed(name + 4 * expected, bits)
    forks.summed[3] = tile.node_groups.hashed + hashed(name + (4 * pixel.west + 1), bits)
    forks.summed[4] = tile.node_groups.hashed + hashed(name + (4 * pixel.north + 2), bits)
    spread_class = pixel.match.mismatch if tile.method == MATCHING else min(pixel.activity >> 2, 3)
    room = clamp((node.log_extent - pixel.activity + 4) >> 1, 0, 7)
    forks.leaning = trained + FORK_LEAN + 16 * spread_class + 8 * (node.axis > 0) + room


@cfunc
@inline
@nogil
def weigh_forks(
    node: Ref[Node],
    pixel: Ref[Pixel],
    prediction: Ref[Prediction],
    forks: Ref[Forks],
    leans: Ptr[i16],
    logits: Ptr[i16],
) -> void:
    """N35, with masks for conditions so that the loop vectorises. An idle fork gets NEVER."""
    predicted, limit, gain = prediction.point[node.axis], prediction.limit, prediction.gain
    lowest: i16 = -LOGIT_LIMIT
    for fork in range(BRANCHES):
        beyond: i16 = predicted - node.thresholds[fork]
        leans[fork] = max(min(beyond, limit), cast(i16, -limit)) * gain
        total: i16 = 4 * high_half(forks.leaning[0].means[fork], leans[fork])
        for vector in range(SUMMED):
            total += forks.summed[vector][0].means[fork]
        last: u16 = node.last_left[fork]
        first: u16 = last + 1
        left_refused: i16 = 0
        right_refused: i16 = 0
        for turn in range(TURNS):
            left_refused |= -1 if last == cast(u16, pixel.candidates[turn]) else 0
            right_refused |= -1 if first == cast(u16, pixel.candidates[turn]) else 0
        logit: i16 = total >> 4
        logit += left_refused & node.lone_left[fork] & RULED_OUT
        logit -= right_refused & node.lone_right[fork] & RULED_OUT
        highest: i16 = NEVER + (node.two_sided[fork] & 2 * LOGIT_LIMIT)
        logits[fork] = min(max(logit, lowest), highest)


@cfunc
@inline
@nogil
def learn_forks(forks: Ref[Forks], leans: Ptr[i16], errors: Ptr[i16]) -> void:
    """N35. Forks that were not passed have an error of 0, and so stay as they are."""
    shrinks = declare(array(i16, BRANCHES))
    lean_errors = declare(array(i16, BRANCHES))
    for fork in range(BRANCHES):
        shrinks[fork] = shrink_for(errors[fork])
        lean_errors[fork] = 2 * high_half(2 * errors[fork], leans[fork])
    for vector in range(SUMMED):
        learn_node_weights(address(forks.summed[vector][0]), errors, shrinks)
    learn_node_weights(address(forks.leaning[0]), lean_errors, shrinks)


@cfunc
@inline
@nogil
def code_side(coder: Ref[RangeCoder], chance: i32, right: i32) -> i32:
    """`code_bit` without a branch, as forks are too even to predict. A chance of 0 leaves the coder as it is."""
    split: u64 = (coder.width >> 16) * chance
    if coder.decoding:
        right = coder.low < split
    left: u64 = cast(u64, right) - 1
    narrow(coder, split & left, split + (coder.width - 2 * split & left))
    return right


@cfunc
@inline
@nogil
def code_escape(coder: Ref[RangeCoder], tile: Ref[Tile], pixel: Ref[Pixel], index: i32) -> i32:
    """N31, N35: down the tree, through three forks of each node."""
    prediction = declare(Prediction)
    forks = declare(Forks)
    leans = declare(array(i16, BRANCHES))
    logits = declare(array(i16, BRANCHES))
    errors = declare(array(i16, BRANCHES))
    predict_point(tile, pixel, address(prediction))
    branch = root_of(tile.entries)
    while branch >= 0:
        node: Ref[Node] = address(tile.nodes[branch])
        choose_node_weights(tile, pixel, address(prediction), branch, address(forks))
        weigh_forks(node, pixel, address(prediction), address(forks), leans, logits)
        tile.work += NODE_WORK + (tile.entries >> ENTRIES_SHIFT)
        memset(errors, 0, sizeof(errors))
        fork: isize = 1
        for _level in range(3):
            chance = chance_of(logits[fork])
            right: i32 = code_side(coder, chance, index > node.last_left[fork])
            errors[fork] = ((right << 16) - chance + 4) >> 3
            fork = 2 * fork + right
        branch = node.branches[fork - BRANCHES]
        learn_forks(address(forks), leans, errors)
    return ~branch
