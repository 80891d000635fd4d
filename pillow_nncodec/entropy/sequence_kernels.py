"""A whole sequence of signed integers as one range-coded stream."""

from cython import cfunc, nogil

from pillow_nncodec.entropy.numbers import NUMBER_BITS, NumberModel, code_signed
from pillow_nncodec.entropy.range_coder import RangeCoder, finish_encoding, start_coder
from pillow_nncodec.native.arithmetic import bit_length, magnitude
from pillow_nncodec.native.c import (
    Ptr,
    Ref,
    address,
    array,
    cast,
    declare,
    i32,
    isize,
    memset,
    readable,
    sizeof,
    u8,
    u32,
    void,
    writable,
)


@cfunc
@nogil
def code_sequence(coder: Ref[RangeCoder], values: Ptr[i32], count: isize) -> void:
    models = declare(array(NumberModel, NUMBER_BITS + 1))
    memset(models, 0, sizeof(models))
    recent: u32 = 0
    for index in range(count):
        value = code_signed(coder, address(models[bit_length(recent)]), values[index])
        if coder.decoding:
            values[index] = value
        recent = (recent + magnitude(value) + 1) >> 1


def write_sequence(values: object, count: isize, stream: object, capacity: isize) -> int:
    """Code `count` int32 values into `stream`; return the length used."""
    coder = declare(RangeCoder)
    source = cast(Ptr[i32], readable(values, 4 * count))
    start_coder(address(coder), cast(Ptr[u8], writable(stream, capacity)), capacity, False)
    with nogil:
        code_sequence(address(coder), source, count)
    return finish_encoding(address(coder))


def read_sequence(stream: object, size: isize, values: object, count: isize) -> None:
    """Fill `values`, which start as zeros."""
    coder = declare(RangeCoder)
    target = cast(Ptr[i32], writable(values, 4 * count))
    start_coder(address(coder), cast(Ptr[u8], readable(stream, size)), size, True)
    with nogil:
        code_sequence(address(coder), target, count)
