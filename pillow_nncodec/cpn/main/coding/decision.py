"""Binary decisions whose logit is a sum of weights, each chosen by a context (N9 to N12).

A weight is a mean and a variance, and learns much as in a Kalman filter: the more variance, the larger its share of
each correction. A context met for the first time therefore learns at once, and then settles.

    bits 63 to 32: the mean, in 2**-24 nats      bits 31 to 0: the variance, in 2**-29

So one addition sums both, and one multiplication updates both. The top half of a variance is at most 10,240, so the
sum of six never carries into the mean.
"""

from typing import Annotated, Final

from cython import cfunc, inline, nogil

from pillow_nncodec.core.arena import Arena, take
from pillow_nncodec.cpn.main.coding.groups import KEYED
from pillow_nncodec.cpn.main.coding.logistic import CHANCES, LOGIT_LIMIT, chance_of
from pillow_nncodec.cpn.main.coding.stored import stored_pair
from pillow_nncodec.cpn.main.hashing import hashed
from pillow_nncodec.entropy.range_coder import RangeCoder, code_bit
from pillow_nncodec.native.arithmetic import bit_length, clamp
from pillow_nncodec.native.c import Ptr, Ref, Struct, bint, cast, i32, i64, isize, sizeof, table, u8, u32, u64, void

MOST_CHOSEN: Final = 6  # a flag's, with MATCHING and the frame before

# Variances, in 2**-13.
LEAST_VARIANCE: Final = 300  # they fall toward this and not to 0, so that a weight can follow a picture that changes
KEYED_VARIANCE: Final = 8192  # at the start: 1 nat squared, as it corrects just one trained weight
PIXEL_VARIANCE: Final = 6000  # less, as two hashed weights share a flag's correction

# N10: a weight for every two to four pixels. More than 2**14 in a group would leave the second-level cache.
LEAST_HASH_BITS: Final = 10
MOST_HASH_BITS: Final = 14
SPARE_WEIGHTS: Final = 3  # NC9: after the last hashed group, as a key may pick the first of four

LOGIT_ENDS: Final[Ptr[i32]] = table([-LOGIT_LIMIT, LOGIT_LIMIT - 1])
# N12, by logit: `shrink`, and below it the least variance's share of it.
SHRINKS: Final[Ptr[u32]] = table(
    shrink << 16 | LEAST_VARIANCE * shrink >> 13
    for chance in [CHANCES[at] for at in range(1, 2 * LOGIT_LIMIT + 1)]
    for shrink in [chance * (65536 - chance) * 3 >> 18]
)


class Weights(Struct):
    trained: Ptr[u64]
    hashed: Ptr[u64]  # one group after another
    trained_count: i32
    groups: i32
    hash_bits: i32


class Decision(Struct):
    chosen: Annotated[Ptr[Ptr[u64]], MOST_CHOSEN]
    count: i32


@cfunc
@nogil
def carve_weights(weights: Ref[Weights], arena: Ref[Arena], trained_count: i32, groups: i32, size: i32) -> void:
    """N10: `size` is the stream's."""
    weights.trained_count, weights.groups = trained_count, groups
    weights.hash_bits = clamp(bit_length(size) - 2, LEAST_HASH_BITS, MOST_HASH_BITS)
    weights.trained = cast(Ptr[u64], take(arena, sizeof(u64) * trained_count))
    weights.hashed = cast(Ptr[u64], take(arena, sizeof(u64) * ((groups << weights.hash_bits) + SPARE_WEIGHTS)))


@cfunc
@inline
@nogil
def weight_count(weights: Ref[Weights]) -> i32:
    return weights.trained_count + (weights.groups << weights.hash_bits)


@cfunc
@nogil
def start_weights(weights: Ref[Weights], stored: Ptr[u8]) -> void:
    """N9."""
    trained = weights.trained
    for at in range(cast(isize, weights.trained_count)):
        pair = stored_pair(stored, at)
        trained[at] = cast(u64, cast(u32, cast(i32, pair << 16) >> 2)) << 32 | pair >> 16 << 16
    start_hashed(weights)


@cfunc
@nogil
def start_untrained(weights: Ref[Weights]) -> void:
    """L9: with nothing stored, the weights that are picked by number start as the keyed ones do."""
    trained = weights.trained
    for at in range(cast(isize, weights.trained_count)):
        trained[at] = KEYED_VARIANCE << 16
    start_hashed(weights)


@cfunc
@nogil
def start_hashed(weights: Ref[Weights]) -> void:
    size: isize = 1 << weights.hash_bits
    for group in range(weights.groups):
        first = weights.hashed + group * size
        for other in range(size):
            first[other] = (KEYED_VARIANCE if group == KEYED else PIXEL_VARIANCE) << 16
    for spare in range(SPARE_WEIGHTS):
        weights.hashed[weights.groups * size + spare] = PIXEL_VARIANCE << 16


@cfunc
@inline
@nogil
def add_weight(decision: Ref[Decision], weight: Ptr[u64]) -> void:
    decision.chosen[decision.count] = weight
    decision.count += 1


@cfunc
@inline
@nogil
def add_trained(decision: Ref[Decision], weights: Ref[Weights], place: u32) -> void:
    add_weight(decision, weights.trained + place)


@cfunc
@inline
@nogil
def add_hashed(decision: Ref[Decision], weights: Ref[Weights], group: i32, key: u64) -> void:
    add_weight(decision, weights.hashed + (group << weights.hash_bits) + hashed(key, weights.hash_bits))


@cfunc
@inline
@nogil
def logit_of(decision: Ref[Decision]) -> isize:
    """N11."""
    total: u64 = 0
    for index in range(decision.count):
        total += decision.chosen[index][0]
    logit: isize = cast(i64, total) >> 32 + 18
    if cast(u64, logit + LOGIT_LIMIT) >= 2 * LOGIT_LIMIT:  # so rare that a branch is quicker than a clamp
        return LOGIT_ENDS[logit > 0]
    return logit


@cfunc
@inline
@nogil
def decide(coder: Ref[RangeCoder], decision: Ref[Decision], bit: bint) -> bint:
    """N11, N12. With p the chance: mean += variance * error; variance -= 3/4 p(1 - p) variance (variance - least)."""
    logit = logit_of(decision)
    chance, shrinks = chance_of(logit), SHRINKS[logit + LOGIT_LIMIT]
    bit = code_bit(coder, chance, bit)
    error: i32 = (65536 if bit else 0) - chance
    shrink: u64 = shrinks >> 16
    step: u64 = (cast(u64, (error + 16) >> 5) << 32) + (shrinks & 0xFFFF)
    for index in range(decision.count):
        weight = decision.chosen[index]
        variance: u64 = cast(u32, weight[0]) >> 16
        weight[0] += variance * (step - (variance * shrink >> 13))
    return bit
