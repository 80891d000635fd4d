"""What is known before a pixel is coded, and the indices that are worth a flag."""

from typing import Annotated, Final

from cython import cfunc, inline, nogil

from pillow_nncodec.cpn.main.model.decision import hashed
from pillow_nncodec.cpn.main.model.matching import Match
from pillow_nncodec.cpn.main.model.neighbours import Around
from pillow_nncodec.cpn.main.model.state import Tile
from pillow_nncodec.native.arithmetic import clamp, log_steps, magnitude
from pillow_nncodec.native.c import Ptr, Ref, Struct, bint, cast, i32, u16, u64, void

TURNS: Final = 5
LIKELY: Final = 32768  # a match with this chance is tried first


class Pixel(Struct):
    around: Around
    match: Match
    west: i32
    north: i32
    north_west: i32
    north_east: i32
    after_run: i32  # a run broke here, so the pixel is not W
    offered: Annotated[Ptr[i32], TURNS]
    candidates: Annotated[Ptr[i32], TURNS]  # the same without repeats
    count: i32
    level: i32  # the one expected
    activity: i32  # in half octaves


@cfunc
@inline
@nogil
def successor_of(tile: Ref[Tile], pixel: Ref[Pixel]) -> Ptr[u16]:
    return tile.successors + hashed(cast(u64, pixel.west) << 16 | pixel.north, tile.weights.hash_bits)


@cfunc
@inline
@nogil
def is_listed(pixel: Ref[Pixel], index: i32) -> bint:
    found: bint = False
    for turn in range(TURNS):
        found |= pixel.offered[turn] == index
    return found


@cfunc
@inline
@nogil
def offer(pixel: Ref[Pixel], turn: i32, index: i32) -> void:
    """List `index` unless it was offered before. Without branches: they could not be predicted."""
    is_new: i32 = 1
    for earlier in range(turn):
        is_new &= pixel.offered[earlier] != index
    pixel.offered[turn] = pixel.candidates[pixel.count] = index
    pixel.count += is_new


@cfunc
@inline
@nogil
def list_candidates(tile: Ref[Tile], pixel: Ref[Pixel]) -> void:
    """If an index is already refused, it comes first: the run's, which is W, or the gated match's."""
    first = pixel.west
    likely: bint = tile.matching and pixel.match.gate[0] >= LIKELY
    pixel.count = 0
    offer(pixel, 0, pixel.match.index if likely and not pixel.after_run else first)
    offer(pixel, 1, pixel.match.index if likely and pixel.after_run else first)
    offer(pixel, 2, pixel.north)
    offer(pixel, 3, pixel.north_east)
    if tile.matching:
        first = tile.plane[tile.at - tile.back] if tile.back else successor_of(tile, pixel)[0]
    offer(pixel, 4, first)


@cfunc
@inline
@nogil
def size_up(tile: Ref[Tile], pixel: Ref[Pixel]) -> void:
    above = tile.plane + tile.at - tile.stride
    pixel.west, pixel.north_west, pixel.north, pixel.north_east = tile.plane[tile.at - 1], above[-1], above[0], above[1]
    w, n, nw = tile.levels[pixel.west], tile.levels[pixel.north], tile.levels[pixel.north_west]
    pixel.level = clamp(w + n - nw, min(w, n), max(w, n))
    activity = magnitude(w - nw) + magnitude(n - nw) + magnitude(n - tile.levels[pixel.north_east])
    pixel.activity = log_steps(activity + 8, 1) - 6
    list_candidates(tile, pixel)
