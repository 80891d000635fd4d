"""The full check of a file against the specification."""

import io
from collections import deque
from collections.abc import Iterator
from typing import IO

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.codec.decoding import FrameDecoder
from pillow_nncodec.container.preview import faults_of_preview, parse_preview
from pillow_nncodec.container.reader import Reader
from pillow_nncodec.container.sections import Kind
from pillow_nncodec.picture import Samples


def validate(file: IO[bytes], threads: int | None = None) -> None:
    """Decode everything in a seekable file. Raises the FormatError of the first fault, with its rule and offset."""
    deque(checked_frames(file, threads), maxlen=0)


def checked_frames(file: IO[bytes], threads: int | None = None) -> Iterator[tuple[Samples, NDArray[np.uint8] | None]]:
    """Each frame's samples and palette, with nothing in the file left unchecked. The next may overwrite them."""
    reader = Reader(file)
    for frame in reader.frames():
        reader.check_extent(frame)
    samples = None
    for frame in reader.frames():
        decoder = FrameDecoder(reader, frame)
        if samples is None or not frame.header.builds_on_previous:
            samples = np.empty(frame.header.shape, frame.header.dtype)
        decoder.paint(samples, frame.header.box, threads)
        for section in decoder.head:
            if section.kind == Kind.PREVIEW:
                preview = parse_preview(section, frame.header)
                with faults_of_preview(section):
                    validate(io.BytesIO(preview.file), threads)
        yield samples, decoder.layers.palette
