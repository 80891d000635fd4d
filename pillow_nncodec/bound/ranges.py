"""What a group's indices stand for: each band's range, and the levels of a band that skips values."""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.bound.constants import HIGHEST_CORRECTION, LOWEST_CORRECTION
from pillow_nncodec.bound.raster import Raster
from pillow_nncodec.core.arena import Arena, afford, take
from pillow_nncodec.core.faults import BAD_BAND_RANGE, BAD_LEVELS, OK, OUT_OF_WORK, TOO_MANY_LEVELS
from pillow_nncodec.core.interface import Payload
from pillow_nncodec.entropy.sequences import INTEGER_WORK, IntegerSequence, code_integer, start_sequence
from pillow_nncodec.native.c import NULL, Ptr, Ref, Struct, cast, i32, i64, sizeof, u16, void

GAP_WORK: Final = INTEGER_WORK // 2  # a valid gap has at most 16 of an integer's 30 bits


class BandRanges(Struct):
    ranges: Payload
    gaps: Payload
    lowest: i32  # B6: the values that an index may stand for
    highest: i32
    sequence: Ref[IntegerSequence]
    mapped: Ptr[i32]  # by band
    levels: Ptr[u16]  # those of all the mapped bands, one after another


@cfunc
@inline
@nogil
def carve_ranges(reader: Ref[BandRanges], raster: Ref[Raster], arena: Ref[Arena]) -> void:
    bands: i64 = raster.bands
    reader.lowest = LOWEST_CORRECTION if raster.correction_step else raster.lowest
    reader.highest = HIGHEST_CORRECTION if raster.correction_step else raster.highest
    most_levels: i64 = min(raster.width * raster.height, reader.highest - reader.lowest + 1)  # by B9 and B8
    reader.sequence = cast(Ref[IntegerSequence], take(arena, sizeof(IntegerSequence)))
    raster.lows = cast(Ptr[i32], take(arena, bands * sizeof(i32)))
    raster.tops = cast(Ptr[i32], take(arena, bands * sizeof(i32)))
    reader.mapped = cast(Ptr[i32], take(arena, bands * sizeof(i32)))
    raster.levels = cast(Ptr[Ptr[u16]], take(arena, bands * sizeof(reader.levels)))
    reader.levels = cast(Ptr[u16], take(arena, bands * most_levels * sizeof(u16) if reader.gaps.size else 0))


@cfunc
@nogil
def read_ranges(reader: Ref[BandRanges], raster: Ref[Raster], arena: Ref[Arena]) -> i32:
    """B8 and B9."""
    if not afford(arena, 3 * raster.bands * INTEGER_WORK):
        return OUT_OF_WORK
    start_sequence(reader.sequence, reader.ranges.data, reader.ranges.size, True)
    for band in range(raster.bands):
        raster.lows[band] = code_integer(reader.sequence, 0)
    for band in range(raster.bands):
        raster.tops[band] = top = code_integer(reader.sequence, 0)
        if raster.lows[band] < reader.lowest or top < 0 or raster.lows[band] + top > reader.highest:
            return BAD_BAND_RANGE
    for band in range(raster.bands):
        reader.mapped[band] = code_integer(reader.sequence, 0)
        if reader.mapped[band] and raster.tops[band] >= raster.width * raster.height:
            return TOO_MANY_LEVELS
    return OK


@cfunc
@nogil
def read_levels(reader: Ref[BandRanges], raster: Ref[Raster], arena: Ref[Arena]) -> i32:
    """B10 and B11."""
    start_sequence(reader.sequence, reader.gaps.data, reader.gaps.size, True)
    levels = reader.levels
    for band in range(raster.bands):
        level, top = raster.lows[band], raster.tops[band]
        raster.levels[band] = NULL
        if not reader.mapped[band] or not top:
            continue
        if not reader.gaps.size:  # an empty stream starts with a negative number, so it was given no room
            return BAD_LEVELS
        if not afford(arena, top * GAP_WORK):
            return OUT_OF_WORK
        levels[0] = level
        for index in range(1, top + 1):
            gap = code_integer(reader.sequence, 0)
            level += 1 + gap
            if gap < 0 or level > reader.highest:
                return BAD_LEVELS
            levels[index] = level
        raster.levels[band] = levels
        levels += top + 1
    return OK
