"""A line's numbers as patterns, by each kind of map. The encoder checks its samples with the same code."""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.native.arithmetic import as_double, double_bits
from pillow_nncodec.native.c import Ptr, Ref, address, bint, cast, f64, i32, i64, u64, void
from pillow_nncodec.values.bits import RawBits, read_raw
from pillow_nncodec.values.constants import COMPANDED, INTEGER, SCALED, TABLE
from pillow_nncodec.values.formats import SampleFormat, nearest_product
from pillow_nncodec.values.lines import FROM_CLASS, Line
from pillow_nncodec.values.maps import BandMap
from pillow_nncodec.values.model import ValueModel

WHOLE_DOUBLES: Final[u64] = 0x4330000000000000  # the pattern of 2**52, whose fraction counts in ones


@cfunc
@inline
@nogil
def convert_integers(line: Ref[Line], form: Ref[SampleFormat]) -> void:
    """V17."""
    lowest: i64 = 0 - form.top_bit if form.is_signed else 0
    highest: i64 = lowest + form.all_bits
    patterns, all_bits = line.patterns, form.all_bits
    for x in range(line.width if form.size < 8 else 0):
        patterns[x] = min(max(cast(i64, patterns[x]), lowest), highest) & all_bits


@cfunc
@inline
@nogil
def convert_entries(line: Ref[Line], values: Ref[ValueModel]) -> void:
    """V18."""
    patterns, entries, last, all_bits = line.patterns, values.entries, values.entry_count - 1, values.form.all_bits
    for x in range(line.width):
        patterns[x] = entries[min(max(cast(i64, patterns[x]), 0), last)] & all_bits


@cfunc
@inline
@nogil
def estimate_scaled(line: Ref[Line], form: SampleFormat, band_map: Ref[BandMap]) -> bint:
    """V19 for the narrower floats, from products in double precision. Returns whether all are sure to be right.

    This is Ziv's rounding test: in any rounding mode, such a product is off by less than 4 in its last place.
    """
    patterns, factor = line.patterns, cast(f64, band_map.factor)
    has_one_zero: u64 = band_map.kind == SCALED
    dropped: i32 = 52 - form.fraction_bits
    half: u64 = cast(u64, 1) << dropped - 1
    least_normal: u64 = cast(u64, 1) << form.fraction_bits
    rebias: u64 = cast(u64, band_map.exponent + form.bias - 1023) << form.fraction_bits
    doubts: u64 = 0
    for x in range(line.width):
        sign: u64 = 0 - (patterns[x] >> 63)
        size: u64 = (patterns[x] ^ sign) + (sign & has_one_zero)
        raised: u64 = double_bits((as_double(size | WHOLE_DOUBLES) - as_double(WHOLE_DOUBLES)) * factor) + half
        pattern: u64 = (raised >> dropped) + rebias
        is_near_tie: u64 = (((raised + 4) & (2 * half - 1)) - 8) >> 63
        is_abnormal: u64 = ((pattern - least_normal - 1) | (form.infinity - 1 - pattern)) >> 63
        is_used: u64 = 0 - cast(u64, size != 0)
        doubts |= (size >> 52 | is_near_tie | is_abnormal) & is_used
        patterns[x] = pattern & is_used | sign & form.top_bit
    return not doubts


@cfunc
@inline
@nogil
def convert_scaled(line: Ref[Line], form: SampleFormat, band_map: Ref[BandMap]) -> void:
    """V19."""
    patterns, factor, exponent = line.patterns, band_map.factor, band_map.exponent
    has_one_zero: u64 = band_map.kind == SCALED
    for x in range(line.width):
        sign: u64 = 0 - (patterns[x] >> 63)
        size: u64 = (patterns[x] ^ sign) + (sign & has_one_zero)
        patterns[x] = nearest_product(address(form), size, factor, exponent) | sign & form.top_bit


@cfunc
@inline
@nogil
def bits_lacked(size: i64, precision: i64, deepest: i64) -> i64:
    """V20, for a size of at least 1."""
    limited: i64 = min(size, cast(i64, 1) << precision)
    top_bit: i64 = (double_bits(as_double(WHOLE_DOUBLES + limited) - as_double(WHOLE_DOUBLES)) >> 52) - 1023
    return min(precision - top_bit, deepest)


@cfunc
@inline
@nogil
def convert_companded(line: Ref[Line], form: SampleFormat, band_map: Ref[BandMap], bits: Ptr[RawBits]) -> void:
    """V20. Only the reading of raw bits does not vectorise, so it has a pass of its own."""
    patterns, sources, raw, width = line.patterns, line.sources, line.raw, line.width
    precision: i64 = band_map.precision
    deepest: i64 = band_map.exponent - 1
    unused: i64 = form.fraction_bits - precision
    largest: u64 = (form.top_bit - 1) >> unused
    for x in range(width):
        size: u64 = patterns[x] ^ (0 - (patterns[x] >> 63))
        lacking: i64 = bits_lacked(size | 1, precision, deepest)
        raw[x] = lacking if (size != 0) & (sources[x] < FROM_CLASS) else 0
    read_raw(address(bits[0]), raw, width, min(precision, deepest))
    for x in range(width):
        sign: u64 = 0 - (patterns[x] >> 63)
        size = patterns[x] ^ sign
        lacking = bits_lacked(size | 1, precision, deepest)
        expanded: u64 = min((size << lacking | raw[x]) + (cast(u64, deepest - lacking) << precision), largest)
        patterns[x] = (expanded << unused if size else 0) | sign & form.top_bit


@cfunc
@nogil
def apply_step(line: Ref[Line], band_map: Ref[BandMap]) -> void:
    numbers, patterns, origin, step = line.numbers, line.patterns, band_map.origin, band_map.step
    width = line.width
    if step == 1:  # few vectors can multiply 64 bits
        for x in range(width):
            patterns[x] = origin + numbers[x]
    else:
        for x in range(width):
            patterns[x] = origin + numbers[x] * step


@cfunc
@nogil
def convert_line(line: Ref[Line], values: Ref[ValueModel], band_map: Ref[BandMap], bits: Ptr[RawBits]) -> void:
    """V17 to V21. Only a companded map reads `bits`."""
    patterns, width = line.patterns, line.width
    apply_step(line, band_map)
    if band_map.kind == INTEGER:
        convert_integers(line, address(values.form))
    elif band_map.kind == TABLE:
        convert_entries(line, values)
    elif band_map.kind == COMPANDED:
        convert_companded(line, values.form, band_map, bits)
    elif values.form.size == 8 or not band_map.factor:
        convert_scaled(line, values.form, band_map)
    elif not estimate_scaled(line, values.form, band_map):
        apply_step(line, band_map)
        convert_scaled(line, values.form, band_map)
    pairs: Ptr[u64] = values.patterns + values.class_count
    for number in range(values.marker_count):
        marker, substitute = pairs[2 * number], pairs[2 * number + 1]
        for x in range(width):
            patterns[x] = substitute if patterns[x] == marker else patterns[x]
