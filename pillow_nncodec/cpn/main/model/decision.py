"""Binary decisions whose log-odds are a sum of weights, each chosen by a context.

A weight is a mean and a doubt (its variance), and learns much as in a Kalman filter: the more doubt, the larger
its share of each correction. A context met for the first time therefore learns at once, and then settles.
The mean is the high half of a 64-bit word, in 2**-24 nats, and the doubt the low half, in 2**-29. So one
addition sums both, and one multiplication updates both.
"""

from itertools import accumulate
from typing import Annotated, Final

from cython import cfunc, inline, nogil

from pillow_nncodec.cpn.main.hashing import hashed
from pillow_nncodec.cpn.main.layout import HASHED_GROUPS, SUBJECT
from pillow_nncodec.entropy.range_coder import RangeCoder, code_bit
from pillow_nncodec.native.arithmetic import clamp
from pillow_nncodec.native.c import (
    Ptr,
    Ref,
    Struct,
    bint,
    cast,
    i32,
    i64,
    isize,
    readable,
    table,
    u16,
    u32,
    u64,
    void,
    writable,
)

LOGIT_LIMIT: Final = 768  # in 64ths of a nat; logits are at least minus this, and below it
NEVER: Final = -LOGIT_LIMIT - 1  # stands for a chance of 0
LEAST_DOUBT: Final = 300  # in 2**-13; doubt falls toward this
SUBJECT_DOUBT: Final = 8192  # at the start
OTHER_DOUBT: Final = 6000

# The logistic function at the middle of each step, from NEVER up. `power` is exp(-logit) in 32-bit fixed point.
CHANCES: Final[Ptr[u16]] = table(
    [
        chance
        for powers in [accumulate(range(1, LOGIT_LIMIT), lambda power, _: power * 4228380000 >> 32, initial=4261543595)]
        for rising in [[(1 << 48) // ((1 << 32) + power) for power in powers]]
        for chance in (0, *(65536 - likely for likely in reversed(rising)), *rising)
    ]
)


class Weights(Struct):
    trained: Ptr[u64]
    hashed: Ptr[u64]
    hash_bits: i32


class Decision(Struct):
    chosen: Annotated[Ptr[Ptr[u64]], 6]
    count: i32


@cfunc
def open_weights(weights: Ref[Weights], start: object, count: isize, bits: i32, words: object) -> void:
    """Fill `words` from the `count` trained pairs of a mean and a doubt in `start`."""
    pairs = cast(Ptr[u32], readable(start, 4 * count))
    trained = cast(Ptr[u64], writable(words, 8 * (count + (HASHED_GROUPS << bits))))
    weights.trained, weights.hashed, weights.hash_bits = trained, trained + count, bits
    for at in range(count):
        trained[at] = cast(u64, cast(i32, pairs[at] << 16)) << 30 | pairs[at] >> 16 << 16
    size: isize = 1 << bits
    for group in range(HASHED_GROUPS):
        first = trained + count + group * size
        for at in range(size):
            first[at] = (SUBJECT_DOUBT if group == SUBJECT else OTHER_DOUBT) << 16


@cfunc
@inline
@nogil
def chance_of(logit: isize) -> i32:
    return CHANCES[logit - NEVER]


@cfunc
@inline
@nogil
def add_trained(decision: Ref[Decision], weights: Ref[Weights], place: u32) -> void:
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
def logit_of(decision: Ref[Decision]) -> i32:
    total: u64 = 0
    for index in range(decision.count):
        total += decision.chosen[index][0]
    return clamp(cast(i64, total) >> 50, -LOGIT_LIMIT, LOGIT_LIMIT - 1)


@cfunc
@inline
@nogil
def decide(coder: Ref[RangeCoder], decision: Ref[Decision], bit: bint) -> bint:
    chance = chance_of(logit_of(decision))
    bit = code_bit(coder, chance, bit)
    error: i32 = (65536 if bit else 0) - chance
    shrink: u64 = cast(u32, chance * (65536 - chance)) * cast(u64, 3) >> 18
    step: u64 = (cast(u64, (error + 16) >> 5) << 32) + (LEAST_DOUBT * shrink >> 13)
    for index in range(decision.count):
        weight = decision.chosen[index]
        doubt = weight[0] >> 16 & 0xFFFF
        weight[0] += doubt * (step - (doubt * shrink >> 13))
    return bit
