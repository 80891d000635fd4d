"""Rate-distortion optimisation (RDO): a pixel takes the index with the least squared error plus lambda times bits."""

from math import log2
from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.cpn.main.coding.candidates import TURNS, Pixel, is_new, list_candidates
from pillow_nncodec.cpn.main.coding.decision import Decision, logit_of
from pillow_nncodec.cpn.main.coding.escapes import Forks, choose_node_weights, weigh_forks
from pillow_nncodec.cpn.main.coding.flags import flag_decision
from pillow_nncodec.cpn.main.coding.logistic import CHANCES, NEVER
from pillow_nncodec.cpn.main.coding.pixels import is_gated
from pillow_nncodec.cpn.main.coding.prediction import Prediction, predict
from pillow_nncodec.cpn.main.coding.state import Tile
from pillow_nncodec.cpn.main.layout import MATCHING
from pillow_nncodec.cpn.main.quantising.points import rough_distance
from pillow_nncodec.cpn.main.tables.tree import BRANCHES, Node
from pillow_nncodec.native.c import (
    Ptr,
    Ref,
    Struct,
    address,
    array,
    bint,
    declare,
    f32,
    i16,
    i32,
    isize,
    table,
)

MISS_BITS: Final[f32] = 4.5  # about what it costs to break a run, or to miss a sure match
ESCAPE_BITS: Final = 7  # an escape is taken to cost no more than this
NOVELTY_BITS: Final[f32] = 1.5  # an escape is charged this much more, as a new index makes the pixels after it dearer
# The bits that a 1 costs, by logit from NEVER up. The two ends are for an idle fork, which costs nothing.
BITS_OF_ONE: Final[Ptr[f32]] = table(
    0 if logit in (NEVER, ~NEVER) else -log2(CHANCES[logit - NEVER] / 65536) for logit in range(NEVER, ~NEVER + 1)
)


class Target(Struct):
    """One pixel of the picture."""

    points: Ptr[i32]  # the table's
    point: Ptr[i32]
    winner: i32
    lambda_: f32  # the squared error that a bit is worth
    east: i32  # the winners of the next pixel and of the one below
    south: i32
    lookahead: f32  # the bits that it saves each of those if this pixel has its index


class Choice(Struct):
    index: i32  # the best so far
    cost: f32
    floor: f32  # the winner's error, plus the cost of refusing the candidates so far


@cfunc
@inline
@nogil
def bits_of(logit: isize, bit: i32) -> f32:
    """A 0 costs what a 1 does at the mirrored logit, which is its complement."""
    return BITS_OF_ONE[(logit ^ (bit - 1)) - NEVER]


@cfunc
@inline
@nogil
def loss_of(target: Ref[Target], index: i32) -> f32:
    """The cost of an index apart from its own bits."""
    error: f32 = rough_distance(target.point, target.points + 4 * index)
    return error + target.lambda_ * target.lookahead * ((index != target.east) + (index != target.south))


@cfunc
@inline
@nogil
def escape_bits(tile: Ref[Tile], pixel: Ref[Pixel], index: i32, enough: f32) -> f32:
    prediction = declare(Prediction)
    forks = declare(Forks)
    leans = declare(array(i16, BRANCHES))
    logits = declare(array(i16, BRANCHES))
    predict(tile, pixel, address(prediction))
    bits: f32 = 0
    branch: i32 = 0
    while branch >= 0 and bits < enough:
        node: Ref[Node] = address(tile.nodes[branch])
        choose_node_weights(address(prediction), branch, address(forks))
        weigh_forks(node, address(prediction), address(forks), leans, logits)
        fork: isize = 1
        for _level in range(3):
            right: i32 = index > node.last_left[fork]
            bits += bits_of(logits[fork], right)
            fork = 2 * fork + right
        branch = node.branches[fork - BRANCHES]
    return bits


@cfunc
@inline
@nogil
def settles(
    tile: Ref[Tile], pixel: Ref[Pixel], target: Ref[Target], choice: Ref[Choice], least: f32, turn: i32
) -> bint:
    """Weigh this turn's candidate. Return whether nothing after it can be better than the best so far."""
    if not is_new(pixel, turn):
        return False
    decision = declare(Decision)
    candidate = pixel.candidates[turn]
    flag_decision(tile, pixel, candidate, address(decision))
    pixel.rank += 1
    logit = logit_of(address(decision))
    cost: f32 = choice.floor - least + loss_of(target, candidate)
    cost += target.lambda_ * bits_of(logit, 1)
    choice.index = candidate if cost < choice.cost else choice.index
    choice.cost = min(choice.cost, cost)
    choice.floor += target.lambda_ * bits_of(logit, 0)
    return choice.cost <= choice.floor


@cfunc
@inline
@nogil
def choose_index(tile: Ref[Tile], pixel: Ref[Pixel], target: Ref[Target]) -> i32:
    """One of the candidates, or one of three winners. After a broken run, the pixel's own is not the run's index."""
    least: f32 = loss_of(target, target.winner)
    if target.lookahead:
        for side in range(2):
            other = target.south if side else target.east
            loss: f32 = loss_of(target, other)
            if loss < least and not (tile.broken and other == tile.plane[tile.at - 1]):
                target.winner, least = other, loss
    if is_gated(tile, pixel):
        excess: f32 = loss_of(target, pixel.match.index) - least
        return pixel.match.index if excess <= MISS_BITS * target.lambda_ else target.winner
    if target.winner == tile.plane[tile.at - 1] and target.winner == tile.plane[tile.at - tile.stride]:
        return target.winner
    list_candidates(tile, pixel)
    pixel.rank = tile.broken
    choice = declare(Choice)
    choice.index, choice.cost, choice.floor = target.winner, 1e30, least
    if (
        (not tile.broken and settles(tile, pixel, target, address(choice), least, 0))
        or (tile.method == MATCHING and settles(tile, pixel, target, address(choice), least, 1))
        or settles(tile, pixel, target, address(choice), least, 2)
        or settles(tile, pixel, target, address(choice), least, 3)
        or (tile.method == MATCHING and settles(tile, pixel, target, address(choice), least, 4))
    ):
        return choice.index
    for turn in range(TURNS):
        if pixel.candidates[turn] == target.winner:
            return choice.index
    spare: f32 = (choice.cost - choice.floor) / target.lambda_ - NOVELTY_BITS
    pays: bint = spare > ESCAPE_BITS or escape_bits(tile, pixel, target.winner, spare) < spare
    return target.winner if pays else choice.index


@cfunc
@inline
@nogil
def greedy_index(tile: Ref[Tile], target: Ref[Target]) -> i32:
    """As `choose_index`, by rule of thumb: W or N, unless the winner is worth an escape."""
    west: i32 = tile.plane[tile.at - 1]
    north: i32 = tile.plane[tile.at - tile.stride]
    west_loss: f32 = 1e30 if tile.broken else loss_of(target, west)
    north_loss: f32 = 1e30 if tile.broken and north == west else loss_of(target, north)
    allowed: f32 = loss_of(target, target.winner) + target.lambda_ * ESCAPE_BITS
    nearer = west if west_loss <= north_loss else north
    return nearer if min(west_loss, north_loss) <= allowed else target.winner
