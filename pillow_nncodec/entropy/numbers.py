"""Adaptive bits and integers, for side information that has no model of its own (spec/entropy.md)."""

from typing import Annotated, Final

from cython import cfunc, inline, nogil

from pillow_nncodec.entropy.range_coder import RangeCoder, code_bit, code_raw
from pillow_nncodec.native.arithmetic import bit_length, magnitude
from pillow_nncodec.native.c import Ptr, Ref, Struct, address, bint, i16, i32, u16, u32

NUMBER_BITS: Final = 30  # E7: so the sum of two numbers fits 32 bits with its sign
COUNTER_MEMORY: Final = 126  # E6: the rate then settles at 1/128


class Counter(Struct):
    """The chance of a one. All zero bytes is the starting state: even odds, nothing seen."""

    lean: i16  # chance out of 65536, minus 32768
    seen: u16


class NumberModel(Struct):
    longer: Annotated[Ptr[Counter], NUMBER_BITS]
    second_bit: Annotated[Ptr[Counter], NUMBER_BITS + 1]


@cfunc
@inline
@nogil
def code_counted(coder: Ref[RangeCoder], counter: Ref[Counter], bit: bint) -> bint:
    """E6: the rounding keeps the chance between 127 and 65,409."""
    chance: i32 = counter.lean + 32768
    bit = code_bit(coder, chance, bit)
    if bit:
        chance += (65536 - chance) // (counter.seen + 2)
    else:
        chance -= chance // (counter.seen + 2)
    counter.lean = chance - 32768
    counter.seen = min(counter.seen + 1, COUNTER_MEMORY)
    return bit


@cfunc
@inline
@nogil
def code_number(coder: Ref[RangeCoder], model: Ref[NumberModel], value: u32) -> u32:
    """E7: an integer below 2**30: its bit length in unary, the bit after the leading one, then raw bits."""
    wanted = bit_length(value)
    length: i32 = 0
    while length < NUMBER_BITS and code_counted(coder, address(model.longer[length]), length < wanted):
        length += 1
    if length < 2:
        return length
    rest = length - 2
    result: u32 = 2 + code_counted(coder, address(model.second_bit[length]), value >> rest & 1)
    while rest:
        count = min(rest, 16)
        rest -= count
        result = result << count | code_raw(coder, count, value >> rest & ((1 << count) - 1))
    return result


@cfunc
@inline
@nogil
def code_signed(coder: Ref[RangeCoder], model: Ref[NumberModel], value: i32) -> i32:
    """E8: a magnitude, then a raw sign bit unless it is zero."""
    size: i32 = code_number(coder, model, magnitude(value))
    return -size if size and code_raw(coder, 1, value < 0) else size
