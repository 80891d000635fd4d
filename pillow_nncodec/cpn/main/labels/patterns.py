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

from cython import cfunc, inline, nogil

from pillow_nncodec.cpn.main.labels.volume import Rows
from pillow_nncodec.native.c import Ptr, Ref, cast, isize, u32, u64
from pillow_nncodec.native.simd import equal32, load_halves, pack16, sign_bits16, splat32


@cfunc
@inline
@nogil
def holding(index: u32, first: Ptr[u32], second: Ptr[u32], third: Ptr[u32], fourth: Ptr[u32]) -> u32:
    """A bit for each of four places from each of these on."""
    wanted = splat32(index)
    return sign_bits16(pack16(equal32(load_halves(first, third), wanted), equal32(load_halves(second, fourth), wanted)))


@cfunc
@inline
@nogil
def holding_before(rows: Ref[Rows], at: isize, index: u32) -> u32:
    return holding(index, rows.before_north + at, rows.before + at, rows.before_south + at, rows.before_far_south + at)


@cfunc
@inline
@nogil
def outer_pattern(rows: Ref[Rows], x: isize, index: u32, counterparts: Ptr[u32]) -> u64:
    """L8, less the current row. A region that was numbered anew in this slice still has a shape in the one before."""
    left, middle, right = x - 3, x - 1, x + 1
    near = holding(index, rows.north + left, rows.north + right, rows.second + left, rows.second + right)
    far = holding(index, rows.third + left, rows.third + right, rows.fourth + middle, rows.fourth + middle) & 0xFFF
    before = holding_before(rows, middle, index)
    if not before:
        index = counterparts[index]
        before = holding_before(rows, middle, index)
    level, below = rows.earlier + middle, rows.earlier_south + middle
    past: u64 = (holding(index, level, below, level, below) & 255) << 16 | before
    return past << 32 | far << 16 | near


@cfunc
@inline
@nogil
def label_pattern(rows: Ref[Rows], x: isize, index: u32, counterparts: Ptr[u32]) -> u64:
    pattern = outer_pattern(rows, x, index, counterparts)
    for back in range(3):  # singly: a vector would wait for the stores
        pattern |= cast(u32, rows.here[x - 1 - back] == index) << 28 + back
    return pattern
