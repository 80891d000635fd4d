"""An open file's frames, decoded tile by tile straight into Pillow's image memory."""

from contextlib import suppress
from typing import IO, Any

import numpy as np
from PIL import Image, ImageFile

from pillow_nncodec.codec.decoding import FrameDecoder, decode_frame
from pillow_nncodec.container.metadata import Metadata, parse_metadata
from pillow_nncodec.container.reader import Reader
from pillow_nncodec.errors import FormatError, TruncatedError
from pillow_nncodec.parallel import map_threads
from pillow_nncodec.picture import Samples
from pillow_nncodec.plugin.storage import write_samples

DECODER_NAME = "nncodec"


def forgiving_truncation() -> suppress:
    return suppress(*[TruncatedError] if ImageFile.LOAD_TRUNCATED_IMAGES else [])


class Source:
    """Remembers enough of the last frame read that stepping through a file takes linear time and constant memory."""

    def __init__(self, file: IO[bytes]) -> None:
        self.reader = Reader(file)
        self._metadata: tuple[range, Metadata] = (range(0), Metadata())
        self._reference: tuple[int, Samples] | None = None

    def metadata(self, number: int) -> Metadata:
        holds_for, metadata = self._metadata
        if number in holds_for:
            return metadata
        owner = number
        while owner not in holds_for and self.reader.frame(owner).header.same_metadata:
            owner -= 1
        if owner in holds_for:
            owner = holds_for.start
        else:
            metadata = parse_metadata(self.reader.head(self.reader.frame(owner)))
        self._metadata = (range(owner, number + 1), metadata)
        return metadata

    def decode_into(self, memory: Any, number: int, threads: int | None) -> None:
        frame = self.reader.frame(number)
        header = frame.header
        with forgiving_truncation():
            self.reader.check_extent(frame)
        previous = self._samples_of(number - 1, threads) if header.uses_previous else None
        decoder = FrameDecoder(self.reader, frame)
        kept = np.empty(header.shape, header.dtype) if self._is_referred_to(number) else None
        bands = 4 if decoder.layers.can_pad and kept is None else header.bands

        def fill(tile: int) -> None:
            box = header.grid.box(tile)
            samples = np.empty((*box.shape, bands), header.dtype)
            with forgiving_truncation():
                decoder.decode_tile(tile, samples, previous)
                write_samples(memory, box, samples)
                if kept is not None:
                    kept[box.slices] = samples

        map_threads(fill, range(header.grid.tiles), threads)
        self._reference = None if kept is None else (number, kept)

    def _samples_of(self, number: int, threads: int | None) -> Samples:
        if self._reference and self._reference[0] == number:
            return self._reference[1]
        return decode_frame(self.reader, number, threads=threads, known=self._reference)

    def _is_referred_to(self, number: int) -> bool:
        try:
            return self.reader.frame(number + 1).header.uses_previous
        except (IndexError, FormatError):  # a fault in the next frame is reported when that one is read
            return False


class _Decoder(ImageFile.PyDecoder):
    """Pillow's way to call `Source.decode_into`. Its arguments are the source, the frame's number and the threads."""

    _pulls_fd = True

    def decode(self, buffer: Any) -> tuple[int, int]:
        source, number, threads = self.args
        source.decode_into(self.im, number, threads)
        return -1, 0


Image.register_decoder(DECODER_NAME, _Decoder)
