"""The samples that the fixed filter weighs (B17). The numbers give their order in each band.

    its own band       1 band back     2 and 3 back     further back
    .  8  5  6         3  0  2         .  0             c
    7  3  0  2         1  c  4         1  c
    4  1  ?            .  5  .

The centres `c` of all the bands come first, from the nearest band on.
"""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.bound.constants import MAX_HISTORY
from pillow_nncodec.native.c import Ptr, Struct, i8, i32, table

NEIGHBOUR_TAPS: Final = 19
MAX_TAPS: Final = MAX_HISTORY + NEIGHBOUR_TAPS
# fmt: off
NEIGHBOUR_BACK: Final[Ptr[i8]] = table([0,  0,  0,  0,  0,  0,  0,  0,  0,    1,  1,  1,  1, 1, 1,    2,  2,    3,  3])
NEIGHBOUR_DX: Final[Ptr[i8]] = table([  0, -1,  1, -1, -2,  0,  1, -2, -1,    0, -1,  1, -1, 1, 0,    0, -1,    0, -1])
NEIGHBOUR_DY: Final[Ptr[i8]] = table([ -1,  0, -1, -1,  0, -2, -2, -1, -2,   -1,  0, -1, -1, 0, 1,   -1,  0,   -1,  0])
# fmt: on


class FilterTap(Struct):
    back: i32  # bands
    dx: i32
    dy: i32


@cfunc
@inline
@nogil
def list_taps(bands_back: i32, taps: Ptr[FilterTap]) -> i32:
    """B17: the taps of a band that can look so far back. Returns their number."""
    for count in range(bands_back):
        taps[count] = FilterTap(count + 1, 0, 0)
    count = bands_back
    for neighbour in range(NEIGHBOUR_TAPS):
        if NEIGHBOUR_BACK[neighbour] <= bands_back:
            taps[count] = FilterTap(NEIGHBOUR_BACK[neighbour], NEIGHBOUR_DX[neighbour], NEIGHBOUR_DY[neighbour])
            count += 1
    return count
