"""The inside of regions: stretches of a row that one decision covers (L10, L11)."""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.cpn.main.coding.golomb import code_golomb, decide_in
from pillow_nncodec.cpn.main.coding.groups import GOLOMB_CONTEXTS
from pillow_nncodec.cpn.main.coding.neighbours import LANES, eight
from pillow_nncodec.cpn.main.labels.contexts import SPAN_LENGTH, SPAN_STEP, SPAN_WHOLE
from pillow_nncodec.cpn.main.labels.volume import RIGHT_MARGIN, Rows, Volume
from pillow_nncodec.cpn.main.work import BREAK_WORK, LABEL_FLAG_WORK, SPAN_SHIFT
from pillow_nncodec.entropy.range_coder import RangeCoder
from pillow_nncodec.native.arithmetic import bit_length
from pillow_nncodec.native.c import Ptr, Ref, address, bint, cast, i32, isize, u8, u32, u64, void

INNER_SPAN: Final = 8  # L8: the middle of one this long is well inside its region


@cfunc
@nogil
def mark_busy(busy: Ptr[u8], north: Ptr[u32], above: Ptr[u32], level: Ptr[u32], below: Ptr[u32], width: isize) -> void:
    """L10: the columns near an edge in the row above, or where the slice before turns to another label than N.

    the slice before     this slice
         above            = N = =
         level              X
         below
    """
    for x in range(width):
        near: u32 = north[x]
        edge: bint = (north[x - 1] != near) | (north[x + 1] != near) | (north[x + 2] != near)
        busy[x] = edge | (level[x] != above[x]) & (level[x] != near) | (below[x] != level[x]) & (below[x] != near)


@cfunc
@inline
@nogil
def span_from(busy: Ptr[u8]) -> i32:
    """How far it is to a busy column."""
    span: i32 = 0
    while not (marks := eight(busy + span)):
        span += 8
    before_first: u64 = (marks - 1) & ~marks & LANES
    return span + (before_first * LANES >> 56)


@cfunc
@inline
@nogil
def code_span(coder: Ref[RangeCoder], volume: Ref[Volume], rows: Ref[Rows], x: isize, span: i32, length: i32) -> i32:
    """L11, L8: `length` voxels out of `span` are W."""
    west, weights = rows.here[x - 1], address(volume.weights)
    size = bit_length(span)
    ends: i32 = (rows.before[x] == west) | (rows.before[x + span - 1] == west) << 1 | (rows.north[x - 2] == west) << 2
    direct: i32 = SPAN_WHOLE + 2 * size + (rows.before_far_south[x + (span >> 1)] == west)
    under = rows.before[x + (span >> 1)]
    is_inside: bint = (span >= INNER_SPAN) & (west != 0) & (under != 0)
    volume.counterparts[west] = under if is_inside else volume.counterparts[west]
    volume.work += LABEL_FLAG_WORK
    if decide_in(coder, weights, cast(u64, west) << 3 | ends, direct, SPAN_STEP, length == span):
        length = span
    else:
        volume.work += BREAK_WORK * size + (span >> SPAN_SHIFT)
        key: u64 = ends & 1 | (x == 0) << 1
        length = code_golomb(coder, weights, key, SPAN_LENGTH + size * GOLOMB_CONTEXTS, span - 1, length)
    for at in range(x, x + length, RIGHT_MARGIN):  # too far, but those places are written again in time
        for lane in range(RIGHT_MARGIN):
            rows.here[at + lane] = west
    return length
