"""The inside of regions: stretches of a row that one decision covers (L10, L11)."""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.cpn.main.coding.golomb import code_golomb, decide_in
from pillow_nncodec.cpn.main.coding.groups import GOLOMB_CONTEXTS
from pillow_nncodec.cpn.main.coding.neighbours import eight
from pillow_nncodec.cpn.main.labels.contexts import LAST_SPAN, SPAN_LENGTH, SPAN_STEP
from pillow_nncodec.cpn.main.labels.flags import code_label_flag
from pillow_nncodec.cpn.main.labels.patterns import outer_pattern
from pillow_nncodec.cpn.main.labels.volume import RIGHT_MARGIN, Rows, Volume
from pillow_nncodec.cpn.main.work import BREAK_WORK, LABEL_FLAG_WORK, SPAN_SHIFT
from pillow_nncodec.entropy.range_coder import RangeCoder
from pillow_nncodec.native.arithmetic import bit_length
from pillow_nncodec.native.c import Ptr, Ref, address, bint, i32, isize, u8, u32, u64, void
from pillow_nncodec.native.simd import (
    Vector,
    and_bits,
    equal32,
    load_halves,
    or_bits,
    pack16,
    sign_bits16,
    splat32,
    store_vector,
    trailing_zeros,
)

INNER_SPAN: Final = 8  # L8: the middle of one this long is well inside its region
SPAN_RANK: Final = 4  # no voxel's flag has it: a broken one is not asked about W
SPAN_VIEW: Final[u64] = 0x0033_0000_1F1F  # bits 0 to 4, 8 to 12, 32, 33, 36 and 37: where an early end would be


@cfunc
@inline
@nogil
def spaced(row: Ptr[u32]) -> Vector:
    return load_halves(row, row + 8)


@cfunc
@inline
@nogil
def quiet_columns(north: Ptr[u32], above: Ptr[u32], level: Ptr[u32]) -> Vector:
    """L10, for columns 0 to 3 and 8 to 11: the row above goes on as it was, and the slice before turns only to N.

    the slice before     this slice
         above            = N
         level              X
    """
    near, middle = spaced(north), spaced(level)
    return and_bits(equal32(spaced(north - 1), near), or_bits(equal32(middle, spaced(above)), equal32(middle, near)))


@cfunc
@nogil
def mark_busy(busy: Ptr[u8], north: Ptr[u32], above: Ptr[u32], level: Ptr[u32], width: isize) -> void:
    """L10. The column after the last counts as busy, so that every span ends."""
    for x in range(0, width, 16):
        first = quiet_columns(north + x, above + x, level + x)
        second = quiet_columns(north + x + 4, above + x + 4, level + x + 4)
        marks = ~sign_bits16(pack16(first, second))
        busy[x >> 3], busy[(x >> 3) + 1] = marks, marks >> 8
    busy[width >> 3] |= 1 << (width & 7)


@cfunc
@inline
@nogil
def span_from(busy: Ptr[u8], x: isize) -> i32:
    """How far it is to a busy column."""
    at = x
    while not (marks := eight(busy + (at >> 3)) >> (at & 7)):
        at += 56
    return at - x + trailing_zeros(marks)


@cfunc
@inline
@nogil
def code_span(coder: Ref[RangeCoder], volume: Ref[Volume], rows: Ref[Rows], x: isize, span: i32, length: i32) -> i32:
    """L11, L8: `length` voxels out of `span` are W."""
    west, weights = rows.here[x - 1], address(volume.weights)
    size = bit_length(span)
    end, under = x + span, rows.before[x + (span >> 1)]
    if span >= INNER_SPAN:
        volume.counterparts[west] = under if (west != 0) & (under != 0) else volume.counterparts[west]
    pattern = outer_pattern(rows, end - 1, west, volume.counterparts)
    view = pattern & SPAN_VIEW
    is_whole: bint = length == span
    if end == volume.width:  # no edge is near, so two weights do as well as five
        volume.work += LABEL_FLAG_WORK
        is_whole = decide_in(coder, weights, view, LAST_SPAN + 2 * size + (west == 0), SPAN_STEP, is_whole)
    else:
        is_whole = code_label_flag(coder, volume, pattern, west, SPAN_RANK, rows.north[end], is_whole)
    if is_whole:
        length = span
    else:
        volume.work += BREAK_WORK * size + (span >> SPAN_SHIFT)
        first = SPAN_LENGTH + size * GOLOMB_CONTEXTS
        length = span - 1 - code_golomb(coder, weights, view, first, span - 1, span - 1 - length)
    here, same = rows.here, splat32(west)
    for at in range(x, x + length, RIGHT_MARGIN):  # too far, but those places are written again in time
        for part in range(0, RIGHT_MARGIN, 8):
            store_vector(here + at + part, same)
    return length
