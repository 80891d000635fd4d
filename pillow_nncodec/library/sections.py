"""The row of sections in a head or a tile (spec/container.md, "Sections")."""

from typing import Annotated, Final

from cython import cfunc, inline, nogil

from pillow_nncodec.core.faults import IN_SECTION, OK, OUT_OF_WORK
from pillow_nncodec.core.fields import Fields, read_bytes, read_u8, read_uvar
from pillow_nncodec.core.interface import Payload
from pillow_nncodec.library.checksum import crc32
from pillow_nncodec.library.faults import (
    BAD_SECTION_LENGTH,
    SECTION_OVERRUNS,
    TOO_MANY_SECTIONS,
    TOO_MUCH_WORK,
    UNKNOWN_SECTION,
    WRONG_CHECKSUM,
    in_section,
    located,
)
from pillow_nncodec.native.c import Ptr, Ref, Struct, address, bint, i32, i64, table, u8, u32, void

HEADER_BYTES: Final = 14
CHECKSUM_BYTES: Final = 4
MAX_SECTIONS: Final = 64
SKIPPABLE_BIT: Final = 32
IS_KNOWN: Final[Ptr[u8]] = table(kind in b"FHTPLVMOICBRUXSYGK" for kind in range(256))


class Span(Struct):
    start: i64  # in the file, as are the offsets
    count: i32
    sections: Annotated[Ptr[Payload], MAX_SECTIONS]
    offsets: Annotated[Ptr[i64], MAX_SECTIONS]


@cfunc
@inline
@nogil
def read_u32(fields: Ref[Fields]) -> u32:
    value: u32 = 0
    for _ in range(4):
        value = value << 8 | read_u8(fields)
    return value


@cfunc
@inline
@nogil
def is_used_up(fields: Ref[Fields]) -> bint:
    """The payload held exactly the fields that were read."""
    return not fields.failed and not fields.left


@cfunc
@nogil
def payload_start(offset: i64, size: i64) -> i64:
    """Of a section at this offset, with a payload of this size."""
    while size > 127:
        offset, size = offset + 1, size >> 7
    return offset + 2


@cfunc
@nogil
def append(span: Ref[Span], section: Payload, offset: i64) -> void:
    span.sections[span.count], span.offsets[span.count] = section, offset
    span.count += 1


@cfunc
@nogil
def read_span(span: Ref[Span], file: Ptr[u8], start: i64, end: i64, checks: bint) -> i64:
    """C5 to C9, but C7 only if it `checks`. The file holds the whole span."""
    rest = Fields(file + start, end - start, False)
    span.start, span.count = start, 0
    while rest.left:
        offset: i64 = end - rest.left
        if span.count == MAX_SECTIONS:
            return located(TOO_MANY_SECTIONS, offset)
        kind = read_u8(address(rest))
        length = read_uvar(address(rest))
        if rest.failed:
            return located(BAD_SECTION_LENGTH, offset)
        if length + CHECKSUM_BYTES > rest.left:
            return located(SECTION_OVERRUNS, offset)
        section = read_bytes(address(rest), length)
        section.kind = kind
        first: i64 = 0 if offset == HEADER_BYTES else offset
        covered: i64 = end - rest.left - first
        checksum = read_u32(address(rest))
        if checks and checksum != crc32(file + first, covered):
            return located(WRONG_CHECKSUM, offset)
        if not kind & SKIPPABLE_BIT and not IS_KNOWN[kind]:
            return located(UNKNOWN_SECTION, offset)
        append(span, section, offset)
    return OK


@cfunc
@nogil
def keep_critical(span: Ref[Span], left_out: i32) -> void:
    """Also drops the kind `left_out`."""
    count = span.count
    span.count = 0
    for at in range(count):
        if not span.sections[at].kind & SKIPPABLE_BIT and span.sections[at].kind != left_out:
            append(span, span.sections[at], span.offsets[at])


@cfunc
@nogil
def find(span: Ref[Span], kind: i32) -> i32:
    """The place of the first section of this kind, or -1."""
    for at in range(span.count):
        if span.sections[at].kind == kind:
            return at
    return -1


@cfunc
@nogil
def layer_fault(fault: i32, span: Ref[Span], first: i32) -> i64:
    """Locate what an entry point returned, which was given the span's sections from `first` on."""
    code, place = fault % IN_SECTION, fault // IN_SECTION
    if code == OUT_OF_WORK:
        return TOO_MUCH_WORK
    if place:
        return in_section(code, span.offsets[first + place - 1])
    return located(code, span.start) if code else OK
