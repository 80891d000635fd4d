"""Photoshop's resources, of which IPTC's captions and credits are one."""

import struct

from pillow_nncodec.foreign.items import Items, add

_SIGNATURE, _IPTC = b"8BIM", b"\4\4"


def split(resources: bytes, items: Items) -> None:
    at = 0
    while resources[at : at + 4] == _SIGNATURE and at + 12 <= len(resources):
        start = at + 12 + (resources[at + 6] & ~1)  # after a counted name of even length
        length = int.from_bytes(resources[start - 4 : start])
        end = start + length + length % 2
        if resources[at + 4 : at + 6] == _IPTC:
            if items.get("iptc", b"").rstrip(b"\0") != (iptc := resources[start : start + length]).rstrip(b"\0"):
                add(items, "iptc", iptc)
            resources = resources[:at] + resources[end:]
            break
        at = end
    if resources:
        add(items, "photoshop", resources)


def take_joined(items: Items) -> bytes:
    iptc: bytes = items.pop("iptc", b"")
    wrapped = iptc and _SIGNATURE + _IPTC + struct.pack(">2xI", len(iptc)) + iptc + bytes(len(iptc) % 2)
    return wrapped + bytes(items.pop("photoshop", b""))
