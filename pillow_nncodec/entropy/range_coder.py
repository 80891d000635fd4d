"""The range coder of spec/entropy.md.

One struct serves both directions, and the `code_*` functions take the value to write and return the value
written or read. A model is therefore written once. Declare the coder as a local, set `decoding` from a
constant and inline the model: the compiler then keeps the state in registers and drops the other direction.
"""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.native.c import Ptr, Ref, Struct, bint, cast, i32, isize, u8, u32, u64, void

PROBABILITY_BITS: Final = 16


class RangeCoder(Struct):
    decoding: bint
    low: u64  # encoding: the interval's start; decoding: the code value's offset from it
    width: u64  # at least 2**32 between symbols
    data: Ptr[u8]
    size: isize
    position: isize  # may pass `size`: reads there give zeros and writes are dropped


@cfunc
@inline
@nogil
def start_coder(coder: Ref[RangeCoder], data: Ptr[u8], size: isize, decoding: bint) -> void:
    """E2."""
    coder.decoding = decoding
    coder.low = 0
    coder.width = ~cast(u64, 0)
    coder.data = data
    coder.size = size
    coder.position = 0
    if decoding:
        # A first word of all ones would start outside the interval; the minimum makes every stream legal.
        coder.low = min(cast(u64, word_at(data, size, 0)) << 32 | word_at(data, size, 4), coder.width - 1)
        coder.position = 8


@cfunc
@inline
@nogil
def word_at(data: Ptr[u8], size: isize, position: isize) -> u32:
    """E1: bytes past the end read as 0."""
    if position + 4 > size:
        return padded_word_at(data, size, position)
    at = data + position
    word: u32 = cast(u32, at[0]) << 24 | cast(u32, at[1]) << 16 | cast(u32, at[2]) << 8 | at[3]
    return word


@cfunc
@nogil
def padded_word_at(data: Ptr[u8], size: isize, position: isize) -> u32:
    word: u32 = 0
    for index in range(position, position + 4):
        word = word << 8 | (data[index] if index < size else 0)
    return word


@cfunc
@nogil
def put_word(data: Ptr[u8], size: isize, position: isize, word: u32) -> void:
    if position + 4 <= size:
        for index in range(4):
            data[position + index] = (word >> (24 - 8 * index)) & 255


@cfunc
@nogil
def carry_into(data: Ptr[u8], size: isize, position: isize) -> void:
    while 0 < position <= size:
        position -= 1
        data[position] += 1
        if data[position]:
            break


@cfunc
@inline
@nogil
def narrow(coder: Ref[RangeCoder], start: u64, width: u64) -> void:
    """E3: keep the part of the interval that begins at `start`. `width` must be at least 1."""
    if coder.decoding:
        coder.low -= start
    else:
        coder.low += start
        if coder.low < start:
            carry_into(coder.data, coder.size, coder.position)
    coder.width = width
    if width >> 32 == 0:
        if coder.decoding:
            coder.low = coder.low << 32 | word_at(coder.data, coder.size, coder.position)
        else:
            put_word(coder.data, coder.size, coder.position, coder.low >> 32)
            coder.low <<= 32
        coder.position += 4
        coder.width = width << 32


@cfunc
@inline
@nogil
def code_bit(coder: Ref[RangeCoder], chance_of_one: u32, bit: bint) -> bint:
    """E4: `chance_of_one` is in 1..65535, out of 65536."""
    split: u64 = (coder.width >> PROBABILITY_BITS) * chance_of_one
    if coder.decoding:
        bit = coder.low < split
    narrow(coder, 0 if bit else split, split if bit else coder.width - split)
    return bit


@cfunc
@inline
@nogil
def code_raw(coder: Ref[RangeCoder], count: i32, value: u32) -> u32:
    """E5: `count` bits (0 to 16) with every value equally likely. The last value takes what rounding leaves."""
    unit: u64 = coder.width >> count
    last: u32 = (1 << count) - 1
    if coder.decoding:
        value = min(coder.low // unit, last)
    narrow(coder, unit * value, coder.width - unit * value if value == last else unit)
    return value


@cfunc
@inline
@nogil
def finish_encoding(coder: Ref[RangeCoder]) -> isize:
    """The length of the shortest stream that decodes alike, or -1 if the buffer was too small."""
    spare: i32 = 56
    one: u64 = 1
    while -coder.low & ((one << spare) - 1) >= coder.width:
        spare -= 8
    narrow(coder, -coder.low & ((one << spare) - 1), 1)
    length = coder.position
    if length > coder.size:
        return -1
    while length > 0 and coder.data[length - 1] == 0:
        length -= 1
    return length
