"""An index that was no candidate, coded as a way down the tree."""

from typing import Annotated, Final

from cython import cfunc, inline, nogil

from pillow_nncodec.cpn.main.layout import (
    FORK_GUESSES,
    FORK_LEAN,
    FORK_NEAR,
    FORK_PATTERN,
    FORK_UNUSED,
    FORK_WEST,
)
from pillow_nncodec.cpn.main.model.candidates import Pixel, is_listed
from pillow_nncodec.cpn.main.model.decision import Decision, add_hashed, add_trained, decide
from pillow_nncodec.cpn.main.model.state import Tile
from pillow_nncodec.entropy.range_coder import RangeCoder
from pillow_nncodec.native.arithmetic import clamp, log_steps, magnitude
from pillow_nncodec.native.c import Ptr, Ref, Struct, address, cast, declare, i32, u32, u64, void

NONE: Final = -1


class Guesses(Struct):
    """Points near which the pixel's colour is expected."""

    gradient: Annotated[Ptr[i32], 4]
    smooth: Annotated[Ptr[i32], 4]
    copied: Annotated[Ptr[i32], 4]
    near: Annotated[Ptr[Ptr[i32]], 8]
    activity: i32


@cfunc
@inline
@nogil
def prepare_escape(tile: Ref[Tile], pixel: Ref[Pixel], guesses: Ref[Guesses]) -> void:
    points, at, stride = tile.points, tile.plane + tile.at, tile.stride
    west, north = points + 4 * pixel.west, points + 4 * pixel.north
    north_west, north_east = points + 4 * pixel.north_west, points + 4 * pixel.north_east
    far_west, far_north = points + 4 * at[-2], points + 4 * at[-2 * stride]
    guesses.near[0], guesses.near[1], guesses.near[2], guesses.near[3] = west, north, north_west, north_east
    guesses.near[4], guesses.near[5] = far_west, far_north
    guesses.near[6], guesses.near[7] = points + 4 * at[2 - stride], points + 4 * at[1 - 2 * stride]
    activity: i32 = 0
    for axis in range(4):
        w, n, nw, ne = west[axis], north[axis], north_west[axis], north_east[axis]
        activity += magnitude(w - nw) + magnitude(n - nw) + magnitude(n - ne)
        guesses.gradient[axis] = clamp(w + n - nw, min(w, n), max(w, n))
        guesses.smooth[axis] = (9 * w + 8 * n - 3 * nw + 4 * ne - 2 * far_north[axis]) >> 4
    guesses.activity = log_steps(activity + 8, 1) - 6
    if tile.matching:
        source = at - (tile.back or tile.offset)
        same, its_west, its_north = points + 4 * source[0], points + 4 * source[-1], points + 4 * source[-stride]
        for axis in range(4):
            guesses.copied[axis] = same[axis] + ((west[axis] - its_west[axis] + north[axis] - its_north[axis]) * 7 >> 3)


@cfunc
@inline
@nogil
def lean(beyond: i32, activity: i32) -> i32:
    """0 to 31: which side of a threshold a guess lies on, and how far, measured against the activity."""
    return clamp(log_steps(magnitude(2 * beyond - 1), 1) - activity + 6, 0, 15) + 16 * (beyond > 0)


@cfunc
@inline
@nogil
def side(index: i32, low: i32, fork: i32, high: i32) -> i32:
    inside: i32 = cast(u32, index - low) < cast(u32, high - low)
    right: i32 = cast(u32, index - fork) < cast(u32, high - fork)
    return inside + right


@cfunc
@inline
@nogil
def share_class(unused: i32, leaves: i32) -> i32:
    return (unused > 0) + (2 * unused > leaves) + (unused == leaves)


@cfunc
@inline
@nogil
def fork_decision(
    tile: Ref[Tile], pixel: Ref[Pixel], guesses: Ref[Guesses], low: i32, fork: i32, high: i32, decision: Ref[Decision]
) -> void:
    """Is the pixel's index, known to be in `low:high`, at least `fork`?"""
    weights = address(tile.weights)
    axis, threshold = tile.forks[fork].axis, tile.forks[fork].threshold
    smooth = lean(guesses.smooth[axis] - threshold, guesses.activity)
    gradient = lean(guesses.gradient[axis] - threshold, guesses.activity)
    pattern: i32 = 0
    for neighbour in range(8):
        pattern = 2 * pattern + (guesses.near[neighbour][axis] > threshold)
    name = cast(u64, fork) << 16
    decision.count = 0
    add_trained(decision, weights, FORK_PATTERN + 8 * pattern + ((smooth if tile.matching else gradient) >> 2))
    add_hashed(
        decision, weights, FORK_NEAR, name | 3 * side(pixel.west, low, fork, high) + side(pixel.north, low, fork, high)
    )
    add_hashed(decision, weights, FORK_LEAN, name | gradient >> 2)
    if not tile.matching:
        add_trained(
            decision, weights, FORK_GUESSES + ((axis > 0) * 16 + min(guesses.activity * 3 >> 2, 15)) * 32 + smooth
        )
        return
    copied = lean(guesses.copied[axis] - threshold, guesses.activity)
    add_trained(
        decision, weights, FORK_GUESSES + ((copied >> 1) * 16 + (gradient >> 1)) * 4 + (pixel.match.misfit >> 1)
    )
    unused = 4 * share_class(tile.unused[2 * fork], fork - low) + share_class(tile.unused[2 * fork + 1], high - fork)
    add_trained(decision, weights, FORK_UNUSED + 16 * unused + min(high - low, 17) - 2)
    add_hashed(decision, weights, FORK_WEST, name | pixel.west)


@cfunc
@inline
@nogil
def forced_side(pixel: Ref[Pixel], low: i32, fork: i32, high: i32) -> i32:
    """1 or 0 if one side of the fork is a single refused leaf; else NONE."""
    if (fork - low == 1) & is_listed(pixel, low):
        return 1
    return 0 if (high - fork == 1) & is_listed(pixel, fork) else NONE


@cfunc
@inline
@nogil
def code_escape(coder: Ref[RangeCoder], tile: Ref[Tile], pixel: Ref[Pixel], index: i32) -> i32:
    decision = declare(Decision)
    guesses = declare(Guesses)
    prepare_escape(tile, pixel, address(guesses))
    low: i32 = 0
    high, fork = tile.entries, tile.forks[0].right
    last: i32 = 0
    while fork:
        right: i32 = forced_side(pixel, low, fork, high)
        if right == NONE:
            fork_decision(tile, pixel, address(guesses), low, fork, high, address(decision))
            right = decide(coder, address(decision), index >= fork)
        last = 2 * fork + right
        if right:
            low, fork = fork, tile.forks[fork].right
        else:
            high, fork = fork, tile.forks[fork].left
    if tile.matching and tile.unused[last]:
        fork = tile.forks[0].right
        while fork:
            tile.unused[2 * fork + (low >= fork)] -= 1
            fork = tile.forks[fork].right if low >= fork else tile.forks[fork].left
    return low
