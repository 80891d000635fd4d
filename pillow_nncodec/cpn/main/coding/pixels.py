"""One pixel's index: a gate, then a flag for each candidate, and if none is right an escape (N28 to N31)."""

from cython import cfunc, inline, nogil

from pillow_nncodec.cpn.main.coding.candidates import Pixel, is_new, list_candidates, successor_of
from pillow_nncodec.cpn.main.coding.decision import Decision, decide
from pillow_nncodec.cpn.main.coding.escapes import code_escape
from pillow_nncodec.cpn.main.coding.flags import flag_decision, tone_decision
from pillow_nncodec.cpn.main.coding.matching import SURE, find_match, learn_match
from pillow_nncodec.cpn.main.coding.state import Tile, put_index
from pillow_nncodec.cpn.main.layout import MATCHING, TWO_TONE
from pillow_nncodec.cpn.main.work import FLAG_WORK, GATE_WORK, TONE_WORK
from pillow_nncodec.entropy.range_coder import RangeCoder, code_bit
from pillow_nncodec.native.c import Ref, address, bint, declare, i32, void


@cfunc
@inline
@nogil
def accepts(coder: Ref[RangeCoder], tile: Ref[Tile], pixel: Ref[Pixel], turn: i32, index: i32) -> bint:
    """N30: whether the pixel is the candidate of this turn. A flag is coded unless the answer is known."""
    if not is_new(pixel, turn):
        return False
    if pixel.rank == tile.entries - 1:
        return True
    decision = declare(Decision)
    flag_decision(tile, pixel, pixel.candidates[turn], address(decision))
    pixel.rank += 1
    tile.work += FLAG_WORK
    return decide(coder, address(decision), index == pixel.candidates[turn])


@cfunc
@inline
@nogil
def code_candidates(coder: Ref[RangeCoder], tile: Ref[Tile], pixel: Ref[Pixel], first_refused: bint, index: i32) -> i32:
    """N30, N31. The turns are written out, so that the processor predicts each by itself."""
    list_candidates(tile, pixel)
    pixel.rank = 0
    if first_refused:
        pixel.rank = 1
    elif accepts(coder, tile, pixel, 0, index):
        return pixel.candidates[0]
    if tile.method == MATCHING and accepts(coder, tile, pixel, 1, index):
        return pixel.candidates[1]
    if accepts(coder, tile, pixel, 2, index):
        return pixel.candidates[2]
    if accepts(coder, tile, pixel, 3, index):
        return pixel.candidates[3]
    if tile.method == MATCHING and accepts(coder, tile, pixel, 4, index):
        return pixel.candidates[4]
    index = code_escape(coder, tile, pixel, index)
    if tile.method == MATCHING:
        successor_of(tile, pixel)[0] = index
    return index


@cfunc
@inline
@nogil
def code_tone(coder: Ref[RangeCoder], tile: Ref[Tile], pixel: Ref[Pixel], index: i32) -> i32:
    """N28."""
    tile.work += TONE_WORK
    if tile.broken:
        return 1 - (tile.west >> 56)
    decision = declare(Decision)
    tone_decision(tile, address(pixel.neighbours), address(decision))
    return decide(coder, address(decision), index == 1)


@cfunc
@inline
@nogil
def begin_pixel(tile: Ref[Tile], pixel: Ref[Pixel]) -> void:
    """N26. `pixel.neighbours` is filled in."""
    if tile.method == MATCHING:
        tile.work += GATE_WORK
        find_match(tile, address(pixel.neighbours), address(pixel.match))


@cfunc
@inline
@nogil
def is_gated(tile: Ref[Tile], pixel: Ref[Pixel]) -> bint:
    return tile.method == MATCHING and not tile.broken and pixel.match.chance >= SURE


@cfunc
@inline
@nogil
def code_pixel(coder: Ref[RangeCoder], tile: Ref[Tile], pixel: Ref[Pixel], index: i32) -> void:
    """N29."""
    match = address(pixel.match)
    gated = is_gated(tile, pixel)
    if tile.method == TWO_TONE:
        index = code_tone(coder, tile, pixel, index)
    elif gated and code_bit(coder, match.chance, index == match.index):
        index = match.index
    else:
        index = code_candidates(coder, tile, pixel, gated or tile.broken, index)
    if tile.method == MATCHING:
        learn_match(tile, match, index == match.index)
    put_index(tile, index)
