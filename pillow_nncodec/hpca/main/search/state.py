"""What the search knows beyond the tile. Costs are squared errors, in steps, plus a price for each bit."""

from typing import Annotated, Final

from cython import cfunc, inline, nogil

from pillow_nncodec.hpca.main.blocks.state import Tile
from pillow_nncodec.native.c import Ptr, Ref, Struct, f32, fabsf, i16, i32, sqrtf, u8

ALL_COEFFICIENTS: Final = 4400  # of the eleven shapes together


class Effort(Struct):
    """The fields of `efforts.Effort`, in the same order."""

    bit_price: f32
    shortlist: f32
    finalists: f32
    smallest_log: f32
    split_worth: f32
    halves_margin: f32
    strips_margin: f32
    filter_spacing: f32
    knobs: Annotated[Ptr[f32], 8]


class Search(Struct):
    tile: Ref[Tile]
    effort: Ref[Effort]
    source: Ptr[i16]  # the current component, laid out as the planes are
    guide: Ptr[u8]  # the block sides to use in each of its cells, or NULL
    all_guides: Ptr[u8]
    cosines: Ptr[f32]  # [log side - 2][frequency][sample]
    transposed_cosines: Ptr[f32]  # [log side - 2][sample][frequency]
    inverses: Ptr[i16]  # [table][coefficient][eigenvector], in 16384ths
    rankers: Ptr[f32]  # [shape][input][output][class]
    ranking_features: Ptr[i32]  # [shape][input]
    mirrors: Ptr[i32]  # [log side - 2][coefficient]: where a square's transpose has it
    inverse_weights: Annotated[Ptr[f32], ALL_COEFFICIENTS]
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
