"""One pixel's index: a gate, then a flag for each candidate, and if none is right an escape."""

from cython import cfunc, inline, nogil

from pillow_nncodec.cpn.main.model.candidates import Pixel, size_up, successor_of
from pillow_nncodec.cpn.main.model.decision import Decision, decide
from pillow_nncodec.cpn.main.model.escapes import code_escape
from pillow_nncodec.cpn.main.model.flags import flag_decision
from pillow_nncodec.cpn.main.model.matching import find_match, learn_match
from pillow_nncodec.cpn.main.model.state import Tile, put_index
from pillow_nncodec.entropy.range_coder import RangeCoder, code_bit
from pillow_nncodec.native.c import Ref, address, bint, declare, i32, void


@cfunc
@inline
@nogil
def code_modelled(coder: Ref[RangeCoder], tile: Ref[Tile], pixel: Ref[Pixel], refused: i32, index: i32) -> i32:
    decision = declare(Decision)
    size_up(tile, pixel)
    for rank in range(refused, pixel.count):
        candidate = pixel.candidates[rank]
        if rank == tile.entries - 1:
            return candidate
        flag_decision(tile, pixel, rank, candidate, address(decision))
        if decide(coder, address(decision), index == candidate):
            return candidate
    index = code_escape(coder, tile, pixel, index)
    if tile.matching:
        successor_of(tile, pixel)[0] = index
    return index


@cfunc
@inline
@nogil
def begin_pixel(tile: Ref[Tile], pixel: Ref[Pixel], after_run: bint) -> void:
    """`pixel.around` is filled in."""
    pixel.after_run = after_run
    if tile.matching:
        find_match(tile, address(pixel.around), address(pixel.match))


@cfunc
@inline
@nogil
def is_gated(tile: Ref[Tile], pixel: Ref[Pixel]) -> bint:
    return tile.matching and not pixel.after_run and pixel.match.gate[0] >= tile.sure


@cfunc
@inline
@nogil
def code_pixel(coder: Ref[RangeCoder], tile: Ref[Tile], pixel: Ref[Pixel], index: i32) -> void:
    match = address(pixel.match)
    gated = is_gated(tile, pixel)
    if gated and code_bit(coder, match.gate[0], index == match.index):
        index = match.index
    else:
        index = code_modelled(coder, tile, pixel, gated or pixel.after_run, index)
    if tile.matching:
        learn_match(tile, match, index == match.index)
    put_index(tile, index)
