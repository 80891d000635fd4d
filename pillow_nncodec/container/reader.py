"""Random access to a file's frames and tiles. Nothing is read before it is asked for."""

import io
import zlib
from collections.abc import Iterator
from itertools import accumulate
from typing import IO, Any, NamedTuple

from construct import IntegerError

from pillow_nncodec import limits
from pillow_nncodec.container.fields import PARSING_ERRORS
from pillow_nncodec.container.frames import MORE, FrameHeader, check_follows, checked_header, parse_frame_section
from pillow_nncodec.container.header import HEADER_BYTES, parse_header
from pillow_nncodec.container.sections import (
    CHECKSUM_BYTES,
    SKIPPABLE_BIT,
    Kind,
    Section,
    damage,
    new_tuple,
    parse_sections,
    parse_start,
    parse_whole,
)
from pillow_nncodec.errors import LimitError, MalformedError, TruncatedError

_MAX_FRAME_SECTION = 1 << 19  # above the longest legal one, whose index has MAX_TILES entries
_USUAL_FRAME_SECTION = 64  # bytes, so that one read mostly gets it all
_FRAME_KIND = int(Kind.FRAME)


class Frame(NamedTuple):
    number: int
    header: FrameHeader
    section: Section
    bounds: list[int]  # file offsets: the head, each tile, and the frame's end


def frame_section_length(stream: io.BytesIO, at: int) -> int | None:
    """C5 and C11, for the start of a frame or a region. None if the stream ends first."""
    try:
        kind, length = parse_start(stream)
    except IntegerError:
        raise MalformedError("a section has a bad length", rule="C5", offset=at) from None
    except PARSING_ERRORS:
        return None
    if kind != _FRAME_KIND or length > _MAX_FRAME_SECTION:
        raise MalformedError("a frame does not start with a frame section", rule="C11", offset=at)
    return int(length)


class Reader:
    """Reads from a seekable binary file that it does not own. Not for use by two threads at once."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file = file
        file.seek(0, io.SEEK_END)
        self.size = file.tell()
        file.seek(0)
        header = bytes(file.read(HEADER_BYTES))
        self.header, self._header_checksum = parse_header(header), zlib.crc32(header)
        self._starts = [HEADER_BYTES]  # of the frames that have been announced
        self._visited = 0  # how many of those have told where they end
        self.first = self._read_frame(0)
        self._frames = {0: self.first}

    def frame(self, number: int) -> Frame:
        """Raises IndexError past the last frame. Those before it are checked only as far as it takes to pass them."""
        if frame := self._frames.get(number):
            return frame
        self._pass_frames(number)
        if not 0 <= number < len(self._starts):
            raise IndexError(f"the file has no frame {number}")
        frame = self._read_frame(number)
        if frame.header.builds_on_previous:
            previous = self._frames.get(number - 1) or self._read_frame(number - 1)
            check_follows(frame.section, frame.header, previous.header)
        self._frames[number] = frame
        return frame

    def count(self, forgives_truncation: bool = False) -> int:
        """How many frames there are. Without its head not one tile of a frame can be shown, so it must have that."""
        try:
            self._pass_frames(limits.MAX_FRAMES + 1)
            if self.frame(self._visited - 1).bounds[1] > self.size:
                raise self._truncation()
        except TruncatedError:
            if not forgives_truncation:
                raise
            return self._visited - (self.frame(self._visited - 1).bounds[1] > self.size)
        return self._visited

    def frames(self) -> Iterator[Frame]:
        frame = self.frame(0)
        yield frame
        while frame.header.more:
            frame = self.frame(frame.number + 1)
            yield frame

    def head(self, frame: Frame) -> list[Section]:
        """The frame's metadata and model."""
        bounds = frame.bounds
        return parse_sections(self._read(bounds[0], bounds[1]), bounds[0])

    def tile(self, frame: Frame, tile: int) -> list[Section]:
        """The tile's critical sections."""
        start, end = frame.bounds[tile + 1 : tile + 3]
        sections = parse_sections(self._read(start, end), start)
        for section in sections:
            if section.kind & SKIPPABLE_BIT:
                return [each for each in sections if not each.skippable]
        return sections

    def check_extent(self, frame: Frame) -> None:
        """The file holds all of this frame, and nothing follows the last."""
        end, more = frame.bounds[-1], frame.header.more
        if end + more > self.size:
            raise self._truncation()
        if not more and end < self.size:
            raise MalformedError(f"{self.size - end} bytes follow the last frame", rule="C24", offset=end)

    def _pass_frames(self, count: int) -> None:
        while self._visited < count and self._visited < len(self._starts):
            self._visit(self._visited)

    def _read_frame(self, number: int) -> Frame:
        section, fields, lengths, end = self._visit(number)
        header = checked_header(section, fields, len(lengths), self.header[2:], not number)
        return new_tuple(Frame, (number, header, section, [*accumulate((end, fields.head_length, *lengths))]))

    def _visit(self, number: int) -> tuple[Section, Any, list[int], int]:
        """A frame section, its fields, its tiles' lengths and where it ends. Notes the start of the next."""
        at = self._starts[number]
        if number == limits.MAX_FRAMES:
            raise LimitError(f"more than {limits.MAX_FRAMES:,} frames", rule="C23", offset=at)
        if at >= self.size:
            raise self._truncation()
        self.file.seek(at)
        stream = io.BytesIO(data := self.file.read(_USUAL_FRAME_SECTION))
        try:
            kind, _, payload, checksum = parse_whole(stream)
        except PARSING_ERRORS:
            kind = None
        if kind != _FRAME_KIND:  # it is long, or faulty
            stream.seek(0)
            if (length := frame_section_length(stream, at)) is None:
                raise self._truncation()
            stream = io.BytesIO(data := self._read(at, at + stream.tell() + length + CHECKSUM_BYTES))
            kind, _, payload, checksum = parse_whole(stream)
        size = stream.tell()
        if checksum != zlib.crc32(data[: size - CHECKSUM_BYTES], 0 if number else self._header_checksum):
            raise damage(at)
        section, end = new_tuple(Section, (kind, payload, at)), at + size
        fields, lengths = parse_frame_section(section)
        if number == self._visited:
            self._visited += 1
            if fields.flags & MORE:
                self._starts.append(end + fields.head_length + sum(lengths))
        return section, fields, lengths, end

    def _read(self, start: int, end: int) -> bytes:
        if end > self.size:
            raise self._truncation()
        self.file.seek(start)
        data = self.file.read(end - start)
        if len(data) < end - start:
            raise self._truncation()
        return data

    def _truncation(self) -> TruncatedError:
        return TruncatedError(f"file is truncated: it ends after {self.size} bytes", rule="C2", offset=self.size)
