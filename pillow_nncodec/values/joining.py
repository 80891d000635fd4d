"""Make a tile's samples from its stored frame, its mask and its extras."""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.core.arena import Arena, afford
from pillow_nncodec.core.faults import BAD_EXTRAS_FIELDS, OK, OUT_OF_WORK
from pillow_nncodec.core.fields import fields_of, read_bytes, read_uvar
from pillow_nncodec.core.interface import Payload, TileJob
from pillow_nncodec.native.c import Ref, Struct, address, i32, i64, u64, void
from pillow_nncodec.values.bits import RawBits, read_raw
from pillow_nncodec.values.constants import INTEGER
from pillow_nncodec.values.conversion import convert_line
from pillow_nncodec.values.exceptions import EXCEPTION_WORK, Exceptions, code_exception, code_place, start_exceptions
from pillow_nncodec.values.lines import (
    FROM_RESIDUAL,
    FROM_STORED,
    Line,
    apply_given,
    is_plain,
    load_classes,
    load_line,
    store_line,
)
from pillow_nncodec.values.maps import BandMap
from pillow_nncodec.values.model import ValueModel, map_of
from pillow_nncodec.values.prediction import add_predictions

# Units of work. Each marker, and each order of prediction, adds one for a sample.
LINE_WORK: Final = 80
SAMPLE_WORK: Final = 4
RAW_BITS_WORK: Final = 4
CONVERSION_WORK: Final = 8  # for any map but an integer one


class Extras(Struct):
    left: i64  # exceptions
    exceptions: Exceptions
    bits: RawBits


@cfunc
@nogil
def open_extras(extras: Ref[Extras], section: Ref[Payload]) -> i32:
    """V11."""
    fields = fields_of(section)
    extras.left = read_uvar(address(fields))
    stream = read_bytes(address(fields), read_uvar(address(fields)))
    if fields.failed:
        return BAD_EXTRAS_FIELDS
    extras.bits = RawBits(fields.data, fields.left, 0)
    start_exceptions(address(extras.exceptions), stream.data, stream.size, True)
    code_place(address(extras.exceptions), 0)
    return OK


@cfunc
@inline
@nogil
def read_exceptions(extras: Ref[Extras], line: Ref[Line], first: i64, size: i32) -> i64:
    """V13: those of the line that starts at place `first`. Returns how many it has."""
    before, exceptions = extras.left, address(extras.exceptions)
    while extras.left and exceptions.place < first + line.width:
        code_exception(exceptions, line, exceptions.place - first, size)
        code_place(exceptions, 0)
        extras.left -= 1
    return before - extras.left


@cfunc
@nogil
def make_numbers(line: Ref[Line], band_map: Ref[BandMap], extras: Ref[Extras]) -> void:
    """V15 and V16, from the stored samples in `line.numbers`."""
    numbers, sources, given, width = line.numbers, line.sources, line.given, line.width
    offset, shift, raw = band_map.offset, band_map.shift, line.raw
    if shift:
        for x in range(width):
            raw[x] = shift if sources[x] == FROM_STORED else 0
        read_raw(address(extras.bits), raw, width, shift)
        for x in range(width):
            numbers[x] = numbers[x] << shift | raw[x]
    for x in range(width):
        numbers[x] += offset
    for x in range(0 if is_plain(sources, width) else width):
        stored: u64 = numbers[x]
        other: u64 = offset + given[x]
        residual: u64 = stored if sources[x] == FROM_STORED else other
        numbers[x] = residual if sources[x] <= FROM_RESIDUAL else 0
    add_predictions(line, band_map.order)


@cfunc
@nogil
def join_tile(
    values: Ref[ValueModel], job: Ref[TileJob], line: Ref[Line], extras: Ref[Extras], arena: Ref[Arena]
) -> i32:
    first: i64 = 0
    for y in range(job.height):
        for band in range(values.bands):
            line.y, line.band, band_map = y, band, map_of(values, band)
            work: i64 = SAMPLE_WORK + values.marker_count + band_map.order
            work += RAW_BITS_WORK * (band_map.shift != 0) + CONVERSION_WORK * (band_map.kind != INTEGER)
            if not afford(arena, LINE_WORK + work * line.width):
                return OUT_OF_WORK
            load_classes(line, address(job.mask), values.patterns, values.class_count)
            if not afford(arena, EXCEPTION_WORK * read_exceptions(extras, line, first, values.form.size)):
                return OUT_OF_WORK
            load_line(line, address(job.stored), values.stored_size, line.numbers)
            make_numbers(line, band_map, extras)
            convert_line(line, values, band_map, address(extras.bits))
            apply_given(line)
            store_line(line, address(job.out), values.form.size, line.patterns)
            first += line.width
    return OK
