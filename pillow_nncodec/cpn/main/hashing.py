"""The multiplicative hash of spec/cpn.md, which the sets of colours use too."""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.native.c import i32, u64

GOLDEN: Final[u64] = 0x61C8864680B583EB  # 2**64 over the square of the golden ratio, made odd


@cfunc
@inline
@nogil
def hashed(key: u64, bits: i32) -> u64:
    return key * GOLDEN >> (64 - bits)
