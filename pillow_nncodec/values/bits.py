"""Arithmetic on 64-bit words, and runs of raw bits."""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.native.arithmetic import bit_length
from pillow_nncodec.native.c import Ptr, Ref, Struct, cast, i32, i64, isize, u8, u32, u64, void

LONGEST_PIECE: Final = 56  # the bits that one word holds at any place in a byte


class RawBits(Struct):
    """V14: each byte is used from its lowest bit up."""

    data: Ptr[u8]
    size: i64
    position: i64  # in bits. Reading may pass the end, and gives zeros there


@cfunc
@inline
@nogil
def ones(count: i64) -> u64:
    """For a count from 0 to 63."""
    one: u64 = 1
    return (one << count) - 1


@cfunc
@inline
@nogil
def wide_length(value: u64) -> i32:
    high: u32 = value >> 32
    return bit_length(high if high else cast(u32, value)) + (32 if high else 0)


@cfunc
@inline
@nogil
def wide_magnitude(value: u64) -> u64:
    """Of a number in two's complement."""
    return 0 - value if value >> 63 else value


@cfunc
@inline
@nogil
def little_word(at: Ptr[u8]) -> u64:
    low: u32 = at[0] | cast(u32, at[1]) << 8 | cast(u32, at[2]) << 16 | cast(u32, at[3]) << 24
    high: u32 = at[4] | cast(u32, at[5]) << 8 | cast(u32, at[6]) << 16 | cast(u32, at[7]) << 24
    word: u64 = cast(u64, high) << 32 | low
    return word


@cfunc
@inline
@nogil
def read_piece(bits: Ref[RawBits], count: i64) -> u64:
    start: i64 = bits.position >> 3
    word: u64 = 0
    if start + 8 <= bits.size:
        word = little_word(bits.data + start)
    else:
        for place in range(bits.size - start):
            word |= cast(u64, bits.data[start + place]) << 8 * place
    word >>= bits.position & 7
    bits.position += count
    return word & ones(count)


@cfunc
@nogil
def read_raw(bits: Ref[RawBits], items: Ptr[u64], length: isize, longest: i64) -> void:
    """Replace each count, of at most `longest` and at most 63, by that many bits, the lowest first."""
    data, position = bits.data, bits.position
    if longest <= LONGEST_PIECE and ((position + longest * length) >> 3) + 8 <= bits.size:
        for at in range(length):
            count: i64 = items[at]
            items[at] = little_word(data + (position >> 3)) >> (position & 7) & ones(count)
            position += count
        bits.position = position
        return
    for at in range(length):
        count = items[at]
        items[at] = read_piece(bits, min(count, LONGEST_PIECE))
        if count > LONGEST_PIECE:
            items[at] |= read_piece(bits, count - LONGEST_PIECE) << LONGEST_PIECE


@cfunc
@inline
@nogil
def write_piece(bits: Ref[RawBits], count: i64, value: u64) -> void:
    at = bits.data + (bits.position >> 3)
    word: u64 = at[0] & ones(bits.position & 7) | (value & ones(count)) << (bits.position & 7)
    for place in range(8):
        at[place] = word >> 8 * place
    bits.position += count


@cfunc
@inline
@nogil
def write_raw(bits: Ref[RawBits], count: i64, value: u64) -> void:
    """The low `count` bits of the value. The buffer must have eight bytes to spare."""
    write_piece(bits, min(count, LONGEST_PIECE), value)
    if count > LONGEST_PIECE:
        write_piece(bits, count - LONGEST_PIECE, value >> LONGEST_PIECE)
