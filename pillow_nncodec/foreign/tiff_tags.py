"""A TIFF page's tags."""

import re
from collections.abc import Collection
from contextlib import suppress
from typing import Any

import numpy as np
from PIL.ExifTags import Base

from pillow_nncodec.foreign import exif, ifd, photoshop, xmp
from pillow_nncodec.foreign.exif import RESOLUTION as RESOLUTION
from pillow_nncodec.foreign.ifd import Directory, Field
from pillow_nncodec.foreign.items import STORAGE, UNREADABLE, Items, take
from pillow_nncodec.foreign.privacy import GDAL_METADATA, GDAL_NODATA, GEO_TAGS, IMAGEJ_EXTRAS

# These say how the pixels are coded and where they lie, so the writer states its own.
OF_CODING = frozenset(
    (*range(254, 260), 262, 266, 273, 277, 278, 279, 284, 288, 289, 292, 293, 317, *range(322, 329), 330, 338, 339)
) | {347, *range(512, 522), *range(529, 533), *range(32995, 32999), 50674}
OF_EVERY_PAGE = frozenset((*RESOLUTION, Base.Orientation, Base.ColorMap, Base.MaxSampleValue, GDAL_NODATA))
_OF_STORAGE = (263, 264, 265, Base.PageNumber, Base.InkSet, Base.NumberOfInks)
_WITH_OFFSETS = (400, 33628, 33631, 34412)  # their values point into the file that they came from
# Maker notes that begin so count their offsets from themselves. Others count from the start of the block or file.
_MOVABLE_NOTES = (b"Nikon\0\2", b"FUJIFILM", b"OLYMPUS\0", b"OM SYSTEM\0", b"Apple iOS\0", b"PENTAX \0")
_IN_EXIF = (269, 270, 271, 272, 274, 285, 305, 306, 315, 316, 33432, *range(0x9C9B, 0x9CA0), ifd.EXIF, ifd.GPS)
_BLOBS: dict[int, tuple[str, int]] = {
    Base.InterColorProfile: ("icc_profile", ifd.UNDEFINED),
    Base.XMLPacket: ("xmp", ifd.BYTE),
    Base.IPTCNAA: ("iptc", ifd.UNDEFINED),
    Base.ImageResources: ("photoshop", ifd.BYTE),
}
_RESAMPLING = re.compile(rb'<GDALMetadata>(\s*<Item name="RESAMPLING"[^<]*</Item>)*\s*</GDALMetadata>[\s\0]*')
_DESCRIPTIONS = {
    "ome": re.compile(rb"(?s).*OME>\s*"),
    "imagej": re.compile(rb"(?s)ImageJ=.*"),
    "storage/shape": re.compile(rb'\{"shape": \[[\d, ]*\]\}\s*'),
    "shape": re.compile(rb'(?s)\{.*"shape":.*'),
}


def split(tags: Directory, dtype: np.dtype[Any] | None) -> Items:
    """`dtype` is that of samples that can have a nodata value."""
    items, tags = Items(), dict(tags)
    exif.read_resolution(tags, items)
    if isinstance(field := tags.get(Base.ImageDescription), Field):
        text = field.data.rstrip(b"\0")
        if name := next((name for name, pattern in _DESCRIPTIONS.items() if pattern.fullmatch(text)), None):
            items[name] = text
        if name or not text:
            del tags[Base.ImageDescription]
    packet = field.data if isinstance(field := tags.get(Base.XMLPacket), Field) else b""
    if ifd.number(tags, Base.Orientation) == 1 == xmp.orientation(packet):  # otherwise it overrides a stale one
        del tags[Base.Orientation]
    if block := {tag: tags.pop(tag) for tag in _IN_EXIF if tag in tags}:
        items["exif"] = exif.PREFIX + exif.changed(None, block)
        items |= _broken_by_moving(block)
    for tag, field in tags.items():
        if tag in RESOLUTION:
            continue
        if isinstance(field, dict) or field.type in ifd.DIRECTORY_TYPES or tag in _WITH_OFFSETS:
            items[f"tiff/{tag}"] = UNREADABLE
        elif tag == Base.ImageResources:
            photoshop.split(field.data, items)
        elif tag in _BLOBS:
            items[_BLOBS[tag][0]] = field.data
        elif tag == GDAL_NODATA and (nodata := parse_nodata(field.data, dtype)) is not None:
            items["nodata"] = nodata
        else:
            items[f"{'storage/' * (tag in _OF_STORAGE)}tiff/{tag}"] = field.packed()
    return items


def _broken_by_moving(tags: Directory) -> Items:
    """A maker note's bytes are carried, but to another place."""
    camera = tags.get(ifd.EXIF)
    note = camera.get(Base.MakerNote) if isinstance(camera, dict) else None
    is_broken = isinstance(note, Field) and not note.data.startswith(_MOVABLE_NOTES)
    return {"the offsets in the maker note": UNREADABLE} if is_broken else {}


def says_more(copy: Directory, main: Directory) -> bool:
    """Whether a reduced copy has tags that do not follow from those of the main picture."""
    derived = {*OF_EVERY_PAGE, *GEO_TAGS, Base.Software}
    if isinstance(notes := copy.get(GDAL_METADATA), Field) and _RESAMPLING.fullmatch(notes.data):
        derived.add(GDAL_METADATA)
    own = {tag: field for tag, field in copy.items() if tag not in derived and main.get(tag) != field}
    return any(not name.startswith(STORAGE) for name in split(own, None))


def parse_nodata(text: bytes, dtype: np.dtype[Any] | None) -> float | None:
    """None unless it is a finite value of the type."""
    with suppress(ValueError, OverflowError), np.errstate(over="ignore"):
        digits = text.rstrip(b"\0").strip()
        value = int(digits) if digits.lstrip(b"-").isdigit() else float(digits)
        if dtype is not None and dtype.kind in "iuf":
            stored: float = np.array(value, dtype).item()
            return stored if np.isfinite(stored) and (stored == value or dtype.kind == "f") else None
    return None


def is_data(items: Collection[str]) -> bool:
    """Whether the samples are measurements, whatever their type."""
    if {"storage/shape", "storage/planar"} <= {*items}:  # tifffile writes a stack of three or four as colours
        return True
    return any(name in items for name in ("nodata", "axes", "ome", "imagej", "shape", "peak", *_GEO_ITEMS))


_GEO_ITEMS = tuple(f"tiff/{tag}" for tag in (*GEO_TAGS, GDAL_NODATA))


def byte_order(items: Items) -> str:
    """ImageJ's extras and cameras' maker notes are in the order of the file that they came from."""
    has_big_extras = (items.get(f"tiff/{IMAGEJ_EXTRAS}") or b"").startswith(b"IJIJ", 1)
    camera = exif.tags_of(items.get("exif")).get(ifd.EXIF)
    has_big_note = isinstance(camera, dict) and Base.MakerNote in camera and exif.bare(items["exif"]).startswith(b"MM")
    return ">" if has_big_extras or has_big_note else "<"


def take_tags(items: Items, has_palette: bool) -> dict[int, Field | Directory | None]:
    """A resolution that the items lack is removed."""
    tags: dict[int, Field | Directory | None] = {}
    exif.absorb(items, comment=True)
    if own := exif.tags_of(items.get("exif")):
        items |= dict.fromkeys(exif.beyond_tags(items.pop("exif")), UNREADABLE)
        items |= _broken_by_moving(own)
        tags |= {tag: field for tag, field in own.items() if tag not in OF_CODING}
    tags |= dict.fromkeys(RESOLUTION)
    tags |= exif.take_resolution_tags(items)
    if (peak := items.pop("peak", None)) and "storage/packed" not in items:
        tags[Base.MaxSampleValue] = Field.of(ifd.SHORT if int(peak) < 1 << 16 else ifd.LONG, int(peak))
    for number, packed in take(items, "tiff/") + take(items, "storage/tiff/"):
        if number.isdecimal() and int(number) not in OF_CODING:
            tags[int(number)] = Field.unpacked(packed)
    if has_palette and len(table := items.get("storage/colour map", b"")) == 1 + 6 * 256:
        tags[Base.ColorMap] = Field.unpacked(table)
    tags |= {tag: Field(kind, items.pop(name)) for tag, (name, kind) in _BLOBS.items() if name in items}
    if (nodata := items.pop("nodata", None)) is not None:
        tags[GDAL_NODATA] = Field.text(repr(nodata).encode())
    if name := next((name for name in _DESCRIPTIONS if name in items and name != "storage/shape"), None):
        if Base.ImageDescription in tags:
            items["the description in EXIF"] = UNREADABLE
        tags[Base.ImageDescription] = Field.text(items.pop(name))
    elif "storage/shape" in items:
        tags.setdefault(Base.ImageDescription, Field.text(items["storage/shape"]))
    return tags
