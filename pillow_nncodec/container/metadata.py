"""What is stored beside a frame's pixels, and its sections."""

import io
import zlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from construct import ConstructError, GreedyBytes, If, Int8ub, Int16ub, Struct, this

from pillow_nncodec import limits
from pillow_nncodec.container.fields import Uvar
from pillow_nncodec.container.sections import SKIPPABLE_BIT, Kind, Section
from pillow_nncodec.errors import FormatError, LimitError

BLOB = Struct("inflated_length" / Uvar, "data" / GreedyBytes)  # a length of 0: `data` is stored as it is
DPI = Struct(
    "x_numerator" / Uvar,
    "x_denominator" / Uvar,
    "y_numerator" / Uvar,  # 0: the same as x
    "y_denominator" / If(this.y_numerator, Uvar),
)
LOOP = Uvar
COLOUR_SPACE = Struct(
    "flags" / Int8ub,
    "gamma" / If(this.flags & 1, Uvar),
    "chromaticity" / If(this.flags & 2, Uvar[8]),
    "srgb" / If(this.flags & 4, Int8ub),
    "cicp" / If(this.flags & 8, Int8ub[4]),
)
COLOUR_SPACE_FIELDS = ("gamma", "chromaticity", "srgb", "cicp")

_BLOBS = {Kind.ICC_PROFILE: "icc_profile", Kind.EXIF: "exif", Kind.XMP: "xmp", Kind.COMMENT: "comment"}
_RESOLUTIONS = {Kind.DPI: "dpi", Kind.ASPECT: "aspect"}
_RAW_DEFLATE = -15
_UNIT = 100_000  # of gamma and chromaticities, as in PNG
_MODEL_SECTIONS = 8  # room that metadata leaves in a head
_ABOUT_SAMPLES = frozenset(b"anp")  # these describe the coded samples, so they are never copied
_KNOWN = frozenset(Kind) | _ABOUT_SAMPLES
_LARGEST_TERM = (1 << 32) - 1
_ADDED = frozenset((Kind.ASPECT, Kind.COLOUR_SPACE, Kind.PROPERTIES))  # M11: a faulty one is passed over
KINDS = frozenset((*_BLOBS, *_RESOLUTIONS, Kind.COLOUR_SPACE, Kind.PROPERTIES, Kind.LOOP, Kind.COLOUR_KEY))
_MODEL_KINDS = frozenset(kind for kind in range(256) if not kind & SKIPPABLE_BIT) - KINDS
# Short sections that inflate to nothing larger, and that the files of a data set mostly share.
_SHORT, _PLAIN = 64, frozenset((*_RESOLUTIONS, Kind.COLOUR_SPACE, Kind.LOOP, Kind.COLOUR_KEY, *_ABOUT_SAMPLES))


class Metadata(NamedTuple):
    icc_profile: bytes | None = None
    exif: bytes | None = None
    xmp: bytes | None = None
    comment: bytes | None = None
    dpi: tuple[float, float] | None = None
    loop: int | None = None
    colour_key: tuple[int, ...] | None = None  # the low 16 bits of each sample of the transparent colour
    gamma: float | None = None
    chromaticity: tuple[float, ...] | None = None  # x and y of white, red, green and blue
    srgb: int | None = None  # the rendering intent
    cicp: tuple[int, ...] | None = None  # primaries, transfer, matrix and full range, by ITU-T H.273
    aspect: tuple[float, float] | None = None  # as dpi, but to a unit that is not stated
    properties: Mapping[str, bytes] | None = None
    unknown_sections: tuple[tuple[int, bytes], ...] | None = None  # kinds and payloads


NO_METADATA = Metadata()


def build_metadata(metadata: Metadata) -> list[Section]:
    sections = [_build_blob(kind, blob) for kind, name in _BLOBS.items() if (blob := getattr(metadata, name))]
    for kind, name in _RESOLUTIONS.items():
        if resolution := getattr(metadata, name):
            sections.append(Section(kind, _build_dpi(*resolution)))
    if flags := sum((getattr(metadata, name) is not None) << bit for bit, name in enumerate(COLOUR_SPACE_FIELDS)):
        sections.append(_build_colour_space(flags, metadata))
    if metadata.properties:
        sections.append(_build_properties(metadata.properties))
    if metadata.loop is not None:
        sections.append(Section(Kind.LOOP, LOOP.build(metadata.loop)))
    if key := metadata.colour_key:
        sections.append(Section(Kind.COLOUR_KEY, Int16ub[len(key)].build(list(key))))
    sections += [Section(kind, payload) for kind, payload in metadata.unknown_sections or ()]
    if len(sections) > limits.MAX_SECTIONS - _MODEL_SECTIONS:
        raise ValueError(f"{len(sections)} sections of metadata leave no room for the picture's own")
    return sections


def model_of(head: Sequence[Section]) -> list[Section]:
    """What is left of a head without its metadata and its other skippable sections."""
    return [section for section in head if section.kind in _MODEL_KINDS]


def parse_metadata(head: Sequence[Section]) -> Metadata:
    """The metadata among a head's sections."""
    others, is_short = [], True
    for section in head:
        if section.kind not in _MODEL_KINDS:
            others.append(section)
            is_short = is_short and len(section.payload) <= _SHORT and section.kind in _PLAIN
    if not others:
        return NO_METADATA
    return _parse_short(*others) if is_short else _parse_metadata(others)


@lru_cache(16)
def _parse_short(*sections: Section) -> Metadata:
    return _parse_metadata(sections)


def _parse_metadata(head: Sequence[Section]) -> Metadata:
    found: dict[str, Any] = {}
    seen = set()
    for section in head:
        kind = section.kind
        if kind in _ADDED:
            with suppress(FormatError):
                found |= {} if kind in seen else _parse_section(section)
        elif kind not in _KNOWN:
            found["unknown_sections"] = (*found.get("unknown_sections", ()), (kind, section.payload))
        elif kind in seen and (kind in KINDS or kind == Kind.PREVIEW):
            raise section.malformed("the frame has two of them", "M1")
        elif kind in KINDS:
            found |= _parse_section(section)
        seen.add(kind)
    return Metadata(**found)


def _parse_section(section: Section) -> dict[str, Any]:
    kind = Kind(section.kind)
    if kind in _BLOBS:
        return {_BLOBS[kind]: _parse_blob(section)}
    if kind in _RESOLUTIONS:
        return {_RESOLUTIONS[kind]: _parse_dpi(section)}
    if kind == Kind.COLOUR_SPACE:
        return _parse_colour_space(section)
    if kind == Kind.PROPERTIES:
        return {"properties": _parse_properties(section)}
    if kind == Kind.LOOP:
        return {"loop": section.parse(LOOP, "M5")}
    return {"colour_key": tuple(section.parse(Int16ub[1 if len(section.payload) == 2 else 3], "M6"))}


def _build_blob(kind: Kind, blob: bytes) -> Section:
    if len(blob) > limits.MAX_METADATA_BYTES:
        raise ValueError(f"{kind.name.lower()} is over the limit of {limits.MAX_METADATA_BYTES:,} bytes")
    stored = BLOB.build({"inflated_length": 0, "data": blob})
    deflated = BLOB.build({"inflated_length": len(blob), "data": zlib.compress(blob, wbits=_RAW_DEFLATE)})
    return Section(kind, min(stored, deflated, key=len))


def _parse_blob(section: Section) -> bytes:
    fields = section.parse(BLOB, "M2")
    length, data = fields.inflated_length, bytes(fields.data)
    if (length or len(data)) > limits.MAX_METADATA_BYTES:
        message = f"the {section.name} section is over the limit of {limits.MAX_METADATA_BYTES:,} bytes"
        raise LimitError(message, rule="M3", offset=section.offset)
    if not length:
        return data
    inflater = zlib.decompressobj(_RAW_DEFLATE)
    try:
        blob = inflater.decompress(data, length + 1)
    except zlib.error:
        raise section.malformed("it is not a deflate stream", "M2") from None
    if len(blob) != length or not inflater.eof or inflater.unused_data:
        raise section.malformed("it does not inflate to its stated length", "M2")
    return blob


def _build_colour_space(flags: int, metadata: Metadata) -> Section:
    gamma, *points = (round(number * _UNIT) for number in (metadata.gamma or 0, *(metadata.chromaticity or ())))
    fields = {**metadata._asdict(), "flags": flags, "gamma": gamma, "chromaticity": points}
    return Section(Kind.COLOUR_SPACE, COLOUR_SPACE.build(fields))


def _parse_colour_space(section: Section) -> dict[str, Any]:
    fields = section.parse(COLOUR_SPACE, "M9")
    if fields.flags >> len(COLOUR_SPACE_FIELDS) or fields.gamma == 0:
        raise section.malformed("it has an unknown flag, or a gamma of zero", "M9")
    return {
        "gamma": fields.gamma and fields.gamma / _UNIT,
        "chromaticity": fields.chromaticity and tuple(number / _UNIT for number in fields.chromaticity),
        "srgb": fields.srgb,
        "cicp": fields.cicp and tuple(fields.cicp),
    }


def _build_properties(properties: Mapping[str, bytes]) -> Section:
    if len(properties) > limits.MAX_PROPERTIES:
        raise ValueError(f"properties has more than {limits.MAX_PROPERTIES:,} entries")
    strings = (string for name, value in properties.items() for string in (name.encode(), value))
    return _build_blob(Kind.PROPERTIES, b"".join(Uvar.build(len(string)) + string for string in strings))


def _parse_properties(section: Section) -> dict[str, bytes]:
    content = _parse_blob(section)
    stream, properties = io.BytesIO(content), dict[str, bytes]()

    def string() -> bytes:
        if (length := Uvar.parse_stream(stream)) > len(content) - stream.tell():
            raise ConstructError
        return stream.read(length)

    while stream.tell() < len(content):
        try:
            name, value = string().decode(), string()
        except (ConstructError, UnicodeDecodeError):
            raise section.malformed("a property is cut short, or its name is not UTF-8", "M10") from None
        if name in properties or len(properties) == limits.MAX_PROPERTIES:
            raise section.malformed("it has a name twice, or too many", "M10")
        properties[name] = value
    return properties


def _build_dpi(x: float, y: float) -> bytes:
    terms = (*_nearest_fraction(x), *((0, None) if y == x else _nearest_fraction(y)))
    return DPI.build(dict(zip(("x_numerator", "x_denominator", "y_numerator", "y_denominator"), terms, strict=True)))


def _nearest_fraction(value: float) -> tuple[int, int]:
    from fractions import Fraction  # too slow an import for those who only open files

    return Fraction(value).limit_denominator(int(_LARGEST_TERM / max(value, 1))).as_integer_ratio()


def _parse_dpi(section: Section) -> tuple[float, float]:
    fields = section.parse(DPI, "M4")
    if 0 in (fields.x_numerator, fields.x_denominator, fields.y_denominator):
        raise section.malformed("a fraction has a term of zero", "M4")
    x = fields.x_numerator / fields.x_denominator
    return x, fields.y_numerator / fields.y_denominator if fields.y_numerator else x
