"""WebP's chunks."""

import struct
from collections.abc import Iterator

from pillow_nncodec.foreign import exif
from pillow_nncodec.foreign.items import Items, add, take

_PIXELS = (b"VP8X", b"VP8 ", b"VP8L", b"ALPH", b"ANIM", b"ANMF")
_ITEMS = {b"ICCP": "icc_profile", b"EXIF": "exif", b"XMP ": "xmp"}
_FLAGS = {b"ICCP": 0x20, b"EXIF": 0x08, b"XMP ": 0x04}
_HAS_ALPHA = 0x10
_FRAME_HEADER = 16


def _chunks(data: bytes, at: int, end: int) -> Iterator[tuple[bytes, bytes]]:
    while at + 8 <= min(end, len(data)):
        kind, length = struct.unpack_from("<4sI", data, at)
        yield kind, data[at + 8 : at + 8 + length]
        at += 8 + length + length % 2


def split(data: bytes) -> tuple[Items, bool]:
    """All but the pixels, and whether those are coded without loss."""
    end, items, kinds = 8 + int.from_bytes(data[4:8], "little"), Items(), set()
    for kind, body in _chunks(data, 12, end):
        kinds |= {inner for inner, _ in _chunks(body, _FRAME_HEADER, len(body))} if kind == b"ANMF" else {kind}
        if kind not in _PIXELS:
            add(items, _ITEMS.get(kind, f"webp/{kind.decode('latin-1')}"), body)
    if data[end:]:
        items["trailer"] = data[end:]
    exif.read_resolution(exif.tags_of(items.get("exif")), items)
    return items, b"VP8 " not in kinds


def join(data: bytes, items: Items, size: tuple[int, int], has_alpha: bool) -> bytes:
    """Alpha is declared here, as libwebp crops transparent margins away and declares none if the rest is opaque."""
    exif.absorb(items, resolution=True, comment=True)
    found = {kind: items.pop(name) for kind, name in _ITEMS.items() if name in items}
    chunks = [(b"ICCP", found[b"ICCP"])] if b"ICCP" in found else []
    pixels = list(_chunks(data, 12, len(data)))
    flags = pixels.pop(0)[1][0] if pixels[0][0] == b"VP8X" else 0
    chunks += pixels + [(kind, exif.bare(body)) for kind, body in found.items() if kind != b"ICCP"]
    chunks += [(name.encode("latin-1"), body) for name, body in take(items, "webp/")]
    if len(chunks) > 1:
        flags |= sum(_FLAGS[kind] for kind in found) | _HAS_ALPHA * has_alpha
        chunks.insert(0, (b"VP8X", bytes([flags, 0, 0, 0]) + b"".join((n - 1).to_bytes(3, "little") for n in size)))
    body = b"".join(struct.pack("<4sI", kind, len(body)) + body + bytes(len(body) % 2) for kind, body in chunks)
    return struct.pack("<4sI4s", b"RIFF", len(body) + 4, b"WEBP") + body + bytes(items.pop("trailer", b""))
