"""What is stored beside a frame's pixels, and its sections."""

import zlib
from collections.abc import Sequence
from typing import Any, NamedTuple

from construct import GreedyBytes, If, Int16ub, Struct, this

from pillow_nncodec import limits
from pillow_nncodec.container.fields import Uvar
from pillow_nncodec.container.sections import Kind, Section
from pillow_nncodec.errors import LimitError

BLOB = Struct("inflated_length" / Uvar, "data" / GreedyBytes)  # a length of 0: `data` is stored as it is
DPI = Struct(
    "x_numerator" / Uvar,
    "x_denominator" / Uvar,
    "y_numerator" / Uvar,  # 0: the same as x
    "y_denominator" / If(this.y_numerator, Uvar),
)
LOOP = Uvar

_BLOBS = {Kind.ICC_PROFILE: "icc_profile", Kind.EXIF: "exif", Kind.XMP: "xmp", Kind.COMMENT: "comment"}
_RAW_DEFLATE = -15
_LARGEST_TERM = (1 << 32) - 1
KINDS = frozenset((*_BLOBS, Kind.DPI, Kind.LOOP, Kind.COLOUR_KEY))


class Metadata(NamedTuple):
    icc_profile: bytes | None = None
    exif: bytes | None = None
    xmp: bytes | None = None
    comment: bytes | None = None
    dpi: tuple[float, float] | None = None
    loop: int | None = None
    colour_key: tuple[int, ...] | None = None  # the low 16 bits of each sample of the transparent colour


def build_metadata(metadata: Metadata) -> list[Section]:
    sections = [_build_blob(kind, blob) for kind, name in _BLOBS.items() if (blob := getattr(metadata, name))]
    if metadata.dpi:
        sections.append(Section(Kind.DPI, _build_dpi(*metadata.dpi)))
    if metadata.loop is not None:
        sections.append(Section(Kind.LOOP, LOOP.build(metadata.loop)))
    if key := metadata.colour_key:
        sections.append(Section(Kind.COLOUR_KEY, Int16ub[len(key)].build(list(key))))
    return sections


def model_of(head: Sequence[Section]) -> list[Section]:
    """What is left of a head without its metadata and its other skippable sections."""
    return [section for section in head if not section.skippable and section.kind not in KINDS]


def parse_metadata(head: Sequence[Section]) -> Metadata:
    """The metadata among a head's sections."""
    found: dict[str, Any] = {}
    seen = set()
    for section in head:
        kind = section.kind
        if kind in seen and (kind in KINDS or kind == Kind.PREVIEW):
            raise section.malformed("the frame has two of them", "M1")
        seen.add(kind)
        if kind in _BLOBS:
            found[_BLOBS[Kind(kind)]] = _parse_blob(section)
        elif kind == Kind.DPI:
            found["dpi"] = _parse_dpi(section)
        elif kind == Kind.LOOP:
            found["loop"] = section.parse(LOOP, "M5")
        elif kind == Kind.COLOUR_KEY:
            found["colour_key"] = tuple(section.parse(Int16ub[1 if len(section.payload) == 2 else 3], "M6"))
    return Metadata(**found)


def _build_blob(kind: Kind, blob: bytes) -> Section:
    if len(blob) > limits.MAX_METADATA_BYTES:
        raise ValueError(f"{_BLOBS[kind]} is over the limit of {limits.MAX_METADATA_BYTES:,} bytes")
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
