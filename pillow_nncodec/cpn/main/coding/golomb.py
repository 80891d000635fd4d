"""Decisions about a row, a run or an entry, and numbers in an Exp-Golomb binarisation (N13)."""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.cpn.main.coding.decision import Decision, Weights, add_hashed, add_trained, decide
from pillow_nncodec.cpn.main.coding.groups import KEYED
from pillow_nncodec.entropy.range_coder import RangeCoder, code_raw
from pillow_nncodec.native.arithmetic import bit_length
from pillow_nncodec.native.c import Ref, address, bint, declare, i32, u64

# A number's trained contexts: 0 to 23 for the unary length, then three for each length from 2 to 24, of which the bits
# so far (1, 2 or 3) pick one. So length 2 starts at 17 + 3 * 2 + 1 = 24.
SUFFIX_CONTEXTS: Final = 17


@cfunc
@inline
@nogil
def decide_in(coder: Ref[RangeCoder], weights: Ref[Weights], key: u64, trained: i32, step: i32, bit: bint) -> bint:
    """N11, N12, with one trained weight and one hashed. `step`, below 256, tells apart those that share a `key`."""
    decision = declare(Decision)
    decision.count = 0
    add_trained(address(decision), weights, trained)
    add_hashed(address(decision), weights, KEYED, key << 8 | step)
    return decide(coder, address(decision), bit)


@cfunc
@inline
@nogil
def code_golomb(coder: Ref[RangeCoder], weights: Ref[Weights], key: u64, trained: i32, most: i32, value: i32) -> i32:
    """N13: a number from 0 to `most`, below 2**24. Its bit length in unary, then each bit that could be a one."""
    longest, wanted = bit_length(most), bit_length(value)
    length: i32 = 0
    while length < longest and decide_in(coder, weights, key, trained + length, length, length < wanted):
        length += 1
    result: i32 = length > 0
    for shift in range(length - 2, -1, -1):
        bit: i32 = value >> shift & 1
        if (2 * result + 1) << shift > most:
            bit = 0
        elif result < 4:
            context = trained + SUFFIX_CONTEXTS + 3 * length + result
            bit = decide_in(coder, weights, key, context, 32 * result + length, bit)
        else:
            bit = code_raw(coder, 1, bit)
        result = 2 * result + bit
    return result
