"""The plane of a tile's indices (N18). Its margins let every neighbour of a pixel, or of its source, be read.

          MARGIN     width     MARGIN
ROWS_ABOVE   0         0         0
height       0    frame before   0       only if that is used
height     left    this frame  right     left: the index above the first; right: the last index
ROWS_BELOW          anything             runs are written, and scanned, a little too far
"""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.native.c import Ptr, i32, i64, isize, u16

MARGIN: Final = 8  # one word of tags
ROWS_ABOVE: Final = 4  # a source in the row above has neighbours three rows further up
ROWS_BELOW: Final = 1
TAG: Final = 127  # the bits of an index that contexts compare: seven, so that a byte has room for a carry


@cfunc
@inline
@nogil
def plane_places(width: i32, rows: i32) -> i64:
    stride: i64 = width + 2 * MARGIN
    return stride * (ROWS_ABOVE + rows + ROWS_BELOW)


@cfunc
@inline
@nogil
def plane_row(plane: Ptr[u16], stride: isize, row: isize) -> Ptr[u16]:
    """The first index of a row, counting any of the frame before."""
    return plane + (ROWS_ABOVE + row) * stride + MARGIN
