"""Frames of a lossy file that are saved again unchanged keep their sections, and only the others are coded."""

import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, groupby, pairwise
from typing import IO, NamedTuple

import numpy as np

from pillow_nncodec.codec.cursor import Cursor
from pillow_nncodec.codec.encoding import encode_pages
from pillow_nncodec.codec.pages import FileWriter, Page
from pillow_nncodec.codec.resaving import shows
from pillow_nncodec.container.frames import FrameHeader
from pillow_nncodec.container.metadata import model_of
from pillow_nncodec.container.sections import Section
from pillow_nncodec.errors import FormatError
from pillow_nncodec.options import Options


class _CodedFrame(NamedTuple):
    header: FrameHeader
    metadata: Sequence[Section]
    model: Sequence[Section]
    tiles: Sequence[Sequence[Section]]

    @classmethod
    def at(cls, cursor: Cursor, number: int, metadata: Sequence[Section]) -> "_CodedFrame":
        frame = cursor.reader.frame(number)
        tiles = [cursor.reader.tile(frame, tile) for tile in range(frame.header.grid.tiles)]
        return cls(frame.header, metadata, model_of(cursor.head(number).sections), tiles)


def encode_or_keep(pages: Iterable[tuple[Page, IO[bytes] | None]], format: str, options: Options) -> bytes:
    """A page that was the first frame of one of our files comes with that file, if its frames may be kept."""
    runs = groupby(_matched(pages, format, options.threads), type)
    parts: list[bytes | list[_CodedFrame]] = [
        encode_pages((page for page in run if isinstance(page, Page)), format, options)
        if kind is Page
        else [frame for frame in run if isinstance(frame, _CodedFrame)]
        for kind, run in runs
    ]
    if len(parts) == 1 and isinstance(parts[0], bytes):
        return parts[0]
    writer = FileWriter(format, "main")
    frames = chain.from_iterable(_frames_of(part) if isinstance(part, bytes) else part for part in parts)
    for frame, following in pairwise(chain(frames, [None])):
        assert frame is not None
        writer.add(frame.header._replace(more=following is not None), *frame[1:])
    return writer.file()


def _matched(
    pages: Iterable[tuple[Page, IO[bytes] | None]], format: str, threads: int | None
) -> Iterator[Page | _CodedFrame]:
    """A frame may build on all before it, so none is kept after the first that has changed."""
    cursor, number = None, 0
    for page, origin in pages:
        kept = None
        with suppress(FormatError, IndexError):  # a truncated file may have been shown in part
            if origin:
                cursor, number = _if_lossy(origin, format, threads), 0
            if cursor and shows(cursor, number, page.picture):
                kept = _CodedFrame.at(cursor, number, page.metadata)
        cursor, number = cursor if kept and kept.header.more else None, number + 1
        yield kept._replace(header=kept.header._replace(duration=page.duration)) if kept else page


def _if_lossy(origin: IO[bytes], format: str, threads: int | None) -> Cursor | None:
    """An exact file loses nothing by being coded again."""
    cursor = Cursor(origin, threads, max_memory=np.inf)
    is_alike = (cursor.reader.header.format, cursor.reader.header.profile) == (format, "main")
    return cursor if is_alike and not all(frame.header.exact for frame in cursor.reader.frames()) else None


def _frames_of(file: bytes) -> Iterator[_CodedFrame]:
    cursor = Cursor(io.BytesIO(file))
    for number in range(cursor.reader.count()):
        sections = cursor.notes(number).sections
        model = model_of(sections)
        yield _CodedFrame.at(cursor, number, [Section(*each[:2]) for each in sections if each not in model])
