"""The preview section: a reduced copy of a frame, as a small file of its own."""

import io
from typing import NamedTuple

from construct import GreedyBytes, Int8ub, Struct

from pillow_nncodec.container.frames import build_frame_section
from pillow_nncodec.container.header import HEADER_BYTES
from pillow_nncodec.container.reader import Frame, Reader
from pillow_nncodec.container.sections import Kind, Section, build_section
from pillow_nncodec.errors import FormatError

PREVIEW = Struct("factor" / Int8ub, "file" / GreedyBytes)


class Preview(NamedTuple):
    factor: int  # each pixel stands for a square of this side
    file: bytes


def find_preview(reader: Reader, frame: Frame) -> Preview | None:
    """The frame's preview. One that does not match the frame is skipped, like any section a reader cannot use."""
    section = next((section for section in reader.head(frame) if section.kind == Kind.PREVIEW), None)
    if section is None:
        return None
    try:
        fields = section.parse(PREVIEW, "")
        small = Reader(io.BytesIO(fields.file)).frame(0).header
    except FormatError:
        return None
    full = frame.header
    if fields.factor < 2 or (small.colour, small.dtype) != (full.colour, full.dtype) or full.colour.has_palette:
        return None
    reduced = (-(-full.grid.height // fields.factor), -(-full.grid.width // fields.factor), full.bands)
    return Preview(fields.factor, fields.file) if small.shape == reduced else None


def add_preview(file: bytes, preview: Preview) -> bytes:
    """The same file with a preview at the start of its first frame's head."""
    frame = Reader(io.BytesIO(file)).frame(0)
    added = build_section(Section(Kind.PREVIEW, PREVIEW.build(preview._asdict())))
    lengths = [end - start for start, end in zip(frame.bounds, frame.bounds[1:], strict=False)]
    lengths[0] += len(added)
    header = file[:HEADER_BYTES]
    section = build_section(build_frame_section(frame.header, frame.header.grid[:2], lengths), header)
    return b"".join((header, section, added, memoryview(file)[frame.bounds[0] :]))
