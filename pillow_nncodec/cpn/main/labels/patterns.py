"""Which of a voxel's 55 neighbours hold an index (L7). Their bits, with the voxel's own place in brackets:

two slices before      the slice before                this slice
                                                       24  25  26  27
                                               16  17  18  19  20  21  22  23
                                                8   9  10  11  12  13  14  15
                       32  33  34  35           0   1   2   3   4   5   6   7
48 [49] 50  51         36 [37] 38  39          30  29  28 [  ]
52  53  54  55         40  41  42  43
                       44  45  46  47
"""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.cpn.main.labels.volume import Rows
from pillow_nncodec.native.c import Ptr, Ref, cast, i32, isize, table, u32, u64

BIT: Final[Ptr[u32]] = table(1 << bit for bit in range(32))  # from memory, so that four places make one vector
SLICE_BEFORE: Final = 0xFFFF  # from bit 32


@cfunc
@inline
@nogil
def bit_if(place: Ptr[u32], index: u32, bit: i32) -> u32:
    is_held: u32 = place[0] == index
    return BIT[bit] & -is_held


@cfunc
@inline
@nogil
def pattern_for(rows: Ref[Rows], x: isize, index: u32, past_index: u32) -> u64:
    """One loop for all rows: gcc would unroll a shorter one before it could make vectors of it."""
    now: u32 = 0
    past: u32 = 0
    for lane in range(4):
        left, middle, right = x - 3 + lane, x - 1 + lane, x + 1 + lane
        now += (
            bit_if(rows.north + left, index, lane)
            | bit_if(rows.north + right, index, 4 + lane)
            | bit_if(rows.second + left, index, 8 + lane)
            | bit_if(rows.second + right, index, 12 + lane)
            | bit_if(rows.third + left, index, 16 + lane)
            | bit_if(rows.third + right, index, 20 + lane)
            | bit_if(rows.fourth + middle, index, 24 + lane)
        )
        past += (
            bit_if(rows.before_north + middle, past_index, lane)
            | bit_if(rows.before + middle, past_index, 4 + lane)
            | bit_if(rows.before_south + middle, past_index, 8 + lane)
            | bit_if(rows.before_far_south + middle, past_index, 12 + lane)
            | bit_if(rows.earlier + middle, past_index, 16 + lane)
            | bit_if(rows.earlier_south + middle, past_index, 20 + lane)
        )
    for back in range(3):  # singly: a vector would wait for the stores
        now |= cast(u32, rows.here[x - 1 - back] == index) << 28 + back
    pattern: u64 = cast(u64, past) << 32 | now
    return pattern


@cfunc
@inline
@nogil
def label_pattern(rows: Ref[Rows], x: isize, index: u32, counterparts: Ptr[u32]) -> u64:
    """L8: a region that was numbered anew in this slice still has a shape in the one before."""
    pattern = pattern_for(rows, x, index, index)
    if pattern >> 32 & SLICE_BEFORE | (counterparts[index] == index):
        return pattern
    return pattern_for(rows, x, index, counterparts[index])
