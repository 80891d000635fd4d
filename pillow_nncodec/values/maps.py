"""The model's stream: a map for each band, and the table."""

from cython import cfunc, nogil

from pillow_nncodec.core.faults import BAD_MAP, OK, UNKNOWN_MAP
from pillow_nncodec.entropy.range_coder import RangeCoder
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
    i64,
    memset,
    sizeof,
    u64,
    void,
)
from pillow_nncodec.values.bits import wide_magnitude
from pillow_nncodec.values.constants import (
    COMPANDED,
    INTEGER,
    MAP_FIELDS,
    MAX_EXPONENT,
    MAX_ORDER,
    MAX_SHIFT,
    SCALED_WITH_TWO_ZEROS,
    TABLE,
)
from pillow_nncodec.values.formats import SampleFormat
from pillow_nncodec.values.words import WordModel, code_word


class BandMap(Struct):
    """MAP_FIELDS words, in the order of the stream. All sums and products wrap.

    residual = offset + (stored << shift) + raw bits
    number   = residual + what the `order` numbers before it predict
    sample   = what `kind` makes of origin + number * step
    """

    kind: u64
    order: u64
    shift: u64
    offset: u64
    origin: u64
    step: u64
    factor: u64
    exponent: i64
    precision: u64


@cfunc
@nogil
def code_maps(coder: Ref[RangeCoder], maps: Ptr[BandMap], count: i64) -> void:
    """V7: each field as its change from the map before. A reader's maps must be cleared."""
    models, before = declare(array(WordModel, MAP_FIELDS)), BandMap(0, 0, 0, 0, 0, 1, 0, 0, 0)
    memset(models, 0, MAP_FIELDS * sizeof(WordModel))
    fields = cast(Ptr[u64], address(before))
    for number in range(count):
        given = cast(Ptr[u64], maps + number)
        for field in range(MAP_FIELDS):
            fields[field] += code_word(coder, address(models[field]), given[field] - fields[field])
        maps[number] = before


@cfunc
@nogil
def check_map(band_map: Ref[BandMap], form: Ref[SampleFormat], entries: i64) -> i32:
    """V8 and V9."""
    if band_map.kind > SCALED_WITH_TWO_ZEROS:
        return UNKNOWN_MAP
    if band_map.order > MAX_ORDER or band_map.shift > MAX_SHIFT:
        return BAD_MAP
    if band_map.kind == TABLE:
        return OK if entries else BAD_MAP
    if (band_map.kind == INTEGER) != (form.fraction_bits == 0):
        return BAD_MAP
    if band_map.kind == COMPANDED:
        fits: bint = 1 <= band_map.exponent <= 2 * form.bias and band_map.precision <= cast(u64, form.fraction_bits)
        return OK if fits else BAD_MAP
    return OK if wide_magnitude(band_map.exponent) <= MAX_EXPONENT else BAD_MAP


@cfunc
@nogil
def code_table(coder: Ref[RangeCoder], entries: Ptr[u64], count: i64) -> void:
    """V10: even steps cost little, also after one that skips. A reader's entries must be cleared."""
    model = declare(WordModel)
    memset(address(model), 0, sizeof(WordModel))
    entry: u64 = 0
    last_gap: u64 = 0
    gap_before: u64 = 0
    for number in range(count):
        expected = last_gap if wide_magnitude(last_gap) <= wide_magnitude(gap_before) else gap_before
        gap_before = last_gap
        last_gap = expected + code_word(coder, address(model), entries[number] - entry - expected)
        entry += last_gap
        entries[number] = entry
