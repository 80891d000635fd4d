"""A *line* is one row of one band of a tile. The layer works on a line at a time, as 64-bit words."""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.core.arena import Arena, take
from pillow_nncodec.core.interface import Surface
from pillow_nncodec.native.c import (
    NULL,
    Ptr,
    Ref,
    Struct,
    bint,
    cast,
    i32,
    i64,
    isize,
    memset,
    sizeof,
    u8,
    u16,
    u32,
    u64,
    void,
)
from pillow_nncodec.values.constants import MAX_ORDER

# Where a sample comes from. The last two have no number of their own.
FROM_STORED: Final = 0
FROM_RESIDUAL: Final = 1  # an exception
FROM_CLASS: Final = 2
FROM_PATTERN: Final = 3  # an exception

CORNER: Final = MAX_ORDER * MAX_ORDER


class Line(Struct):
    width: isize
    y: isize
    band: isize
    sources: Ptr[u8]
    given: Ptr[u64]  # unless the source is FROM_STORED: the residual or the pattern
    numbers: Ptr[u64]
    patterns: Ptr[u64]
    raw: Ptr[u64]  # how many raw bits each sample has, and then those bits
    corners: Ptr[u64]  # for each band, the latest numbers of each of its first columns


@cfunc
@nogil
def carve_line(line: Ref[Line], width: i64, bands: i64, arena: Ref[Arena]) -> void:
    line.width = width
    line.sources = take(arena, width)
    line.given = cast(Ptr[u64], take(arena, width * sizeof(u64)))
    line.numbers = cast(Ptr[u64], take(arena, width * sizeof(u64)))
    line.patterns = cast(Ptr[u64], take(arena, width * sizeof(u64)))
    line.raw = cast(Ptr[u64], take(arena, width * sizeof(u64)))
    line.corners = cast(Ptr[u64], take(arena, bands * CORNER * sizeof(u64)))


@cfunc
@inline
@nogil
def line_start(line: Ref[Line], surface: Ref[Surface]) -> Ptr[u8]:
    return surface.data + (line.y * surface.row_stride + line.band * surface.band_stride)


@cfunc
@inline
@nogil
def load_strided(words: Ptr[u64], start: Ptr[u8], width: isize, size: i32, stride: isize) -> void:
    for x in range(width):
        at = start + x * stride
        if size == 1:
            words[x] = at[0]
        elif size == 2:
            words[x] = cast(Ptr[u16], at)[0]
        elif size == 4:
            words[x] = cast(Ptr[u32], at)[0]
        else:
            words[x] = cast(Ptr[u64], at)[0]


@cfunc
@nogil
def load_line(line: Ref[Line], surface: Ref[Surface], size: i32, words: Ptr[u64]) -> void:
    """The commonest layouts are given as constants, so that they vectorise."""
    start, width, stride = line_start(line, surface), line.width, surface.pixel_stride
    if size == 2 and stride == 2:
        load_strided(words, start, width, 2, 2)
    elif size == 4 and stride == 4:
        load_strided(words, start, width, 4, 4)
    else:
        load_strided(words, start, width, size, stride)


@cfunc
@inline
@nogil
def store_strided(words: Ptr[u64], start: Ptr[u8], width: isize, size: i32, stride: isize) -> void:
    for x in range(width):
        at = start + x * stride
        if size == 1:
            at[0] = words[x]
        elif size == 2:
            cast(Ptr[u16], at)[0] = words[x]
        elif size == 4:
            cast(Ptr[u32], at)[0] = words[x]
        else:
            cast(Ptr[u64], at)[0] = words[x]


@cfunc
@nogil
def store_line(line: Ref[Line], surface: Ref[Surface], size: i32, words: Ptr[u64]) -> void:
    start, width, stride = line_start(line, surface), line.width, surface.pixel_stride
    if size == 2 and stride == 2:
        store_strided(words, start, width, 2, 2)
    elif size == 4 and stride == 4:
        store_strided(words, start, width, 4, 4)
    else:
        store_strided(words, start, width, size, stride)
    for x in range(width if surface.is_padded and line.band == 0 else 0):
        start[x * stride + 3] = 255


@cfunc
@nogil
def load_classes(line: Ref[Line], mask: Ref[Surface], patterns: Ptr[u64], count: i64) -> void:
    """V12: start the line's sources."""
    sources, given, width, stride = line.sources, line.given, line.width, mask.pixel_stride
    memset(sources, FROM_STORED, width)
    if mask.data == NULL or not count:
        return
    classes = line_start(line, mask)
    if count == 1 and stride == 1:  # as is usual, and this vectorises
        pattern = patterns[0]
        for x in range(width):
            sources[x] = FROM_CLASS * (classes[x] != 0)
        for x in range(width):
            given[x] = pattern
        return
    for x in range(width):
        found: i64 = min(classes[x * stride], count)
        sources[x] = FROM_CLASS * (found != 0)
        given[x] = patterns[max(found - 1, 0)]


@cfunc
@inline
@nogil
def is_plain(sources: Ptr[u8], width: isize) -> bint:
    """Whether every sample comes from the stored frame."""
    others: u8 = FROM_STORED
    for x in range(width):
        others |= sources[x]
    return others == FROM_STORED


@cfunc
@inline
@nogil
def apply_given(line: Ref[Line]) -> void:
    """Put in the patterns of the samples that have no number."""
    sources, given, patterns = line.sources, line.given, line.patterns
    for x in range(0 if is_plain(sources, line.width) else line.width):
        pattern, other = patterns[x], given[x]
        patterns[x] = other if sources[x] >= FROM_CLASS else pattern
