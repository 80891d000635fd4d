"""Rows that repeat, and runs of one index under a flat stretch of the row above."""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.cpn.main.decision import AMOUNT_CONTEXTS, code_amount, decide_in
from pillow_nncodec.cpn.main.layout import MARGIN, ROW_REPEAT, RUN_FORETOLD, RUN_LENGTH, RUN_WHOLE
from pillow_nncodec.cpn.main.neighbours import LANES, Around, stretch_of
from pillow_nncodec.cpn.main.state import Tile
from pillow_nncodec.entropy.range_coder import RangeCoder
from pillow_nncodec.native.arithmetic import log_steps
from pillow_nncodec.native.c import NULL, Ptr, Ref, address, bint, cast, i32, memcmp, memcpy, u16, u64, void

WHOLE: Final = 0
WHOLE_UNFORETOLD: Final = 1
BROKEN: Final = 2
BROKEN_AS_FORETOLD: Final = 3


@cfunc
@inline
@nogil
def begin_row(coder: Ref[RangeCoder], tile: Ref[Tile], wanted: Ptr[u16]) -> void:
    """Code whether the row is the previous frame's or the one above. If so, it is done."""
    row = tile.plane + tile.at
    for column in range(-MARGIN, 0):
        row[column] = row[-tile.stride]
    tile.west = row[-1] * LANES
    tile.x = 0
    for kind in range(2 if tile.back else 1, 0, -1):
        source = row - (tile.back if kind == 2 else tile.stride)
        same: bint = not coder.decoding and wanted != NULL and memcmp(wanted, source, 2 * tile.width) == 0
        recent: u64 = tile.repeats & 0xFFFF
        trained = ROW_REPEAT + 32 * (kind - 1) + (recent & 15)
        if decide_in(
            coder,
            address(tile.weights),
            trained,
            (recent & 255) << 10 | kind << 8 | 254,
            recent << 10 | kind << 8 | 254,
            same,
        ):
            memcpy(row, source, 2 * tile.width)
            tile.x = tile.width
            tile.at += tile.width
            tile.repeats = tile.repeats << 2 | kind
            return
    tile.repeats <<= 2


@cfunc
@inline
@nogil
def end_row(tile: Ref[Tile]) -> void:
    for column in range(MARGIN):
        tile.plane[tile.at + column] = tile.plane[tile.at - 1]
    tile.at += 2 * MARGIN


@cfunc
@inline
@nogil
def run_span(tile: Ref[Tile], around: Ref[Around]) -> i32:
    """How far a run from here could go, or 0 unless the nine nearest neighbours are equal."""
    word = (around.w >> 48) * LANES
    if (around.w ^ word | around.a ^ word | around.c ^ word) >> 32 | (around.b ^ word) << 32 | (around.d ^ word) << 48:
        return 0
    return stretch_of(tile.plane + tile.at - tile.stride + 2, around.w >> 48, tile.width - tile.x)


@cfunc
@inline
@nogil
def code_run(coder: Ref[RangeCoder], tile: Ref[Tile], span: i32, length: i32) -> bint:
    """Code a run of `length` out of `span` pixels. Return whether it broke off early."""
    weights = address(tile.weights)
    index: i32 = tile.west >> 48
    foretold = span
    confidence: i32 = 0
    if tile.matching:
        reach = min(span, tile.offset)
        foretold = stretch_of(tile.plane + tile.at - tile.offset, index, reach)
        if foretold == reach:
            foretold = span
        confidence = (tile.hits & 15 == 15) + (tile.hits & 0xFFFF == 0xFFFF) + (tile.hits == -1)
    size = min(log_steps(span, 1), 15)
    context = ((tile.breaks & 15) * 4 + confidence) * 16
    end: u64 = tile.x + span
    before = (
        tile.plane[tile.at - 3] + (cast(u64, tile.plane[tile.at - tile.stride - 2]) << 16) + (cast(u64, index) << 32)
    )
    outcome: i32 = WHOLE
    if foretold < span:
        context += min(log_steps(foretold + 1, 1), 15)
        trust: u64 = min(tile.trust[tile.at - tile.offset + foretold], 7)
        if decide_in(
            coder,
            weights,
            RUN_FORETOLD + context,
            cast(u64, tile.x + foretold) << 8 | 253,
            ((trust * 16 + size) * 4 + confidence) << 8 | 253,
            length == foretold,
        ):
            length, outcome = foretold, BROKEN_AS_FORETOLD
        else:
            outcome = WHOLE_UNFORETOLD
            context = 64 * (tile.breaks & 15)
    if outcome != BROKEN_AS_FORETOLD:
        if decide_in(
            coder,
            weights,
            RUN_WHOLE + context + size,
            (end << 24 | tile.x) << 8 | 252,
            (before * 16 + size) << 9 | outcome << 8 | 252,
            length == span,
        ):
            length = span
        else:
            outcome = BROKEN
            length = code_amount(coder, weights, RUN_LENGTH + size * AMOUNT_CONTEXTS, tile.x, before, span - 1, length)
    tile.breaks = tile.breaks << 2 | outcome
    if outcome in (WHOLE_UNFORETOLD, BROKEN):
        tile.hits <<= 1
    run = tile.plane + tile.at
    for column in range(length):
        run[column] = index
    tile.at += length
    tile.x += length
    tile.west = index * LANES if length > 1 else tile.west >> 16 * length | index * LANES << 32
    return length < span
