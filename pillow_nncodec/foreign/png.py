"""PNG's chunks."""

import re
import struct
import zlib
from collections.abc import Iterable
from typing import TypeAlias

from pillow_nncodec import limits
from pillow_nncodec.foreign import exif, photoshop
from pillow_nncodec.foreign.items import UNREADABLE, Items, add, add_resolution, take, take_resolution

SIGNATURE = b"\x89PNG\r\n\x1a\n"
Chunk: TypeAlias = tuple[bytes, bytes]

_PIXELS = (b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"acTL", b"fcTL", b"fdAT", b"IEND")
_OF_LAYOUT = (b"bKGD", b"hIST", b"sBIT")  # these mean something only with the header's depth and colour type
_OF_CODING = (b"iDOT",)  # offsets into the coded pixels
_BEFORE_PALETTE = (b"sBIT", b"mDCV", b"cLLI")
_PALETTE = 3  # a colour type
_UNIT, _METRES_PER_INCH = 100_000, 0.0254
_XMP, _RAW_PROFILE = "XML:com.adobe.xmp", "Raw profile type "
_RAW_HEADER = re.compile(rb"\A\n?.*\n\s*\d+\s")  # the name may have several words
_TEXT_ITEMS = {_XMP: "xmp", "Comment": "comment"}
_INFLATED_BYTES = 4 * limits.MAX_METADATA_BYTES


def chunks_of(data: bytes) -> tuple[list[Chunk], bytes]:
    """The chunks, and what follows the last."""
    chunks, at = list[Chunk](), len(SIGNATURE)
    while at + 12 <= len(data) and not (chunks and chunks[-1][0] == b"IEND"):
        end = at + 8 + int.from_bytes(data[at : at + 4])
        if end + 4 > len(data):
            raise ValueError("image file is truncated")
        if zlib.crc32(memoryview(data)[at + 4 : end]) != int.from_bytes(data[end : end + 4]):
            raise ValueError(f"the file is damaged: its chunk at byte {at} fails its checksum")
        chunks.append((data[at + 4 : at + 8], data[at + 8 : end]))
        at = end + 4
    if not chunks or chunks[0][0] != b"IHDR" or len(chunks[0][1]) != 13:
        raise ValueError("the file is damaged: it has no header")
    return chunks, data[at:]


def file_of(chunks: Iterable[Chunk]) -> bytes:
    parts = [SIGNATURE]
    for kind, body in chunks:
        parts += len(body).to_bytes(4), kind, body, zlib.crc32(body, zlib.crc32(kind)).to_bytes(4)
    return b"".join(parts)


def split(data: bytes) -> tuple[list[Chunk], Items]:
    """The chunks that make the pixels, and all else."""
    (chunks, trailer), items = chunks_of(data), Items()
    inflater = _Inflater()
    for kind, body in chunks:
        if kind == b"PLTE" and _layout(chunks)[1] != _PALETTE:  # only a suggestion
            items["png/PLTE"] = body
        if kind == b"bKGD" and _layout(chunks)[1] == _PALETTE and body:
            body = body[:1] + dict(chunks).get(b"PLTE", b"")[3 * body[0] :][:3]
        if kind == b"hIST":
            body += dict(chunks).get(b"PLTE", b"")
        if kind in _PIXELS or kind in _OF_CODING:
            continue
        name = f"png/{kind.decode('latin-1')}"
        if kind[:1].isupper():
            raise ValueError(f"has a chunk {name[4:]} that is needed to show it, and that no reader here knows")
        try:
            if not _read(kind, body, items, inflater):
                add(items, name, _layout(chunks) + body if kind in _OF_LAYOUT else body)
        except (ValueError, IndexError, struct.error, zlib.error):
            add(items, f"unreadable {name}", UNREADABLE)
    if not items.keys() & {"dpi", "aspect"}:
        exif.read_resolution(exif.tags_of(items.get("exif")), items)
    if trailer:
        items["trailer"] = trailer
    return [chunk for chunk in chunks if chunk[0] in _PIXELS], items


def widened_key(key: object, bits: int) -> object:
    """Pillow scales grey samples of 2 and 4 bits to 8, and leaves the transparent one as it is."""
    return key * (255 // ((1 << bits) - 1)) if isinstance(key, int) and key < 1 << bits else key


class _Inflater:
    def __init__(self) -> None:
        self._room = _INFLATED_BYTES

    def __call__(self, data: bytes) -> bytes:
        stream = zlib.decompressobj()
        content = stream.decompress(data, max(self._room, 1))
        self._room -= len(content)
        if not stream.eof:
            raise ValueError
        return content


def _layout(chunks: list[Chunk]) -> bytes:
    return chunks[0][1][8:10]


def _read(kind: bytes, body: bytes, items: Items, inflate: _Inflater) -> bool:
    match kind:
        case b"iCCP":
            add(items, "icc_profile", inflate(body.partition(b"\0")[2][1:]))
        case b"eXIf":
            add(items, "exif", exif.PREFIX + exif.bare(body))
        case b"gAMA" if any(body):
            items["gamma"] = struct.unpack(">I", body)[0] / _UNIT
        case b"cHRM":
            items["chromaticity"] = tuple(number / _UNIT for number in struct.unpack(">8I", body))
        case b"sRGB":
            items["srgb"] = body[0]
        case b"cICP":
            items["cicp"] = struct.unpack("4B", body)
        case b"pHYs":
            across, down, is_metric = struct.unpack(">IIB", body)
            add_resolution(items, across, down, _METRES_PER_INCH * is_metric)
        case b"tEXt" | b"zTXt":
            keyword, _, text = body.partition(b"\0")
            text = inflate(text[1:]) if kind == b"zTXt" else text
            _read_text(keyword.decode("latin-1"), text.decode("latin-1").encode(), items)
        case b"iTXt":
            keyword, _, rest = body.partition(b"\0")
            language, translation, text = rest[2:].split(b"\0", 2)
            if (language or translation) and keyword != _XMP.encode():
                return False
            _read_text(keyword.decode("latin-1"), inflate(text) if rest[0] else text, items)
        case _:
            return False
    return True


def _read_text(keyword: str, text: bytes, items: Items) -> None:
    """ImageMagick and ExifTool keep other formats' blocks as text: a name, a length, and hexadecimal digits."""
    profile = keyword.removeprefix(_RAW_PROFILE).lower() if keyword.startswith(_RAW_PROFILE) else ""
    if profile not in ("exif", "app1", "xmp", "iptc", "8bim"):
        name = _TEXT_ITEMS.get(keyword)
        add(items, name if name and name not in items else f"text/{keyword}", text)
        return
    block = bytes.fromhex(b"".join(_RAW_HEADER.sub(b"", text).split()).decode())
    if block.startswith(b"8BIM"):
        photoshop.split(block, items)
    else:
        add(items, "exif" if profile == "app1" else profile, block)


def join(data: bytes, items: Items) -> bytes:
    chunks = chunks_of(data)[0]
    early, late = _colour_chunks(items), list[Chunk]()
    if resolution := take_resolution(items, 1 / _METRES_PER_INCH, (1 << 31) - 1):
        late.append((b"pHYs", struct.pack(">IIB", *resolution)))
    if block := items.pop("exif", None):
        late.append((b"eXIf", exif.bare(block)))
    texts = [(key, text) for key, name in _TEXT_ITEMS.items() for _, text in take(items, name)]
    if block := photoshop.take_joined(items):
        texts.append((_RAW_PROFILE + "iptc", f"\nIPTC profile\n{len(block):8}\n{block.hex(chr(10), -36)}\n".encode()))
    late += [_text_chunk(keyword, text) for keyword, text in texts + take(items, "text/")]
    counted = items.get("png/hIST", b"")[2:]
    suggested = _layout(chunks)[1] in (2, 6) and items.pop("png/PLTE", counted[len(counted) // 5 * 2 :])
    palette = [(b"PLTE", suggested)] if suggested else []
    for name, stored in take(items, "png/"):
        kind = name.encode("latin-1", "replace")
        body = _for_layout(kind, stored, _layout(chunks), dict(chunks + palette)) if kind in _OF_LAYOUT else stored
        if body is not None and len(kind) == 4 and kind[:1].islower() and kind not in _PIXELS:
            (early if kind in _BEFORE_PALETTE else late).append((kind, body))
        else:
            add(items, f"png/{name}", stored)
    pixels = next(place for place, (kind, _) in enumerate(chunks) if kind in (b"IDAT", b"fcTL"))
    return file_of([chunks[0], *early, *palette, *chunks[1:pixels], *late, *chunks[pixels:]]) + bytes(
        items.pop("trailer", b"")
    )


def _for_layout(kind: bytes, stored: bytes, layout: bytes, chunks: dict[bytes, bytes]) -> bytes | None:
    """The chunk's content for another depth and colour type, if it has one."""
    (old_bits, old_type), body, (bits, type) = stored[:2], stored[2:], layout
    colours, has_alpha = 3 if type & 2 else 1, bool(type & 4)
    if kind == b"hIST":
        entries = len(body) // 5
        return body[: 2 * entries] if body[2 * entries :] == chunks.get(b"PLTE") else None
    if kind == b"sBIT":
        depth, own = 8 if type == _PALETTE else bits, body[: 3 if old_type & 2 else 1]
        alpha = (body[-1:] if old_type & 4 else bytes([depth])) * has_alpha
        return bytes(min(n, depth) for n in own * (colours // len(own)) + alpha) if 0 < len(own) <= colours else None
    if _PALETTE in (old_type, type):
        if type == _PALETTE:
            return body[:1] if old_type == type else None
        values, old_bits = list(body[1:]), 8
    else:
        values = [int.from_bytes(body[at : at + 2]) for at in range(0, len(body), 2)]
    scaled = [min(value * ((1 << bits) - 1) // ((1 << old_bits) - 1 or 1), 0xFFFF).to_bytes(2) for value in values]
    return b"".join(scaled * (colours // len(scaled))) if len(scaled) in (1, colours) else None


def _colour_chunks(items: Items) -> list[Chunk]:
    chunks = []
    if cicp := items.pop("cicp", None):
        chunks.append((b"cICP", bytes(cicp)))
    if (intent := items.pop("srgb", None)) is not None and "icc_profile" not in items:
        chunks.append((b"sRGB", bytes([intent])))
    if profile := items.pop("icc_profile", None):
        chunks.append((b"iCCP", b"ICC Profile\0\0" + zlib.compress(profile)))
    if gamma := items.pop("gamma", None):
        chunks.append((b"gAMA", round(gamma * _UNIT).to_bytes(4)))
    if points := items.pop("chromaticity", None):
        chunks.append((b"cHRM", b"".join(round(number * _UNIT).to_bytes(4) for number in points)))
    return chunks


def _text_chunk(keyword: str, text: bytes) -> Chunk:
    start = keyword.encode("latin-1", "replace") + b"\0"
    if keyword != _XMP and text.isascii():
        return b"tEXt", start + text
    is_utf8 = text.decode(errors="ignore").encode() == text
    return (b"iTXt", start + bytes(4) + text) if is_utf8 or keyword == _XMP else (b"tEXt", start + text)
