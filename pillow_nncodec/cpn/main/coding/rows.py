"""The start and end of a row, and rows that repeat an earlier one (N18, N20)."""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.cpn.main.coding.golomb import decide_in
from pillow_nncodec.cpn.main.coding.groups import ROW_REPEAT
from pillow_nncodec.cpn.main.coding.neighbours import LANES
from pillow_nncodec.cpn.main.coding.plane import MARGIN, TAG
from pillow_nncodec.cpn.main.coding.state import Tile
from pillow_nncodec.entropy.range_coder import RangeCoder
from pillow_nncodec.native.c import Ptr, Ref, address, bint, i32, isize, memcmp, memcpy, u16, void

NO_REPEAT: Final = 0
AS_ABOVE: Final = 1
AS_PREVIOUS: Final = 2
REPEAT_STEP: Final = 253  # plus the kind: the two steps of `decide_in` above those of a run


@cfunc
@inline
@nogil
def fill_places(tile: Ref[Tile], at: isize, index: u16, count: isize) -> void:
    """`count` is a constant."""
    indices, tags = tile.plane + at, tile.tags + at
    for step in range(count):
        indices[step] = index
    for step in range(count):
        tags[step] = index & TAG


@cfunc
@inline
@nogil
def begin_row(coder: Ref[RangeCoder], tile: Ref[Tile], wanted: Ptr[u16]) -> i32:
    """N20: code whether the row is the frame before's or the one above, and return which. If so, it is done."""
    row = tile.plane + tile.at
    tile.west = (row[-tile.stride] & TAG) * LANES
    fill_places(tile, tile.at - MARGIN, row[-tile.stride], MARGIN)
    tile.x, tile.broken = 0, False
    kind: i32 = AS_PREVIOUS if tile.back else AS_ABOVE
    while kind != NO_REPEAT:
        offset = tile.back if kind == AS_PREVIOUS else tile.stride
        same: bint = not coder.decoding and memcmp(wanted, row - offset, 2 * tile.width) == 0
        trained = ROW_REPEAT + 16 * (kind - 1) + (tile.repeats & 15)
        if decide_in(coder, address(tile.weights), tile.repeats & 0xFFFF, trained, REPEAT_STEP + kind, same):
            memcpy(row, row - offset, 2 * tile.width)
            memcpy(tile.tags + tile.at, tile.tags + tile.at - offset, tile.width)
            tile.x = tile.width
            tile.at += tile.width
            break
        kind -= 1
    tile.repeats = tile.repeats << 2 | kind
    return kind


@cfunc
@inline
@nogil
def end_row(tile: Ref[Tile]) -> Ptr[u16]:
    """N18: fill the right margin, and return the row's indices."""
    row = tile.plane + tile.at - tile.width
    fill_places(tile, tile.at, tile.plane[tile.at - 1], MARGIN)
    tile.at += 2 * MARGIN
    return row
