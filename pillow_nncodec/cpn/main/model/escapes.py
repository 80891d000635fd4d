"""An index that was no candidate, coded as a way down the tree."""

from typing import Annotated, Final

from cython import cfunc, inline, nogil

from pillow_nncodec.cpn.main.hashing import hashed
from pillow_nncodec.cpn.main.layout import BRANCHES, LEAN_PANELS, MATCHING, NORTH_PANELS, WEST_PANELS
from pillow_nncodec.cpn.main.model.candidates import TURNS, Pixel
from pillow_nncodec.cpn.main.model.decision import LOGIT_LIMIT, NEVER, chance_of
from pillow_nncodec.cpn.main.model.panels import Panel, high_half, learn_panel, shrink_for
from pillow_nncodec.cpn.main.model.state import Tile
from pillow_nncodec.cpn.main.tables.tree import Node, root_of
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
    u16,
    u64,
    void,
)

SUMMED: Final = 5  # panels whose means count as they are
FULL_LEAN: Final = 16384
RULED_OUT: Final = 4096  # more than any logit


class Hints(Struct):
    """Points near which the pixel's colour is expected."""

    near: Annotated[Ptr[i16], 24]  # those of W, WW, NW, N, NN and NE
    guess: Annotated[Ptr[i16], 4]
    reach: i16  # a guess this far from a threshold has a full lean
    gain: i16


class Forks(Struct):
    """What the model expects at each fork of one node."""

    panels: Annotated[Ptr[Ptr[Panel]], SUMMED]
    lean_panel: Ptr[Panel]  # its means count in proportion to the leans


@cfunc
@inline
@nogil
def gather_hints(tile: Ref[Tile], pixel: Ref[Pixel], hints: Ref[Hints]) -> void:
    points, at, up = tile.points, tile.plane + tile.at, tile.stride
    near = hints.near
    memcpy(near, points + 4 * pixel.west, 8)
    memcpy(near + 4, points + 4 * at[-2], 8)
    memcpy(near + 8, points + 4 * at[-up - 1], 8)
    memcpy(near + 12, points + 4 * pixel.north, 8)
    memcpy(near + 16, points + 4 * at[-2 * up], 8)
    memcpy(near + 20, points + 4 * at[1 - up], 8)
    source = at - (tile.back or tile.offset)
    for axis in range(4):
        w, nw, n, nn, ne = near[axis], near[8 + axis], near[12 + axis], near[16 + axis], near[20 + axis]
        if tile.model == MATCHING:
            moved = w - points[4 * source[-1] + axis] + n - points[4 * source[-up] + axis]
            hints.guess[axis] = points[4 * source[0] + axis] + (7 * moved >> 3)
        else:
            hints.guess[axis] = (9 * w + 8 * n - 3 * nw + 4 * ne - 2 * nn) >> 4
    hints.reach = pixel.unrest >> 2
    hints.gain = FULL_LEAN // hints.reach


@cfunc
@inline
@nogil
def cell_of(node: Ref[Node], point: Ptr[i16]) -> i32:
    """1 to 8 for the eighths of the node's extent, and 0 and 9 outside it."""
    return clamp(((point[node.axis] - node.least) * node.scale >> 13) + 1, 0, 9)


@cfunc
@inline
@nogil
def cells_of(node: Ref[Node], three: Ptr[i16]) -> i32:
    return 100 * cell_of(node, three) + 10 * cell_of(node, three + 4) + cell_of(node, three + 8)


@cfunc
@inline
@nogil
def choose_panels(tile: Ref[Tile], pixel: Ref[Pixel], hints: Ref[Hints], number: i32, forks: Ref[Forks]) -> void:
    node: Ref[Node] = address(tile.nodes[number])
    trained, bits = tile.panels.trained, tile.panels.hash_bits
    name = cast(u64, number) << 18
    expected = 0 if tile.model == MATCHING else cell_of(node, hints.guess)
    forks.panels[0] = trained + WEST_PANELS + cells_of(node, hints.near)
    forks.panels[1] = trained + NORTH_PANELS + cells_of(node, hints.near + 12)
    forks.panels[2] = tile.panels.hashed + hashed(name + 4 * expected, bits)
    forks.panels[3] = tile.panels.hashed + hashed(name + (4 * pixel.west + 1), bits)
    forks.panels[4] = tile.panels.hashed + hashed(name + (4 * pixel.north + 2), bits)
    unease = pixel.match.misfit if tile.model == MATCHING else min(pixel.activity >> 2, 3)
    room = clamp((node.size - pixel.activity + 4) >> 1, 0, 7)
    forks.lean_panel = trained + LEAN_PANELS + 16 * unease + 8 * (node.axis > 0) + room


@cfunc
@inline
@nogil
def weigh_forks(
    node: Ref[Node], pixel: Ref[Pixel], hints: Ref[Hints], forks: Ref[Forks], leans: Ptr[i16], logits: Ptr[i16]
) -> void:
    guess, reach, gain = hints.guess[node.axis], hints.reach, hints.gain
    lowest: i16 = -LOGIT_LIMIT
    for fork in range(BRANCHES):
        beyond: i16 = guess - node.thresholds[fork]
        leans[fork] = max(min(beyond, reach), cast(i16, -reach)) * gain
        total: i16 = 4 * high_half(forks.lean_panel[0].means[fork], leans[fork])
        for panel in range(SUMMED):
            total += forks.panels[panel][0].means[fork]
        last: u16 = node.last_left[fork]
        first: u16 = last + 1
        left_refused: i16 = 0
        right_refused: i16 = 0
        for turn in range(TURNS):
            left_refused |= -1 if last == cast(u16, pixel.offered[turn]) else 0
            right_refused |= -1 if first == cast(u16, pixel.offered[turn]) else 0
        logit: i16 = total >> 4
        logit += left_refused & node.lone_left[fork] & RULED_OUT
        logit -= right_refused & node.lone_right[fork] & RULED_OUT
        highest: i16 = NEVER + (node.two_sided[fork] & 2 * LOGIT_LIMIT)
        logits[fork] = min(max(logit, lowest), highest)


@cfunc
@inline
@nogil
def learn_forks(forks: Ref[Forks], leans: Ptr[i16], errors: Ptr[i16]) -> void:
    shrinks = declare(array(i16, BRANCHES))
    leaning = declare(array(i16, BRANCHES))
    for fork in range(BRANCHES):
        shrinks[fork] = shrink_for(errors[fork])
        leaning[fork] = 2 * high_half(2 * errors[fork], leans[fork])
    for panel in range(SUMMED):
        learn_panel(address(forks.panels[panel][0]), errors, shrinks)
    learn_panel(address(forks.lean_panel[0]), leaning, shrinks)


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
    hints = declare(Hints)
    forks = declare(Forks)
    leans = declare(array(i16, BRANCHES))
    logits = declare(array(i16, BRANCHES))
    errors = declare(array(i16, BRANCHES))
    gather_hints(tile, pixel, address(hints))
    branch = root_of(tile.entries)
    while branch >= 0:
        node: Ref[Node] = address(tile.nodes[branch])
        choose_panels(tile, pixel, address(hints), branch, address(forks))
        weigh_forks(node, pixel, address(hints), address(forks), leans, logits)
        memset(errors, 0, 2 * BRANCHES)
        fork: isize = 1
        for _level in range(3):
            chance = chance_of(logits[fork])
            right: i32 = code_side(coder, chance, index > node.last_left[fork])
            errors[fork] = ((right << 16) - chance + 4) >> 3
            fork = 2 * fork + right
        branch = node.branches[fork - BRANCHES]
        learn_forks(address(forks), leans, errors)
    return ~branch
