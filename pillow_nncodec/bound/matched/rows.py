"""The matched method's way through a tile: set by set, row by row, in runs and single pixels."""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.bound.constants import SET_BANDS
from pillow_nncodec.bound.matched.pixels import code_pixel
from pillow_nncodec.bound.matched.state import Matcher, code_flag
from pillow_nncodec.bound.output import output_row
from pillow_nncodec.bound.raster import Raster, read_indices
from pillow_nncodec.core.arena import Arena, afford, take
from pillow_nncodec.core.faults import OK, OUT_OF_WORK
from pillow_nncodec.entropy.numbers import code_number
from pillow_nncodec.entropy.range_coder import RangeCoder
from pillow_nncodec.native.arithmetic import bit_length
from pillow_nncodec.native.c import (
    Ptr,
    Ref,
    Struct,
    address,
    bint,
    cast,
    declare,
    i32,
    i64,
    isize,
    memcpy,
    memset,
    sizeof,
    u16,
    u64,
    void,
)

MARGIN: Final = 2  # B27: pixels beside each row, as far as a neighbour can lie
SHORTEST_SPAN: Final = 4  # B28
CONSTANT_STRIP: Final = 8  # pixels: no more than a cache has ways, as their stride may be a power of two

# Units of work, besides the output's.
MATCHER_WORK: Final = 8000  # to clear it
MATCHED_ROW_WORK: Final = 40
RUN_PIXEL_WORK: Final = 1
DECISION_WORK: Final = 16  # with its share of a pixel's hashes
CONSTANT_ROW_WORK: Final = 30  # these two include the output's
CONSTANT_SAMPLE_WORK: Final = 2


class MatchedCoder(Struct):
    stream: RangeCoder  # the caller starts it
    matcher: Ref[Matcher]
    rows: Ptr[u64]  # three, with their margins
    indices: Ptr[u16]  # a row of each band of a set


@cfunc
@nogil
def carve_matched(coder: Ref[MatchedCoder], raster: Ref[Raster], arena: Ref[Arena]) -> void:
    coder.matcher = cast(Ref[Matcher], take(arena, sizeof(Matcher)))
    coder.rows = cast(Ptr[u64], take(arena, 3 * (raster.width + 2 * MARGIN) * sizeof(u64)))
    coder.indices = cast(Ptr[u16], take(arena, SET_BANDS * raster.width * sizeof(u16)))


@cfunc
@inline
@nogil
def code_run(coder: Ref[RangeCoder], matcher: Ref[Matcher], row: Ptr[u64], span: isize, decoding: bint) -> isize:
    """B28: how many of the next `span` pixels repeat the one before them."""
    pixel = row[-1]
    length: isize = 0
    while not decoding and length < span and row[length] == pixel:
        length += 1
    context = bit_length(span)
    counter = address(matcher.whole_run[2 * context + matcher.last_whole])
    matcher.last_whole = code_flag(coder, matcher, counter, length == span)
    if matcher.last_whole:
        length = span
    else:
        length = code_number(coder, address(matcher.run_length[context]), length)
        matcher.decisions += bit_length(length) + 2
        length = min(length, span - 1)
    if decoding:
        for x in range(length):
            row[x] = pixel
    return length


@cfunc
@inline
@nogil
def code_row(
    coder: Ref[RangeCoder],
    matcher: Ref[Matcher],
    row: Ptr[u64],
    above: Ptr[u64],
    far: Ptr[u64],
    width: isize,
    decoding: bint,
) -> void:
    """B28: a run starts where the row above goes on repeating the west pixel."""
    x: isize = 0
    flat_end: isize = 0  # where the row above stops repeating its pixel at x - 1
    while x < width:
        breaks_run: bint = False
        if row[x - 1] == above[x - 1]:
            flat_end = max(flat_end, x)
            while flat_end < width + MARGIN and above[flat_end] == above[x - 1]:
                flat_end += 1
            span = flat_end - MARGIN - x
            if span >= SHORTEST_SPAN:
                length = code_run(coder, matcher, row + x, span, decoding)
                breaks_run = length < span
                x += length
                if x == width:
                    break
        row[x] = code_pixel(coder, matcher, 0 if decoding else row[x], row + x, above + x, far + x, breaks_run)
        x += 1


@cfunc
@inline
@nogil
def pack_pixels(raster: Ref[Raster], first: isize, bands: isize, y: isize, indices: Ptr[u16], row: Ptr[u64]) -> void:
    width = raster.width
    memset(row, 0, width * sizeof(u64))
    for band in range(bands):
        read_indices(raster, first + band, y, indices)
        for x in range(width):
            row[x] |= cast(u64, indices[x]) << 16 * band


@cfunc
@inline
@nogil
def unpack_pixels(row: Ptr[u64], width: isize, tops: Ptr[i32], bands: isize, indices: Ptr[u16]) -> void:
    """B26: a pixel that is remembered from another set may be above this one's tops."""
    for band in range(bands):
        top: u16 = tops[band]
        for x in range(width):
            indices[band * width + x] = min(cast(u16, row[x] >> 16 * band), top)


@cfunc
@nogil
def code_set(coder: Ref[MatchedCoder], raster: Ref[Raster], first: isize, arena: Ref[Arena], decoding: bint) -> i32:
    """B26 and B27: the bands from `first`."""
    matcher, width, pitch = coder.matcher, raster.width, raster.width + 2 * MARGIN
    matcher.bands, matcher.tops = min(raster.bands - first, SET_BANDS), raster.tops + first
    row_work: i64 = MATCHED_ROW_WORK + width * (RUN_PIXEL_WORK + raster.set_work)
    memset(coder.rows, 0, 3 * pitch * sizeof(u64))
    row, above, far = coder.rows + MARGIN, coder.rows + MARGIN + pitch, coder.rows + MARGIN + 2 * pitch
    for y in range(raster.height):
        row, above, far = far, row, above
        row[-2] = row[-1] = above[0]
        if not decoding:
            pack_pixels(raster, first, matcher.bands, y, coder.indices, row)
        matcher.decisions = 0
        code_row(address(coder.stream), matcher, row, above, far, width, decoding)
        row[width + 1] = row[width] = row[width - 1]
        if decoding:
            unpack_pixels(row, width, matcher.tops, matcher.bands, coder.indices)
            output_row(raster, first, matcher.bands, y, coder.indices)
            if not afford(arena, row_work + matcher.decisions * DECISION_WORK):
                return OUT_OF_WORK
    return OK


@cfunc
@nogil
def output_constant(coder: Ref[MatchedCoder], raster: Ref[Raster], arena: Ref[Arena]) -> i32:
    """In strips, whose pixels stay in the cache from one set to the next."""
    strip = declare(Raster)
    memcpy(address(strip), raster, sizeof(Raster))
    strip_width: isize = raster.width if raster.bands <= SET_BANDS else CONSTANT_STRIP
    sets: i64 = (raster.bands + SET_BANDS - 1) // SET_BANDS
    for y in range(raster.height):
        if not afford(arena, sets * CONSTANT_ROW_WORK + raster.width * raster.bands * CONSTANT_SAMPLE_WORK):
            return OUT_OF_WORK
        x: isize = 0
        while x < raster.width:
            strip.surface.data = raster.surface.data + x * raster.surface.pixel_stride
            strip.width = min(raster.width - x, strip_width)
            for first in range(0, raster.bands, SET_BANDS):
                bands: isize = min(raster.bands - first, SET_BANDS)
                memset(coder.indices, 0, bands * strip.width * sizeof(u16))
                output_row(address(strip), first, bands, y, coder.indices)
            x += strip_width
    return OK


@cfunc
@nogil
def code_matched(coder: Ref[MatchedCoder], raster: Ref[Raster], arena: Ref[Arena], decoding: bint) -> i32:
    """B26. If every top is 0, every index is, whatever the stream says. The encoder then writes none."""
    is_constant: bint = decoding
    for band in range(raster.bands):
        is_constant &= raster.tops[band] == 0
    if is_constant:
        return output_constant(coder, raster, arena)
    if decoding and not afford(arena, MATCHER_WORK):
        return OUT_OF_WORK
    memset(coder.matcher, 0, sizeof(Matcher))
    for first in range(0, raster.bands, SET_BANDS):
        if code_set(coder, raster, first, arena, decoding):
            return OUT_OF_WORK
    return OK
