"""The specification's rounded shift."""

from cython import cfunc, inline, nogil

from pillow_nncodec.native.c import i32


@cfunc
@inline
@nogil
def rounded(value: i32, bits: i32) -> i32:
    return (value + (1 << (bits - 1))) >> bits
