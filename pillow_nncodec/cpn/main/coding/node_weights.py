"""The logit weights of a node: a vector with a lane for each fork (N34, N35).

They learn as those of `decision` do, but in 16 bits, so each loop over the forks becomes a few vector instructions.
"""

from typing import Annotated, Final

from cython import cfunc, inline, nogil

from pillow_nncodec.core.arena import Arena, take
from pillow_nncodec.cpn.main.coding.groups import TRAINED_VECTORS
from pillow_nncodec.cpn.main.coding.stored import stored_pair
from pillow_nncodec.cpn.main.tables.tree import BRANCHES
from pillow_nncodec.native.arithmetic import bit_length
from pillow_nncodec.native.c import Ptr, Ref, Struct, cast, i16, i32, isize, sizeof, u8, void

FORK_VARIANCE: Final = 10000  # of a hashed weight, at the start. Twice any variance must fit 16 signed bits
FULL_ERROR: Final = 8192  # that of an outcome that had no chance


class NodeWeights(Struct):
    means: Annotated[Ptr[i16], BRANCHES]  # in 2**-10 nats
    variances: Annotated[Ptr[i16], BRANCHES]  # in 2**-14


class NodeGroups(Struct):
    trained: Ptr[NodeWeights]
    hashed: Ptr[NodeWeights]
    hash_bits: i32


@cfunc
@inline
@nogil
def node_hash_bits(weight_bits: i32, entries: i32) -> i32:
    """N34: a small table has few nodes, and so few contexts."""
    return min(weight_bits + 1, bit_length(entries) + 5)


@cfunc
@nogil
def carve_node_groups(groups: Ref[NodeGroups], arena: Ref[Arena], most_bits: i32) -> void:
    groups.trained = cast(Ptr[NodeWeights], take(arena, sizeof(NodeWeights) * TRAINED_VECTORS))
    groups.hashed = cast(Ptr[NodeWeights], take(arena, sizeof(NodeWeights) << most_bits))


@cfunc
@nogil
def start_node_groups(groups: Ref[NodeGroups], stored: Ptr[u8], bits: i32) -> void:
    """N34."""
    groups.hash_bits = bits
    trained, others = groups.trained, groups.hashed
    for at in range(cast(isize, TRAINED_VECTORS)):
        for fork in range(BRANCHES):
            pair = stored_pair(stored, at * BRANCHES + fork)
            trained[at].means[fork], trained[at].variances[fork] = pair, pair >> 16
    for other in range(cast(isize, 1) << bits):
        for fork in range(BRANCHES):
            others[other].means[fork], others[other].variances[fork] = 0, FORK_VARIANCE


@cfunc
@inline
@nogil
def high_half(first: i16, second: i16) -> i16:
    """One instruction for a whole vector."""
    product: i32 = cast(i32, first) * second
    return product >> 16


@cfunc
@inline
@nogil
def shrink_for(error: i16) -> i16:
    """In proportion to the chance of a 1 times that of a 0, and at most 14,336. It is 0 at a fork not passed."""
    miss: i16 = max(error, cast(i16, -error))
    return high_half(2 * miss, 2 * (FULL_ERROR - miss)) * 14


@cfunc
@inline
@nogil
def learn_node_weights(weights: Ref[NodeWeights], errors: Ptr[i16], shrinks: Ptr[i16]) -> void:
    """N35."""
    for fork in range(BRANCHES):
        variance = weights.variances[fork]
        weights.means[fork] += cast(i16, high_half(variance, errors[fork]) + 1) >> 1
        weights.variances[fork] = variance - high_half(2 * high_half(variance, shrinks[fork]), variance)
