"""A tile's rows, each as runs and single pixels (N20, N21)."""

from cython import cfunc, inline, nogil

from pillow_nncodec.core.arena import afford
from pillow_nncodec.cpn.main.coding.candidates import Pixel
from pillow_nncodec.cpn.main.coding.neighbours import stretch_of
from pillow_nncodec.cpn.main.coding.pixels import begin_pixel, code_pixel
from pillow_nncodec.cpn.main.coding.rows import AS_ABOVE, begin_row, end_row
from pillow_nncodec.cpn.main.coding.runs import code_run, next_span
from pillow_nncodec.cpn.main.coding.state import Tile
from pillow_nncodec.cpn.main.coding.stream import Stream
from pillow_nncodec.cpn.main.copying.rows import code_copying_rows
from pillow_nncodec.cpn.main.layout import COPYING, MATCHING, SHARP, SMOOTH, TWO_TONE
from pillow_nncodec.cpn.main.tables.painting import paint_row
from pillow_nncodec.cpn.main.work import PIECE
from pillow_nncodec.entropy.range_coder import RangeCoder, finish_encoding, start_coder
from pillow_nncodec.native.c import Ref, address, bint, declare, i32, isize, memcpy


@cfunc
@inline
@nogil
def code_rows(tile: Tile, method: i32, decoding: bint, stream: Ref[Stream]) -> isize:
    """N21. `tile` is a copy and the next two are constants, so the compiler makes a lean loop for each case."""
    coder = declare(RangeCoder)
    pixel = declare(Pixel)
    start_coder(address(coder), stream.data, stream.size, decoding)
    tile.method = method
    wanted = stream.row
    for y in range(tile.height):
        if not decoding:
            memcpy(wanted, stream.indices + y * tile.width, 2 * tile.width)
        repeat = begin_row(address(coder), address(tile), wanted)
        while tile.x < tile.width:
            stop: i32 = min(tile.x + PIECE, tile.width) if decoding else tile.width
            while tile.x < stop:
                if span := next_span(address(tile), address(pixel.neighbours)):
                    length = 0 if decoding else stretch_of(wanted + tile.x, tile.plane[tile.at - 1], span)
                    code_run(address(coder), address(tile), address(pixel.neighbours), span, length)
                else:
                    begin_pixel(address(tile), address(pixel))
                    code_pixel(address(coder), address(tile), address(pixel), 0 if decoding else wanted[tile.x])
            if decoding and not afford(stream.arena, tile.work):
                return -1
            tile.work = 0
        row = end_row(address(tile))
        if decoding:
            paint_row(address(stream.canvas), row, y, repeat == AS_ABOVE)
    return 0 if decoding else finish_encoding(address(coder))


@cfunc
@inline
@nogil
def code_tile(tile: Tile, decoding: bint, stream: Ref[Stream]) -> isize:
    """Return the length written, or 0 after decoding; -1 if the room or the work ran out."""
    if tile.method == COPYING:
        return code_copying_rows(tile, decoding, stream)
    if tile.method == SMOOTH:
        return code_rows(tile, SMOOTH, decoding, stream)
    if tile.method == SHARP:
        return code_rows(tile, SHARP, decoding, stream)
    if tile.method == MATCHING:
        return code_rows(tile, MATCHING, decoding, stream)
    return code_rows(tile, TWO_TONE, decoding, stream)
