"""Rows that repeat, and runs of one index under a flat stretch of the row above."""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.cpn.main.layout import AMOUNT_CONTEXTS, MARGIN, ROW_REPEAT, RUN_FORETOLD, RUN_LENGTH, RUN_WHOLE, TAG
from pillow_nncodec.cpn.main.model.decision import Subject, code_amount, decide_in
from pillow_nncodec.cpn.main.model.neighbours import LANES, Around, stretch_of
from pillow_nncodec.cpn.main.model.state import Tile
from pillow_nncodec.entropy.range_coder import RangeCoder
from pillow_nncodec.native.arithmetic import log_steps
from pillow_nncodec.native.c import Ptr, Ref, address, bint, cast, declare, i32, isize, memcmp, memcpy, u16, u64, void

WHOLE: Final = 0
WHOLE_UNFORETOLD: Final = 1
BROKEN: Final = 2
BROKEN_AS_FORETOLD: Final = 3


@cfunc
@inline
@nogil
def put_eight(tile: Ref[Tile], at: isize, index: u16) -> void:
    indices: u64 = index * cast(u64, 0x0001000100010001)
    tags = (index & TAG) * LANES
    memcpy(tile.plane + at, address(indices), 8)
    memcpy(tile.plane + at + 4, address(indices), 8)
    memcpy(tile.tags + at, address(tags), 8)


@cfunc
@inline
@nogil
def begin_row(coder: Ref[RangeCoder], tile: Ref[Tile], wanted: Ptr[u16]) -> void:
    """Code whether the row is the previous frame's or the one above. If so, it is done."""
    row = tile.plane + tile.at
    tile.west = (row[-tile.stride] & TAG) * LANES
    put_eight(tile, tile.at - MARGIN, row[-tile.stride])
    tile.x = 0
    subject = declare(Subject)
    subject.place, subject.history = tile.repeats & 255, tile.repeats & 0xFFFF
    for kind in range(2 if tile.back else 1, 0, -1):
        offset = tile.back if kind == 2 else tile.stride
        source = row - offset
        same: bint = not coder.decoding and memcmp(wanted, source, 2 * tile.width) == 0
        trained = ROW_REPEAT + 16 * (kind - 1) + (tile.repeats & 15)
        if decide_in(coder, address(tile.weights), address(subject), trained, 253 + kind, same):
            memcpy(row, source, 2 * tile.width)
            memcpy(tile.tags + tile.at, tile.tags + tile.at - offset, tile.width)
            tile.x = tile.width
            tile.at += tile.width
            tile.repeats = tile.repeats << 2 | kind
            return
    tile.repeats <<= 2


@cfunc
@inline
@nogil
def end_row(tile: Ref[Tile]) -> void:
    put_eight(tile, tile.at, tile.plane[tile.at - 1])
    tile.at += 2 * MARGIN


@cfunc
@inline
@nogil
def run_span(tile: Ref[Tile], around: Ref[Around]) -> i32:
    """How far a run from here could go, or 0 unless the nine nearest neighbours are equal."""
    tag = around.west >> 56
    word = tag * LANES
    if (around.west ^ word) >> 48 | (around.first ^ word) >> 16 << 32 | (around.second ^ word) >> 16 << 40:
        return 0
    return stretch_of(tile.plane + tile.at - tile.stride + 2, tile.plane[tile.at - 1], tile.width - tile.x)


@cfunc
@inline
@nogil
def foretell(tile: Ref[Tile], span: i32) -> i32:
    """Where the source's run ends, or `span` if it does not."""
    reach: i32 = min(span, tile.offset)
    length = stretch_of(tile.plane + tile.at - tile.offset, tile.plane[tile.at - 1], reach)
    return length if length < reach else span


@cfunc
@inline
@nogil
def code_run(coder: Ref[RangeCoder], tile: Ref[Tile], span: i32, length: i32) -> bint:
    """Code a run of `length` out of `span` pixels. Return whether it broke off early."""
    weights = address(tile.weights)
    subject = declare(Subject)
    foretold = foretell(tile, span) if tile.matching else span
    confidence: i32 = (tile.hits & 15 == 15) + (tile.hits & 0xFFFF == 0xFFFF) + (~tile.hits == 0)
    size = min(log_steps(span, 1), 15)
    context: i32 = (tile.breaks & 15) * 4 + confidence
    outcome: i32 = WHOLE
    if foretold < span:
        subject.place = tile.x + foretold
        subject.history = tile.trust[tile.at - tile.offset + foretold] << 6 | size << 2 | confidence
        trained = RUN_FORETOLD + 16 * context + min(log_steps(foretold + 1, 1), 15)
        if decide_in(coder, weights, address(subject), trained, 253, length == foretold):
            length, outcome = foretold, BROKEN_AS_FORETOLD
        else:
            context, outcome = 64 + (tile.breaks & 15), WHOLE_UNFORETOLD
    if outcome != BROKEN_AS_FORETOLD:
        before = tile.west >> 32 << 8 | tile.tags[tile.at - tile.stride - 2]
        subject.place, subject.history = cast(u64, span) << 24 | tile.x, before << 5 | size << 1 | outcome
        if decide_in(coder, weights, address(subject), RUN_WHOLE + 16 * context + size, 252, length == span):
            length = span
        else:
            subject.place, subject.history, outcome = tile.x, before, BROKEN
            length = code_amount(
                coder, weights, address(subject), RUN_LENGTH + size * AMOUNT_CONTEXTS, span - 1, length
            )
    tile.breaks = tile.breaks << 2 | outcome
    if outcome in (WHOLE_UNFORETOLD, BROKEN):
        tile.hits <<= 1
    fill_run(tile, tile.plane[tile.at - 1], length)
    return length < span


@cfunc
@inline
@nogil
def fill_run(tile: Ref[Tile], index: u16, length: i32) -> void:
    """Writes up to seven pixels too many. They are written again before anything depends on them."""
    for at in range(tile.at, tile.at + length, 8):
        put_eight(tile, at, index)
    tile.at += length
    tile.x += length
    kept: u64 = ~cast(u64, 0) >> 8 * min(length, 7)
    tile.west = tile.west >> 8 * min(length, 7) | (index & TAG) * LANES & ~kept
