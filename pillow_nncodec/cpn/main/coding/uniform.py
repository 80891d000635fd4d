"""The method UNIFORM: every index is equally likely."""

from cython import cfunc, inline, nogil

from pillow_nncodec.entropy.range_coder import RangeCoder, narrow
from pillow_nncodec.native.c import Ref, i32, u64


@cfunc
@inline
@nogil
def code_uniform(coder: Ref[RangeCoder], entries: i32, index: i32) -> i32:
    """N38."""
    unit: u64 = coder.width // entries
    if coder.decoding:
        index = min(coder.low // unit, entries - 1)
    narrow(coder, unit * index, coder.width - unit * index if index == entries - 1 else unit)
    return index
