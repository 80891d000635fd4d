"""The `U` section."""

from cython import cfunc, inline, nogil

from pillow_nncodec.core.arena import Arena, afford, take
from pillow_nncodec.core.faults import BAD_VALUES_FIELDS, OK, OUT_OF_WORK, TOO_MANY_ENTRIES, UNKNOWN_VALUES_FLAGS
from pillow_nncodec.core.fields import fields_of, read_bytes, read_u8, read_uvar
from pillow_nncodec.core.interface import FrameInfo, Payload
from pillow_nncodec.entropy.range_coder import RangeCoder, start_coder
from pillow_nncodec.native.c import Ptr, Ref, Struct, address, cast, declare, i32, i64, memset, sizeof, u64, void
from pillow_nncodec.values.constants import KNOWN_FLAGS, MAP_FIELDS, MAP_PER_BAND, MAX_ENTRIES
from pillow_nncodec.values.formats import SampleFormat, format_of
from pillow_nncodec.values.maps import BandMap, check_map, code_maps, code_table
from pillow_nncodec.values.words import WORD_WORK


class ValueModel(Struct):
    form: SampleFormat
    bands: i64
    stored_size: i32  # in bytes
    map_count: i64  # 1, or one for each band
    maps: Ptr[BandMap]
    entry_count: i64
    entries: Ptr[u64]  # only a sample's bits of each count
    class_count: i64
    marker_count: i64
    patterns: Ptr[u64]  # of the classes, and then of each marker and its substitute


class ValueFields(Struct):
    flags: i32
    patterns: Payload
    stream: Payload


@cfunc
@inline
@nogil
def map_of(values: Ref[ValueModel], band: i64) -> Ref[BandMap]:
    found: Ref[BandMap] = address(values.maps[min(band, values.map_count - 1)])
    return found


@cfunc
@nogil
def read_value_fields(
    values: Ref[ValueModel], found: Ref[ValueFields], section: Ref[Payload], frame: Ref[FrameInfo]
) -> i32:
    """V1, V2 and V4."""
    fields = fields_of(section)
    values.form, values.bands = format_of(frame.sample_type), frame.bands
    found.flags = read_u8(address(fields))
    if found.flags > KNOWN_FLAGS:
        return UNKNOWN_VALUES_FLAGS
    values.map_count = frame.bands if found.flags & MAP_PER_BAND else 1
    values.class_count = read_u8(address(fields))
    values.marker_count = read_u8(address(fields))
    values.entry_count = read_uvar(address(fields))
    found.patterns = read_bytes(address(fields), (values.class_count + 2 * values.marker_count) * values.form.size)
    found.stream = read_bytes(address(fields), fields.left)
    if fields.failed:
        return BAD_VALUES_FIELDS
    return TOO_MANY_ENTRIES if values.entry_count > MAX_ENTRIES else OK


@cfunc
@nogil
def carve_values(values: Ref[ValueModel], arena: Ref[Arena]) -> void:
    values.maps = cast(Ptr[BandMap], take(arena, values.map_count * sizeof(BandMap)))
    values.entries = cast(Ptr[u64], take(arena, values.entry_count * sizeof(u64)))
    values.patterns = cast(Ptr[u64], take(arena, (values.class_count + 2 * values.marker_count) * sizeof(u64)))


@cfunc
@nogil
def read_value_lists(values: Ref[ValueModel], found: Ref[ValueFields], arena: Ref[Arena]) -> i32:
    """V7 to V10."""
    if not afford(arena, (values.map_count * MAP_FIELDS + values.entry_count) * WORD_WORK + found.patterns.size):
        return OUT_OF_WORK
    memset(values.maps, 0, values.map_count * sizeof(BandMap))
    memset(values.entries, 0, values.entry_count * sizeof(u64))
    for number in range(values.class_count + 2 * values.marker_count):
        pattern: u64 = 0
        for place in range(values.form.size):
            pattern = pattern << 8 | found.patterns.data[number * values.form.size + place]
        values.patterns[number] = pattern
    coder = declare(RangeCoder)
    start_coder(address(coder), found.stream.data, found.stream.size, True)
    code_maps(address(coder), values.maps, values.map_count)
    for number in range(values.map_count):
        if fault := check_map(address(values.maps[number]), address(values.form), values.entry_count):
            return fault
    code_table(address(coder), values.entries, values.entry_count)
    return OK
