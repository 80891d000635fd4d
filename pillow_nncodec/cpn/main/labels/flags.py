"""Is the voxel this candidate? The answer is weighed by which neighbours hold it: `patterns` numbers them."""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.cpn.main.coding.decision import MOST_HASH_BITS, Decision, Weights, add_hashed, decide
from pillow_nncodec.cpn.main.labels.contexts import FIRST_VIEW, PAIR, VIEWS
from pillow_nncodec.cpn.main.labels.volume import Volume
from pillow_nncodec.cpn.main.work import LABEL_FLAG_WORK
from pillow_nncodec.entropy.range_coder import RangeCoder
from pillow_nncodec.native.c import Ptr, Ref, address, bint, cast, declare, i32, table, u32, u64

# A view is some of the neighbours. A search chose them: views that hardly overlap learn sooner than nested ones.
VIEW_MASKS: Final[Ptr[u64]] = table(
    sum(1 << bit for bit in view)
    for view in [
        [4, 17, 37, 42, 49, 50],
        [0, 1, 2, 3, 5, 7, 8, 9, 13, 14, 21, 24, 30, 46],
        [2, 6, 10, 12, 32, 35, 38, 40, 44, 45, 47, 53],
        [3, 11, 33, 36, 39, 41, 48, 51, 52],
    ]
)


@cfunc
@inline
@nogil
def code_label_flag(
    coder: Ref[RangeCoder], volume: Ref[Volume], pattern: u64, index: u32, rank: i32, rival: u32, bit: bint
) -> bint:
    """L12. Indices have at most 27 bits, and `rank` has 3."""
    known_size: Weights = volume.weights
    known_size.hash_bits = MOST_HASH_BITS  # as it is already, but the compiler can then fold it in
    weights = address(known_size)
    decision = declare(Decision)
    decision.count = 0
    for view in range(VIEWS):
        add_hashed(address(decision), weights, FIRST_VIEW + view, (pattern & VIEW_MASKS[view]) << 3 | rank)
    add_hashed(address(decision), weights, PAIR, (cast(u64, index) << 27 | rival) << 3 | rank)
    volume.work += LABEL_FLAG_WORK
    return decide(coder, address(decision), bit)
