"""Binary decisions whose log-odds are a sum of weights, each chosen by a context.

A weight is a mean and a doubt (its variance), and learns much as in a Kalman filter: the more doubt, the larger
its share of each correction. A context met for the first time therefore learns at once, and then settles.
The mean is the high half of a 64-bit word, in 2**-24 nats, and the doubt the low half, in 2**-29. So one
addition sums both, and one multiplication updates both.
"""

from typing import Annotated, Final

from cython import cfunc, inline, nogil

from pillow_nncodec.cpn.main.layout import AMOUNT_HISTORY, AMOUNT_PLACE
from pillow_nncodec.entropy.range_coder import RangeCoder, code_bit, code_raw
from pillow_nncodec.native.arithmetic import bit_length, clamp, magnitude
from pillow_nncodec.native.c import Ptr, Ref, Struct, address, array, bint, cast, declare, i32, i64, u16, u32, u64, void

GOLDEN: Final[u64] = 0x61C8864680B583EB
LOGIT_LIMIT: Final = 767  # in 64ths of a nat
LEAST_DOUBT: Final = 300  # in 2**-13; doubt falls toward this
SETTLED: Final = 1024  # a smaller error, out of 65536, teaches nothing

CHANCES = declare(array(u16, 2 * LOGIT_LIMIT + 2))


class Weights(Struct):
    trained: Ptr[u64]
    hashed: Ptr[u64]
    hash_bits: i32


class Subject(Struct):
    """The two hashed contexts of a decision about a row, a run or an entry."""

    place: u64
    history: u64


class Decision(Struct):
    chosen: Annotated[Ptr[Ptr[u64]], 6]
    count: i32


@cfunc
@nogil
def fill_chances() -> void:
    """The logistic function, at the middle of each step. `power` is exp(-logit) in 32-bit fixed point."""
    one: u64 = 1
    power: u64 = 4261543595
    for logit in range(LOGIT_LIMIT + 1):
        chance = (one << 48) // ((one << 32) + power)
        CHANCES[LOGIT_LIMIT + 1 + logit] = chance
        CHANCES[LOGIT_LIMIT - logit] = 65536 - chance
        power = power * cast(u64, 4228380000) >> 32


fill_chances()


@cfunc
@inline
@nogil
def hashed(key: u64, bits: i32) -> u32:
    return key * GOLDEN >> (64 - bits)


@cfunc
@inline
@nogil
def add_trained(decision: Ref[Decision], weights: Ref[Weights], place: i32) -> void:
    decision.chosen[decision.count] = weights.trained + place
    decision.count += 1


@cfunc
@inline
@nogil
def add_hashed(decision: Ref[Decision], weights: Ref[Weights], group: i32, key: u64) -> void:
    decision.chosen[decision.count] = weights.hashed + (group << weights.hash_bits) + hashed(key, weights.hash_bits)
    decision.count += 1


@cfunc
@inline
@nogil
def total_of(decision: Ref[Decision]) -> u64:
    total: u64 = 0
    for index in range(decision.count):
        total += decision.chosen[index][0]
    return total


@cfunc
@inline
@nogil
def logit_of(total: u64) -> i32:
    return clamp(cast(i64, total) >> 50, -LOGIT_LIMIT - 1, LOGIT_LIMIT)


@cfunc
@inline
@nogil
def decide(coder: Ref[RangeCoder], decision: Ref[Decision], bit: bint) -> bint:
    total = total_of(decision)
    chance: i32 = CHANCES[LOGIT_LIMIT + 1 + logit_of(total)]
    bit = code_bit(coder, chance, bit)
    error: i32 = (65536 if bit else 0) - chance
    if magnitude(error) >= SETTLED:
        shrink: u64 = cast(u32, chance * (65536 - chance)) * cast(u64, 3) >> 19
        step: u64 = (cast(u64, (error + 16) >> 5) << 32) + (LEAST_DOUBT * shrink >> 13)
        for index in range(decision.count):
            weight = decision.chosen[index]
            doubt = weight[0] >> 16 & 0xFFFF
            weight[0] += doubt * (step - (doubt * shrink >> 13))
    return bit


@cfunc
@inline
@nogil
def decide_in(
    coder: Ref[RangeCoder], weights: Ref[Weights], subject: Ref[Subject], trained: i32, step: i32, bit: bint
) -> bint:
    """A decision about something other than one pixel. `step`, below 256, tells a subject's decisions apart."""
    decision = declare(Decision)
    decision.count = 0
    add_trained(address(decision), weights, trained)
    add_hashed(address(decision), weights, AMOUNT_PLACE, subject.place << 8 | step)
    add_hashed(address(decision), weights, AMOUNT_HISTORY, subject.history << 8 | step)
    return decide(coder, address(decision), bit)


@cfunc
@inline
@nogil
def code_amount(
    coder: Ref[RangeCoder], weights: Ref[Weights], subject: Ref[Subject], trained: i32, most: i32, value: i32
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
