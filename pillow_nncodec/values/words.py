"""Range-coded 64-bit words. Each function takes the value to write, and returns the one written or read."""

from typing import Annotated, Final

from cython import cfunc, nogil

from pillow_nncodec.entropy.numbers import Counter, code_counted
from pillow_nncodec.entropy.range_coder import RangeCoder, code_raw
from pillow_nncodec.native.c import Ptr, Ref, Struct, address, i32, u64
from pillow_nncodec.values.bits import ones, wide_length, wide_magnitude

LENGTH_BITS: Final = 6
WORD_WORK: Final = 150  # units (core/arena.py) for seven counted bits and five raw values


class WordModel(Struct):
    counters: Annotated[Ptr[Counter], 1 << LENGTH_BITS]  # whether it is not zero, then a tree over the lengths


@cfunc
@nogil
def code_field(coder: Ref[RangeCoder], count: i32, value: u64) -> u64:
    """V6: up to 64 raw bits, sixteen at a time from the top."""
    result: u64 = 0
    while count:
        piece = min(count, 16)
        count -= piece
        result = result << piece | code_raw(coder, piece, value >> count & ones(piece))
    return result


@cfunc
@nogil
def code_word(coder: Ref[RangeCoder], model: Ref[WordModel], value: u64) -> u64:
    """V6: a signed number, modulo 2**64."""
    if not code_counted(coder, address(model.counters[0]), value != 0):
        return 0
    size = wide_magnitude(value)
    wanted = wide_length(size | 1) - 1
    node: i32 = 1
    for place in range(LENGTH_BITS - 1, -1, -1):
        node = 2 * node + code_counted(coder, address(model.counters[node]), wanted >> place & 1)
    below = node - (1 << LENGTH_BITS)
    size = ones(below) + 1 + code_field(coder, below, size)
    return 0 - size if code_raw(coder, 1, value >> 63) else size
