"""Frames to bytes."""

from collections.abc import Iterator, Sequence
from itertools import chain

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
) -> Iterator[bytes]:
    """One frame, after the file's header if it is the first. It comes tile by tile, to spare a copy of it all."""
    lengths = [sum(section.size for section in span) for span in (head, *tiles)]
    if lengths[0] > limits.MAX_HEAD_BYTES:
        raise ValueError(f"metadata and model are over the limit of {limits.MAX_HEAD_BYTES:,} bytes")
    header = build_header(file) if first else b""
    section = build_frame_section(frame, file[2:], lengths)
    return chain([header, build_section(section, header)], map(build_sections, (head, *tiles)))
