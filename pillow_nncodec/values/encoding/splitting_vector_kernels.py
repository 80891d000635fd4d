"""Split a tile into its stored samples and its extras: the reverse of `joining`."""

from typing import Any, Final

import numpy as np
from cython import cfunc, inline, nogil

from pillow_nncodec.core.describing import describe_surface
from pillow_nncodec.core.interface import Surface
from pillow_nncodec.entropy.range_coder import RangeCoder, finish_encoding, start_coder
from pillow_nncodec.native.c import (
    Ptr,
    Ref,
    Struct,
    address,
    bint,
    cast,
    declare,
    i64,
    isize,
    memset,
    readable,
    sizeof,
    u8,
    u64,
    void,
    writable,
)
from pillow_nncodec.values.bits import RawBits, ones, write_raw
from pillow_nncodec.values.constants import COMPANDED, MAP_FIELDS
from pillow_nncodec.values.encoding.checking import Tolerance, check_line
from pillow_nncodec.values.encoding.numbering import lacking_bits, number_line
from pillow_nncodec.values.encoding.source import Source, describe_numbering, describe_source, read_line
from pillow_nncodec.values.exceptions import Exceptions, code_exception, code_place, start_exceptions
from pillow_nncodec.values.lines import (
    FROM_CLASS,
    FROM_RESIDUAL,
    FROM_STORED,
    is_plain,
    load_line,
    store_line,
)
from pillow_nncodec.values.maps import BandMap, code_maps, code_table
from pillow_nncodec.values.model import map_of
from pillow_nncodec.values.prediction import keep_corner, predicted

# A word has 64 raw bits. Its few counted bits, and a gap's, cost little more than a bit each on any long run.
BYTES_PER_WORD: Final = 16
SPARE_BYTES: Final = 256
RAW_BYTES_PER_SAMPLE: Final = 15  # V15 and V20: up to 63 bits, and 52


class Splitter(Struct):
    source: Source
    tolerances: Ptr[Tolerance]  # by band
    stored: Surface
    is_stored_given: bint  # otherwise it is written
    stored_line: Ptr[u64]
    count: i64
    exceptions: Exceptions
    bits: RawBits


@cfunc
@inline
@nogil
def adopt_stored(splitter: Ref[Splitter], band_map: Ref[BandMap]) -> void:
    """Take the numbers that the decoder will have, if the stored samples were coded with loss."""
    numbers, stored, offset = splitter.source.line.numbers, splitter.stored_line, band_map.offset
    highest = ones(8 * splitter.source.values.stored_size)
    for x in range(splitter.source.line.width):
        number, adopted = numbers[x], offset + stored[x]
        numbers[x] = adopted if number - offset <= highest else number


@cfunc
@inline
@nogil
def store_numbers(splitter: Ref[Splitter], band_map: Ref[BandMap]) -> bint:
    """Returns whether that is all that the line needs, as it mostly is: it has no hole and no exception."""
    line, stored, offset = address(splitter.source.line), splitter.stored_line, band_map.offset
    numbers, sources, width, bits = line.numbers, line.sources, line.width, 8 * splitter.source.values.stored_size
    if band_map.order or band_map.shift or not is_plain(sources, width):
        return False
    if not splitter.is_stored_given:
        for x in range(width):
            stored[x] = numbers[x] - offset
    misfits: u64 = 0
    for x in range(width):
        misfits |= stored[x] >> bits | (stored[x] ^ (numbers[x] - offset))
    return not misfits


@cfunc
@nogil
def split_numbers(splitter: Ref[Splitter], band_map: Ref[BandMap]) -> void:
    """The reverse of V15 and V16. A hole in the stored samples repeats the sample before it."""
    line, stored, bits = address(splitter.source.line), splitter.stored_line, splitter.bits
    numbers, sources, offset, shift = line.numbers, line.sources, band_map.offset, band_map.shift
    highest, is_given = ones(8 * splitter.source.values.stored_size), splitter.is_stored_given
    order: isize = band_map.order
    last: u64 = 0
    for x in range(line.width):
        expected: u64 = predicted(line, order, x) if order else 0
        above: u64 = numbers[x] - expected - offset
        if sources[x] >= FROM_CLASS:
            numbers[x] = expected
        elif above >> shift > highest or (is_given and above >> shift != stored[x]):
            sources[x], line.given[x] = FROM_RESIDUAL, above
        else:
            last = above >> shift
            if shift:
                write_raw(address(bits), shift, above)
        stored[x] = last
    splitter.bits = bits
    keep_corner(line, order)


@cfunc
@nogil
def write_lacking_bits(splitter: Ref[Splitter], band_map: Ref[BandMap]) -> void:
    """V20."""
    source, bits = address(splitter.source), splitter.bits
    unused = source.values.form.fraction_bits - band_map.precision
    for x in range(source.line.width):
        if source.line.sources[x] < FROM_CLASS:
            pattern = source.originals[x]
            write_raw(address(bits), lacking_bits(address(source.values.form), band_map, pattern), pattern >> unused)
    splitter.bits = bits


@cfunc
@nogil
def split_line(splitter: Ref[Splitter], y: isize, band: isize) -> void:
    source = address(splitter.source)
    line, values, band_map = address(source.line), address(source.values), map_of(address(source.values), band)
    read_line(source, y, band)
    number_line(source, band_map)
    if splitter.is_stored_given:
        load_line(line, address(splitter.stored), values.stored_size, splitter.stored_line)
        if not band_map.order and not band_map.shift and band_map.kind != COMPANDED:
            adopt_stored(splitter, band_map)
    check_line(source, band_map, splitter.tolerances[band])
    is_stored = store_numbers(splitter, band_map)
    if not is_stored:
        split_numbers(splitter, band_map)
    if band_map.kind == COMPANDED:
        write_lacking_bits(splitter, band_map)
    if not splitter.is_stored_given:
        store_line(line, address(splitter.stored), values.stored_size, splitter.stored_line)
    sources, width = line.sources, line.width
    for x in range(0 if is_stored else width):
        if sources[x] != FROM_STORED and sources[x] != FROM_CLASS:
            code_place(address(splitter.exceptions), (y * values.bands + band) * width + x)
            code_exception(address(splitter.exceptions), line, x, values.form.size)
            splitter.count += 1


def split_tile(part: Any, numbering: Any, checks: Any, stored: Any, is_given: bint) -> tuple[int, bytes, bytes]:
    """The number of exceptions, their stream and the raw bits. `checks` is a `Checks`."""
    splitter = declare(Splitter)
    memset(address(splitter), 0, sizeof(Splitter))
    _memory = describe_source(address(splitter.source), part)
    describe_numbering(address(splitter.source), numbering)
    values = address(splitter.source.values)
    patterns = np.concatenate([part.classes, checks.substitutions.ravel()])
    values.patterns, values.marker_count = (
        cast(Ptr[u64], readable(patterns, patterns.nbytes)),
        len(checks.substitutions),
    )
    splitter.tolerances = cast(Ptr[Tolerance], readable(checks.tolerances, values.bands * sizeof(Tolerance)))
    if stored.shape != part.samples.shape:
        raise ValueError(f"stored samples of shape {stored.shape} are not those of a tile of {part.samples.shape}")
    values.stored_size, splitter.is_stored_given = stored.itemsize, is_given
    describe_surface(address(splitter.stored), stored, values.bands, not is_given)
    stored_line = np.empty(splitter.source.line.width, np.uint64)
    splitter.stored_line = cast(Ptr[u64], writable(stored_line, stored_line.nbytes))
    # Only the pages that are written take any memory.
    stream = np.empty(BYTES_PER_WORD * stored.size + SPARE_BYTES, np.uint8)
    raw = np.empty(RAW_BYTES_PER_SAMPLE * stored.size + SPARE_BYTES, np.uint8)
    start_exceptions(address(splitter.exceptions), cast(Ptr[u8], writable(stream, stream.size)), stream.size, False)
    splitter.bits = RawBits(cast(Ptr[u8], writable(raw, raw.size)), raw.size, 0)
    with nogil:
        for y in range(splitter.source.height):
            for band in range(values.bands):
                split_line(address(splitter), y, band)
    length = finish_encoding(address(splitter.exceptions.coder))
    return splitter.count, stream[:length].tobytes(), raw[: (splitter.bits.position + 7) >> 3].tobytes()


def write_lists(maps: Any, entries: Any) -> bytes:
    """The model's stream."""
    coder = declare(RangeCoder)
    stream = np.empty(BYTES_PER_WORD * (MAP_FIELDS * len(maps) + len(entries)) + SPARE_BYTES, np.uint8)
    start_coder(address(coder), cast(Ptr[u8], writable(stream, stream.size)), stream.size, False)
    maps, entries = maps.copy(), entries.copy()  # coding writes them back
    code_maps(address(coder), cast(Ptr[BandMap], writable(maps, len(maps) * sizeof(BandMap))), len(maps))
    code_table(address(coder), cast(Ptr[u64], writable(entries, len(entries) * sizeof(u64))), len(entries))
    return bytes(stream[: finish_encoding(address(coder))])
