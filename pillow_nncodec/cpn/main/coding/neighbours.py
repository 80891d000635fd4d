"""The pixels around one, by their tags: the low seven bits of each index, eight to a word, leftmost lowest.

Comparing tags takes a few instructions for a whole row. Unequal indices seldom have equal tags, and since tags
only choose contexts, no harm is done when they do. The four words, and the byte that each neighbour has (N19):

    third                     0 1 2 3 4 5 6 7
    second                    0 1 2 3 4 5 6 7
    first                     0 1 2 3 4 5 6 7
    west            0 1 2 3 4 5 6 7 X
"""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.cpn.main.coding.plane import TAG
from pillow_nncodec.native.c import Ptr, Ref, Struct, cast, i32, isize, u8, u16, u64, void
from pillow_nncodec.native.simd import equal16, load_vector, sign_bits16, splat16, trailing_zeros

LANES: Final[u64] = 0x0101010101010101  # 1 in each of eight tags


class Neighbours(Struct):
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
def load_neighbours(neighbours: Ref[Neighbours], at: Ptr[u8], stride: isize, west: u64) -> void:
    """`west` is `eight(at - 8)`, which the caller may have at hand: loading what was just stored is slow."""
    neighbours.west = west
    neighbours.first = eight(at - stride - 3)
    neighbours.second = eight(at - 2 * stride - 3)
    neighbours.third = eight(at - 3 * stride - 3)


@cfunc
@inline
@nogil
def unequal(first: u64, second: u64) -> u64:
    """The lowest bit of each byte says whether the words differ there."""
    return ((first ^ second) + TAG * LANES) >> 7 & LANES


@cfunc
@inline
@nogil
def near_pattern(neighbours: Ref[Neighbours], index: i32) -> u64:
    """N19: which neighbours differ from `index`: in each byte, bit 0 for `west`, 1 for `first` and 2 for `second`."""
    word = (index & TAG) * LANES
    return unequal(neighbours.west, word) + 2 * unequal(neighbours.first, word) + 4 * unequal(neighbours.second, word)


@cfunc
@inline
@nogil
def pattern_of(neighbours: Ref[Neighbours], index: i32) -> u64:
    """The same, with bit 3 for `third`."""
    return near_pattern(neighbours, index) + 8 * unequal(neighbours.third, (index & TAG) * LANES)


@cfunc
@inline
@nogil
def four(at: Ptr[u16]) -> u64:
    word: u64 = at[0] | cast(u64, at[1]) << 16 | cast(u64, at[2]) << 32 | cast(u64, at[3]) << 48
    return word


@cfunc
@inline
@nogil
def stretch_of(at: Ptr[u16], index: u16, most: isize) -> isize:
    """How many indices from `at` on equal `index`, up to `most`. It looks at up to 15 more."""
    same = splat16(index)
    length: isize = 0
    while (equal := sign_bits16(equal16(load_vector(at + length), same))) == 0xFFFF and length + 16 < most:
        length += 16
    length += trailing_zeros(~equal)
    return min(length, most)
