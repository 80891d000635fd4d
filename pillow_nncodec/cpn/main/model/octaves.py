"""Logarithms from a table: the next decision waits for them, and `log_steps` takes twice as long."""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.native.arithmetic import log_steps
from pillow_nncodec.native.c import array, declare, i32, memset, u8, u32, void

TABLED: Final = 1 << 16
HALF_OCTAVES = declare(array(u8, TABLED))


@cfunc
@nogil
def fill_half_octaves() -> void:
    value: i32 = 1
    while value < TABLED:
        result = log_steps(value, 1)
        count: i32 = 1 << max((result >> 1) - 1, 0)
        memset(HALF_OCTAVES + value, result, count)
        value += count


fill_half_octaves()


@cfunc
@inline
@nogil
def half_octaves(value: u32) -> i32:
    """For 1 to 65,535: twice the position of the top bit, plus the bit below it."""
    return HALF_OCTAVES[value]
