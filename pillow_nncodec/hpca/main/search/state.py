"""What the search knows beyond the tile. Costs are squared errors, in steps, plus a price for each bit."""

from typing import Annotated, Final

from cython import cfunc, inline, nogil

from pillow_nncodec.hpca.main.blocks.state import Tile
from pillow_nncodec.hpca.main.constants import MAX_COEFFICIENTS, TEXTURE_FEATURES
from pillow_nncodec.native.arithmetic import ranked
from pillow_nncodec.native.c import Ptr, Ref, Struct, f32, fabsf, i16, i32, isize, sqrtf, u8, u32

ALL_COEFFICIENTS: Final = 4080  # of the nine shapes together
SQUARES: Final = 352  # in a root: 256 + 64 + 16 + 4 + 1, padded to whole vectors


class Effort(Struct):
    """The fields of `efforts.Effort`, in the same order."""

    bit_price: f32
    block_price: f32
    shortlist: f32
    finalists: f32
    doubt: f32
    whole_bias: f32
    split_worth: f32
    halves_margin: f32
    gains_worth: f32


class Notebook(Struct):
    """Rows that training asks for. There is no room otherwise."""

    rows: Ptr[f32]
    room: isize
    count: isize


class Search(Struct):
    tile: Ref[Tile]
    effort: Ref[Effort]
    source: Ptr[i16]  # the current component, laid out as the planes are
    guide: Ptr[u8]  # the block sides to use in each of its cells, or NULL
    all_guides: Ptr[u8]
    cosines: Ptr[f32]  # [log side - 2][frequency][sample]
    transposed_cosines: Ptr[f32]  # [log side - 2][sample][frequency]
    inverses: Ptr[i16]  # [table][coefficient][eigenvector], in 16384ths
    rankers: Ptr[u32]  # [shape][group of 8 outputs][input][pair of outputs][class]
    ranking_features: Ptr[i32]  # [shape][input]
    mirrors: Ptr[i32]  # [log side - 2][coefficient]: where a square's transpose has it
    advisers: Ptr[f32]
    texture: Annotated[Ptr[f32], TEXTURE_FEATURES * SQUARES]  # of the current root
    dropped: f32  # the error of frequencies that sides of 64 could not code, since it was last cleared
    examples: Notebook
    lessons: Notebook
    inverse_weights: Annotated[Ptr[f32], ALL_COEFFICIENTS]
    count_codes: Annotated[Ptr[i32], MAX_COEFFICIENTS]  # by count - 1: 256 * raw bits + token
    tokens: Annotated[Ptr[u8], 128]
    raw_costs: Annotated[Ptr[i32], 128]  # of a rank's raw bits and sign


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
        lowest = min(lowest, ranked(costs[index], index, count))
    return lowest & (count - 1)


@cfunc
@inline
@nogil
def price(search: Ref[Search], cost: i32) -> f32:
    """`cost` is in 256ths of a bit."""
    return search.effort.bit_price * cost / 256


@cfunc
@inline
@nogil
def symbol_price(search: Ref[Search], slot: i32) -> f32:
    return price(search, search.tile.models.costs[slot])


@cfunc
@inline
@nogil
def likely_cost(amount: f32) -> f32:
    """About what a coefficient of this size costs once quantised."""
    size = fabsf(amount)
    dropped: f32 = size * (size + 0.18)
    coded: f32 = 0.36 + 0.95 * sqrtf(size)
    return least(dropped, coded)
