"""Everything that is remembered while a tile of labels is coded, and the rows around the current one."""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.core.arena import Arena, take
from pillow_nncodec.cpn.main.coding.decision import (
    MOST_HASH_BITS,
    Weights,
    carve_weights,
    start_untrained,
    weight_count,
)
from pillow_nncodec.cpn.main.labels.contexts import DIRECT_WEIGHTS, LABEL_GROUPS
from pillow_nncodec.cpn.main.work import WEIGHT_WORK
from pillow_nncodec.native.arithmetic import clamp
from pillow_nncodec.native.c import Ptr, Ref, Struct, address, cast, i32, i64, isize, memset, sizeof, u8, u32, u64, void

KEPT_SLICES: Final = 3  # the current one and the two before
# L7: a row is stored between copies of its ends. The right margin also takes what a run writes too far.
REACH: Final = 4  # of neighbours, to either side
RIGHT_MARGIN: Final = 32


class Rows(Struct):
    """Those around the current one, each at its column 0.

    two slices before    the slice before    this slice
                                             fourth
                                             third
                                             second
                         before_north        north
    earlier              before              here
    earlier_south        before_south
                         before_far_south
    """

    here: Ptr[u32]
    north: Ptr[u32]
    second: Ptr[u32]
    third: Ptr[u32]
    fourth: Ptr[u32]
    before_north: Ptr[u32]
    before: Ptr[u32]
    before_south: Ptr[u32]
    before_far_south: Ptr[u32]
    earlier: Ptr[u32]
    earlier_south: Ptr[u32]


class Volume(Struct):
    width: i32
    height: i32
    stride: isize
    slices: Ptr[u32]  # of indices. Slice z is kept at z % KEPT_SLICES
    blank: Ptr[u32]  # every row of the slices before the first
    busy: Ptr[u8]  # a bit for each column of the current row
    weights: Weights
    labels: Ptr[u64]  # by index
    asked: Ptr[u32]  # by index, the last `turn` in which it was a candidate
    counterparts: Ptr[u32]  # L8: by index
    room: u32  # in those three
    known: u32  # labels so far
    turn: u32  # counts the voxels that were not W
    latest: u32  # L17: the index of the last label that no neighbour had
    novelties: u32  # whether recent escapes were new labels; the latest in bit 0
    step_length: i32  # L15: of the last new label
    y: i32
    z: i32
    work: i64  # done since it was last charged


@cfunc
@nogil
def carve_volume(volume: Ref[Volume], arena: Ref[Arena], width: i32, height: i32, depth: i32, room: u32) -> void:
    volume.width, volume.height, volume.room = width, height, room
    volume.stride = REACH + width + RIGHT_MARGIN
    row_bytes: i64 = sizeof(u32) * volume.stride
    volume.slices = cast(Ptr[u32], take(arena, row_bytes * height * min(depth, KEPT_SLICES)))
    volume.blank = cast(Ptr[u32], take(arena, row_bytes))
    volume.busy = take(arena, (width >> 3) + 8)  # read a word at a time
    carve_weights(address(volume.weights), arena, DIRECT_WEIGHTS, LABEL_GROUPS, 4 << MOST_HASH_BITS)  # L9
    volume.labels = cast(Ptr[u64], take(arena, sizeof(u64) * cast(i64, room)))
    volume.asked = cast(Ptr[u32], take(arena, sizeof(u32) * cast(i64, room)))
    volume.counterparts = cast(Ptr[u32], take(arena, sizeof(u32) * cast(i64, room)))


@cfunc
@nogil
def start_volume(volume: Ref[Volume]) -> void:
    """L6, L9."""
    memset(volume.blank, 0, sizeof(u32) * volume.stride)
    memset(volume.busy, 0, (volume.width >> 3) + 8)
    start_untrained(address(volume.weights))
    volume.labels[0], volume.asked[0], volume.counterparts[0], volume.known = 0, 0, 0, 1
    volume.turn = volume.latest = volume.novelties = volume.step_length = 0
    volume.work = WEIGHT_WORK * weight_count(address(volume.weights))


@cfunc
@inline
@nogil
def row_at(volume: Ref[Volume], z: i32, y: i32) -> Ptr[u32]:
    """L7: the nearest row that a slice has."""
    if z < 0:
        return volume.blank + REACH
    row: isize = z % KEPT_SLICES * volume.height + clamp(y, 0, volume.height - 1)
    return volume.slices + row * volume.stride + REACH


@cfunc
@inline
@nogil
def fill_margin(margin: Ptr[u32], index: u32) -> void:
    for at in range(REACH):
        margin[at] = index


@cfunc
@inline
@nogil
def start_row(volume: Ref[Volume], rows: Ref[Rows], z: i32, y: i32) -> void:
    """L7."""
    volume.z, volume.y, rows.here = z, y, row_at(volume, z, y)
    rows.before_north, rows.before = row_at(volume, z - 1, y - 1), row_at(volume, z - 1, y)
    rows.before_south, rows.before_far_south = row_at(volume, z - 1, y + 1), row_at(volume, z - 1, y + 2)
    rows.earlier, rows.earlier_south = row_at(volume, z - 2, y), row_at(volume, z - 2, y + 1)
    rows.north = rows.here - volume.stride if y else rows.before
    rows.second = rows.north - volume.stride if y > 1 else rows.north
    rows.third = rows.second - volume.stride if y > 2 else rows.second
    rows.fourth = rows.third - volume.stride if y > 3 else rows.third
    fill_margin(rows.here - REACH, rows.north[0])


@cfunc
@inline
@nogil
def finish_row(row: Ptr[u32], width: i32) -> void:
    """L7."""
    fill_margin(row - REACH, row[0])
    fill_margin(row + width, row[width - 1])
