"""Logarithms from a table: the next decision waits for them, and `log_steps` takes twice as long."""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.native.c import Ptr, i32, table, u8, u32

# value          1  2  3  4  6  8  12  16  24 ...
# half octaves   0  2  3  4  5  6   7   8   9
HALF_OCTAVES: Final[Ptr[u8]] = table(
    2 * top + (2 * value >> top & 1) for value in range(1 << 16) for top in [max(value.bit_length() - 1, 0)]
)


@cfunc
@inline
@nogil
def half_octaves(value: u32) -> i32:
    """For 1 to 65,535: twice the position of the top bit, plus the bit below it."""
    return HALF_OCTAVES[value]
