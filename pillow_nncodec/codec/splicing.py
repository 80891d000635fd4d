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
from pillow_nncodec.container.sections import Kind, Section
from pillow_nncodec.errors import FormatError
from pillow_nncodec.options import Options
from pillow_nncodec.picture import Picture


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
    run = None
    for page, origin in pages:
        if origin:
            yield from run.abandoned() if run else ()
            run = _Run.of(origin, format, threads)
        if run and (kept := run.match(page)):
            yield from run.add(kept)
            run = run if kept.header.more else None
        else:
            yield from run.abandoned() if run else ()
            run = None
            yield page
    yield from run.abandoned() if run else ()


class _Run:
    """The unchanged frames at a file's start.

    A sheet holds pixels of later frames, which may have been painted out or dropped. So the frames that it serves are
    kept all together or not at all.
    """

    def __init__(self, cursor: Cursor) -> None:
        self._cursor, self._count = cursor, 0
        self._held: list[_CodedFrame] = []

    @classmethod
    def of(cls, origin: IO[bytes], format: str, threads: int | None) -> "_Run | None":
        """An exact file loses nothing by being coded again."""
        with suppress(FormatError):  # a truncated file may have been shown in part
            cursor = Cursor(origin, threads, max_memory=np.inf)
            is_alike = (cursor.reader.header.format, cursor.reader.header.profile) == (format, "main")
            if is_alike and not all(frame.header.exact for frame in cursor.reader.frames()):
                return cls(cursor)
        return None

    def match(self, page: Page) -> _CodedFrame | None:
        with suppress(FormatError, IndexError):
            if shows(self._cursor, self._count, page.picture):
                kept = _CodedFrame.at(self._cursor, self._count, page.metadata)
                return kept._replace(header=kept.header._replace(duration=page.duration))
        return None

    def add(self, frame: _CodedFrame) -> list[_CodedFrame]:
        """Returns the frames that are now sure to be kept."""
        has_sheet = any(section.kind == Kind.SHEET for section in frame.model)
        is_served = has_sheet or (bool(self._held) and frame.header.builds_on_previous)
        self._count += 1
        self._held.append(frame)
        sure = len(self._held) if not (is_served and frame.header.more) else len(self._held) - 1 if has_sheet else 0
        kept, self._held = self._held[:sure], self._held[sure:]
        return kept

    def abandoned(self) -> Iterator[Page | _CodedFrame]:
        """The held frames. If their sheet may serve the next too, they are coded again without loss."""
        with suppress(FormatError):
            if self._held and not self._cursor.reader.frame(self._count).header.builds_on_previous:
                yield from self._held
                return
        for number, (header, metadata, *_) in enumerate(self._held, self._count - len(self._held)):
            yield Page(Picture(self._cursor.decode(number).copy(), header.colour), metadata, header.duration)


def _frames_of(file: bytes) -> Iterator[_CodedFrame]:
    cursor = Cursor(io.BytesIO(file))
    for number in range(cursor.reader.count()):
        sections = cursor.notes(number).sections
        model = model_of(sections)
        yield _CodedFrame.at(cursor, number, [Section(*each[:2]) for each in sections if each not in model])
