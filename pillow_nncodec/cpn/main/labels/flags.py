"""Is the voxel this candidate? The answer is weighed by which neighbours hold it: `patterns` numbers them."""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.cpn.main.coding.decision import MOST_HASH_BITS, Decision, Weights, add_hashed, decide
from pillow_nncodec.cpn.main.labels.contexts import FIRST_VIEW, PAIR, TALLY, VIEWS
from pillow_nncodec.cpn.main.labels.patterns import label_pattern
from pillow_nncodec.cpn.main.labels.volume import Rows, Volume
from pillow_nncodec.cpn.main.work import LABEL_FLAG_WORK
from pillow_nncodec.entropy.range_coder import RangeCoder
from pillow_nncodec.native.c import Ptr, Ref, address, bint, cast, declare, i32, isize, table, u8, u32, u64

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

# The tally counts how many of two rings hold the candidate, which tells how an edge slopes and bends.
TOUCHING: Final = 1 << 3 | 1 << 4 | 1 << 28
SET_BITS: Final[Ptr[u8]] = table(value.bit_count() for value in range(128))


@cfunc
@inline
@nogil
def tally_of(pattern: u32) -> u32:
    """L12: the inner ring is bits 10 to 12 and 29, and the outer one bits 14 to 27."""
    inner: u32 = SET_BITS[pattern >> 10 & 7] + (pattern >> 29 & 1)
    outer: u32 = SET_BITS[pattern >> 14 & 127] + SET_BITS[pattern >> 21 & 127]
    return outer << 8 | inner << 5 | pattern & TOUCHING


@cfunc
@inline
@nogil
def code_label_flag(
    coder: Ref[RangeCoder], volume: Ref[Volume], rows: Ref[Rows], x: isize, index: u32, rank: i32, rival: u32, bit: bint
) -> bint:
    """L12. Indices have at most 27 bits, and `rank` has 3."""
    pattern = label_pattern(rows, x, index, volume.counterparts)
    known_size: Weights = volume.weights
    known_size.hash_bits = MOST_HASH_BITS  # as it is already, but the compiler can then fold it in
    weights = address(known_size)
    decision = declare(Decision)
    decision.count = 0
    for view in range(VIEWS):
        add_hashed(address(decision), weights, FIRST_VIEW + view, (pattern & VIEW_MASKS[view]) << 3 | rank)
    add_hashed(address(decision), weights, TALLY, cast(u64, tally_of(pattern)) << 3 | rank)
    add_hashed(address(decision), weights, PAIR, (cast(u64, index) << 27 | rival) << 3 | rank)
    volume.work += LABEL_FLAG_WORK
    return decide(coder, address(decision), bit)
