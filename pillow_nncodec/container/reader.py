"""Random access to a file's frames and tiles. Nothing is read before it is asked for."""

import io
from collections.abc import Iterator
from itertools import accumulate
from typing import IO, NamedTuple

from construct import ConstructError, StreamError

from pillow_nncodec import limits
from pillow_nncodec.container.fields import UVAR_BYTES
from pillow_nncodec.container.frames import FrameHeader, parse_frame_section
from pillow_nncodec.container.header import HEADER_BYTES, parse_header
from pillow_nncodec.container.sections import CHECKSUM_BYTES, Kind, Section, parse_sections, parse_start
from pillow_nncodec.errors import LimitError, MalformedError, TruncatedError

_MAX_FRAME_SECTION = 1 << 19  # above the longest legal one, whose index has MAX_TILES entries


class Frame(NamedTuple):
    number: int
    header: FrameHeader
    section: Section
    bounds: list[int]  # file offsets: the head, each tile, and the frame's end


class Reader:
    """Reads from a seekable binary file that it does not own. Not for use by two threads at once."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file = file
        file.seek(0, io.SEEK_END)
        self.size = file.tell()
        self._header_bytes = self._read(0, min(HEADER_BYTES, self.size))
        self.header = parse_header(self._header_bytes)
        self._frames = [self._read_frame(None)]

    def frame(self, number: int) -> Frame:
        """Raises IndexError past the last frame."""
        while len(self._frames) <= number and self._frames[-1].header.more:
            self._frames.append(self._read_frame(self._frames[-1]))
        if not 0 <= number < len(self._frames):
            raise IndexError(f"the file has no frame {number}")
        return self._frames[number]

    def frames(self) -> Iterator[Frame]:
        frame = self._frames[0]
        yield frame
        while frame.header.more:
            frame = self.frame(frame.number + 1)
            yield frame

    def head(self, frame: Frame) -> list[Section]:
        """The frame's metadata and model."""
        return parse_sections(self._read(*frame.bounds[:2]), frame.bounds[0])

    def tile(self, frame: Frame, tile: int) -> list[Section]:
        """The tile's critical sections."""
        start, end = frame.bounds[tile + 1 : tile + 3]
        return [section for section in parse_sections(self._read(start, end), start) if not section.skippable]

    def check_extent(self, frame: Frame) -> None:
        """The file holds all of this frame, and nothing follows the last."""
        end = frame.bounds[-1]
        self._require(end + frame.header.more)
        if not frame.header.more and end < self.size:
            raise MalformedError(f"{self.size - end} bytes follow the last frame", rule="C24", offset=end)

    def _read_frame(self, previous: Frame | None) -> Frame:
        number, at = (previous.number + 1, previous.bounds[-1]) if previous else (0, HEADER_BYTES)
        if number == limits.MAX_FRAMES:
            raise LimitError(f"more than {limits.MAX_FRAMES:,} frames", rule="C23", offset=at)
        self._require(at + 1)
        stream = io.BytesIO(self._read(at, min(at + 1 + UVAR_BYTES, self.size)))
        try:
            start = parse_start(stream)
        except StreamError:
            raise self._truncation() from None
        except ConstructError:
            raise MalformedError("a section has a bad length", rule="C5", offset=at) from None
        if start.kind != Kind.FRAME or start.length > _MAX_FRAME_SECTION:
            raise MalformedError("a frame does not start with a frame section", rule="C11", offset=at)
        end = at + stream.tell() + start.length + CHECKSUM_BYTES
        (section,) = parse_sections(self._read(at, end), at, b"" if previous else self._header_bytes)
        header, lengths = parse_frame_section(section, self.header[2:], previous.header if previous else None)
        return Frame(number, header, section, list(accumulate(lengths, initial=end)))

    def _read(self, start: int, end: int) -> bytes:
        self._require(end)
        self.file.seek(start)
        data = self.file.read(end - start)
        if len(data) < end - start:
            raise self._truncation()
        return data

    def _require(self, end: int) -> None:
        if end > self.size:
            raise self._truncation()

    def _truncation(self) -> TruncatedError:
        return TruncatedError(f"file is truncated: it ends after {self.size} bytes", rule="C2", offset=self.size)
