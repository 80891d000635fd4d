"""A whole array of integers as one sequence."""

from cython import nogil

from pillow_nncodec.entropy.range_coder import finish_encoding
from pillow_nncodec.entropy.sequences import IntegerSequence, code_integer, start_sequence
from pillow_nncodec.native.c import Ptr, address, cast, declare, i32, isize, readable, u8, writable


def write_sequence(values: object, count: isize, stream: object, capacity: isize) -> int:
    """Code `count` int32 values into `stream`; return the length used."""
    sequence = declare(IntegerSequence)
    source = cast(Ptr[i32], readable(values, 4 * count))
    start_sequence(address(sequence), cast(Ptr[u8], writable(stream, capacity)), capacity, False)
    with nogil:
        for index in range(count):
            code_integer(address(sequence), source[index])
    return finish_encoding(address(sequence.coder))


def read_sequence(stream: object, size: isize, values: object, count: isize) -> None:
    sequence = declare(IntegerSequence)
    target = cast(Ptr[i32], writable(values, 4 * count))
    start_sequence(address(sequence), cast(Ptr[u8], readable(stream, size)), size, True)
    with nogil:
        for index in range(count):
            target[index] = code_integer(address(sequence), 0)
