"""The pixels around one, by their tags: the low seven bits of each index, eight to a word, leftmost lowest.

Comparing tags takes a few instructions for a whole row. Unequal indices seldom have equal tags, and since tags
only choose contexts, no harm is done when they do.
"""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.cpn.main.layout import TAG
from pillow_nncodec.native.c import Ptr, Ref, Struct, array, cast, declare, i32, isize, memcpy, u8, u16, u64, void

LANES: Final[u64] = 0x0101010101010101


class Around(Struct):
    west: u64  # the eight pixels before
    first: u64  # in the row above, from three to the left to four to the right
    second: u64  # two rows up
    third: u64


@cfunc
@inline
@nogil
def eight(at: Ptr[u8]) -> u64:
    low: u64 = at[0] | cast(u64, at[1]) << 8 | cast(u64, at[2]) << 16 | cast(u64, at[3]) << 24
    high: u64 = cast(u64, at[4]) << 32 | cast(u64, at[5]) << 40 | cast(u64, at[6]) << 48 | cast(u64, at[7]) << 56
    return low | high


@cfunc
@inline
@nogil
def look_around(around: Ref[Around], at: Ptr[u8], stride: isize, west: u64) -> void:
    """`west` is `eight(at - 8)`, which the caller may have at hand: loading what was just stored is slow."""
    around.west = west
    around.first = eight(at - stride - 3)
    around.second = eight(at - 2 * stride - 3)
    around.third = eight(at - 3 * stride - 3)


@cfunc
@inline
@nogil
def unequal(first: u64, second: u64) -> u64:
    """The lowest bit of each byte says whether the words differ there."""
    return ((first ^ second) + TAG * LANES) >> 7 & LANES


@cfunc
@inline
@nogil
def shape_of(around: Ref[Around], index: i32) -> u64:
    """Which neighbours differ from `index`: in each byte, bit 0 for `west` up to bit 3 for `third`."""
    word = (index & TAG) * LANES
    near = unequal(around.west, word) + 2 * unequal(around.first, word)
    return near + 4 * unequal(around.second, word) + 8 * unequal(around.third, word)


@cfunc
@inline
@nogil
def stretch_of(at: Ptr[u16], index: u16, most: i32) -> i32:
    """How many indices from `at` on equal `index`, up to `most`."""
    words = declare(array(u64, 2))
    four: u64 = index * cast(u64, 0x0001000100010001)
    length: i32 = 0
    while length + 8 <= most:
        memcpy(words, at + length, 16)
        if words[0] ^ four | words[1] ^ four:
            break
        length += 8
    while length < most and at[length] == index:
        length += 1
    return length
