"""Logarithms from a table: the next decision waits for them, and `log_steps` takes twice as long."""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.native.c import Ptr, i32, table, u8, u32

HALF_OCTAVES: Final[Ptr[u8]] = table(
    [0, *(2 * value.bit_length() - 4 + (4 * value >> value.bit_length()) for value in range(1, 1 << 16))]
)


@cfunc
@inline
@nogil
def half_octaves(value: u32) -> i32:
    """For 1 to 65,535: twice the position of the top bit, plus the bit below it."""
    return HALF_OCTAVES[value]
