"""One pixel's index: a flag for each candidate, and if none is right an escape down the tree."""

from typing import Annotated, Final

from cython import cfunc, inline, nogil

from pillow_nncodec.cpn.main.decision import Decision, add_hashed, add_trained, decide, hashed
from pillow_nncodec.cpn.main.layout import (
    FLAG_COLOUR,
    FLAG_CONTEXT,
    FLAG_EARLIER,
    FLAG_ENTRY,
    FLAG_MATCH,
    FLAG_SHAPE,
    FORK_GUESSES,
    FORK_LEAN,
    FORK_NEAR,
    FORK_PATTERN,
    FORK_UNUSED,
    FORK_WEST,
)
from pillow_nncodec.cpn.main.matching import Match, find_match, learn_match
from pillow_nncodec.cpn.main.neighbours import Around, shape_of
from pillow_nncodec.cpn.main.state import Tile, put_index
from pillow_nncodec.entropy.range_coder import RangeCoder, code_bit
from pillow_nncodec.native.arithmetic import clamp, log_steps, magnitude
from pillow_nncodec.native.c import Ptr, Ref, Struct, address, bint, cast, declare, i32, isize, u16, u32, u64, void

NONE: Final = -1
TURNS: Final = 5

# Parts of a shape. Each keeps bits 4 and 5, which hold the candidate's rank.
ADJACENT: Final[u64] = 0x0100000202020030
CLOSE: Final[u64] = 0x0101060606060230
WIDE: Final[u64] = 0x03070F0F0E0E0632


class Pixel(Struct):
    """What is known before a pixel is coded."""

    around: Around
    match: Match
    west: i32
    north: i32
    north_west: i32
    north_east: i32
    after_run: i32  # a run broke here, so the pixel is not W
    offered: Annotated[Ptr[i32], TURNS]
    candidates: Annotated[Ptr[i32], TURNS]  # the same without repeats
    count: i32
    level: i32  # the one expected
    activity: i32  # in half octaves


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
def successor_of(tile: Ref[Tile], pixel: Ref[Pixel]) -> Ptr[u16]:
    return tile.successors + hashed(cast(u64, pixel.west) << 16 | pixel.north, tile.weights.hash_bits)


@cfunc
@inline
@nogil
def is_listed(pixel: Ref[Pixel], index: i32) -> bint:
    found: bint = False
    for turn in range(TURNS):
        found |= pixel.offered[turn] == index
    return found


@cfunc
@inline
@nogil
def offer(pixel: Ref[Pixel], turn: i32, index: i32) -> void:
    """List `index` unless it was offered before. Without branches: they could not be predicted."""
    is_new: i32 = 1
    for earlier in range(turn):
        is_new &= pixel.offered[earlier] != index
    pixel.offered[turn] = pixel.candidates[pixel.count] = index
    pixel.count += is_new


@cfunc
@inline
@nogil
def list_candidates(tile: Ref[Tile], pixel: Ref[Pixel]) -> void:
    """If an index is already refused, it comes first: the run's, which is W, or the gated match's."""
    first = pixel.west
    likely: bint = tile.matching and pixel.match.gate[0] >= 32768
    pixel.count = 0
    offer(pixel, 0, pixel.match.index if likely and not pixel.after_run else first)
    offer(pixel, 1, pixel.match.index if likely and pixel.after_run else first)
    offer(pixel, 2, pixel.north)
    offer(pixel, 3, pixel.north_east)
    if tile.matching:
        first = tile.plane[tile.at - tile.back] if tile.back else successor_of(tile, pixel)[0]
    offer(pixel, 4, first)


@cfunc
@inline
@nogil
def size_up(tile: Ref[Tile], pixel: Ref[Pixel]) -> void:
    above = tile.plane + tile.at - tile.stride
    pixel.west, pixel.north_west, pixel.north, pixel.north_east = tile.plane[tile.at - 1], above[-1], above[0], above[1]
    w, n, nw = tile.levels[pixel.west], tile.levels[pixel.north], tile.levels[pixel.north_west]
    pixel.level = clamp(w + n - nw, min(w, n), max(w, n))
    activity = magnitude(w - nw) + magnitude(n - nw) + magnitude(n - tile.levels[pixel.north_east])
    pixel.activity = log_steps(activity + 8, 1) - 6
    list_candidates(tile, pixel)


@cfunc
@inline
@nogil
def flag_decision(tile: Ref[Tile], pixel: Ref[Pixel], rank: i32, index: i32, decision: Ref[Decision]) -> void:
    """Is the pixel `index`, now that `rank` others have been refused?"""
    weights = address(tile.weights)
    rank = min(rank, 3)
    shape = shape_of(address(pixel.around), index) | rank << 4
    distance = magnitude(tile.levels[index] - pixel.level)
    remoteness = clamp(log_steps(distance + 2, 1) - pixel.activity + 5, 1, 15) if distance else 0
    matched: i32 = tile.matching and index == pixel.match.index
    decision.count = 0
    add_trained(decision, weights, FLAG_SHAPE + hashed(shape & CLOSE, 13))
    add_trained(
        decision,
        weights,
        FLAG_COLOUR + ((matched * 4 + rank) * 16 + min(pixel.activity * 3 >> 2, 15)) * 16 + remoteness,
    )
    add_hashed(decision, weights, FLAG_ENTRY, shape & ADJACENT | cast(u64, index) << 36)
    pair = cast(u64, index) << 32 | cast(u64, pixel.west) << 16 | pixel.north
    add_hashed(decision, weights, FLAG_CONTEXT, pair if not tile.matching and tile.smooth else shape & WIDE)
    if not tile.matching:
        return
    match = address(pixel.match)
    context: i32 = ((matched * 8 + match.misfit) * 4 + min(match.trust, 3)) * 2 + (rank > 0)
    add_trained(
        decision, weights, FLAG_MATCH + 32 * context + 16 * (index == pixel.west) + cross_of(tile, tile.offset, index)
    )
    if tile.back:
        earlier = tile.plane + tile.at - tile.back
        context = (earlier[-1] == pixel.west) + 2 * (earlier[-tile.stride] == pixel.north) + 4 * (rank > 0)
        step = (
            min(log_steps(magnitude(tile.levels[index] - tile.levels[earlier[0]]) + 2, 0), 7)
            if earlier[0] != index
            else 0
        )
        add_trained(decision, weights, FLAG_EARLIER + (context * 8 + step) * 16 + cross_of(tile, tile.back, index))


@cfunc
@inline
@nogil
def cross_of(tile: Ref[Tile], offset: isize, index: i32) -> i32:
    """Which of the four pixels beside the one `offset` back equal `index`."""
    at = tile.plane + tile.at - offset
    behind: i32 = (at[-1] == index) + 2 * (at[-tile.stride] == index)
    ahead: i32 = (at[1] == index) + 2 * (at[tile.stride] == index)
    return behind + (4 * ahead if offset > tile.stride else 0)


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


@cfunc
@inline
@nogil
def code_modelled(coder: Ref[RangeCoder], tile: Ref[Tile], pixel: Ref[Pixel], refused: i32, index: i32) -> i32:
    decision = declare(Decision)
    size_up(tile, pixel)
    for rank in range(refused, pixel.count):
        candidate = pixel.candidates[rank]
        if rank == tile.entries - 1:
            return candidate
        flag_decision(tile, pixel, rank, candidate, address(decision))
        if decide(coder, address(decision), index == candidate):
            return candidate
    index = code_escape(coder, tile, pixel, index)
    if tile.matching:
        successor_of(tile, pixel)[0] = index
    return index


@cfunc
@inline
@nogil
def begin_pixel(tile: Ref[Tile], pixel: Ref[Pixel], after_run: bint) -> void:
    """`pixel.around` is filled in."""
    pixel.after_run = after_run
    if tile.matching:
        find_match(tile, address(pixel.around), address(pixel.match))


@cfunc
@inline
@nogil
def is_gated(tile: Ref[Tile], pixel: Ref[Pixel]) -> bint:
    return tile.matching and not pixel.after_run and pixel.match.gate[0] >= tile.sure


@cfunc
@inline
@nogil
def code_pixel(coder: Ref[RangeCoder], tile: Ref[Tile], pixel: Ref[Pixel], index: i32) -> void:
    match = address(pixel.match)
    gated = is_gated(tile, pixel)
    if gated and code_bit(coder, match.gate[0], index == match.index):
        index = match.index
    else:
        index = code_modelled(coder, tile, pixel, gated or pixel.after_run, index)
    if tile.matching:
        learn_match(tile, match, index == match.index)
    put_index(tile, index)
