"""Sequences of signed integers (E9), read or written one integer at a time."""

from typing import Annotated, Final

from cython import cfunc, nogil

from pillow_nncodec.entropy.numbers import NUMBER_BITS, NumberModel, code_signed
from pillow_nncodec.entropy.range_coder import RangeCoder, start_coder
from pillow_nncodec.native.arithmetic import bit_length, magnitude
from pillow_nncodec.native.c import Ptr, Ref, Struct, address, bint, i32, isize, memset, sizeof, u8, u32, void

# Units of work (core/arena.py) for one integer of the slowest stream: 31 counted bits and three raw values.
INTEGER_WORK: Final = 250


class IntegerSequence(Struct):
    """About 7.5 KiB. A writer ends with `finish_encoding` on `coder`."""

    coder: RangeCoder
    recent: u32  # a running mean of the magnitudes, so below 2**30
    models: Annotated[Ptr[NumberModel], NUMBER_BITS + 1]  # by the bit length of `recent`


@cfunc
@nogil
def start_sequence(sequence: Ref[IntegerSequence], data: Ptr[u8], size: isize, decoding: bint) -> void:
    memset(sequence, 0, sizeof(IntegerSequence))
    start_coder(address(sequence.coder), data, size, decoding)


@cfunc
@nogil
def code_integer(sequence: Ref[IntegerSequence], value: i32) -> i32:
    """E9: the next integer, whose magnitude is below 2**30. A reader passes 0."""
    value = code_signed(address(sequence.coder), address(sequence.models[bit_length(sequence.recent)]), value)
    sequence.recent = (sequence.recent + magnitude(value) + 1) >> 1
    return value
