"""Reading cpn-weights.bin, which is little-endian, in loops that vectorise."""

from cython import cfunc, inline, nogil

from pillow_nncodec.native.c import Ptr, address, cast, isize, u8, u16, u32


@cfunc
@inline
@nogil
def stored_pair(pairs: Ptr[u8], at: isize) -> u32:
    """Two 16-bit numbers, the first in the low half. The compiler settles the test of byte order."""
    one: u16 = 1
    pair: u32 = cast(Ptr[u32], pairs)[at]
    if cast(Ptr[u8], address(one))[0]:
        return pair
    return pair << 24 | (pair & 0xFF00) << 8 | pair >> 8 & 0xFF00 | pair >> 24
