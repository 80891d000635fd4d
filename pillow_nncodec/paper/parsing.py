"""Sections as the decoding core takes them: one for each field. `fields` is the core's side of this."""

import struct
from typing import Any

from pillow_nncodec.container.fields import Layout
from pillow_nncodec.container.sections import Section


def split_fields(section: Section, layout: Layout, rule: str, **context: Any) -> list[Section]:
    """Each keeps the section's kind and offset. Integers, and lists of them, become native 64-bit ones."""
    parsed = section.parse(layout, rule, **context)
    return [
        Section(section.kind, _as_bytes(value), section.offset)
        for name, value in parsed.items()
        if not name.startswith("_")  # construct's own
    ]


def _as_bytes(value: bytes | int | list[int]) -> bytes:
    if isinstance(value, bytes):
        return value
    integers = [value] if isinstance(value, int) else value
    return struct.pack(f"={len(integers)}q", *integers)
