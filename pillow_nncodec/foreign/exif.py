"""EXIF blocks, and the items that travel in one where a format has no other place for them."""

import struct

from PIL.ExifTags import Base

from pillow_nncodec.foreign import xmp
from pillow_nncodec.foreign.ifd import BYTE, EMPTY, RATIONAL, SHORT, Changes, Directory, Field, Structure, number
from pillow_nncodec.foreign.items import Items, add_resolution

PREFIX = b"Exif\0\0"
RESOLUTION = (Base.XResolution, Base.YResolution, Base.ResolutionUnit)
_NO_UNIT, _INCH, _CENTIMETRE = 1, 2, 3
_UNITS_PER_INCH: dict[float, float] = {_INCH: 1, _CENTIMETRE: 2.54}
_TEXT_TAGS = {
    "text/Title": Base.DocumentName,
    "text/Description": Base.ImageDescription,
    "text/Source": Base.Model,
    "text/Software": Base.Software,
    "text/Author": Base.Artist,
    "text/Copyright": Base.Copyright,
}


def bare(block: bytes) -> bytes:
    return block.removeprefix(PREFIX).removeprefix(PREFIX)


def tags_of(block: bytes | None) -> Directory:
    """Empty if the block cannot be read."""
    try:
        structure = Structure(bare(block or EMPTY))
    except (ValueError, struct.error):
        return {}
    return structure.read(structure.first)


def beyond_tags(block: bytes) -> list[str]:
    """Names what `tags_of` does not give: the second directory, which holds a thumbnail."""
    try:
        structure = Structure(bare(block))
        at = structure.following(structure.first)
    except (ValueError, struct.error):
        return []
    return ["exif/thumbnail"] if at and structure.read(at) else []


def changed(block: bytes | None, changes: Changes) -> bytes:
    try:
        return Structure(bare(block or EMPTY)).edited([changes])
    except (ValueError, struct.error):  # some writers end the block with its last entry
        return Structure(EMPTY).edited([{**tags_of(block), **changes}])


def orientation(items: Items) -> int:
    value = number(tags_of(items["exif"]), Base.Orientation) if items.get("exif") else 1
    return int(value) if value in range(1, 9) else 1


def shown_orientation(items: Items) -> int:
    """As in Pillow, XMP's counts where EXIF has none."""
    is_stated = Base.Orientation in tags_of(items.get("exif"))
    return orientation(items) if is_stated else xmp.orientation(items.get("xmp") or b"")


def set_orientation(items: Items, value: int) -> None:
    """Upright is said by saying nothing."""
    if value != orientation(items):
        items["exif"] = changed(items.get("exif"), {Base.Orientation: Field.of(SHORT, value) if value > 1 else None})
        if not tags_of(items["exif"]):
            del items["exif"]


def read_resolution(tags: Directory, items: Items) -> None:
    across, down, unit = (number(tags, tag, default) for tag, default in zip(RESOLUTION, (0, 0, _INCH), strict=True))
    add_resolution(items, across, down, _UNITS_PER_INCH.get(unit))
    if unit == _CENTIMETRE and "dpi" in items:
        items["storage/centimetres"] = b""


def take_resolution_tags(items: Items) -> Directory:
    unit = _NO_UNIT if "dpi" not in items else _CENTIMETRE if "storage/centimetres" in items else _INCH
    if not (resolution := items.pop("dpi", None) or items.pop("aspect", None)):
        return {}
    fields = [Field.of(RATIONAL, value / _UNITS_PER_INCH.get(unit, 1)) for value in resolution]
    return dict(zip(RESOLUTION, (*fields, Field.of(SHORT, unit)), strict=True))


def absorb(items: Items, *, resolution: bool = False, comment: bool = False) -> None:
    """Moves text for which EXIF has a tag into the block, and on request the resolution and the comment."""
    tags = tags_of(items.get("exif"))
    changes = take_resolution_tags(items) if resolution else {}
    for name, tag in _TEXT_TAGS.items():
        if name in items and tag not in tags:
            changes[tag] = Field.text(items.pop(name))
    if comment and "comment" in items and Base.XPComment not in tags:
        text = items["comment"].decode(errors="replace")
        if text.encode() == items["comment"]:
            changes[Base.XPComment] = Field(BYTE, f"{text}\0".encode("utf-16-le"))
            del items["comment"]
    if any(tags.get(tag) != field for tag, field in changes.items()):
        items["exif"] = changed(items.get("exif"), changes)
