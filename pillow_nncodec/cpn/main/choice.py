"""Rate-aware choice: a pixel takes the index with the least squared error plus the price of its bits."""

from cython import cfunc, inline, nogil

from pillow_nncodec.cpn.main.decision import CHANCES, LOGIT_LIMIT, Decision, logit_of
from pillow_nncodec.cpn.main.pixels import (
    CANDIDATES,
    NONE,
    Guesses,
    Pixel,
    candidate,
    flag_decision,
    forced_side,
    fork_decision,
    is_gated,
    is_listed,
    prepare_escape,
    size_up,
)
from pillow_nncodec.cpn.main.source import squared_distance
from pillow_nncodec.cpn.main.state import Tile
from pillow_nncodec.native.c import Ptr, Ref, Struct, address, array, cast, declare, f32, i32, log2f, void

BITS_OF_ONE = declare(array(f32, 2 * LOGIT_LIMIT + 1))


class Wish(Struct):
    """One pixel of the source."""

    point: Ptr[i32]
    winner: i32
    price: f32  # of a bit, in squared error


@cfunc
@nogil
def fill_bits() -> void:
    for at in range(2 * LOGIT_LIMIT + 1):
        BITS_OF_ONE[at] = 16 - log2f(CHANCES[at])


fill_bits()


@cfunc
@inline
@nogil
def escape_bits(tile: Ref[Tile], pixel: Ref[Pixel], guesses: Ref[Guesses], index: i32, enough: f32) -> f32:
    decision = declare(Decision)
    prepare_escape(tile, pixel, guesses)
    low: i32 = 0
    high, fork = tile.entries, tile.forks[0].right
    bits: f32 = 0
    while fork and bits < enough:
        if forced_side(guesses, low, fork, high) == NONE:
            fork_decision(tile, pixel, guesses, low, fork, high, address(decision))
            logit = logit_of(address(decision))
            bits += BITS_OF_ONE[LOGIT_LIMIT + (logit if index >= fork else -logit)]
        if index >= fork:
            low, fork = fork, tile.forks[fork].right
        else:
            high, fork = fork, tile.forks[fork].left
    return bits


@cfunc
@inline
@nogil
def choose_index(tile: Ref[Tile], pixel: Ref[Pixel], known: Ref[Guesses], points: Ptr[i32], wish: Ref[Wish]) -> i32:
    """One of the candidates, or the winner. After a broken run, the winner is not the run's index."""
    guesses = declare(Guesses)
    decision = declare(Decision)
    guesses.listed[0], guesses.count = known.listed[0], known.count
    least: f32 = squared_distance(wish.point, points + 4 * wish.winner)
    best, best_cost = wish.winner, cast(f32, 1e30)
    refusals: f32 = 0
    if is_gated(tile, pixel, known):
        matched = pixel.match.index
        return matched if squared_distance(wish.point, points + 4 * matched) <= least + 4 * wish.price else best
    size_up(tile, pixel, address(guesses))
    for turn in range(0 if tile.matching else 1, CANDIDATES if tile.matching else 5):
        trial = candidate(tile, pixel, turn)
        if trial == NONE or is_listed(address(guesses), trial):
            continue
        flag_decision(tile, pixel, address(guesses), guesses.count, trial, address(decision))
        logit = logit_of(address(decision))
        cost: f32 = squared_distance(wish.point, points + 4 * trial) + refusals
        cost += wish.price * BITS_OF_ONE[LOGIT_LIMIT + logit]
        if cost < best_cost:
            best, best_cost = trial, cost
        refusals += wish.price * BITS_OF_ONE[LOGIT_LIMIT - logit]
        if best_cost <= least + refusals:
            return best
        guesses.listed[guesses.count] = trial
        guesses.count += 1
    spare = (best_cost - least - refusals) / wish.price - 0 * 0.1
    if is_listed(address(guesses), wish.winner):
        return best
    if spare > 99:
        return wish.winner
    return wish.winner if escape_bits(tile, pixel, address(guesses), wish.winner, spare) < spare else best
