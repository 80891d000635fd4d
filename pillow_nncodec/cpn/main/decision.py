"""Binary decisions whose log-odds are a sum of weights, each chosen by a context.

A weight is a mean and a doubt (its variance), and learns as in a Kalman filter: the more doubt, the larger
its share of each correction. A context met for the first time therefore learns at once, and then settles.
"""

from typing import Annotated, Final

from cython import cfunc, inline, nogil

from pillow_nncodec.cpn.main.layout import AMOUNT_HISTORY, AMOUNT_PLACE, TRAINED_WEIGHTS
from pillow_nncodec.entropy.range_coder import RangeCoder, code_bit, code_raw
from pillow_nncodec.native.arithmetic import bit_length, clamp, magnitude
from pillow_nncodec.native.c import (
    Ptr,
    Ref,
    Struct,
    address,
    array,
    bint,
    cast,
    declare,
    i16,
    i32,
    i64,
    u16,
    u32,
    u64,
    void,
)

GOLDEN: Final[u64] = 0x9E3779B97F4A7C15
LOGIT_LIMIT: Final = 767  # in 64ths of a nat
SETTLED: Final = 64  # a smaller error, out of 65536, teaches nothing
AMOUNT_CONTEXTS: Final = 96

CHANCES = declare(array(u16, 2 * LOGIT_LIMIT + 1))
TEMPER = declare(array(u16, 512))


class Weight(Struct):
    mean: i16  # 1024ths of a nat
    doubt: u16  # 8192ths of a squared nat


class Weights(Struct):
    all: Ptr[Weight]
    hash_bits: i32


class Decision(Struct):
    chosen: Annotated[Ptr[Ref[Weight]], 8]
    count: i32


@cfunc
@nogil
def fill_chances() -> void:
    """The logistic function, from powers of exp(-1/64) in 32-bit fixed point."""
    one: u64 = 1
    power = one << 32
    for logit in range(LOGIT_LIMIT + 1):
        chance = min((one << 48) // ((one << 32) + power), 65535)
        CHANCES[LOGIT_LIMIT + logit] = chance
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
    decision.chosen[decision.count] = address(weights.all[place])
    decision.count += 1


@cfunc
@inline
@nogil
def add_hashed(decision: Ref[Decision], weights: Ref[Weights], group: i32, key: u64) -> void:
    add_trained(decision, weights, TRAINED_WEIGHTS + (group << weights.hash_bits) + hashed(key, weights.hash_bits))


@cfunc
@inline
@nogil
def total_doubt(decision: Ref[Decision]) -> i32:
    total: i32 = 0
    for index in range(decision.count):
        total += decision.chosen[index].doubt
    return total


@cfunc
@inline
@nogil
def logit_of(decision: Ref[Decision]) -> i32:
    total: i32 = 0
    for index in range(decision.count):
        total += decision.chosen[index].mean
    return clamp((total + 8) >> 4, -LOGIT_LIMIT, LOGIT_LIMIT)


@cfunc
@inline
@nogil
def decide(coder: Ref[RangeCoder], decision: Ref[Decision], bit: bint) -> bint:
    chance: i32 = CHANCES[LOGIT_LIMIT + logit_of(decision)]
    bit = code_bit(coder, chance, bit)
    error: i32 = (65536 if bit else 0) - chance
    if magnitude(error) >= 256:
        news: u32 = (cast(u32, chance * (65536 - chance)) >> 16) * 8 + magnitude(error) * 0 >> 4
        share: i32 = cast(u32, 1 << 30) // cast(u32, 65536 + (cast(u64, news) * total_doubt(decision) >> 13))
        step: i64 = error * share
        shrink: u64 = news * share * cast(u64, 24) >> 4
        for index in range(decision.count):
            weight = decision.chosen[index]
            doubt: i64 = weight.doubt
            weight.mean += ((doubt * step >> 32) + 1) >> 1
            weight.doubt = max(doubt - cast(i64, doubt * doubt * shrink >> 43), 100)
    return bit


@cfunc
@inline
@nogil
def decide_in(coder: Ref[RangeCoder], weights: Ref[Weights], trained: i32, place: u64, history: u64, bit: bint) -> bint:
    """A decision about something other than one pixel: one trained weight and two hashed ones."""
    decision = declare(Decision)
    decision.count = 0
    add_trained(address(decision), weights, trained)
    add_hashed(address(decision), weights, AMOUNT_PLACE, place)
    add_hashed(address(decision), weights, AMOUNT_HISTORY, history)
    return decide(coder, address(decision), bit)


@cfunc
@inline
@nogil
def code_amount(
    coder: Ref[RangeCoder], weights: Ref[Weights], trained: i32, place: u64, history: u64, most: i32, value: i32
) -> i32:
    """A number from 0 to `most`, below 2**24: its bit length in unary, then each bit that could be a one."""
    longest, wanted = bit_length(most), bit_length(value)
    length: i32 = 0
    while length < longest and decide_in(
        coder, weights, trained + length, place << 8 | length, history << 8 | length, length < wanted
    ):
        length += 1
    result: i32 = length > 0
    bit: i32 = 0
    for shift in range(length - 2, -1, -1):
        if (2 * result + 1) << shift > most:
            result = 2 * result
        else:
            step: u64 = 32 + length + (cast(u64, result) << 40)
            context = 24 + 3 * (length - 2) + min(result, 3) - 1
            if result < 4:
                bit = decide_in(
                    coder, weights, trained + context, (place << 8) + step, (history << 8) + step, value >> shift & 1
                )
            else:
                bit = code_raw(coder, 1, value >> shift & 1)
            result = 2 * result + bit
    return result
