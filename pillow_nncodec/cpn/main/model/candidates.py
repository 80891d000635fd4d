"""What is known before a pixel is coded, and the indices that are worth a flag."""

from typing import Annotated, Final

from cython import cfunc, inline, nogil

from pillow_nncodec.cpn.main.hashing import hashed
from pillow_nncodec.cpn.main.layout import MATCHING
from pillow_nncodec.cpn.main.model.matching import Match
from pillow_nncodec.cpn.main.model.neighbours import Around
from pillow_nncodec.cpn.main.model.octaves import half_octaves
from pillow_nncodec.cpn.main.model.state import Tile
from pillow_nncodec.native.arithmetic import clamp, magnitude
from pillow_nncodec.native.c import Ptr, Ref, Struct, bint, cast, i32, u16, u64, void

TURNS: Final = 5
LIKELY: Final = 32768  # a match with this chance is tried first


class Pixel(Struct):
    around: Around
    match: Match
    west: i32
    north: i32
    offered: Annotated[Ptr[i32], TURNS]  # the candidates, with repeats; only MATCHING uses turns 1 and 4
    rank: i32  # how many have been refused
    level: i32  # the one expected
    unrest: i32  # how much the neighbours' levels differ, plus 8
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
        new &= pixel.offered[earlier] != pixel.offered[turn]
    return new


@cfunc
@inline
@nogil
def size_up(tile: Ref[Tile], pixel: Ref[Pixel]) -> void:
    """If an index is already refused, it is offered first: the run's, which is W, or the gated match's."""
    above = tile.plane + tile.at - tile.stride
    pixel.west, pixel.north = tile.plane[tile.at - 1], above[0]
    pixel.offered[0] = pixel.offered[1] = pixel.offered[4] = pixel.west
    pixel.offered[2], pixel.offered[3] = pixel.north, above[1]
    if tile.model == MATCHING:
        likely: i32 = pixel.match.index if pixel.match.chance >= LIKELY else pixel.west
        pixel.offered[0] = pixel.west if tile.broken else likely
        pixel.offered[1] = likely if tile.broken else pixel.west
        pixel.offered[4] = tile.plane[tile.at - tile.back] if tile.back else successor_of(tile, pixel)[0]
    w: i32 = tile.levels[pixel.west]
    n: i32 = tile.levels[pixel.north]
    nw: i32 = tile.levels[above[-1]]
    pixel.level = clamp(w + n - nw, min(w, n), max(w, n))
    pixel.unrest = magnitude(w - nw) + magnitude(n - nw) + magnitude(n - tile.levels[above[1]]) + 8
    pixel.activity = half_octaves(pixel.unrest) - 6
