"""Runs of one index under a flat stretch of the row above (N21 to N23)."""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.cpn.main.coding.golomb import code_golomb, decide_in
from pillow_nncodec.cpn.main.coding.groups import GOLOMB_CONTEXTS, RUN_LENGTH, RUN_PREDICTED, RUN_WHOLE
from pillow_nncodec.cpn.main.coding.neighbours import LANES, Neighbours, load_neighbours, pattern_of, stretch_of
from pillow_nncodec.cpn.main.coding.octaves import half_octaves
from pillow_nncodec.cpn.main.coding.plane import MARGIN, TAG
from pillow_nncodec.cpn.main.coding.rows import fill_places
from pillow_nncodec.cpn.main.coding.state import Tile
from pillow_nncodec.cpn.main.layout import MATCHING
from pillow_nncodec.cpn.main.work import RUN_WORK, SPAN_SHIFT
from pillow_nncodec.entropy.range_coder import RangeCoder
from pillow_nncodec.native.c import Ref, address, cast, i32, u16, u64, void

# N23: how a run ended.
WHOLE: Final = 0
WHOLE_UNPREDICTED: Final = 1
BROKEN: Final = 2
BROKEN_AS_PREDICTED: Final = 3

# The steps of `decide_in`. Those of a Golomb number are lower.
WHOLE_STEP: Final = 252
PREDICTED_STEP: Final = 253

FILL: Final = 2 * MARGIN  # places written at a time


@cfunc
@inline
@nogil
def next_span(tile: Ref[Tile], neighbours: Ref[Neighbours]) -> i32:
    """N21: fill in `neighbours`. Return how far a run from here could go, or 0 if a single pixel comes next.

    = = = = = = = .     five equal tags start a run, and its span is measured from NEE
    = X
    """
    load_neighbours(neighbours, tile.tags + tile.at, tile.stride, tile.west)
    if tile.broken or (neighbours.first ^ (neighbours.west >> 56) * LANES) >> 16 << 32:
        return 0
    return stretch_of(tile.plane + tile.at - tile.stride + 2, tile.plane[tile.at - 1], tile.width - tile.x)


@cfunc
@inline
@nogil
def predict_run(tile: Ref[Tile], span: i32) -> i32:
    """N22: where the source's run ends, or `span` if it does not."""
    most: i32 = min(span, tile.offset)
    length = stretch_of(tile.plane + tile.at - tile.offset, tile.plane[tile.at - 1], most)
    return length if length < most else span


@cfunc
@inline
@nogil
def code_run(coder: Ref[RangeCoder], tile: Ref[Tile], neighbours: Ref[Neighbours], span: i32, length: i32) -> void:
    """N22, N23: a run of `length` out of `span` pixels. `confidence` counts the last 4, 16 and 32 matches all right."""
    weights, west = address(tile.weights), tile.plane[tile.at - 1]
    tile.work += RUN_WORK + (span >> SPAN_SHIFT)
    size = half_octaves(min(span, 255))
    context: i32 = (tile.breaks & 15) * 4
    outcome: i32 = WHOLE
    if tile.method == MATCHING:
        confidence: i32 = (tile.hits & 15 == 15) + (tile.hits & 0xFFFF == 0xFFFF) + (~tile.hits == 0)
        context += confidence
        predicted = predict_run(tile, span)
        if predicted < span:
            key: u64 = tile.trust[tile.at - tile.offset + predicted] << 6 | size << 2 | confidence
            trained = RUN_PREDICTED + 16 * context + half_octaves(min(predicted + 1, 255))
            if decide_in(coder, weights, key, trained, PREDICTED_STEP, length == predicted):
                length, outcome = predicted, BROKEN_AS_PREDICTED
            else:
                context, outcome = 64 + (tile.breaks & 15), WHOLE_UNPREDICTED
    if outcome != BROKEN_AS_PREDICTED:
        pattern = pattern_of(neighbours, west)
        key = pattern | outcome << 12 | size << 4
        if decide_in(coder, weights, key, RUN_WHOLE + 16 * context + size, WHOLE_STEP, length == span):
            length = span
        else:
            outcome = BROKEN
            trained = RUN_LENGTH + size * GOLOMB_CONTEXTS
            length = code_golomb(coder, weights, pattern, trained, span - 1, length)
    tile.breaks = tile.breaks << 2 | outcome
    if outcome in (WHOLE_UNPREDICTED, BROKEN):
        tile.hits <<= 1
    fill_run(tile, west, length)
    tile.broken = length < span


@cfunc
@inline
@nogil
def fill_run(tile: Ref[Tile], index: u16, length: i32) -> void:
    """Writes too far, at most to the end of the next row's left margin. Those places are written again in time."""
    fill_places(tile, tile.at, index, FILL)
    for at in range(tile.at + FILL, tile.at + length, FILL):
        fill_places(tile, at, index, FILL)
    tile.at += length
    tile.x += length
    kept: u64 = ~cast(u64, 0) >> 8 * min(length, 7)
    tile.west = tile.west >> 8 * min(length, 7) | (index & TAG) * LANES & ~kept
