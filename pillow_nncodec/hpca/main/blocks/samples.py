"""Vectors of a plane's samples: its columns, and H21's cross-component prediction."""

from cython import cfunc, inline, nogil

from pillow_nncodec.hpca.main.blocks.state import Block, Tile
from pillow_nncodec.hpca.main.constants import CCP_BITS
from pillow_nncodec.native.c import Ptr, Ref, Struct, bint, i16, i32, isize, void
from pillow_nncodec.native.lanes import pair_of, rounded32
from pillow_nncodec.native.simd import (
    Vector,
    load_halves,
    multiply_pairs,
    splat32,
    zip_high16,
    zip_high32,
    zip_high64,
    zip_low16,
    zip_low32,
    zip_low64,
)


class Ccp(Struct):
    """A block's. As a local it stays in registers, where the tile's fields would be reloaded after every store."""

    factors: i32  # as a pair, which is 0 if nothing is predicted
    to_first: isize  # from a sample to the same place in the first plane
    to_previous: isize


@cfunc
@inline
@nogil
def ccp_of(tile: Ref[Tile], block: Ref[Block]) -> Ccp:
    return Ccp(pair_of(block.factors[0], block.factors[1]), -tile.component * tile.plane_size, -tile.plane_size)


@cfunc
@inline
@nogil
def ccp_prediction(ccp: Ccp, pairs: Vector) -> Vector:
    """H21: `pairs` zips the first plane's samples with the previous plane's."""
    return rounded32(multiply_pairs(pairs, splat32(ccp.factors)), CCP_BITS)


@cfunc
@inline
@nogil
def zipped_rows(low: Ptr[i16], high: Ptr[i16], stride: isize, row: isize, last: bint) -> Vector:
    upper = load_halves(low + row * stride, high + row * stride)
    lower = load_halves(low + (row + 1) * stride, high + (row + 1) * stride)
    return zip_high16(upper, lower) if last else zip_low16(upper, lower)


@cfunc
@inline
@nogil
def load_columns(low: Ptr[i16], high: Ptr[i16], stride: isize, last: bint, columns: Ptr[Vector]) -> void:
    """Transpose the first or last four columns of two squares of 8x8 samples, one for each half of the vectors."""
    first, second = zipped_rows(low, high, stride, 0, last), zipped_rows(low, high, stride, 2, last)
    third, fourth = zipped_rows(low, high, stride, 4, last), zipped_rows(low, high, stride, 6, last)
    upper, lower = zip_low32(first, second), zip_low32(third, fourth)
    columns[0], columns[1] = zip_low64(upper, lower), zip_high64(upper, lower)
    upper, lower = zip_high32(first, second), zip_high32(third, fourth)
    columns[2], columns[3] = zip_low64(upper, lower), zip_high64(upper, lower)
