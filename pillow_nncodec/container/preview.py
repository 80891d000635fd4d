"""The preview section: a reduced copy of a frame, as a small file of its own."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import NamedTuple

from construct import GreedyBytes, Int8ub, Struct

from pillow_nncodec.container.frames import FrameHeader
from pillow_nncodec.container.reader import Reader
from pillow_nncodec.container.sections import Kind, Section
from pillow_nncodec.errors import FormatError, UnsupportedError

PREVIEW = Struct("factor" / Int8ub, "file" / GreedyBytes)


class Preview(NamedTuple):
    factor: int  # each pixel stands for a square of this side
    file: bytes


def find_preview(head: Sequence[Section], full: FrameHeader) -> Preview | None:
    """The frame's preview, if it has a usable one. The frame itself can stand in for one that is not."""
    for section in head:
        if section.kind == Kind.PREVIEW:
            with suppress(FormatError):
                return parse_preview(section, full)
    return None


def parse_preview(section: Section, full: FrameHeader) -> Preview:
    """Checks everything but the preview's own tiles."""
    fields = section.parse(PREVIEW, "M7")
    if fields.factor < 2 or full.colour.has_palette:
        raise section.malformed("its factor is below 2, or the frame has a palette", "M7")
    with faults_of_preview(section):
        reader = Reader(io.BytesIO(fields.file))
        head = reader.head(reader.frame(0))
    small = reader.frame(0).header
    height, width, bands = full.shape
    reduced = (-(-height // fields.factor), -(-width // fields.factor), bands)
    if (small.shape, small.colour, small.dtype) != (reduced, full.colour, full.dtype):
        raise section.malformed("it is not a reduced copy of the frame", "M7")
    if small.more or any(inner.kind == Kind.PREVIEW for inner in head):
        raise section.malformed("it has a second frame, or a preview of its own", "M7")
    return Preview(fields.factor, fields.file)


@contextmanager
def faults_of_preview(section: Section) -> Iterator[None]:
    """Report a fault in the nested file at the section that holds it."""
    try:
        yield
    except UnsupportedError as error:
        raise UnsupportedError(f"in the preview: {error}", rule="M8", offset=section.offset) from None
    except FormatError as error:
        if not error.rule:  # a limit of the application's
            raise
        raise section.malformed(str(error), "M7") from None


def build_preview(preview: Preview) -> Section:
    return Section(Kind.PREVIEW, PREVIEW.build(preview._asdict()))
