"""An open file's frames, decoded tile by tile straight into Pillow's image memory."""

from contextlib import suppress
from typing import IO, Any

import numpy as np
from PIL import Image, ImageFile

from pillow_nncodec.codec.decoding import FrameDecoder, decode_frame
from pillow_nncodec.container.metadata import Metadata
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
        self._decoder: FrameDecoder | None = None

    def decoder(self, number: int) -> FrameDecoder:
        if self._decoder is None or self._decoder.frame.number != number:
            self._decoder = FrameDecoder(self.reader, self.reader.frame(number))
        return self._decoder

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
            metadata = self.decoder(owner).metadata
        self._metadata = (range(owner, number + 1), metadata)
        return metadata

    def decode_into(self, memory: Any, number: int, threads: int | None) -> None:
        frame = self.reader.frame(number)
        with forgiving_truncation():
            self.reader.check_extent(frame)
        if frame.header.builds_on_previous or self._is_referred_to(number):
            write_samples(memory, frame.header.box, self._advance_to(number, threads))
            return
        self._reference = None
        decoder, header = self.decoder(number), frame.header
        bands = 4 if decoder.layers.can_pad else header.bands

        def fill(tile: int) -> None:
            box = header.grid.box(tile)
            samples = np.empty((*box.shape, bands), header.dtype)
            decoder.decode_tile(tile, samples)
            write_samples(memory, box, samples)

        tiles = list(range(header.grid.tiles))
        if frame.bounds[-1] <= self.reader.size:  # otherwise those that arrived must come first
            # Tiles side by side share pages of memory, which two threads would both clear.
            tiles.sort(key=lambda tile: tile % header.grid.columns)
        with forgiving_truncation():
            map_threads(fill, tiles, threads)

    def _advance_to(self, number: int, threads: int | None) -> Samples:
        """The frame's samples, which are kept for the next one to build on."""
        header = self.reader.frame(number).header
        known, self._reference = self._reference, None  # a fault would leave them half overwritten
        if not header.builds_on_previous:
            canvas = np.empty(header.shape, header.dtype)
        elif known and known[0] == number - 1:
            canvas = known[1]
        else:
            canvas = decode_frame(self.reader, number - 1, threads=threads, known=known)
        decoder = self.decoder(number)
        with forgiving_truncation():
            decoder.paint(canvas, header.box, threads)
        self._reference = number, canvas
        return canvas

    def _is_referred_to(self, number: int) -> bool:
        try:
            return self.reader.frame(number + 1).header.builds_on_previous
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
