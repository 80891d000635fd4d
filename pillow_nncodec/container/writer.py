"""Frames to bytes."""

from collections.abc import Sequence

from pillow_nncodec import limits
from pillow_nncodec.container.frames import FrameHeader, build_frame_section
from pillow_nncodec.container.header import Header, build_header
from pillow_nncodec.container.sections import Section, build_section, build_sections


def build_frame(
    file: Header,
    frame: FrameHeader,
    head: Sequence[Section],
    tiles: Sequence[Sequence[Section]],
    *,
    first: bool,
) -> bytes:
    """One frame, after the file's header if it is the first."""
    parts = [build_sections(head), *map(build_sections, tiles)]
    if len(parts[0]) > limits.MAX_HEAD_BYTES:
        raise ValueError(f"metadata and model are over the limit of {limits.MAX_HEAD_BYTES:,} bytes")
    header = build_header(file) if first else b""
    section = build_frame_section(frame, file[2:], [len(part) for part in parts])
    return b"".join((header, build_section(section, header), *parts))
