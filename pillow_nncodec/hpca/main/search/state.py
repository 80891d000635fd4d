"""What the search knows beyond the tile.

It is rate-distortion optimisation (RDO). A *rate* is in 256ths of a bit. A *cost* is a squared error, in steps, plus
lambda times the bits.
"""

from typing import Annotated, Final

from cython import cfunc, inline, nogil

from pillow_nncodec.core.interface import FrameInfo
from pillow_nncodec.hpca.main.blocks.state import Block, Cell, Tile
from pillow_nncodec.hpca.main.constants import MAX_COEFFICIENTS, SHAPES
from pillow_nncodec.hpca.main.search.constants import TEXTURE_FEATURES
from pillow_nncodec.hpca.main.search.scratch import Scratch
from pillow_nncodec.native.arithmetic import as_float, float_bits, packed_cost
from pillow_nncodec.native.c import Ptr, Ref, Struct, bint, f32, fabsf, i16, i32, isize, u8, u16

NEVER: Final[f32] = 1e30  # the cost of what is not allowed, or was not tried
HALF_EXPONENT: Final = 0x1FBB4000  # added to half of a float's bits, it gives the square root within 4%
SQUARES: Final = 352  # in a superblock: 256 + 64 + 16 + 4 + 1, padded to whole vectors


class Effort(Struct):
    """How much is searched. `efforts` has the values."""

    rd_lambda: f32  # the cost of a bit
    secondary_lambda: f32  # likewise, in the planes after the first
    block_penalty: f32  # stands for the time that a block takes to decode
    shortlist: i32  # classes whose KLT is tried in full
    finalists: i32  # of those, how many go through the trellis
    refined: i32  # of those, how many go through it again with exact contexts
    ccp_tries: i32  # choices of factors that are coded in trial. With 1, an estimate decides
    split_margin: f32  # splits are tried if their log odds are this near the favourite's
    whole_bias: f32  # added to the log odds of not splitting
    split_threshold: f32  # a block that costs less is not split
    halves_margin: f32  # rectangles are tried if whole and quarters are this close
    second_look: i32  # quarters of a node up to this log side get a second look, and with any, all halves do
    ccp_threshold: f32  # a block that costs less has no cross-component prediction


class Breadth(Struct):
    """As in an `Effort`."""

    shortlist: i32
    finalists: i32
    refined: i32


class TrainingRows(Struct):
    """Rows that training asks for. There is no room otherwise."""

    rows: Ptr[f32]
    room: isize
    count: isize


class Search(Struct):
    texture: Annotated[Ptr[f32], TEXTURE_FEATURES * SQUARES]  # of the current superblock
    inverse_weights: Annotated[Ptr[f32], SHAPES * MAX_COEFFICIENTS]  # from each shape's `first_coefficient`
    # Likewise, by count - 1: the rate of its raw bits, plus its symbol.
    count_codes: Annotated[Ptr[i32], SHAPES * MAX_COEFFICIENTS]
    close_splits: Annotated[Ptr[u8], SQUARES]  # for each node, a bit for each split that a second look tries again

    tile: Ref[Tile]
    frame: Ref[FrameInfo]
    effort: Effort
    rd_lambda: f32  # the current block's
    lambda_shares: Ptr[f32]  # with `has_offsets`: each quantisation group's share of the first component's lambda
    barred: Block  # during a second look, this block may not have this class again; otherwise its x is -1
    seams: i32  # a bit for each side with another tile beyond it: left, top, right and bottom
    seam_tries: i32  # the most times that a block there is coded, or 0 to code it as any other
    scratch: Ref[Scratch]
    plan: Ptr[i32]  # the current superblock's blocks, each followed by its levels, and room for trials
    run: Ptr[f32]  # [band][SB_SIZE]: pixels on their way in
    rates: Ptr[u16]  # [slot]
    source_memory: Ptr[i16]  # the components before coding, laid out as the planes are
    source: Ptr[i16]  # the current one
    has_offsets: bint  # the first component's step offsets are not all 0
    guide: Ptr[Cell]  # the current component's cells from an earlier pass, whose partition is kept, or NULL
    dropped: f32  # the error of frequencies that sides of 64 could not code, since it was last cleared
    block_rows: TrainingRows
    split_rows: TrainingRows

    # The arrays of `SearchTables`.
    cosines: Ptr[f32]  # [side][frequency][sample]
    transposed_cosines: Ptr[f32]  # [side][sample][frequency], in the order in which `transform` leaves them
    gathers: Ptr[u16]  # [shape][tall][coefficient]: where it leaves each
    forward_klts: Ptr[i16]  # [table], from coefficients to eigenvectors, as `mix_strips` takes a matrix
    rankers: Ptr[i16]  # [shape][8 classes], likewise to [output][class]
    ranking_features: Ptr[i32]  # [shape][input]
    mirrors: Ptr[i32]  # [side][coefficient]: where a square's transpose has it
    templates: Ptr[u16]  # [coefficient][TEMPLATE_WORDS], from each shape's `first_coefficient`
    split_predictors: Ptr[f32]


@cfunc
@inline
@nogil
def least(one: f32, other: f32) -> f32:
    return one if one < other else other


@cfunc
@inline
@nogil
def index_of_least(costs: Ptr[f32], count: i32) -> i32:
    """`count` is a power of two. The costs are positive."""
    lowest: i32 = 0x7FFFFFFF
    for index in range(count):
        lowest = min(lowest, packed_cost(costs[index], index, count))
    return lowest & (count - 1)


@cfunc
@inline
@nogil
def rate_cost(search: Ref[Search], rate: i32) -> f32:
    return search.rd_lambda * rate / 256


@cfunc
@inline
@nogil
def symbol_cost(search: Ref[Search], slot: i32) -> f32:
    return rate_cost(search, search.rates[slot])


@cfunc
@inline
@nogil
def likely_cost(amount: f32, surprise: f32) -> f32:
    """About what a coefficient of this many steps costs once quantised: the lesser of dropping it and coding it."""
    root: f32 = as_float((float_bits(fabsf(amount)) >> 1) + HALF_EXPONENT)
    return least(amount * amount, surprise + 0.8 * root)
