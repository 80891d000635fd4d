"""Find the samples that their numbers do not give closely enough."""

from cython import cfunc, inline, nogil

from pillow_nncodec.native.c import NULL, Ref, Struct, address, bint, f64, i32, memcpy, sizeof, u64, void
from pillow_nncodec.values.constants import COMPANDED
from pillow_nncodec.values.conversion import convert_line
from pillow_nncodec.values.encoding.numbering import float_value, ranked_integer
from pillow_nncodec.values.encoding.source import Source
from pillow_nncodec.values.lines import FROM_CLASS, FROM_PATTERN, FROM_STORED
from pillow_nncodec.values.maps import BandMap


class Tolerance(Struct):
    """The largest error, for either kind of type. With 0, every bit must be kept."""

    integer: u64
    fraction: f64


@cfunc
@inline
@nogil
def is_within(first: f64, second: f64, limit: f64) -> bint:
    """Exactly so: where the difference rounds to the limit, what the rounding lost decides (Knuth's two-sum)."""
    high, low = max(first, second), min(first, second)
    difference: f64 = high - low
    part: f64 = difference - high
    lost: f64 = (high - (difference - part)) - (low + part)
    return (difference < limit) | (difference == limit) & (lost <= 0)


@cfunc
@inline
@nogil
def check_floats(source: Ref[Source], limit: f64, size: i32) -> void:
    patterns, originals, sources = source.line.patterns, source.originals, source.line.sources
    infinity, width = source.values.form.infinity, source.line.width
    for x in range(width):
        is_finite: bint = originals[x] & infinity != infinity
        is_near = is_within(float_value(size, patterns[x]), float_value(size, originals[x]), limit)
        sources[x] = FROM_PATTERN if (sources[x] == FROM_STORED) & ((is_near & is_finite) ^ 1) else sources[x]


@cfunc
@nogil
def check_line(source: Ref[Source], band_map: Ref[BandMap], tolerance: Tolerance) -> void:
    """After `number_line`. Afterwards the line's `patterns` are the decoder's, but for those that are `given`."""
    line, form = address(source.line), address(source.values.form)
    patterns, originals, sources, given = line.patterns, source.originals, line.sources, line.given
    if band_map.kind == COMPANDED:  # exact, but it needs raw bits that are not yet written
        memcpy(patterns, originals, line.width * sizeof(u64))
    else:
        convert_line(line, address(source.values), band_map, NULL)
    if not form.fraction_bits or not tolerance.fraction:
        limit: u64 = 0 if form.fraction_bits else tolerance.integer
        for x in range(line.width):
            first, second = ranked_integer(form, patterns[x]), ranked_integer(form, originals[x])
            if max(first, second) - min(first, second) > limit and sources[x] == FROM_STORED:
                sources[x] = FROM_PATTERN
    elif form.size == 4:
        check_floats(source, tolerance.fraction, 4)
    else:
        check_floats(source, tolerance.fraction, form.size)
    for x in range(line.width if source.values.class_count else 0):
        is_another: bint = (sources[x] == FROM_CLASS) & (given[x] != originals[x])
        sources[x] = FROM_PATTERN if is_another else sources[x]
    memcpy(given, originals, line.width * sizeof(u64))
