"""The hash of spec/cpn.md, which the encoder's own tables use too."""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.native.c import i32, u64

GOLDEN: Final[u64] = 0x61C8864680B583EB


@cfunc
@inline
@nogil
def hashed(key: u64, bits: i32) -> u64:
    return key * GOLDEN >> (64 - bits)
