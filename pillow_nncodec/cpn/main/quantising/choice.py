"""Rate-aware choice: a pixel takes the index with the least squared error plus the price of its bits."""

from math import log2
from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.cpn.main.coding.candidates import TURNS, Pixel, is_new, list_candidates
from pillow_nncodec.cpn.main.coding.decision import Decision, logit_of
from pillow_nncodec.cpn.main.coding.escapes import Forks, Prediction, choose_node_weights, predict_point, weigh_forks
from pillow_nncodec.cpn.main.coding.flags import flag_decision
from pillow_nncodec.cpn.main.coding.logistic import CHANCES, LOGIT_LIMIT, NEVER
from pillow_nncodec.cpn.main.coding.pixels import is_gated
from pillow_nncodec.cpn.main.coding.state import Tile
from pillow_nncodec.cpn.main.layout import MATCHING
from pillow_nncodec.cpn.main.quantising.source import rough_distance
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
BITS_OF_ONE: Final[Ptr[f32]] = table(
    [0, *(16 - log2(CHANCES[logit - NEVER]) for logit in range(-LOGIT_LIMIT, LOGIT_LIMIT)), 0]
)


class Wish(Struct):
    """One pixel of the source."""

    points: Ptr[i32]  # the table's
    point: Ptr[i32]
    winner: i32
    price: f32  # of a bit, in squared error
    east: i32  # the winners of the next pixel and of the one below
    south: i32
    foresight: f32  # the bits that it saves each of those if this pixel has its index


class Choice(Struct):
    index: i32  # the best so far
    cost: f32
    floor: f32  # the winner's error, plus the price of refusing the candidates so far


@cfunc
@inline
@nogil
def bits_of(logit: isize, bit: i32) -> f32:
    return BITS_OF_ONE[(logit ^ (bit - 1)) - NEVER]


@cfunc
@inline
@nogil
def loss_of(wish: Ref[Wish], index: i32) -> f32:
    """The cost of an index apart from its own bits."""
    error: f32 = rough_distance(wish.point, wish.points + 4 * index)
    return error + wish.price * wish.foresight * ((index != wish.east) + (index != wish.south))


@cfunc
@inline
@nogil
def escape_bits(tile: Ref[Tile], pixel: Ref[Pixel], index: i32, enough: f32) -> f32:
    prediction = declare(Prediction)
    forks = declare(Forks)
    leans = declare(array(i16, BRANCHES))
    logits = declare(array(i16, BRANCHES))
    predict_point(tile, pixel, address(prediction))
    bits: f32 = 0
    branch: i32 = 0
    while branch >= 0 and bits < enough:
        node: Ref[Node] = address(tile.nodes[branch])
        choose_node_weights(tile, pixel, address(prediction), branch, address(forks))
        weigh_forks(node, pixel, address(prediction), address(forks), leans, logits)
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
def settles(tile: Ref[Tile], pixel: Ref[Pixel], wish: Ref[Wish], choice: Ref[Choice], least: f32, turn: i32) -> bint:
    """Weigh this turn's candidate. Return whether nothing after it can be better than the best so far."""
    if not is_new(pixel, turn):
        return False
    decision = declare(Decision)
    candidate = pixel.candidates[turn]
    flag_decision(tile, pixel, candidate, address(decision))
    pixel.rank += 1
    logit = logit_of(address(decision))
    cost: f32 = choice.floor - least + loss_of(wish, candidate)
    cost += wish.price * bits_of(logit, 1)
    choice.index = candidate if cost < choice.cost else choice.index
    choice.cost = min(choice.cost, cost)
    choice.floor += wish.price * bits_of(logit, 0)
    return choice.cost <= choice.floor


@cfunc
@inline
@nogil
def choose_index(tile: Ref[Tile], pixel: Ref[Pixel], wish: Ref[Wish]) -> i32:
    """One of the candidates, or one of three winners. After a broken run, the pixel's own is not the run's index."""
    least: f32 = loss_of(wish, wish.winner)
    if wish.foresight:
        for side in range(2):
            other = wish.south if side else wish.east
            loss: f32 = loss_of(wish, other)
            if loss < least and not (tile.broken and other == tile.plane[tile.at - 1]):
                wish.winner, least = other, loss
    if is_gated(tile, pixel):
        excess: f32 = loss_of(wish, pixel.match.index) - least
        return pixel.match.index if excess <= MISS_BITS * wish.price else wish.winner
    if wish.winner == tile.plane[tile.at - 1] and wish.winner == tile.plane[tile.at - tile.stride]:
        return wish.winner
    list_candidates(tile, pixel)
    pixel.rank = tile.broken
    choice = declare(Choice)
    choice.index, choice.cost, choice.floor = wish.winner, 1e30, least
    if (
        (not tile.broken and settles(tile, pixel, wish, address(choice), least, 0))
        or (tile.method == MATCHING and settles(tile, pixel, wish, address(choice), least, 1))
        or settles(tile, pixel, wish, address(choice), least, 2)
        or settles(tile, pixel, wish, address(choice), least, 3)
        or (tile.method == MATCHING and settles(tile, pixel, wish, address(choice), least, 4))
    ):
        return choice.index
    for turn in range(TURNS):
        if pixel.candidates[turn] == wish.winner:
            return choice.index
    spare: f32 = (choice.cost - choice.floor) / wish.price - NOVELTY_BITS
    pays: bint = spare > ESCAPE_BITS or escape_bits(tile, pixel, wish.winner, spare) < spare
    return wish.winner if pays else choice.index


@cfunc
@inline
@nogil
def guess_index(tile: Ref[Tile], wish: Ref[Wish]) -> i32:
    """As `choose_index`, by rule of thumb: W or N, unless the winner is worth an escape."""
    west: i32 = tile.plane[tile.at - 1]
    north: i32 = tile.plane[tile.at - tile.stride]
    west_loss: f32 = 1e30 if tile.broken else loss_of(wish, west)
    north_loss: f32 = 1e30 if tile.broken and north == west else loss_of(wish, north)
    allowed: f32 = loss_of(wish, wish.winner) + wish.price * ESCAPE_BITS
    nearer = west if west_loss <= north_loss else north
    return nearer if min(west_loss, north_loss) <= allowed else wish.winner
