"""What the method remembers besides its weights."""

from typing import Final

from cython import cfunc, nogil

from pillow_nncodec.core.arena import Arena, take
from pillow_nncodec.native.c import Ptr, Ref, Struct, cast, i32, memset, sizeof, u8, u16, u32, void

LONGEST_REACH: Final = 255  # NC13: of a box, in each direction from its anchor
REMEMBERED: Final = 1 << 14  # NC12: copies that a later one can name
LOOK_AHEAD: Final = 16  # columns past the last that a vector may read


class Reach(Struct):
    """How far a box goes from its anchor. In the anchor's own row it has no left part.

      A # #
    # # # #    left 1, right 2, down 2
    # # # #
    """

    left: u8
    right: u8
    down: u8


class PastCopy(Struct):
    anchor: i32  # its place in the plane
    reach: Reach


class Planned(Struct):
    """A copy that the encoder has chosen."""

    pixel: i32  # its anchor, counted along the rows
    back: i32  # how many copies ago its source was an anchor, or 0
    source: i32  # counted likewise
    reach: Reach


class Copies(Struct):
    owners: Ptr[u16]  # by column: 0, or 1 more than the anchor's column of the copy that fills it
    rows_left: Ptr[u16]  # by column, counting the current one
    offsets: Ptr[i32]  # by owner
    last_row: i32  # that any box reaches
    past: Ptr[PastCopy]  # a ring
    count: i32
    outcomes: u32  # whether recent strangers were anchors; the latest in bit 0


@cfunc
@nogil
def carve_copies(copies: Ref[Copies], arena: Ref[Arena], width: i32, height: i32) -> void:
    copies.owners = cast(Ptr[u16], take(arena, sizeof(u16) * (width + LOOK_AHEAD)))
    copies.rows_left = cast(Ptr[u16], take(arena, sizeof(u16) * (width + LOOK_AHEAD)))
    copies.offsets = cast(Ptr[i32], take(arena, sizeof(i32) * (width + 1)))
    copies.past = cast(Ptr[PastCopy], take(arena, sizeof(PastCopy) * min(width * height, REMEMBERED)))


@cfunc
@nogil
def start_copies(copies: Ref[Copies], width: i32) -> void:
    memset(copies.owners, 0, sizeof(u16) * (width + LOOK_AHEAD))
    memset(copies.rows_left, 0, sizeof(u16) * (width + LOOK_AHEAD))
    copies.last_row, copies.count, copies.outcomes = -1, 0, 0
