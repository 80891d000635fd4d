"""The boxes of AVIF, HEIC and JPEG 2000 files, for what the decoders of their pixels do not tell."""

import struct
from collections.abc import Iterator
from typing import NamedTuple

from pillow_nncodec.foreign import exif
from pillow_nncodec.foreign.items import UNREADABLE, Items, add, add_resolution, take, take_resolution

_PLAIN_TOP = (b"ftyp", b"meta", b"mdat", b"moov", b"free", b"skip", b"jP  ", b"jp2h", b"jp2c", b"rreq")
_PLAIN_ITEMS = (b"av01", b"hvc1", b"grid", b"iden", b"iovl", b"Exif", b"mime")
_ALPHA = (b"urn:mpeg:mpegB:cicp:systems:auxiliary:alpha", b"urn:mpeg:hevc:2015:auxid:1")
_CARRIED_PROPERTIES = (b"clli", b"mdcv")
_SRGB_CODES = {(1, 13), (2, 2), (1, 2), (2, 13)}  # primaries and transfer; 2 is unspecified
_XMP_UUID = bytes.fromhex("be7acfcb97a942e89c71999491e3afac")
_EXIF_UUID = b"JpgTiffExif->JP2"
# By EXIF's orientation: quarter turns anticlockwise, and then the axis to mirror about.
_TURNS = {2: (0, 1), 3: (2, None), 4: (0, 0), 5: (1, 0), 6: (3, None), 7: (3, 0), 8: (1, None)}


class Box(NamedTuple):
    kind: bytes
    start: int  # of its content
    end: int


def _boxes(data: bytes, at: int, end: int) -> Iterator[Box]:
    while at + 8 <= end:
        size, kind = struct.unpack_from(">I4s", data, at)
        head = 16 if size == 1 else 8
        size = int.from_bytes(data[at + 8 : at + 16]) if size == 1 else size or end - at
        if not head <= size <= end - at:
            return
        yield Box(kind, at + head, at + size)
        at += size


def _find(data: bytes, *path: bytes) -> list[Box]:
    """The boxes at the end of a path, where an empty step stands for any kind."""
    found = [Box(b"", 0, len(data))]
    for step in path:
        starts = [(start + {b"meta": 4, b"iinf": 6, b"iref": 4}.get(kind, 0), end) for kind, start, end in found]
        found = [box for start, end in starts for box in _boxes(data, start, end) if step in (box.kind, b"")]
    return found


def _box(kind: bytes, content: bytes) -> bytes:
    return struct.pack(">I4s", len(content) + 8, kind) + content


def _properties(data: bytes) -> list[Box]:
    """Those of the primary image, or all if it has none of its own."""
    every = _find(data, b"meta", b"iprp", b"ipco", b"")
    primary = [int.from_bytes(data[start + 4 : end]) for _, start, end in _find(data, b"meta", b"pitm")]
    for _, start, end in _find(data, b"meta", b"iprp", b"ipma"):
        id_bytes, step, at = 4 if data[start] else 2, 1 + (int.from_bytes(data[start : start + 4]) & 1), start + 8
        while at + id_bytes < end:
            item, first = int.from_bytes(data[at : at + id_bytes]), at + id_bytes + 1
            at = first + step * data[first - 1]
            if item in primary:
                places = [int.from_bytes(data[n : n + step]) & (1 << 8 * step - 1) - 1 for n in range(first, at, step)]
                return [every[place - 1] for place in places if 0 < place <= len(every)]
    return every


def split(data: bytes) -> tuple[Items, int]:
    """What there is beside the pixels, the profile, EXIF and XMP of an AVIF or HEIC file; and the bits of a sample."""
    items, bits = Items(), 8
    for kind, start, end in _properties(data):
        body = data[start:end]
        if kind == b"colr" and body[:4] == b"nclx" and len(body) >= 8:
            if (codes := struct.unpack_from(">HH", body, 4)) not in _SRGB_CODES and max(codes) < 256:
                items["cicp"] = (*codes, 0, 1)  # the decoder gives RGB of full range
        elif kind == b"pixi":
            bits = max(bits, *body[5:6], 0)
        elif kind == b"av1C" and len(body) > 2 and body[2] & 0x40:
            bits = 12 if body[2] & 0x20 else 10
        elif kind == b"pasp" and len(body) == 8 and body[:4] != body[4:]:
            add_resolution(items, int.from_bytes(body[4:]), int.from_bytes(body[:4]), None)
        elif kind in _CARRIED_PROPERTIES:
            items[f"avif/{kind.decode()}"] = body
    for _, start, _ in _find(data, b"meta", b"iinf", b"infe"):
        if (kind := data[start + 8 : start + 12]) not in _PLAIN_ITEMS:
            items["gain map" if kind == b"tmap" else f"item {kind.decode('latin-1')}"] = UNREADABLE
    for _, start, end in _find(data, b"meta", b"iprp", b"ipco", b"auxC"):
        if (name := data[start + 4 : end].partition(b"\0")[0]) not in _ALPHA:
            items["gain map" if b"gainmap" in name else "auxiliary image"] = UNREADABLE
    _read_plays(data, items)
    _read_top(data, items, "avif/box")
    return items, bits


def _read_top(data: bytes, items: Items, name: str) -> None:
    last = 0
    for kind, start, last in _find(data, b""):
        if kind == b"uuid" and data.startswith((_XMP_UUID, _EXIF_UUID), start):
            add(items, "xmp" if data.startswith(_XMP_UUID, start) else "exif", data[start + 16 : last])
        elif kind not in _PLAIN_TOP:
            add(items, name, kind + data[start:last])
    if data[last:]:
        items["trailer"] = data[last:]


def split_jp2(data: bytes) -> tuple[Items, int]:
    items = Items()
    if not data.startswith(b"\xff\x4f"):
        _read_top(data, items, "jp2/box")
    for _, start, end in _find(data, b"jp2h", b"colr"):
        if data[start : start + 1] in (b"\2", b"\3"):
            items["icc_profile"] = data[start + 3 : end]
    precision = data.partition(b"\xff\x4f\xff\x51")[2][38:39]  # the first component's, in the SIZ marker
    return items, (int.from_bytes(precision) & 0x7F) + 1


def join_jp2(data: bytes, items: Items) -> bytes:
    if data.startswith(b"\xff\x4f"):
        return data
    boxes = [_box(b"uuid", _XMP_UUID + packet) for _, packet in take(items, "xmp")]
    boxes += [_box(b"uuid", _EXIF_UUID + exif.bare(block)) for _, block in take(items, "exif")]
    boxes += [_box(box[:4], box[4:]) for _, box in take(items, "jp2/box")]
    pixels = _find(data, b"jp2h")[0].end
    return data[:pixels] + b"".join(boxes) + data[pixels:]


def _read_plays(data: bytes, items: Items) -> None:
    """A track whose edit list repeats lasts longer than that list."""
    tracks, lists = _find(data, b"moov", b"trak", b"tkhd"), _find(data, b"moov", b"trak", b"edts", b"elst")
    if tracks and lists and int.from_bytes(data[lists[0].start : lists[0].start + 4]) & 1:
        whole, once = data[_duration(data, tracks[0])], int.from_bytes(data[_duration(data, lists[0])])
        plays = -(-int.from_bytes(whole) // once) if once and whole.strip(b"\xff") else 0
        items["loop"] = plays if plays < 1 << 31 else 0


def _duration(data: bytes, box: Box) -> slice:
    is_wide = data[box.start : box.start + 1] == b"\1"
    start = box.start + {b"elst": (8, 8), b"mvhd": (16, 24), b"tkhd": (20, 28)}[box.kind][is_wide]
    return slice(start, start + (8 if is_wide else 4))


def join_sequence(data: bytes, items: Items) -> bytes:
    """For an animation from libavif, which has its profile, EXIF and XMP. Nothing moves."""
    out = bytearray(data)
    if plays := items.pop("loop", 1):
        once = int.from_bytes(data[_duration(data, _find(data, b"moov", b"trak", b"edts", b"elst")[0])])
        for box in _find(data, b"moov", b"mvhd") + _find(data, b"moov", b"trak", b"tkhd"):
            place = _duration(data, box)
            out[place] = (once * plays).to_bytes(place.stop - place.start)
    if cicp := items.pop("cicp", None):
        head, pixels = out[: _find(data, b"mdat")[0].start].split(b"colrnclx"), out[_find(data, b"mdat")[0].start :]
        out = (
            bytearray(b"colrnclx".join([head[0], *(struct.pack(">HH", *cicp[:2]) + p[4:] for p in head[1:])])) + pixels
        )
    return bytes(out)


def join_still(data: bytes, items: Items) -> bytes:
    """For a picture from libavif that has no metadata: item 1, with any alpha, and offsets of four bytes."""
    aspect = take_resolution({"aspect": items.pop("aspect", None)}, 1, 0xFFFF)
    exif.absorb(items, resolution=True, comment=True)
    turns, axis = _TURNS.get(exif.orientation(items), (0, None))
    added = [(b"colr", b"prof" + items.pop("icc_profile"))] if "icc_profile" in items else []
    added += [(b"pasp", struct.pack(">II", aspect[1], aspect[0]))] if aspect else []
    added += [(kind, items.pop(name)) for kind in _CARRIED_PROPERTIES if (name := f"avif/{kind.decode()}") in items]
    added += [(b"irot", bytes([turns]))] * bool(turns) + ([] if axis is None else [(b"imir", bytes([axis]))])
    blocks = [(b"Exif\0", bytes(4) + exif.bare(items.pop("exif")))] if "exif" in items else []
    blocks += [(b"mime\0application/rdf+xml\0", items.pop("xmp"))] if "xmp" in items else []
    meta, cicp = _find(data, b"meta")[0], items.pop("cicp", None)
    parts = {kind: data[start:end] for kind, start, end in _find(data, b"meta", b"")}
    old = [(kind, data[start:end]) for kind, start, end in _find(data, b"meta", b"iprp", b"ipco", b"")]
    if cicp:
        old = [(kind, b"nclx" + struct.pack(">HH", *cicp[:2]) + b[8:] if b[:4] == b"nclx" else b) for kind, b in old]
    links = next(data[start:end] for _, start, end in _find(data, b"meta", b"iprp", b"ipma"))
    places = bytes(place | 0x80 * (kind in (b"irot", b"imir")) for place, (kind, _) in enumerate(added, len(old) + 1))
    links = links[:10] + bytes([links[10] + len(added)]) + links[11:][: links[10]] + places + links[11:][links[10] :]
    parts[b"iprp"] = _box(b"ipco", b"".join(_box(*box) for box in old + added)) + _box(b"ipma", links)
    rows = list(struct.iter_unpack(">HHHII", parts[b"iloc"][8:]))  # item, reference, extents, offset and length
    entries, at = parts[b"iinf"][6:], len(data) + 8
    for item, (kind, block) in enumerate(blocks, len(rows) + 1):
        rows.append((item, 0, 1, at, len(block)))
        entries += _box(b"infe", struct.pack(">B3xH2x", 2, item) + kind)
        parts[b"iref"] = parts.get(b"iref", bytes(4)) + _box(b"cdsc", struct.pack(">HHH", item, 1, 1))
        at += len(block)
    parts[b"iinf"] = struct.pack(">4xH", len(rows)) + entries

    def built(growth: int) -> bytes:
        table = b"".join(struct.pack(">HHHII", *row[:3], row[3] + growth, row[4]) for row in rows)
        parts[b"iloc"] = parts[b"iloc"][:6] + len(rows).to_bytes(2) + table
        return _box(b"meta", bytes(4) + b"".join(_box(*part) for part in parts.items()))

    tail = [_box(b"mdat", b"".join(block for _, block in blocks))] * bool(blocks)
    tail += [_box(box[:4], box[4:]) for _, box in take(items, "avif/box")]
    head = built(len(built(0)) - (meta.end - meta.start + 8))
    return b"".join([data[: meta.start - 8], head, data[meta.end :], *tail])
