"""The best box around a pixel that equals the same box around an earlier one."""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.cpn.main.copying.memory import Reach
from pillow_nncodec.cpn.main.writing.savings import bits_in
from pillow_nncodec.native.c import Ptr, Struct, bint, i32, isize, memcmp, u8, u16
from pillow_nncodec.native.simd import equal16, load_vector, sign_bits16

IDLE_ROWS: Final = 8  # a box stops growing after so many that save nothing


class Growth(Struct):
    reach: Reach
    bits: i32  # that it saves
    rows: i32  # that were looked at


@cfunc
@inline
@nogil
def alike_from(at: Ptr[u16], offset: isize, way: isize, most: isize) -> isize:
    """How many indices equal those `offset` back, from `at` on to the right if `way` is 1, or to the left if -1."""
    length: isize = 0
    while length + 16 <= most:
        first = at + length if way > 0 else at - length - 15
        if sign_bits16(equal16(load_vector(first), load_vector(first - offset))) != 0xFFFF:
            break
        length += 16
    while length < most and at[way * length] == at[way * length - offset]:
        length += 1
    return length


@cfunc
@nogil
def grown(anchor: Ptr[u16], bits: Ptr[u8], offset: isize, width: isize, most: Reach) -> Growth:
    """Row by row downward, narrowing where a row differs."""
    left: isize = most.left
    right = alike_from(anchor, offset, 1, most.right + 1)  # counting the anchor's column
    total = bits_in(bits, right, 1, width)
    best = Growth(Reach(0, right - 1, 0), total, 1)
    gainful: isize = 0
    for row in range(1, most.down + 1 if right else 0):
        best.rows += 1
        new_right = alike_from(anchor + row * width, offset, 1, right)
        if not new_right or row > gainful + IDLE_ROWS:
            break
        new_left = alike_from(anchor + row * width - 1, offset, -1, left)
        if new_right < right:
            total -= bits_in(bits + new_right, right - new_right, row, width)
        if new_left < left:
            total -= bits_in(bits + width - left, left - new_left, row - 1, width)
        left, right = new_left, new_right
        if added := bits_in(bits + row * width - left, left + right, 1, width):
            gainful = row
            total += added
        if total > best.bits:
            best.reach, best.bits = Reach(left, right - 1, row), total
    return best


@cfunc
@nogil
def fits(anchor: Ptr[u16], offset: isize, width: isize, reach: Reach, most: Reach) -> bint:
    if reach.left > most.left or reach.right > most.right or reach.down > most.down:
        return False
    for row in range(reach.down + 1):
        left: isize = reach.left if row else 0
        first = anchor + row * width - left
        if memcmp(first, first - offset, 2 * (left + reach.right + 1)):
            return False
    return True
