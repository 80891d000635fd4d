"""The 24 indices around a pixel, four to a 64-bit word with the leftmost lowest.

.  .  e  e  e  e  .  .  .
.  c  c  c  c  d  d  d  d     (c, d: two rows up)
.  a  a  a  a  b  b  b  b
w  w  w  w  X
"""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.native.c import Ptr, Ref, Struct, cast, i32, u16, u64, void

LANES: Final[u64] = 0x0001000100010001


class Around(Struct):
    w: u64
    a: u64
    b: u64
    c: u64
    d: u64
    e: u64


@cfunc
@inline
@nogil
def four(at: Ptr[u16]) -> u64:
    word: u64 = at[0] | cast(u64, at[1]) << 16 | cast(u64, at[2]) << 32 | cast(u64, at[3]) << 48
    return word


@cfunc
@inline
@nogil
def look_around(around: Ref[Around], at: Ptr[u16], stride: i32, west: u64) -> void:
    """`west` is `four(at - 4)`, which the caller may have at hand: loading what was just stored is slow."""
    around.w = west
    around.a = four(at - stride - 3)
    around.b = four(at - stride + 1)
    around.c = four(at - 2 * stride - 3)
    around.d = four(at - 2 * stride + 1)
    around.e = four(at - 3 * stride - 2)


@cfunc
@inline
@nogil
def unequal(first: u64, second: u64) -> u64:
    """The lowest bit of each lane says whether the words differ there."""
    different = first ^ second
    low_bits = 0x7FFF * LANES
    return ((different & low_bits) + low_bits | different) >> 15 & LANES


@cfunc
@inline
@nogil
def count_lanes(counts: u64) -> i32:
    return counts * LANES >> 48


@cfunc
@inline
@nogil
def stretch_of(at: Ptr[u16], index: i32, most: i32) -> i32:
    """How many indices from `at` on equal `index`, up to `most`."""
    length: i32 = 0
    word = index * LANES
    while length + 8 <= most and four(at + length) ^ word | four(at + length + 4) ^ word == 0:
        length += 8
    while length < most and at[length] == index:
        length += 1
    return length
