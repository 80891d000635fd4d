"""GIF's extension blocks."""

from pillow_nncodec.foreign.items import Items, add, take

_EXTENSION, _IMAGE, _END = b"!", b",", b";"
_CONTROL, _COMMENT, _APPLICATION = b"\xf9", b"\xfe", b"\xff"
_LOOPS = (b"\x0bNETSCAPE2.0", b"\x0bANIMEXTS1.0")
_ICC, _XMP = b"\x0bICCRGBG1012", b"\x0bXMP DataXMP"
_XMP_END = bytes([1, *range(255, -1, -1), 0])  # leads a reader of sub-blocks to the end, wherever it lands
_ASPECT = 12  # the byte that holds 64 times a pixel's width over its height, less 15


def plays(repeats: int) -> int:
    """GIF counts the showings after the first. Zero is for ever in both."""
    return repeats and repeats + 1


def repeats(plays: int) -> int | None:
    """A GIF says once by having no count."""
    return None if plays == 1 else min(max(plays - 1, 0), 0xFFFF)


def _table_bytes(flags: bytes) -> int:
    return 6 << (flags[0] & 7) if flags and flags[0] & 0x80 else 0


def _sub_blocks(data: bytes, at: int) -> tuple[list[bytes], int]:
    blocks = []
    while at < len(data) and data[at]:
        blocks.append(data[at + 1 : at + 1 + data[at]])
        at += 1 + data[at]
    return blocks, at + 1


def split(data: bytes) -> Items:
    items, at = Items(), 13 + _table_bytes(data[10:11])
    if aspect := int.from_bytes(data[_ASPECT : _ASPECT + 1]):
        items.update({"aspect": (64, aspect + 15)} if aspect != 49 else {})
    while (kind := data[at : at + 1]) not in (b"", _END):
        if kind == _IMAGE:
            at = _sub_blocks(data, at + 11 + _table_bytes(data[at + 9 : at + 10]))[1]
        elif kind == _EXTENSION:
            label, start = data[at + 1 : at + 2], at + 2
            blocks, at = _sub_blocks(data, start)
            name = data[start : start + 12] if label == _APPLICATION else b""
            if label == _COMMENT:
                add(items, "comment", b"".join(blocks))
            elif name == _ICC:
                add(items, "icc_profile", b"".join(blocks[1:]))
            elif name == _XMP:
                add(items, "xmp", data[start + 12 : at].removesuffix(_XMP_END))
            elif name in _LOOPS:
                items["loop"] = plays(int.from_bytes(b"".join(blocks[1:2])[1:3], "little"))
            elif label != _CONTROL:
                add(items, "gif/extension", data[start - 1 : at])
        else:
            at += 1
    if data[at + 1 :]:
        items["trailer"] = data[at + 1 :]
    return items


def join(data: bytes, items: Items) -> bytes:
    """Browsers pass over a GIF's profile, so that is not put in."""
    blocks = [block for _, block in take(items, "gif/extension")]
    blocks += [_APPLICATION + _XMP + packet + _XMP_END for _, packet in take(items, "xmp")]
    for _, text in take(items, "comment"):
        parts = (text[at : at + 255] for at in range(0, len(text), 255))
        blocks.append(_COMMENT + b"".join(bytes([len(part)]) + part for part in parts) + b"\0")
    across, down = items.get("aspect") or items.get("dpi") or (1, 1)
    aspect = round(64 * down / across) - 15
    if 0 < aspect < 256:
        items.pop("aspect", None)
    head = b"GIF89a" + data[6:_ASPECT] + bytes([aspect if across != down and 0 < aspect < 256 else 0])
    at = 13 + _table_bytes(data[10:11])
    if data.startswith(_LOOPS, at + 2):  # it must come first
        at = _sub_blocks(data, at + 2)[1]
    extensions = b"".join(_EXTENSION + block for block in blocks)
    return head + data[13:at] + extensions + data[at:] + bytes(items.pop("trailer", b""))
