"""What is known before a pixel is coded, and the indices that are worth a flag."""

from typing import Annotated, Final

from cython import cfunc, inline, nogil

from pillow_nncodec.cpn.main.coding.matching import Match
from pillow_nncodec.cpn.main.coding.neighbours import Neighbours
from pillow_nncodec.cpn.main.coding.octaves import half_octaves
from pillow_nncodec.cpn.main.coding.state import Tile
from pillow_nncodec.cpn.main.hashing import hashed
from pillow_nncodec.cpn.main.layout import MATCHING
from pillow_nncodec.native.arithmetic import clamp, magnitude
from pillow_nncodec.native.c import Ptr, Ref, Struct, bint, cast, i32, u16, u64, void

# N30.   turn        0                 1                2   3    4
#        MATCHING    the match, or W   W, or the match  N   NE   the frame before, or the successor
#        the others  W                 -                N   NE   -
TURNS: Final = 5
LIKELY: Final = 32768  # a match with an even chance is tried first


class Pixel(Struct):
    neighbours: Neighbours
    match: Match
    west: i32
    north: i32
    candidates: Annotated[Ptr[i32], TURNS]  # by turn, with repeats
    rank: i32  # how many have been refused
    expected: i32  # level: the median of W, N and W + N - NW
    gradient: i32  # how much the neighbours' levels differ, plus 8 so that a quarter of it can be a divisor
    activity: i32  # the same in half octaves, from 0


@cfunc
@inline
@nogil
def successor_of(tile: Ref[Tile], pixel: Ref[Pixel]) -> Ptr[u16]:
    return tile.successors + hashed(cast(u64, pixel.west) << 16 | pixel.north, tile.weights.hash_bits)


@cfunc
@inline
@nogil
def is_new(pixel: Ref[Pixel], turn: i32) -> bint:
    new: bint = True
    for earlier in range(turn):
        new &= pixel.candidates[earlier] != pixel.candidates[turn]
    return new


@cfunc
@inline
@nogil
def measure_levels(tile: Ref[Tile], pixel: Ref[Pixel]) -> void:
    """N32."""
    above = tile.plane + tile.at - tile.stride
    w: i32 = tile.levels[pixel.west]
    n: i32 = tile.levels[pixel.north]
    nw: i32 = tile.levels[above[-1]]
    pixel.expected = clamp(w + n - nw, min(w, n), max(w, n))
    pixel.gradient = magnitude(w - nw) + magnitude(n - nw) + magnitude(n - tile.levels[above[1]]) + 8
    pixel.activity = half_octaves(pixel.gradient) - 6


@cfunc
@inline
@nogil
def list_candidates(tile: Ref[Tile], pixel: Ref[Pixel]) -> void:
    """N30, N32. An index that is already refused comes first: the run's, which is W, or the gated match's."""
    above = tile.plane + tile.at - tile.stride
    pixel.west, pixel.north = tile.plane[tile.at - 1], above[0]
    pixel.candidates[0] = pixel.candidates[1] = pixel.candidates[4] = pixel.west
    pixel.candidates[2], pixel.candidates[3] = pixel.north, above[1]
    if tile.method == MATCHING:
        likely: i32 = pixel.match.index if pixel.match.chance >= LIKELY else pixel.west
        pixel.candidates[0] = pixel.west if tile.broken else likely
        pixel.candidates[1] = likely if tile.broken else pixel.west
        pixel.candidates[4] = tile.plane[tile.at - tile.back] if tile.back else successor_of(tile, pixel)[0]
    measure_levels(tile, pixel)
