"""One row of a slice, as spans and single voxels. The same code writes and reads it."""

from cython import cfunc, inline, nogil

from pillow_nncodec.cpn.main.coding.golomb import decide_in
from pillow_nncodec.cpn.main.labels.contexts import CLOSE_PLACES, IS_RIVAL, RIVAL_STEP
from pillow_nncodec.cpn.main.labels.flags import code_label_flag
from pillow_nncodec.cpn.main.labels.patterns import label_pattern
from pillow_nncodec.cpn.main.labels.spans import code_span, mark_busy, span_from
from pillow_nncodec.cpn.main.labels.strangers import code_stranger, is_unasked
from pillow_nncodec.cpn.main.labels.volume import Rows, Volume, finish_row, start_row
from pillow_nncodec.cpn.main.work import LABEL_FLAG_WORK
from pillow_nncodec.entropy.range_coder import RangeCoder
from pillow_nncodec.native.c import Ptr, Ref, address, array, bint, cast, declare, i32, isize, u32, u64


@cfunc
@inline
@nogil
def code_other_label(
    coder: Ref[RangeCoder], volume: Ref[Volume], rows: Ref[Rows], x: isize, broken: bint, rival: u32, wanted: u32
) -> u32:
    """L12, L13: a voxel that is not W. It is `broken` if it ended a span early. The candidates, in order:

    the slice before     this slice
                          5 0 1 6
          2 4               X
          3
    """
    close = declare(array(u32, CLOSE_PLACES))
    close[0], close[1], close[5], close[6] = rows.north[x], rows.north[x + 1], rows.north[x - 1], rows.north[x + 2]
    close[2], close[3], close[4] = rows.before[x], rows.before_south[x], rows.before[x + 1]
    west = rows.here[x - 1]
    volume.turn += 1
    volume.asked[west] = volume.turn
    rivals: i32 = 0
    is_plain: bint = rival != west
    for each in range(CLOSE_PLACES):
        rivals |= (close[each] == rival) << each
        is_plain &= (close[each] == rival) | (close[each] == west)
    if is_plain:  # nearly always the rival, so it is not worth a pattern
        volume.asked[rival] = volume.turn
        volume.work += LABEL_FLAG_WORK
        pair: u64 = cast(u64, west) << 27 | rival
        if decide_in(coder, address(volume.weights), pair, IS_RIVAL + rivals, RIVAL_STEP, wanted == rival):
            return rival
    rank: i32 = 0
    for place in range(CLOSE_PLACES):
        index = close[place]
        if is_unasked(volume, index):
            rank = min(rank + 1, 3)
            pattern = label_pattern(rows, x, index, volume.counterparts)
            if code_label_flag(coder, volume, pattern, index, 4 * broken + rank, west, wanted == index):
                return index
    return code_stranger(coder, volume, rows, x, broken, wanted)


@cfunc
@inline
@nogil
def code_label_row(coder: Ref[RangeCoder], volume: Ref[Volume], z: i32, y: i32, wanted: Ptr[u32]) -> bint:
    """L10 to L13. Only an encoder has `wanted`. Return whether there was room for the row's labels."""
    around = declare(Rows)
    rows = address(around)
    start_row(volume, rows, z, y)
    here, north = rows.here, rows.north
    mark_busy(volume.busy, north, rows.before_north, rows.before, volume.width)
    x: isize = 0
    while x < volume.width:
        west = here[x - 1]
        broken: bint = west == north[x]
        if broken:
            span = 1 + span_from(volume.busy, x + 1)
            length: i32 = 0
            while not coder.decoding and length < span and wanted[x + length] == west:
                length += 1
            length = code_span(coder, volume, rows, x, span, length)
            x += length
            if length == span:
                continue
        index: u32 = 0 if coder.decoding else wanted[x]
        rival = north[x]
        if broken:
            rival = north[x + 1] if north[x + 1] != west else rows.before[x]
        if not broken and code_label_flag(
            coder, volume, label_pattern(rows, x, west, volume.counterparts), west, 0, rival, index == west
        ):
            here[x] = west
        else:
            here[x] = code_other_label(coder, volume, rows, x, broken, rival, index)
            if here[x] == volume.room:
                return False
        x += 1
    finish_row(here, volume.width)
    return True
