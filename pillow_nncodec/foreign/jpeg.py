"""JPEG's segments, and the further images that its index (MPF) lists: views, previews and gain maps."""

import re
import struct
from collections.abc import Sequence
from contextlib import suppress
from typing import TypeAlias

from pillow_nncodec.foreign import exif, ifd, photoshop, xmp
from pillow_nncodec.foreign.items import UNREADABLE, Items, add, add_resolution, take, take_resolution

SIGNATURE = b"\xff\xd8\xff"
Segment: TypeAlias = tuple[int, bytes]

_APP0, _APP1, _APP2, _APP13, _APP14, _COMMENT, _END = 0xE0, 0xE1, 0xE2, 0xED, 0xEE, 0xFE, 0xD9
_MARKER = re.compile(rb"\xff[^\x00\x01\xd0-\xd8\xff]")  # one with a length, or the end
_LONGEST = 65533
_JFIF, _ICC, _INDEX, _PHOTOSHOP = b"JFIF\0", b"ICC_PROFILE\0", b"MPF\0", b"Photoshop 3.0\0"
_XMP, _ISO_GAIN_MAP = b"http://ns.adobe.com/xap/1.0/\0", b"urn:iso:std:iso:ts:21496:-1\0"
_ENTRIES, _ENTRY = 0xB002, "IIIHH"  # attributes, size, offset and two dependent images
_PREVIEW, _VIEW, _PRIMARY, _GAIN_MAP = 1, 2, 3, 5  # classes of image
_FIRST_OF_VIEW = 0xB101  # a tag
_STEREO = 0x020002
_GAIN_MAP_SIGNS = re.compile(rb"hdrgm:|HDRGainMap|hdrgainmap|" + re.escape(_ISO_GAIN_MAP))
_AUXILIARY_SIGNS = re.compile(rb"AuxiliaryImageType|GDepth|depthmap")


def _segments(data: bytes) -> tuple[list[tuple[int, int, int]], int]:
    """The marker, start and end of each segment that is no part of the coded pixels, and the image's end."""
    found, at = list[tuple[int, int, int]](), 2
    while match := _MARKER.search(data, at):
        marker, start = match[0][1], match.start()
        if marker == _END:
            return found, match.end()
        at = start + 2 + max(int.from_bytes(data[start + 2 : start + 4]), 2)
        if marker >= _APP0 and not (marker == _APP14 and data.startswith(b"Adobe", start + 4)):
            found.append((marker, start, at))
    return found, len(data)


def _without(data: bytes, cuts: Sequence[tuple[int, int]]) -> bytes:
    parts, at = [], 0
    for start, end in sorted(cuts):
        parts.append(data[at:start])
        at = max(at, end)
    return b"".join(parts) + data[at:]


def split(data: bytes) -> list[tuple[bytes, Items]]:
    """Each view's pixels, as a JPEG of their own, and all else."""
    pixels, items, end, listed = _split_image(data)
    views, used = [(pixels, items)], [(0, end)]
    for (attributes, start, size), role in zip(listed, roles(data) if listed else (), strict=True):
        if role == "missing":
            continue
        image = data[start : start + size]
        used.append((start, start + size))
        if role == "view":
            views.append(_split_image(image)[:2])
        elif role == "gain map" and role not in items:
            items[role] = image
        else:
            add(items, "jpeg/image", attributes.to_bytes(4) + image)
    if (trailer := _without(data, used)).strip(b"\0\xff"):  # cameras pad their files
        items["trailer"] = trailer
    return views


def roles(data: bytes) -> list[str]:
    """What each image after the first is. Editors often keep the index and drop the images."""
    _, items, end, listed = _split_image(data)
    found, room = [], len(data)
    for attributes, start, size in listed:
        room -= size
        if room < 0 or start < end or not data.startswith(SIGNATURE, start):
            found.append("missing")
        else:
            found.append(_role(attributes >> 16 & 0xFF, data[start : start + size], items.get("xmp", b"")))
    return found


def _role(kind: int, image: bytes, announcement: bytes) -> str:
    """Of an image of this class, in a file with that XMP packet."""
    if kind in (_PREVIEW, _VIEW):
        return "view" if kind == _VIEW else "other"
    said = b"".join(image[start:end] for _, start, end in _segments(image)[0])
    if kind == _GAIN_MAP or _GAIN_MAP_SIGNS.search(said):
        return "gain map"
    if _AUXILIARY_SIGNS.search(said):
        return "other"
    return "gain map" if _GAIN_MAP_SIGNS.search(announcement) else "view"


def _split_image(data: bytes) -> tuple[bytes, Items, int, list[tuple[int, int, int]]]:
    (segments, end), items, listed = _segments(data), Items(), []
    profile, resources, cuts = [], [], [(end, len(data))]
    for marker, start, stop in segments:
        body = data[start + 4 : stop]
        if marker == _APP0 and body.startswith(_JFIF) and len(body) >= 14:
            unit, across, down = struct.unpack_from(">BHH", body, 7)
            if unit or across != down:
                add_resolution(items, across, down, {1: 1, 2: 2.54}.get(unit))
            if len(body) > 14 and any(body[12:14]):
                add(items, "JFIF thumbnail", UNREADABLE)
            continue  # it also tells the decoder how colours are stored
        cuts.append((start, stop))
        if marker == _APP1 and body.startswith(exif.PREFIX) and "exif" not in items:
            items["exif"] = body
        elif marker == _APP1 and body.startswith(_XMP):
            add(items, "xmp", body[len(_XMP) :])
        elif marker == _APP2 and body.startswith(_ICC):
            profile.append(body[len(_ICC) :])
        elif marker == _APP2 and body.startswith(_INDEX):
            listed = _listed(body[len(_INDEX) :], start + 4 + len(_INDEX))
            if geometry := _geometry(body[len(_INDEX) :]):
                items["jpeg/view"] = exif.changed(None, geometry)
        elif marker == _APP13 and body.startswith(_PHOTOSHOP):
            resources.append(body[len(_PHOTOSHOP) :])
        elif marker == _COMMENT:
            add(items, "comment", body)
        elif body != _ISO_GAIN_MAP + bytes(4):  # that only announces a gain map
            add(items, f"jpeg/APP{marker - _APP0}", body)
    if profile:
        items["icc_profile"] = b"".join(part[2:] for part in sorted(profile))
    photoshop.split(b"".join(resources), items)
    if "dpi" not in items and "aspect" not in items:
        exif.read_resolution(exif.tags_of(items.get("exif")), items)
    return _without(data, cuts), items, end, listed


def _listed(index: bytes, origin: int) -> list[tuple[int, int, int]]:
    """The attributes, start and size of the images after the first."""
    entries = exif.tags_of(index).get(_ENTRIES)
    if not isinstance(entries, ifd.Field) or len(entries.data) % 16:
        return []
    rows = list(struct.iter_unpack(("<" if index[:1] == b"I" else ">") + _ENTRY, entries.data))
    return [(attributes, origin + offset, size) for attributes, size, offset, *_ in rows[1:]]


def _geometry(index: bytes) -> ifd.Directory:
    """A view's place among the others. In the first image it follows the list."""
    tags = exif.tags_of(index)
    if _ENTRIES in tags:
        with suppress(struct.error):
            structure = ifd.Structure(index)
            tags = structure.read(at) if (at := structure.following(structure.first)) else {}
    return {tag: field for tag, field in tags.items() if tag >= _FIRST_OF_VIEW}


def only_looks(gain_map: bytes) -> bytes:
    """A gain map without what its own segments may tell about a person."""
    segments, end = _segments(gain_map)
    parts, at = [], 0
    for marker, start, stop in segments:
        body = gain_map[start + 4 : stop]
        parts.append(gain_map[at:start])
        if body.startswith(_XMP):
            parts.append(_built([(marker, _XMP + xmp.public_part(body[len(_XMP) :], of_gain_map=True))]))
        elif body.startswith((_JFIF, _ICC, _ISO_GAIN_MAP)):
            parts.append(gain_map[start:stop])
        at = stop
    return b"".join(parts) + gain_map[at:end]


def join(data: bytes, items: Items, views: Sequence[bytes] = ()) -> bytes:
    """`data` is a JPEG with no metadata."""
    images = [(_STEREO, view) for view in views]
    gain_map = items.pop("gain map", b"")
    if gain_map:
        images.append((0, gain_map))
        if b"hdrgm:" in gain_map or not _GAIN_MAP_SIGNS.search(gain_map):
            items["xmp"] = xmp.announcing(items.get("xmp"), len(gain_map))
    images += [(int.from_bytes(image[:4]), image[4:]) for _, image in take(items, "jpeg/image")]
    has_jfif = data.startswith(_JFIF, 6)
    coded = data[4 + int.from_bytes(data[4:6]) :] if has_jfif else data[2:]
    # JFIF holds whole numbers, and no CMYK.
    exif.absorb(items, resolution=not has_jfif and "dpi" in items)
    across, down, is_dpi = take_resolution(items, 1, 0xFFFF) or (1, 1, False)
    segments = [(_APP0, _JFIF + struct.pack(">BBBHH2x", 1, 1, is_dpi, across, down))] * has_jfif
    segments += _metadata(items)
    segments += [(_APP2, _ISO_GAIN_MAP + bytes(4))] * (_ISO_GAIN_MAP in gain_map)
    head = data[:2] + _built(segments)
    geometry = items.pop("jpeg/view", None)
    if images:
        fields = _STEREO if views else _PRIMARY << 16, images, exif.tags_of(geometry)
        head += _index(len(head), len(head) + len(_index(0, 0, *fields)) + len(coded), *fields)
    elif geometry:
        head += _built([(_APP2, _INDEX + geometry)])
    return b"".join([head, coded, *(image for _, image in images), items.pop("trailer", b"")])


def _metadata(items: Items) -> list[Segment]:
    segments = [(_APP1, exif.PREFIX + exif.bare(block)) for _, block in take(items, "exif", _LONGEST - 6)]
    if (turn := exif.orientation(items)) > 1:  # of a block that is too long
        exif.set_orientation(short := Items(), turn)
        segments.append((_APP1, exif.PREFIX + short["exif"]))
    segments += [(_APP1, _XMP + packet) for _, packet in take(items, "xmp", _LONGEST - len(_XMP))]
    if len(parts := _parts(items.get("icc_profile", b""), len(_ICC) + 2)) < 256:
        items.pop("icc_profile", None)
        segments += [(_APP2, _ICC + bytes([place, len(parts)]) + part) for place, part in enumerate(parts, 1)]
    segments += [(_APP13, _PHOTOSHOP + part) for part in _parts(photoshop.take_joined(items), len(_PHOTOSHOP))]
    segments += [(_APP0 + int(number), body) for number, body in take(items, "jpeg/APP", _LONGEST)]
    return segments + [(_COMMENT, part) for _, text in take(items, "comment") for part in _parts(text, 0)]


def _parts(data: bytes, overhead: int) -> list[bytes]:
    return [data[at : at + _LONGEST - overhead] for at in range(0, len(data), _LONGEST - overhead)]


def _built(segments: Sequence[Segment]) -> bytes:
    return b"".join(struct.pack(">BBH", 0xFF, marker, len(body) + 2) + body for marker, body in segments)


def _index(
    start: int, end: int, attributes: int, images: Sequence[tuple[int, bytes]], geometry: ifd.Directory
) -> bytes:
    """The segment that lists the images, for this place in a first image that ends there."""
    entries = struct.pack("<" + _ENTRY, attributes, end, 0, 0, 0)
    for own, image in images:
        entries += struct.pack("<" + _ENTRY, own, len(image), max(end - start - 4 - len(_INDEX), 0), 0, 0)
        end += len(image)
    # The usual layout, which some readers take for granted: version, count, the list at byte 50, and a next directory.
    tags = struct.pack("<HHHI4sHHII", 3, 0xB000, ifd.UNDEFINED, 4, b"0100", 0xB001, ifd.LONG, 1, len(images) + 1)
    tags += struct.pack("<HHIII", _ENTRIES, ifd.UNDEFINED, len(entries), 50, (50 + len(entries)) * bool(geometry))
    index = ifd.EMPTY[:8] + tags + entries
    return _built([(_APP2, _INDEX + (ifd.Structure(index + bytes(6)).edited([{}, geometry]) if geometry else index))])
