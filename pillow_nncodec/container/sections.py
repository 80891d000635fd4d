"""Sections: a kind, a length, a payload and a checksum."""

import io
import zlib
from collections.abc import Iterable, Sequence
from enum import IntEnum
from operator import itemgetter
from typing import Any, NamedTuple

from construct import Bytes, Int8ub, Int32ub, Struct, this

from pillow_nncodec import limits
from pillow_nncodec.container.compiling import compiled
from pillow_nncodec.container.fields import PARSING_ERRORS, Layout, Uvar, complaint_of, uvar_size
from pillow_nncodec.errors import ChecksumError, LimitError, MalformedError, UnsupportedError

SECTION_START = Struct("kind" / Int8ub, "length" / Uvar)
_SECTION_START = compiled(SECTION_START, is_named=False)
_SECTION = compiled(
    Struct(*SECTION_START.subcons, "payload" / Bytes(this.length), "checksum" / Int32ub), is_named=False
)
CHECKSUM_BYTES = Int32ub.sizeof()
SKIPPABLE_BIT = 0x20


class Kind(IntEnum):
    """Capital letters are critical, small ones skippable."""

    FRAME = ord("F")
    PARAMETERS = ord("H")
    TABLE = ord("T")
    LABELS = ord("L")
    PALETTE = ord("P")
    COLOUR_KEY = ord("K")
    EIGENVECTORS = ord("V")
    MEANS = ord("M")
    BOUND = ord("B")
    OCTANTS = ord("O")
    INDICES = ord("I")
    COEFFICIENTS = ord("C")
    RESIDUALS = ord("R")
    VALUES = ord("U")
    EXTRAS = ord("X")
    SHEET = ord("S")
    MOVES = ord("Y")
    REGIONS = ord("G")
    ICC_PROFILE = ord("i")
    EXIF = ord("e")
    XMP = ord("x")
    DPI = ord("d")
    COMMENT = ord("c")
    LOOP = ord("l")
    PREVIEW = ord("p")
    ARRAY = ord("a")
    NODATA = ord("n")
    COLOUR_SPACE = ord("s")
    ASPECT = ord("r")
    PROPERTIES = ord("t")


_KNOWN = frozenset(map(int, Kind))
new_tuple = tuple.__new__  # makes a named tuple in half the time
kind_of = itemgetter(0)


class Section(NamedTuple):
    kind: int
    payload: bytes
    offset: int = 0  # of the kind byte, in a file that was read

    @property
    def name(self) -> str:
        return kind_name(self.kind)

    @property
    def skippable(self) -> bool:
        return bool(self.kind & SKIPPABLE_BIT)

    @property
    def size(self) -> int:
        """Bytes in the file, framing included."""
        return 1 + uvar_size(len(self.payload)) + len(self.payload) + CHECKSUM_BYTES

    def parse(self, layout: Layout, rule: str, **context: Any) -> Any:
        """All of the payload, or raise MalformedError."""
        stream = io.BytesIO(self.payload)
        try:
            parsed = layout.parse_stream(stream, **context)
        except PARSING_ERRORS as error:
            raise self.malformed(complaint_of(error), rule) from None
        if stream.read(1):
            raise self.malformed("it is too long", rule)
        return parsed

    def malformed(self, cause: str, rule: str) -> MalformedError:
        return MalformedError(f"bad {self.name} section: {cause}", rule=rule, offset=self.offset)

    def unsupported(self, what: str, rule: str) -> UnsupportedError:
        return UnsupportedError.unknown(f"{what} of the {self.name} section", rule, self.offset)


def kind_name(kind: int) -> str:
    return Kind(kind).name.lower().replace("_", " ") if kind in _KNOWN else f"0x{kind:02x}"


def build_section(section: Section, covered: bytes = b"") -> bytes:
    """`covered` is what else the checksum protects: the header, for a file's first section."""
    start = _SECTION_START.build({"kind": section.kind, "length": len(section.payload)})
    checksum = zlib.crc32(section.payload, zlib.crc32(covered + start))
    return b"".join((start, section.payload, checksum.to_bytes(CHECKSUM_BYTES)))


def build_sections(sections: Iterable[Section]) -> bytes:
    return b"".join(map(build_section, sections))


parse_start = _SECTION_START.parse_stream  # a section's kind and length
parse_whole = _SECTION.parse_stream  # and then its payload and checksum


def parse_sections(data: bytes, offset: int) -> list[Section]:
    """C5 to C9: the sections that fill `data`, which lies at `offset` in its file."""
    stream, view, begin, size = io.BytesIO(data), memoryview(data), 0, len(data)
    sections: list[Section] = []
    while begin < size:
        at = offset + begin
        if len(sections) == limits.MAX_SECTIONS:
            raise LimitError(f"more than {limits.MAX_SECTIONS} sections in a row", rule="C8", offset=at)
        try:
            kind, _, payload, checksum = parse_whole(stream)
        except PARSING_ERRORS:
            raise _bad_framing(data[begin:], at) from None
        if checksum != zlib.crc32(view[begin : (begin := stream.tell()) - CHECKSUM_BYTES]):
            raise damage(at)
        if kind not in _KNOWN and not kind & SKIPPABLE_BIT:
            raise UnsupportedError.unknown(f"critical section {kind_name(kind)}", "C9", at)
        sections.append(new_tuple(Section, (kind, payload, at)))
    return sections


def damage(at: int) -> ChecksumError:
    return ChecksumError(f"file is damaged: the section at byte {at} fails its checksum", rule="C7", offset=at)


def _bad_framing(data: bytes, at: int) -> MalformedError:
    try:
        parse_start(io.BytesIO(data))
    except PARSING_ERRORS:
        return MalformedError("a section has a bad length", rule="C5", offset=at)
    return MalformedError("a section overruns the space given to it", rule="C6", offset=at)


def names_of(sections: Sequence[Section]) -> str:
    return ", ".join(section.name for section in sections) or "none"


def expect(sections: Sequence[Section], kinds: Sequence[int], offset: int) -> Sequence[Section]:
    """Return `sections` if they are of exactly these kinds, in this order."""
    if [*map(kind_of, sections)] != [*kinds]:
        wanted = ", ".join(map(kind_name, kinds)) or "none"
        raise MalformedError(f"expected sections: {wanted}; found: {names_of(sections)}", rule="C10", offset=offset)
    return sections
