"""The full check of a file against the specification."""

from collections import deque
from collections.abc import Iterator
from typing import IO

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.codec.decoding import FrameDecoder
from pillow_nncodec.container.reader import Reader
from pillow_nncodec.picture import Samples


def validate(file: IO[bytes], threads: int | None = None) -> None:
    """Decode everything in a seekable file. Raises the FormatError of the first fault, with its rule and offset."""
    deque(checked_frames(file, threads), maxlen=0)


def checked_frames(file: IO[bytes], threads: int | None = None) -> Iterator[tuple[Samples, NDArray[np.uint8] | None]]:
    """Each frame's samples and palette, with nothing in the file left unchecked."""
    reader = Reader(file)
    for frame in reader.frames():
        reader.check_extent(frame)
    samples = None
    for frame in reader.frames():
        decoder = FrameDecoder(reader, frame)
        samples = decoder.decode(None, samples, threads)
        yield samples, decoder.layers.palette
