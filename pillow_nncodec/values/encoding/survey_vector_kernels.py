"""Passes over samples that come before a split. Each `part` is a `Part`, and each `numbering` a `Numbering`."""

from typing import Any

import numpy as np
from cython import cfunc, inline, nogil

from pillow_nncodec.core.describing import describe_surface
from pillow_nncodec.core.interface import Surface
from pillow_nncodec.native.c import (
    Ptr,
    Ref,
    address,
    bint,
    cast,
    declare,
    i32,
    i64,
    readable,
    sizeof,
    u8,
    u64,
    writable,
)
from pillow_nncodec.values.constants import COMPANDED, MAX_CLASSES
from pillow_nncodec.values.encoding.checking import Tolerance, check_line
from pillow_nncodec.values.encoding.constants import MOST_ENTRIES, MOST_FOUND_CLASSES, SLOTS, UNFIT
from pillow_nncodec.values.encoding.numbering import lacking_bits, number_line, slot_of
from pillow_nncodec.values.encoding.source import Source, describe_numbering, describe_source, read_line
from pillow_nncodec.values.lines import FROM_PATTERN, FROM_STORED, line_start
from pillow_nncodec.values.model import map_of


@cfunc
@inline
@nogil
def flag_wanted(source: Ref[Source], wanted: Ptr[u64], count: i64, infinity: u64) -> bint:
    """Set the line's `numbers` to whether each sample is wanted, and say whether any is."""
    flags, originals, width = source.line.numbers, source.originals, source.line.width
    found: u64 = 0
    for x in range(width):
        flags[x] = (infinity != 0) & (originals[x] & infinity == infinity)
    for number in range(count):
        pattern = wanted[number]
        for x in range(width):
            flags[x] |= originals[x] == pattern
    for x in range(width):
        found |= flags[x]
    return found != 0


def classify(part: Any, wanted: Any, wants_non_finite: bint, mask: Any) -> Any:
    """Give a class in `mask` to each wanted sample. Returns the patterns of all classes, after those of `part`."""
    source, target = declare(Source), declare(Surface)
    _memory = describe_source(address(source), part)
    describe_surface(address(target), mask, source.values.bands, True)
    classes = np.zeros(MAX_CLASSES, np.uint64)
    classes[: len(part.classes)] = part.classes
    known = cast(Ptr[u64], writable(classes, MAX_CLASSES * sizeof(u64)))
    count: i64 = len(part.classes)
    wanted_count: i64 = len(wanted)
    listed = cast(Ptr[u64], readable(wanted, wanted_count * sizeof(u64)))
    most: i64 = min(count + wanted_count + MOST_FOUND_CLASSES, MAX_CLASSES)
    infinity: u64 = source.values.form.infinity if wants_non_finite else 0
    with nogil:
        for y in range(source.height):
            for band in range(source.values.bands):
                read_line(address(source), y, band)
                row = line_start(address(source.line), address(target))
                for x in range(
                    source.line.width if flag_wanted(address(source), listed, wanted_count, infinity) else 0
                ):
                    if source.line.numbers[x]:
                        number: i64 = 0
                        while number < count and known[number] != source.originals[x]:
                            number += 1
                        if number == count and count < most:
                            known[number], count = source.originals[x], count + 1
                        row[x * target.pixel_stride] = min(number + 1, count)
    return classes[:count]


def distinct_patterns(part: Any, most: i64) -> Any:
    """Those of the samples that are not missing, or None if there are more than `most`."""
    source = declare(Source)
    _memory = describe_source(address(source), part)
    found, hashed = np.empty(MOST_ENTRIES + 1, np.uint64), np.zeros(SLOTS, np.int32)
    entries = cast(Ptr[u64], writable(found, found.nbytes))
    slots = cast(Ptr[i32], writable(hashed, hashed.nbytes))
    count: i64 = 0
    most = min(most, MOST_ENTRIES)
    lines: i64 = source.height * source.values.bands
    with nogil:
        for number in range(lines):
            if count > most:
                break
            read_line(address(source), number // source.values.bands, number % source.values.bands)
            for x in range(source.line.width):
                slot = slot_of(slots, entries, source.originals[x])
                if not slots[slot] and source.line.sources[x] == FROM_STORED and count <= most:
                    entries[count], slots[slot], count = source.originals[x], count + 1, count + 1
    return found[:count] if count <= most else None


def slots_for(table: Any) -> Any:
    hashed = np.zeros(SLOTS, np.int32)
    count: i64 = min(len(table), MOST_ENTRIES)
    entries = cast(Ptr[u64], readable(table, count * sizeof(u64)))
    slots = cast(Ptr[i32], writable(hashed, hashed.nbytes))
    for number in range(count):
        slots[slot_of(slots, entries, entries[number])] = number + 1
    return hashed


def number_extents(part: Any, numbering: Any, is_checked: bint) -> Any:
    """For each band: its lowest number, its highest, and how many samples its map cannot give exactly, if checked."""
    source = declare(Source)
    _memory = describe_source(address(source), part)
    describe_numbering(address(source), numbering)
    result = np.tile(np.array([np.iinfo(np.int64).max, np.iinfo(np.int64).min, 0]), (source.values.bands, 1))
    extents = cast(Ptr[i64], writable(result, 3 * source.values.bands * sizeof(i64)))
    numbers = cast(Ptr[i64], source.line.numbers)
    sources, width = source.line.sources, source.line.width
    with nogil:
        for y in range(source.height):
            for band in range(source.values.bands):
                band_map = map_of(address(source.values), band)
                read_line(address(source), y, band)
                number_line(address(source), band_map)
                if is_checked:
                    check_line(address(source), band_map, Tolerance(0, 0))
                lowest: i64 = extents[3 * band]
                highest: i64 = extents[3 * band + 1]
                unfit: i64 = extents[3 * band + 2]
                for x in range(width):
                    is_stored: i64 = -cast(i64, sources[x] == FROM_STORED)
                    number: i64 = numbers[x] & is_stored
                    lowest = min(lowest, number | cast(i64, cast(u64, ~is_stored) >> 1))
                    highest = max(highest, number | cast(i64, cast(u64, ~is_stored) << 63))
                    unfit += sources[x] == FROM_PATTERN
                extents[3 * band], extents[3 * band + 1], extents[3 * band + 2] = lowest, highest, unfit
    return result.T


def numbers_of(part: Any, numbering: Any, is_checked: bint) -> tuple[Any, Any]:
    """Each sample's number, and how many more raw bits it needs, or UNFIT. Both are (bands, height, width)."""
    source = declare(Source)
    _memory = describe_source(address(source), part)
    describe_numbering(address(source), numbering)
    shape = source.values.bands, source.height, source.line.width
    all_numbers, all_lacking = np.empty(shape, np.int64), np.zeros(shape, np.uint8)
    numbers = cast(Ptr[u64], writable(all_numbers, all_numbers.nbytes))
    lacking = cast(Ptr[u8], writable(all_lacking, all_lacking.nbytes))
    with nogil:
        for band in range(source.values.bands):
            band_map = map_of(address(source.values), band)
            for y in range(source.height):
                read_line(address(source), y, band)
                number_line(address(source), band_map)
                if is_checked:
                    check_line(address(source), band_map, Tolerance(0, 0))
                for x in range(source.line.width):
                    numbers[x] = source.line.numbers[x]
                    if source.line.sources[x] == FROM_PATTERN:
                        lacking[x] = UNFIT
                    elif band_map.kind == COMPANDED and source.line.sources[x] == FROM_STORED:
                        lacking[x] = lacking_bits(address(source.values.form), band_map, source.originals[x])
                numbers += source.line.width
                lacking += source.line.width
    return all_numbers, all_lacking
