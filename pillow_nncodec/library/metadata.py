"""The metadata of a head, other than what has to be inflated (spec/metadata.md)."""

from typing import Annotated, Final

from cython import cfunc, nogil

from pillow_nncodec.core.faults import OK
from pillow_nncodec.core.fields import fields_of, read_u8, read_uvar
from pillow_nncodec.core.interface import Payload
from pillow_nncodec.library.faults import (
    BAD_BLOB,
    BAD_COLOUR_KEY,
    BAD_LOOP,
    BAD_RESOLUTION,
    BLOB_TOO_LONG,
    REPEATED_METADATA,
    in_section,
)
from pillow_nncodec.library.sections import Span, find, is_used_up
from pillow_nncodec.native.c import Ptr, Ref, Struct, address, bint, declare, f64, i32, i64, memset, sizeof, u8, void

ICC_KIND: Final = ord("i")
EXIF_KIND: Final = ord("e")
XMP_KIND: Final = ord("x")
COMMENT_KIND: Final = ord("c")
DPI_KIND: Final = ord("d")
ASPECT_KIND: Final = ord("r")
COLOUR_SPACE_KIND: Final = ord("s")
PROPERTIES_KIND: Final = ord("t")
LOOP_KIND: Final = ord("l")
KEY_KIND: Final = ord("K")
PREVIEW_KIND: Final = ord("p")
NODATA_KIND: Final = ord("n")

MAX_BLOB_BYTES: Final = 1 << 24
COLOUR_UNIT: Final = 100_000
HAS_GAMMA: Final = 1
HAS_CHROMATICITY: Final = 2
HAS_SRGB: Final = 4
HAS_CICP: Final = 8


class Blob(Struct):
    data: Ptr[u8]
    size: i64
    inflated_size: i64  # 0 if `data` is the content


class ColourSpace(Struct):
    flags: i32
    gamma: f64
    chromaticity: Annotated[Ptr[f64], 8]
    srgb: u8
    cicp: Annotated[Ptr[u8], 4]


class Metadata(Struct):
    """What is absent is 0, but for `plays`."""

    dpi: Annotated[Ptr[f64], 2]
    aspect: Annotated[Ptr[f64], 2]
    colour_space: ColourSpace
    plays: i64
    key_values: i32
    key: Annotated[Ptr[i32], 3]


@cfunc
@nogil
def read_blob(blob: Ref[Blob], section: Ref[Payload]) -> i32:
    """M3, and the layout of M2."""
    fields = fields_of(section)
    blob.inflated_size = read_uvar(address(fields))
    blob.data, blob.size = fields.data, fields.left
    if fields.failed:
        return BAD_BLOB
    return BLOB_TOO_LONG if (blob.inflated_size if blob.inflated_size else blob.size) > MAX_BLOB_BYTES else OK


@cfunc
@nogil
def read_resolution(resolution: Ptr[f64], section: Ref[Payload]) -> i32:
    """M4."""
    fields = fields_of(section)
    across: f64 = read_uvar(address(fields))
    across_unit: f64 = read_uvar(address(fields))
    down: f64 = read_uvar(address(fields))
    down_unit: f64 = read_uvar(address(fields)) if down else across_unit
    if not (is_used_up(address(fields)) and across and across_unit and down_unit):
        return BAD_RESOLUTION
    resolution[0], resolution[1] = across / across_unit, (down if down else across) / down_unit
    return OK


@cfunc
@nogil
def read_colour_space(space: Ref[ColourSpace], section: Ref[Payload]) -> void:
    """M9. A faulty one leaves `space` cleared."""
    fields = fields_of(section)
    unit: f64 = COLOUR_UNIT
    space.flags = read_u8(address(fields))
    if space.flags & HAS_GAMMA:
        space.gamma = read_uvar(address(fields)) / unit
    for at in range(8 if space.flags & HAS_CHROMATICITY else 0):
        space.chromaticity[at] = read_uvar(address(fields)) / unit
    if space.flags & HAS_SRGB:
        space.srgb = read_u8(address(fields))
    for at in range(4 if space.flags & HAS_CICP else 0):
        space.cicp[at] = read_u8(address(fields))
    if not is_used_up(address(fields)) or space.flags >= 2 * HAS_CICP or (space.flags & HAS_GAMMA and not space.gamma):
        memset(space, 0, sizeof(ColourSpace))


@cfunc
@nogil
def read_item(metadata: Ref[Metadata], section: Ref[Payload]) -> i32:
    """M2 to M6, and M11."""
    kind, fields, blob = section.kind, fields_of(section), declare(Blob)
    if is_blob(kind):
        return read_blob(address(blob), section)
    if kind == DPI_KIND:
        return read_resolution(metadata.dpi, section)
    if kind == ASPECT_KIND:
        read_resolution(metadata.aspect, section)
    elif kind == COLOUR_SPACE_KIND:
        read_colour_space(address(metadata.colour_space), section)
    elif kind == LOOP_KIND:
        metadata.plays = read_uvar(address(fields))
        return OK if is_used_up(address(fields)) else BAD_LOOP
    elif kind == KEY_KIND:
        if section.size not in (2, 6):
            return BAD_COLOUR_KEY
        metadata.key_values = section.size // 2
        for at in range(metadata.key_values):
            metadata.key[at] = section.data[2 * at] << 8 | section.data[2 * at + 1]
    return OK


@cfunc
@nogil
def is_blob(kind: i32) -> bint:
    """Other than the properties, whose faults are passed over."""
    return kind in (ICC_KIND, EXIF_KIND, XMP_KIND, COMMENT_KIND)


@cfunc
@nogil
def read_metadata(metadata: Ref[Metadata], head: Ref[Span]) -> i64:
    """M1."""
    memset(metadata, 0, sizeof(Metadata))
    metadata.plays = 1
    for at in range(head.count):
        kind = head.sections[at].kind
        if find(head, kind) == at:
            if fault := read_item(metadata, address(head.sections[at])):
                return in_section(fault, head.offsets[at])
        elif is_blob(kind) or kind in (DPI_KIND, LOOP_KIND, KEY_KIND, PREVIEW_KIND):
            return in_section(REPEATED_METADATA, head.offsets[at])
    return OK
