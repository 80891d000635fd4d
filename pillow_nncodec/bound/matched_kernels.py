"""The matched method, for flat and repetitive bands: runs, copies of likely pixels, and literals."""

from typing import Annotated, Any, Final

import numpy as np
from cython import cfunc, inline, nogil

from pillow_nncodec.bound.constants import PIXEL_BANDS
from pillow_nncodec.bound.raster import Raster, open_raster, read_row, write_row
from pillow_nncodec.entropy.numbers import Counter, NumberModel, code_counted, code_number, code_signed
from pillow_nncodec.entropy.range_coder import RangeCoder, finish_encoding, start_coder
from pillow_nncodec.native.arithmetic import bit_length, clamp, magnitude
from pillow_nncodec.native.c import (
    Ptr,
    Ref,
    Struct,
    address,
    array,
    bint,
    cast,
    declare,
    i32,
    isize,
    memset,
    readable,
    sizeof,
    u8,
    u16,
    u64,
    void,
    writable,
)

MARGIN: Final = 2  # pixels beside each row
SHORTEST_RUN: Final = 4
CANDIDATES: Final = 5
SHAPES: Final = 256
WIDE_BITS: Final = 14
NARROW_BITS: Final = 12
CACHE_BITS: Final = 10
MIXER: Final[u64] = 0x2545F4914F6CDD1D


class Model(Struct):
    """A pixel is up to PIXEL_BANDS indices of 16 bits in one word. All zero bytes is the starting state."""

    whole_run: Annotated[Ptr[Counter], 2 * 17]
    run_length: Annotated[Ptr[NumberModel], 17]
    matches: Annotated[Ptr[Counter], CANDIDATES * SHAPES * 16]
    is_cached: Annotated[Ptr[Counter], 2]
    cache_tree: Annotated[Ptr[Counter], 1 << CACHE_BITS]
    literals: Annotated[Ptr[NumberModel], PIXEL_BANDS * 18]
    after_wide: Annotated[Ptr[u64], 1 << WIDE_BITS]  # what last followed each hash of seven neighbours
    wide_hits: Annotated[Ptr[u8], 1 << WIDE_BITS]
    after_narrow: Annotated[Ptr[u64], 1 << NARROW_BITS]  # likewise, of two
    cache: Annotated[Ptr[u64], 1 << CACHE_BITS]
    last_whole: i32
    last_cached: i32
    bands: isize
    tops: Ptr[i32]
    is_constant: bint  # every top of the section is 0, so the stream does not matter


@cfunc
@inline
@nogil
def code_run(coder: Ref[RangeCoder], model: Ref[Model], row: Ptr[u64], span: isize) -> isize:
    """How many of the next `span` pixels repeat the one before them."""
    pixel = row[-1]
    length: isize = 0
    while not coder.decoding and length < span and row[length] == pixel:
        length += 1
    size = bit_length(span)
    model.last_whole = code_counted(coder, address(model.whole_run[2 * size + model.last_whole]), length == span)
    if model.last_whole:
        length = span
    else:
        length = min(cast(isize, code_number(coder, address(model.run_length[size]), length)), span - 1)
    if coder.decoding:
        for x in range(length):
            row[x] = pixel
    return length


@cfunc
@nogil
def code_literal(coder: Ref[RangeCoder], model: Ref[Model], pixel: u64, west: u64, north: u64, corner: u64) -> u64:
    """Each band as a step from its median prediction, less the step that the band before took."""
    result: u64 = 0
    before: i32 = 0
    context: i32 = 0
    for band in range(model.bands):
        shift = 16 * band
        left: i32 = west >> shift & 65535
        up: i32 = north >> shift & 65535
        median = clamp(left + up - cast(i32, corner >> shift & 65535), min(left, up), max(left, up))
        if not band:
            context = bit_length(magnitude(left - up))
        numbers = address(model.literals[18 * band + context])
        change = code_signed(coder, numbers, cast(i32, pixel >> shift & 65535) - median - before)
        index = clamp(median + before + change, 0, model.tops[band])
        context = bit_length(magnitude(index - median - before))
        before = index - median
        result |= cast(u64, index) << shift
    return result


@cfunc
@nogil
def code_miss(coder: Ref[RangeCoder], model: Ref[Model], pixel: u64, west: u64, north: u64, corner: u64) -> u64:
    slot: isize = pixel * MIXER >> (64 - CACHE_BITS)
    if model.bands > 1:
        model.last_cached = code_counted(coder, address(model.is_cached[model.last_cached]), model.cache[slot] == pixel)
    if model.bands > 1 and model.last_cached:
        node: isize = 1
        for bit in range(CACHE_BITS - 1, -1, -1):
            node = 2 * node + code_counted(coder, address(model.cache_tree[node]), slot >> bit & 1)
        return model.cache[node - (1 << CACHE_BITS)]
    pixel = code_literal(coder, model, pixel, west, north, corner)
    model.cache[pixel * MIXER >> (64 - CACHE_BITS)] = pixel
    return pixel


@cfunc
@inline
@nogil
def code_pixel(
    coder: Ref[RangeCoder], model: Ref[Model], row: Ptr[u64], above: Ptr[u64], far: Ptr[u64], ends_run: bint
) -> u64:
    west, north, corner, north_east = row[-1], above[0], above[-1], above[1]
    key: u64 = (west * MIXER + north) * MIXER
    narrow: isize = key >> (64 - NARROW_BITS)
    key = ((((key + corner) * MIXER + north_east) * MIXER + row[-2]) * MIXER + far[0]) * MIXER
    wide: isize = (key + above[2]) * MIXER >> (64 - WIDE_BITS)
    hits = model.wide_hits[wide]
    candidates = declare(array(u64, CANDIDATES))
    candidates[0] = model.after_wide[wide] if hits else west
    candidates[1], candidates[2], candidates[3], candidates[4] = west, north, model.after_narrow[narrow], north_east
    shape: isize = (
        (north == west)
        | (corner == west) << 1
        | (north_east == north) << 2
        | (corner == north) << 3
        | (row[-2] == west) << 4
        | (far[0] == north) << 5
        | (above[2] == north_east) << 6
        | (far[1] == north_east) << 7
    )
    context: isize = 16 * shape + 4 * hits + 2 * (candidates[0] == west) + (candidates[0] == north)
    pixel: u64 = 0 if coder.decoding else row[0]
    for rank in range(CANDIDATES):
        candidate = candidates[rank]
        known_wrong: bint = ends_run and candidate == west
        for earlier in range(rank):
            known_wrong |= candidates[earlier] == candidate
        counter = address(model.matches[16 * SHAPES * rank + context])
        if not known_wrong and code_counted(coder, counter, pixel == candidate):
            pixel = candidate
            break
    else:
        pixel = code_miss(coder, model, pixel, west, north, corner)
    model.wide_hits[wide] = min(hits + 1, 3) if model.after_wide[wide] == pixel else 1
    model.after_wide[wide] = pixel
    model.after_narrow[narrow] = pixel
    return pixel


@cfunc
@inline
@nogil
def code_row(
    coder: Ref[RangeCoder], model: Ref[Model], row: Ptr[u64], above: Ptr[u64], far: Ptr[u64], width: isize
) -> void:
    x: isize = 0
    flat_end: isize = 0  # where the row above stops repeating the pixel at x - 1
    while x < width:
        ends_run: bint = False
        if row[x - 1] == above[x - 1]:
            flat_end = max(flat_end, x)
            while flat_end < width + MARGIN and above[flat_end] == above[x - 1]:
                flat_end += 1
            span = flat_end - MARGIN - x
            if span >= SHORTEST_RUN:
                length = code_run(coder, model, row + x, span)
                ends_run = length < span
                x += length
                if x == width:
                    break
        row[x] = code_pixel(coder, model, row + x, above + x, far + x, ends_run)
        x += 1


@cfunc
@inline
@nogil
def code_pixels(
    coder: Ref[RangeCoder], model: Ref[Model], raster: Ref[Raster], first: isize, rows: Ptr[u64], indices: Ptr[u16]
) -> void:
    width = raster.width
    pitch = width + 2 * MARGIN
    memset(rows, 0, 3 * 8 * pitch)
    row, above, far = rows + MARGIN, rows + MARGIN + pitch, rows + MARGIN + 2 * pitch
    for y in range(raster.height):
        row, above, far = far, row, above
        row[-2] = row[-1] = above[0]
        if not coder.decoding:
            memset(row, 0, 8 * width)
            for band in range(model.bands):
                read_row(raster, first + band, y, indices)
                for x in range(width):
                    row[x] |= cast(u64, indices[x]) << 16 * band
        if not model.is_constant:
            code_row(coder, model, row, above, far, width)
        row[width + 1] = row[width] = row[width - 1]
        if coder.decoding:
            for band in range(model.bands):
                top: u16 = model.tops[band]  # a pixel remembered from other bands may be above it
                for x in range(width):
                    indices[x] = min(cast(u16, row[x] >> 16 * band), top)
                write_row(raster, first + band, y, indices)


def code_matched(bands: Any, stream: Any, decoding: bint) -> int:
    """Decode `stream` into `bands`, or the reverse. Returns the length written, -1 for an overflow."""
    raster = open_raster(bands, decoding)
    row_bytes = 3 * 8 * (raster.width + 2 * MARGIN)
    scratch = np.empty(sizeof(Model) + row_bytes + 2 * raster.width, np.uint8)
    memory: Ptr[u8] = cast(Ptr[u8], writable(scratch, len(scratch)))
    model = cast(Ref[Model], memory)
    rows, indices = cast(Ptr[u64], memory + sizeof(Model)), cast(Ptr[u16], memory + sizeof(Model) + row_bytes)
    size: isize = len(stream)
    coder = declare(RangeCoder)
    data = readable(stream, size) if decoding else writable(stream, size)
    start_coder(address(coder), cast(Ptr[u8], data), size, decoding)
    with nogil:
        memset(model, 0, sizeof(Model))
        model.is_constant = True
        for each in range(raster.bands):
            model.is_constant &= raster.tops[each] == 0
        for part in range((raster.bands + PIXEL_BANDS - 1) // PIXEL_BANDS):
            band: isize = part * PIXEL_BANDS
            model.bands = min(raster.bands - band, PIXEL_BANDS)
            model.tops = raster.tops + band
            code_pixels(address(coder), model, address(raster), band, rows, indices)
    return 0 if decoding else finish_encoding(address(coder))
