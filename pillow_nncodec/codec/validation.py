"""The full check of a file against the specification."""

from typing import IO

from pillow_nncodec.codec.decoding import FrameDecoder
from pillow_nncodec.container.reader import Reader


def validate(file: IO[bytes], threads: int | None = None) -> None:
    """Decode everything in a seekable file. Raises the FormatError of the first fault, with its rule and offset."""
    reader = Reader(file)
    samples = None
    for frame in reader.frames():
        reader.check_extent(frame)
        samples = FrameDecoder(reader, frame).decode(None, samples, threads)
