"""Decisions about something other than one pixel: a row, a run or an entry."""

from cython import cfunc, inline, nogil

from pillow_nncodec.cpn.main.layout import SUBJECT
from pillow_nncodec.cpn.main.model.decision import Decision, Weights, add_hashed, add_trained, decide
from pillow_nncodec.entropy.range_coder import RangeCoder, code_raw
from pillow_nncodec.native.arithmetic import bit_length
from pillow_nncodec.native.c import Ref, address, bint, declare, i32, u64


@cfunc
@inline
@nogil
def decide_in(coder: Ref[RangeCoder], weights: Ref[Weights], subject: u64, trained: i32, step: i32, bit: bint) -> bint:
    """`subject` is a hashed context, and `step`, below 256, tells its decisions apart."""
    decision = declare(Decision)
    decision.count = 0
    add_trained(address(decision), weights, trained)
    add_hashed(address(decision), weights, SUBJECT, subject << 8 | step)
    return decide(coder, address(decision), bit)


@cfunc
@inline
@nogil
def code_amount(
    coder: Ref[RangeCoder], weights: Ref[Weights], subject: u64, trained: i32, most: i32, value: i32
) -> i32:
    """A number from 0 to `most`, below 2**24: its bit length in unary, then each bit that could be a one."""
    longest, wanted = bit_length(most), bit_length(value)
    length: i32 = 0
    while length < longest and decide_in(coder, weights, subject, trained + length, length, length < wanted):
        length += 1
    result: i32 = length > 0
    for shift in range(length - 2, -1, -1):
        bit: i32 = value >> shift & 1
        if (2 * result + 1) << shift > most:
            bit = 0
        elif result < 4:
            bit = decide_in(coder, weights, subject, trained + 17 + 3 * length + result, 32 * result + length, bit)
        else:
            bit = code_raw(coder, 1, bit)
        result = 2 * result + bit
    return result
