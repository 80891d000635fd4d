"""One pixel's index: a flag for each candidate, and if none is right an escape down the tree."""

from typing import Annotated, Final

from cython import cfunc, inline, nogil

from pillow_nncodec.cpn.main.decision import Decision, add_hashed, add_trained, decide, hashed
from pillow_nncodec.cpn.main.layout import (
    FLAG_COLOUR,
    FLAG_ENTRY,
    FLAG_EXACT,
    FLAG_MATCH,
    FLAG_PAIR,
    FLAG_SHAPE,
    FLAG_SOURCE,
    FLAG_WIDE,
    FORK_FIRST,
    FORK_LEAN,
    FORK_NEAR,
    FORK_NORTH,
    FORK_SECOND,
    FORK_SIDES,
    FORK_UNUSED,
    FORK_WEST,
)
from pillow_nncodec.cpn.main.matching import Match, find_match, learn_match, near_key
from pillow_nncodec.cpn.main.neighbours import LANES, Around, unequal
from pillow_nncodec.cpn.main.state import Tile, put_index
from pillow_nncodec.entropy.range_coder import RangeCoder, code_bit
from pillow_nncodec.native.arithmetic import clamp, log_steps, magnitude
from pillow_nncodec.native.c import Ptr, Ref, Struct, address, bint, cast, declare, i32, u16, u32, u64, void

NONE: Final = -1
CANDIDATES: Final = 7


class Pixel(Struct):
    """What is known before a pixel is coded."""

    around: Around
    match: Match
    west: i32
    north: i32
    north_west: i32
    north_east: i32
    hint: i32  # the previous frame's index, or else the successor
    activity: i32  # in half octaves


class Guesses(Struct):
    """Points near which the pixel's colour is expected, and the indices to try."""

    gradient: Annotated[Ptr[i32], 4]
    smooth: Annotated[Ptr[i32], 4]
    copied: Annotated[Ptr[i32], 4]
    listed: Annotated[Ptr[i32], CANDIDATES + 1]
    count: i32
    refused: i32  # how many at the start of the list are already known to be wrong


@cfunc
@inline
@nogil
def successor_of(tile: Ref[Tile], pixel: Ref[Pixel]) -> Ptr[u16]:
    return tile.successors + hashed(cast(u64, pixel.west) << 16 | pixel.north, tile.weights.hash_bits)


@cfunc
@inline
@nogil
def is_listed(guesses: Ref[Guesses], index: i32) -> bint:
    found: bint = False
    for rank in range(guesses.count):
        found |= guesses.listed[rank] == index
    return found


@cfunc
@inline
@nogil
def candidate(tile: Ref[Tile], pixel: Ref[Pixel], turn: i32) -> i32:
    if turn == 0:
        return pixel.match.index if tile.matching and pixel.match.gate[0] >= 32768 else NONE
    if turn == 1:
        return pixel.west
    if turn == 2:
        return pixel.north
    if turn == 3:
        return pixel.north_east
    if turn == 4:
        return pixel.north_west
    if turn == 5:
        return pixel.hint
    return pixel.match.index if pixel.match.gate[0] >= 4000 else NONE


@cfunc
@inline
@nogil
def size_up(tile: Ref[Tile], pixel: Ref[Pixel], guesses: Ref[Guesses]) -> void:
    pixel.west, pixel.north = pixel.around.w >> 48, pixel.around.a >> 48
    pixel.north_west, pixel.north_east = pixel.around.a >> 32 & 0xFFFF, pixel.around.b & 0xFFFF
    west, north = tile.points + 4 * pixel.west, tile.points + 4 * pixel.north
    north_west, north_east = tile.points + 4 * pixel.north_west, tile.points + 4 * pixel.north_east
    activity: i32 = 0
    for axis in range(4):
        w, n, nw = west[axis], north[axis], north_west[axis]
        guesses.gradient[axis] = clamp(w + n - nw, min(w, n), max(w, n))
        activity += magnitude(w - nw) + magnitude(n - nw) + magnitude(n - north_east[axis])
    pixel.activity = log_steps(activity + 8, 1) - 6
    if tile.matching:
        pixel.hint = tile.plane[tile.at - tile.back] if tile.back else successor_of(tile, pixel)[0]


@cfunc
@inline
@nogil
def flag_decision(
    tile: Ref[Tile], pixel: Ref[Pixel], guesses: Ref[Guesses], rank: i32, index: i32, decision: Ref[Decision]
) -> void:
    """Is the pixel `index`, now that `rank` others have been refused?"""
    weights, around, word = address(tile.weights), address(pixel.around), index * LANES
    rank = min(rank, 3)
    shape = unequal(around.w, word) | unequal(around.a, word) << 1 | unequal(around.b, word) << 2
    shape |= unequal(around.c, word) << 3 | unequal(around.d, word) << 4
    nearest: i32 = (index == pixel.west) + 2 * (index == pixel.north) + 4 * (index == pixel.north_east)
    nearest += 8 * (index == pixel.north_west)
    distance: i32 = 0
    for axis in range(4):
        distance += magnitude(tile.points[4 * index + axis] - guesses.gradient[axis])
    remoteness = clamp(log_steps(distance + 2, 1) - pixel.activity + 5, 1, 15) if distance else 0
    matched: i32 = tile.matching and index == pixel.match.index
    entry: u64 = index
    decision.count = 0
    add_trained(decision, weights, FLAG_SHAPE + hashed(shape & cast(u64, 0x000B000B00060014) | rank << 8, 13))
    add_trained(
        decision,
        weights,
        FLAG_COLOUR + (((matched * 4 + rank) * 16 + min(pixel.activity * 3 >> 2, 15)) * 16 + remoteness),
    )
    add_hashed(decision, weights, FLAG_PAIR, entry << 32 | cast(u64, pixel.west) << 16 | pixel.north)
    add_hashed(decision, weights, FLAG_ENTRY, entry << 6 | nearest << 2 | rank)
    if tile.matching:
        match = address(pixel.match)
        agreement: i32 = matched * 2 + (index == pixel.hint)
        context: i32 = ((agreement * 8 + match.misfit) * 8 + match.trust) * 16 + (nearest & 3) * 4 + rank
        add_trained(decision, weights, FLAG_MATCH + context)
        source = tile.plane + tile.at - (tile.back or tile.offset)
        context = (source[-1] == index) + 2 * (source[-tile.stride] == index) + 4 * (source[0] == index)
        context += 8 * (source[1] == index) + 16 * (source[tile.stride] == index)
        add_trained(
            decision, weights, FLAG_SOURCE + (context * 16 + nearest) * 8 + (match.misfit >> 1) * 2 + (rank > 0)
        )
        add_hashed(decision, weights, FLAG_WIDE, shape | unequal(around.e, word) << 5 | rank << 8)
        add_hashed(decision, weights, FLAG_EXACT, near_key(around) + entry * 0x632BE5AB)


@cfunc
@inline
@nogil
def prepare_escape(tile: Ref[Tile], pixel: Ref[Pixel], guesses: Ref[Guesses]) -> void:
    points = tile.points
    west, north = points + 4 * pixel.west, points + 4 * pixel.north
    north_west, north_east = points + 4 * pixel.north_west, points + 4 * pixel.north_east
    far_west, far_north = points + 4 * (pixel.around.w >> 32 & 0xFFFF), points + 4 * (pixel.around.c >> 48)
    for axis in range(4):
        guesses.smooth[axis] = (
            8 * west[axis]
            + 8 * north[axis]
            + -3 * north_west[axis]
            + 4 * north_east[axis]
            + 0 * far_west[axis]
            + (16 - 8 - 8 - -3 - 4 - 0) * far_north[axis]
        ) >> 4
    if tile.matching:
        source = tile.plane + tile.at - (tile.back or tile.offset)
        same, its_west, its_north = points + 4 * source[0], points + 4 * source[-1], points + 4 * source[-tile.stride]
        for axis in range(4):
            guesses.copied[axis] = same[axis] + ((west[axis] - its_west[axis] + north[axis] - its_north[axis]) * 7 >> 3)


@cfunc
@inline
@nogil
def lean(beyond: i32, activity: i32) -> i32:
    """0 to 31: which side of a threshold a guess lies on, and how far, measured against the activity."""
    return clamp(log_steps(magnitude(2 * beyond - 1), 1) - activity + 8, 0, 15) + 16 * (beyond > 0)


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
    smooth = lean(guesses.smooth[axis] - threshold, pixel.activity)
    gradient = lean(guesses.gradient[axis] - threshold, pixel.activity)
    sides = 3 * side(pixel.west, low, fork, high) + side(pixel.north, low, fork, high)
    name = cast(u64, fork) << 16
    decision.count = 0
    add_trained(decision, weights, FORK_FIRST + ((axis > 0) * 16 + min(pixel.activity * 3 >> 2, 15)) * 32 + smooth)
    add_hashed(decision, weights, FORK_NEAR, name | sides)
    add_hashed(decision, weights, FORK_LEAN, name | gradient >> 2)
    sides = 9 * sides + 3 * side(pixel.north_east, low, fork, high) + side(pixel.north_west, low, fork, high)
    if tile.matching:
        copied = lean(guesses.copied[axis] - threshold, pixel.activity)
        add_trained(
            decision, weights, FORK_SECOND + ((copied >> 1) * 16 + (gradient >> 1)) * 4 + (pixel.match.misfit >> 1)
        )
        sides = 3 * sides + side(pixel.match.index, low, fork, high)
        add_trained(decision, weights, FORK_SIDES + sides * 4 + min(pixel.activity >> 2, 3))
        unused = 4 * share_class(tile.unused[2 * fork], fork - low) + share_class(
            tile.unused[2 * fork + 1], high - fork
        )
        add_trained(decision, weights, FORK_UNUSED + 16 * unused + min(log_steps(high - low, 1) - 2, 15))
        add_hashed(decision, weights, FORK_WEST, name | pixel.west)
        add_hashed(decision, weights, FORK_NORTH, name | pixel.north)
    else:
        add_trained(decision, weights, FORK_SIDES + sides * 8 + (gradient >> 2))


@cfunc
@inline
@nogil
def forced_side(guesses: Ref[Guesses], low: i32, fork: i32, high: i32) -> i32:
    """1 or 0 if one side of the fork is a single refused leaf; else NONE."""
    if fork - low == 1 and is_listed(guesses, low):
        return 1
    return 0 if high - fork == 1 and is_listed(guesses, fork) else NONE


@cfunc
@inline
@nogil
def code_escape(coder: Ref[RangeCoder], tile: Ref[Tile], pixel: Ref[Pixel], guesses: Ref[Guesses], index: i32) -> i32:
    decision = declare(Decision)
    prepare_escape(tile, pixel, guesses)
    low: i32 = 0
    high, fork = tile.entries, tile.forks[0].right
    last: i32 = 0
    while fork:
        right: i32 = forced_side(guesses, low, fork, high)
        if right == NONE:
            fork_decision(tile, pixel, guesses, low, fork, high, address(decision))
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


@cfunc
@inline
@nogil
def code_modelled(coder: Ref[RangeCoder], tile: Ref[Tile], pixel: Ref[Pixel], guesses: Ref[Guesses], index: i32) -> i32:
    decision = declare(Decision)
    for turn in range(0 if tile.matching else 1, CANDIDATES if tile.matching else 5):
        trial = candidate(tile, pixel, turn)
        if trial == NONE or is_listed(guesses, trial):
            continue
        if guesses.count == tile.entries - 1:
            return trial
        flag_decision(tile, pixel, guesses, guesses.count, trial, address(decision))
        if decide(coder, address(decision), index == trial):
            return trial
        guesses.listed[guesses.count] = trial
        guesses.count += 1
    index = code_escape(coder, tile, pixel, guesses, index)
    if tile.matching:
        successor_of(tile, pixel)[0] = index
    return index


@cfunc
@inline
@nogil
def begin_pixel(tile: Ref[Tile], pixel: Ref[Pixel], guesses: Ref[Guesses], after_run: bint) -> void:
    """`pixel.around` is filled in. After a broken run, the pixel is not the run's index."""
    guesses.listed[0] = tile.west >> 48
    guesses.count = after_run
    if tile.matching:
        find_match(tile, address(pixel.around), address(pixel.match))


@cfunc
@inline
@nogil
def is_gated(tile: Ref[Tile], pixel: Ref[Pixel], guesses: Ref[Guesses]) -> bint:
    return tile.matching and not guesses.count and pixel.match.gate[0] >= tile.sure


@cfunc
@inline
@nogil
def code_pixel(coder: Ref[RangeCoder], tile: Ref[Tile], pixel: Ref[Pixel], guesses: Ref[Guesses], index: i32) -> void:
    match = address(pixel.match)
    gated = is_gated(tile, pixel, guesses)
    if gated and code_bit(coder, match.gate[0], index == match.index):
        index = match.index
    else:
        if gated:
            guesses.listed[0] = match.index
            guesses.count = 1
        size_up(tile, pixel, guesses)
        index = code_modelled(coder, tile, pixel, guesses, index)
    if tile.matching:
        learn_match(tile, match, index == match.index)
    put_index(tile, index)
