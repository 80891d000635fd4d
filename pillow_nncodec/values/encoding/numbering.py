"""The reverse of `conversion`: the number for each sample of a line, or the nearest one."""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.native.arithmetic import as_double, as_float, double_bits, half_value
from pillow_nncodec.native.c import Ptr, Ref, address, bint, cast, f64, i32, i64, u64, void
from pillow_nncodec.values.bits import ones, wide_magnitude
from pillow_nncodec.values.constants import COMPANDED, INTEGER, SCALED, TABLE
from pillow_nncodec.values.encoding.constants import SLOT_BITS, SLOTS
from pillow_nncodec.values.encoding.source import Source
from pillow_nncodec.values.formats import SampleFormat
from pillow_nncodec.values.lines import FROM_PATTERN, FROM_STORED
from pillow_nncodec.values.maps import BandMap

HASH_FACTOR: Final[u64] = 0x9E3779B97F4A7C15  # 2**64 over the golden ratio
LARGEST_FRACTIONAL: Final[f64] = 2.0**52


@cfunc
@inline
@nogil
def power_of_two(exponent: i64) -> f64:
    return as_double(cast(u64, exponent + 1023) << 52)


@cfunc
@inline
@nogil
def float_value(size: i32, pattern: u64) -> f64:
    if size == 8:
        return as_double(pattern)
    if size == 4:
        return as_float(pattern)
    return half_value(pattern)


@cfunc
@inline
@nogil
def ranked_integer(form: Ref[SampleFormat], pattern: u64) -> u64:
    """How far the integer is above its type's lowest."""
    return pattern ^ form.top_bit if form.is_signed else pattern


@cfunc
@inline
@nogil
def slot_of(slots: Ptr[i32], entries: Ptr[u64], pattern: u64) -> i64:
    """A slot holds an entry's number plus 1. Returns the pattern's slot, or the empty one where it belongs."""
    slot: i64 = ((pattern ^ pattern >> 32) * HASH_FACTOR) >> (64 - SLOT_BITS)
    while slots[slot] and entries[slots[slot] - 1] != pattern:
        slot = (slot + 1) & (SLOTS - 1)
    return slot


@cfunc
@inline
@nogil
def nearest_multiple(size: u64, is_negative: bint, step: u64) -> u64:
    count: u64 = size // step
    count += size - count * step > step >> 1
    return 0 - count if is_negative else count


@cfunc
@inline
@nogil
def number_integers(source: Ref[Source], band_map: Ref[BandMap]) -> void:
    numbers, originals, width = source.line.numbers, source.originals, source.line.width
    sign: u64 = source.values.form.top_bit if source.values.form.is_signed else 0
    origin: u64 = band_map.origin + sign
    step = band_map.step
    for x in range(width):
        numbers[x] = (originals[x] ^ sign) - origin
    for x in range(width if step != 1 else 0):
        is_negative: bint = originals[x] ^ sign < origin
        numbers[x] = nearest_multiple(0 - numbers[x] if is_negative else numbers[x], is_negative, step)


@cfunc
@inline
@nogil
def number_entries(source: Ref[Source]) -> void:
    for x in range(source.line.width):
        source.line.numbers[x] = source.slots[slot_of(source.slots, source.values.entries, source.originals[x])] - 1


@cfunc
@inline
@nogil
def whole_part(value: f64) -> u64:
    """Of a value that is not negative, or 0 from 2**62. AVX2 cannot convert doubles to 64-bit integers."""
    pattern = double_bits(value)
    shift: u64 = 1023 + 63 - (pattern >> 52)
    whole: u64 = (pattern << 11 | cast(u64, 1) << 63) >> (shift & 63)
    return whole if shift - 2 < 62 else 0


@cfunc
@inline
@nogil
def number_scaled(source: Ref[Source], band_map: Ref[BandMap], size: i32) -> void:
    """A sample too large for any number is given 0, and then fails its check."""
    numbers, originals, width = source.line.numbers, source.originals, source.line.width
    # In two halves, as the whole power may be out of range.
    first: f64 = power_of_two(-(band_map.exponent >> 1))
    second: f64 = power_of_two((band_map.exponent >> 1) - band_map.exponent) / cast(f64, band_map.factor)
    has_two_zeros: u64 = band_map.kind != SCALED
    top_bit = source.values.form.top_bit
    for x in range(width):
        quotient: f64 = float_value(size, originals[x] & (top_bit - 1)) * first * second
        quotient += 0.5 if quotient < LARGEST_FRACTIONAL else 0.0
        count = whole_part(quotient)
        numbers[x] = 0 - count - has_two_zeros if originals[x] & top_bit else count
    origin, step = band_map.origin, band_map.step
    for x in range(width if step != 1 or origin else 0):
        distance: u64 = numbers[x] - origin
        numbers[x] = nearest_multiple(wide_magnitude(distance), distance >> 63, step)


@cfunc
@inline
@nogil
def lacking_bits(form: Ref[SampleFormat], band_map: Ref[BandMap], pattern: u64) -> i64:
    """V20: how many raw bits complete a sample that a companded map can give."""
    size: u64 = pattern & (form.top_bit - 1)
    return max(band_map.exponent - max(cast(i64, size >> form.fraction_bits), 1), 0) if size else 0


@cfunc
@inline
@nogil
def number_companded(source: Ref[Source], band_map: Ref[BandMap]) -> void:
    """Its origin is 0 and its step 1. A sample that the map cannot give becomes an exception."""
    numbers, originals, sources, form = source.line.numbers, source.originals, source.line.sources, source.values.form
    precision: i64 = band_map.precision
    unused: i64 = form.fraction_bits - precision
    for x in range(source.line.width):
        pattern = originals[x]
        size: u64 = pattern & (form.top_bit - 1)
        lacking = lacking_bits(address(form), band_map, pattern)
        below: u64 = cast(u64, band_map.exponent - 1 - lacking) << precision
        number: u64 = ((size >> unused) - below) >> min(lacking, 63) if size else 0
        numbers[x] = ~number if pattern & form.top_bit else number
        if (size & ones(unused) or (size and not number)) and sources[x] == FROM_STORED:
            sources[x] = FROM_PATTERN


@cfunc
@nogil
def number_line(source: Ref[Source], band_map: Ref[BandMap]) -> void:
    """After `read_line`."""
    if band_map.kind == INTEGER:
        number_integers(source, band_map)
    elif band_map.kind == TABLE:
        number_entries(source)
    elif band_map.kind == COMPANDED:
        number_companded(source, band_map)
    elif source.values.form.size == 4:
        number_scaled(source, band_map, 4)
    else:
        number_scaled(source, band_map, source.values.form.size)
