"""Files from their parts, with no check of the rules, so that invalid ones can be written too."""

import zlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from conformance.generator.streams import Steered, write_streams
from conformance.reference import container

Piece = bytes | Steered
Section = tuple[str, Piece | Sequence[Piece]]  # a kind, and its payload whole or in pieces
Span = Sequence[Section | bytes]  # plain bytes go in as they are

STARTS = {
    "cpn-paper": b"\x8fCPN\1\0",
    "cpn": b"\x8fCPN\1\1",
    "hpca-paper": b"\x8fHPC\1\0",
    "hpca": b"\x8fHPC\1\1",
}


@dataclass(frozen=True)
class Frame:
    width: int
    height: int
    colour: int
    head: Span
    tiles: Sequence[Span]
    sample_type: int = 0
    bands: int | None = None  # with the layout BANDS
    tile_size: tuple[int, int] | None = None
    duration: int | None = None
    place: tuple[int, int, int, int] | None = None  # makes it a patch: its left and top, and the whole frame's size
    flags: int = 0  # those that do not follow from the other fields

    @property
    def size(self) -> tuple[int, int]:
        return self.place[2:] if self.place else (self.width, self.height)


def uvar(*values: int) -> bytes:
    data = bytearray()
    for value in values:
        while value >= 128:
            data.append(value & 127 | 128)
            value >>= 7
        data.append(value)
    return bytes(data)


def checksummed(data: bytes) -> bytes:
    return data + zlib.crc32(data).to_bytes(4, "big")


def section(kind: str, payload: bytes, before: bytes = b"") -> bytes:
    """`before` is the header, for a file's first section."""
    return checksummed(before + bytes([ord(kind)]) + uvar(len(payload)) + payload)


def header(page: str, width: int, height: int) -> bytes:
    return STARTS[page] + width.to_bytes(4, "big") + height.to_bytes(4, "big")


def frame_parts(frame: Frame, *, more: bool = False, resized: bool = False) -> tuple[bytes, bytes]:
    """The payload of the frame section, and the head and tiles that follow it."""
    spans = [b"".join(map(_section_bytes, span)) for span in (frame.head, *frame.tiles)]
    flags = frame.flags | container.MORE * more | container.RESIZED * resized
    flags |= container.TIMED * (frame.duration is not None) | container.TILED * (frame.tile_size is not None)
    flags |= container.PATCH * (frame.place is not None)
    size = frame.size if flags & container.RESIZED else ()
    patch = (*frame.place[:2], frame.width, frame.height) if frame.place else ()
    fields = [frame.bands, *size, frame.duration, *patch, *(frame.tile_size or ()), *map(len, spans)]
    start = bytes([frame.sample_type << 4 | frame.colour, flags])
    return start + uvar(*(field for field in fields if field is not None)), b"".join(spans)


def build(page: str, *frames: Frame) -> bytes:
    """A file of the profile that `page` specifies. Its steered streams are written by decoding it."""
    parts = [part for frame in frames for span in (frame.head, *frame.tiles) for part in span]
    steered = [piece for part in parts for piece in _pieces(part) if isinstance(piece, Steered)]

    def decode() -> None:
        with suppress(container.Invalid):
            container.decode(_assemble(page, frames))

    if unwritten := [one for one in steered if not one.written]:
        write_streams(unwritten, decode)
    return _assemble(page, frames)


def _assemble(page: str, frames: Sequence[Frame]) -> bytes:
    size = frames[0].size
    parts = []
    for number, frame in enumerate(frames):
        payload, rest = frame_parts(frame, more=number + 1 < len(frames), resized=frame.size != size)
        parts += [section("F", payload, b"" if number else header(page, *size)), rest]
    return b"".join(parts)


def _pieces(part: Section | bytes) -> Sequence[Piece]:
    payload = part if isinstance(part, bytes) else part[1]
    return [payload] if isinstance(payload, Piece) else payload


def _section_bytes(part: Section | bytes) -> bytes:
    if isinstance(part, bytes):
        return part
    return section(part[0], b"".join(piece if isinstance(piece, bytes) else piece.stream for piece in _pieces(part)))
