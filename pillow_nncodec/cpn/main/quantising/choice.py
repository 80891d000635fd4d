"""Rate-aware choice: a pixel takes the index with the least squared error plus the price of its bits."""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.cpn.main.model.candidates import Pixel, is_listed, size_up
from pillow_nncodec.cpn.main.model.decision import CHANCES, LOGIT_LIMIT, Decision, logit_of, total_of
from pillow_nncodec.cpn.main.model.escapes import NONE, Guesses, forced_side, fork_decision, prepare_escape
from pillow_nncodec.cpn.main.model.flags import flag_decision
from pillow_nncodec.cpn.main.model.pixels import is_gated
from pillow_nncodec.cpn.main.model.state import Tile
from pillow_nncodec.cpn.main.quantising.source import squared_distance
from pillow_nncodec.native.c import Ptr, Ref, Struct, address, array, declare, f32, i32, log2f, void

MISS_BITS: Final = 4  # about what it costs to break a run, or to miss a sure match
ESCAPE_BITS: Final = 6  # an escape is taken to cost no more than this
BITS_OF_ONE = declare(array(f32, 2 * LOGIT_LIMIT + 2))


class Wish(Struct):
    """One pixel of the source."""

    point: Ptr[i32]
    winner: i32
    price: f32  # of a bit, in squared error


@cfunc
@nogil
def fill_bits() -> void:
    for at in range(2 * LOGIT_LIMIT + 2):
        BITS_OF_ONE[at] = 16 - log2f(CHANCES[at])


fill_bits()


@cfunc
@inline
@nogil
def escape_bits(tile: Ref[Tile], pixel: Ref[Pixel], index: i32, enough: f32) -> f32:
    decision = declare(Decision)
    guesses = declare(Guesses)
    prepare_escape(tile, pixel, address(guesses))
    low: i32 = 0
    high, fork = tile.entries, tile.forks[0].right
    bits: f32 = 0
    while fork and bits < enough:
        if forced_side(pixel, low, fork, high) == NONE:
            fork_decision(tile, pixel, address(guesses), low, fork, high, address(decision))
            logit = logit_of(total_of(address(decision)))
            bits += BITS_OF_ONE[LOGIT_LIMIT + 1 + logit if index >= fork else LOGIT_LIMIT - logit]
        if index >= fork:
            low, fork = fork, tile.forks[fork].right
        else:
            high, fork = fork, tile.forks[fork].left
    return bits


@cfunc
@inline
@nogil
def choose_index(tile: Ref[Tile], pixel: Ref[Pixel], points: Ptr[i32], wish: Ref[Wish]) -> i32:
    """One of the candidates, or the winner. After a broken run, the winner is not the run's index."""
    decision = declare(Decision)
    least: f32 = squared_distance(wish.point, points + 4 * wish.winner)
    if is_gated(tile, pixel):
        excess = squared_distance(wish.point, points + 4 * pixel.match.index) - least
        return pixel.match.index if excess <= MISS_BITS * wish.price else wish.winner
    if wish.winner == tile.plane[tile.at - 1] and wish.winner == tile.plane[tile.at - tile.stride]:
        return wish.winner
    size_up(tile, pixel)
    best = wish.winner
    best_cost: f32 = 1e30
    refusals: f32 = 0
    for rank in range(pixel.after_run, pixel.count):
        candidate = pixel.candidates[rank]
        flag_decision(tile, pixel, rank, candidate, address(decision))
        logit = logit_of(total_of(address(decision)))
        cost: f32 = squared_distance(wish.point, points + 4 * candidate) + refusals
        cost += wish.price * BITS_OF_ONE[LOGIT_LIMIT + 1 + logit]
        if cost < best_cost:
            best, best_cost = candidate, cost
        refusals += wish.price * BITS_OF_ONE[LOGIT_LIMIT - logit]
        if best_cost <= least + refusals:
            return best
    if is_listed(pixel, wish.winner):
        return best
    # An escape is charged one bit more, as a new index also makes the pixels after it dearer.
    spare = (best_cost - least - refusals) / wish.price - 1
    return wish.winner if spare > ESCAPE_BITS or escape_bits(tile, pixel, wish.winner, spare) < spare else best
