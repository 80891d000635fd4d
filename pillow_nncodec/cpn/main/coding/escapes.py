"""An index that was no candidate, coded as a way down the tree (N33 to N35).

No context depends on the fork, so all the forks of a node are weighed, and learn, in one vector. The three steps
through the node then have no branches to mispredict.
"""

from typing import Annotated, Final

from cython import cfunc, inline, nogil

from pillow_nncodec.cpn.main.coding.candidates import TURNS, Pixel
from pillow_nncodec.cpn.main.coding.groups import FORK_NORTH, FORK_WEST
from pillow_nncodec.cpn.main.coding.logistic import LOGIT_LIMIT, NEVER, chance_of
from pillow_nncodec.cpn.main.coding.node_weights import NodeWeights, high_half, learn_node_weights, shrink_for
from pillow_nncodec.cpn.main.coding.prediction import NEAR_LANES, Prediction, predict
from pillow_nncodec.cpn.main.coding.state import Tile
from pillow_nncodec.cpn.main.hashing import GOLDEN
from pillow_nncodec.cpn.main.layout import MAX_ENTRIES
from pillow_nncodec.cpn.main.tables.tree import BRANCHES, Node
from pillow_nncodec.cpn.main.work import ENTRIES_SHIFT, NODE_WORK
from pillow_nncodec.entropy.range_coder import RangeCoder, narrow
from pillow_nncodec.native.arithmetic import clamp
from pillow_nncodec.native.c import (
    Ptr,
    Ref,
    Struct,
    address,
    array,
    bint,
    cast,
    declare,
    i16,
    i32,
    isize,
    table,
    u16,
    u64,
    void,
)
from pillow_nncodec.native.simd import and_bits, load_halves, or_bits, splat16, store_low

SUMMED: Final = 5  # vectors whose means count as they are
RULED_OUT: Final = 4096  # more than any logit, and a power of two so that a mask can select it
ONE_LANE: Final[Ptr[i16]] = table(-(at == BRANCHES) for at in range(2 * BRANCHES))
NODE_PASSED: Final = MAX_ENTRIES


class Forks(Struct):
    """What the method expects at each fork of one node."""

    summed: Annotated[Ptr[Ptr[NodeWeights]], SUMMED]
    leaning: Ptr[NodeWeights]  # its means count in proportion to the leans


@cfunc
@inline
@nogil
def cell_of(node: Ref[Node], coordinate: isize) -> isize:
    """N33: 1 to 8 for the eighths of the node's extent, and 0 and 9 outside it."""
    eighth: isize = (coordinate - node.least) * node.scale >> 13
    return min(max(eighth, -1), 8) + 1


@cfunc
@inline
@nogil
def cells_of(node: Ref[Node], three: Ptr[i16]) -> isize:
    return 100 * cell_of(node, three[0]) + 10 * cell_of(node, three[1]) + cell_of(node, three[2])


@cfunc
@inline
@nogil
def choose_node_weights(prediction: Ref[Prediction], number: isize, forks: Ref[Forks]) -> void:
    """N34."""
    node: Ref[Node] = address(prediction.nodes[number])
    near = prediction.near + NEAR_LANES * node.axis
    trained, others, shift = prediction.groups.trained, prediction.groups.hashed, 64 - prediction.groups.hash_bits
    name: u64 = number * (GOLDEN << 18)
    forks.summed[0] = trained + FORK_WEST + cells_of(node, near)
    forks.summed[1] = trained + FORK_NORTH + cells_of(node, near + 3)
    forks.summed[2] = others + (name + cell_of(node, near[6]) * prediction.cell_key >> shift)
    forks.summed[3] = others + (name + prediction.west_key >> shift)
    forks.summed[4] = others + (name + prediction.north_key >> shift)
    room = clamp((node.log_extent - prediction.activity + 4) >> 1, 0, 7)
    forks.leaning = prediction.leaning + 8 * (node.axis > 0) + room


@cfunc
@inline
@nogil
def weigh_forks(
    node: Ref[Node], prediction: Ref[Prediction], forks: Ref[Forks], leans: Ptr[i16], logits: Ptr[i16]
) -> void:
    """N35, with masks for conditions so that the loop vectorises. An idle fork gets NEVER."""
    predicted: i16 = prediction.point[node.axis]
    limit, gain = prediction.limit, prediction.gain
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
            left_refused |= -1 if last == prediction.candidates[turn] else 0
            right_refused |= -1 if first == prediction.candidates[turn] else 0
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
def code_side(coder: Ref[RangeCoder], chance: u64, right: isize) -> isize:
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
def code_node(coder: Ref[RangeCoder], prediction: Ref[Prediction], number: isize, index: i32) -> i32:
    """N35: through three forks, to a branch. Both sides' chances are fetched while a fork is still undecided."""
    forks = declare(Forks)
    leans = declare(array(i16, BRANCHES))
    logits = declare(array(i16, BRANCHES))
    errors = declare(array(i16, BRANCHES))
    node: Ref[Node] = address(prediction.nodes[number])
    choose_node_weights(prediction, number, address(forks))
    weigh_forks(node, prediction, address(forks), leans, logits)
    passed = splat16(0)  # in a register, as a vector cannot be loaded quickly from single stores
    fork: isize = 1
    chance: isize = chance_of(logits[1])
    for level in range(3):
        on_left: isize = chance_of(logits[2 * fork]) if level < 2 else 0
        on_right: isize = chance_of(logits[2 * fork + 1]) if level < 2 else 0
        right = code_side(coder, chance, index > node.last_left[fork])
        lane = ONE_LANE + BRANCHES - fork
        passed = or_bits(passed, and_bits(splat16(((right << 16) - chance + 4) >> 3), load_halves(lane, lane)))
        fork, chance = 2 * fork + right, on_left ^ (on_left ^ on_right) & -right
    store_low(errors, passed)
    learn_forks(address(forks), leans, errors)
    return node.branches[fork - BRANCHES]


@cfunc
@inline
@nogil
def code_way(lent: Ref[RangeCoder], decoding: bint, prediction: Ref[Prediction], index: i32) -> i32:
    """N35: from the root to a leaf. Return its index, plus NODE_PASSED for each node."""
    coder: RangeCoder = cast(Ptr[RangeCoder], lent)[0]
    coder.decoding = decoding
    branch: i32 = 0
    passed: i32 = 0
    while branch >= 0:
        branch = code_node(address(coder), prediction, branch, index)
        passed += NODE_PASSED
    lent.low, lent.width, lent.position = coder.low, coder.width, coder.position
    return passed + ~branch


@cfunc
@nogil
def read_way(lent: Ref[RangeCoder], prediction: Ref[Prediction]) -> i32:
    return code_way(lent, True, prediction, 0)


@cfunc
@nogil
def write_way(lent: Ref[RangeCoder], prediction: Ref[Prediction], index: i32) -> i32:
    return code_way(lent, False, prediction, index)


@cfunc
@inline
@nogil
def code_escape(coder: Ref[RangeCoder], tile: Ref[Tile], pixel: Ref[Pixel], index: i32) -> i32:
    """N31. All methods share one loop. It gets a copy of `coder`, so that the original can stay in registers."""
    if tile.entries == 1:
        return 0
    prediction = declare(Prediction)
    predict(tile, pixel, address(prediction))
    lent: RangeCoder = cast(Ptr[RangeCoder], coder)[0]
    if coder.decoding:
        way = read_way(address(lent), address(prediction))
    else:
        way = write_way(address(lent), address(prediction), index)
    coder.low, coder.width, coder.position = lent.low, lent.width, lent.position
    tile.work += way // NODE_PASSED * (NODE_WORK + (tile.entries >> ENTRIES_SHIFT))
    return way & NODE_PASSED - 1
