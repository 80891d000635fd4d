"""Files to samples: frames, boxes and threads."""

import threading

import numpy as np

from pillow_nncodec.codec.layers import Layers
from pillow_nncodec.container.metadata import parse_metadata
from pillow_nncodec.container.reader import Frame, Reader
from pillow_nncodec.parallel import map_threads
from pillow_nncodec.picture import Box, Samples


class FrameDecoder:
    def __init__(self, reader: Reader, frame: Frame) -> None:
        self._reader = reader
        self._frame = frame
        self._reading = threading.Lock()
        head = reader.head(frame)
        parse_metadata(head)  # so that a file is refused alike on every route
        self.layers = Layers(reader.header, frame.header, head, frame.bounds[0])

    def decode(self, box: Box | None = None, previous: Samples | None = None, threads: int | None = None) -> Samples:
        """Read and decode only the tiles under `box`. `previous` is the whole frame before, if this one uses it."""
        header = self._frame.header
        wanted = box or Box(0, 0, header.grid.width, header.grid.height)
        result = np.empty((*wanted.shape, header.bands), header.dtype)

        def fill(tile: int) -> None:
            tile_box = header.grid.box(tile)
            shared = tile_box.overlap(wanted)
            target = result[shared.within(wanted).slices]
            in_place = shared == tile_box and target.flags.c_contiguous
            out = target if in_place else np.empty((*tile_box.shape, header.bands), header.dtype)
            self.decode_tile(tile, out, previous)
            if not in_place:
                target[...] = out[shared.within(tile_box).slices]

        map_threads(fill, header.grid.touching(wanted), threads)
        return result

    def decode_tile(self, tile: int, out: Samples, previous: Samples | None = None) -> None:
        """Fill `out`, which is C-contiguous and the tile's size. Thread-safe."""
        with self._reading:
            sections = self._reader.tile(self._frame, tile)
        self.layers.decode_tile(tile, sections, out, previous, self._frame.bounds[tile + 1])


def decode_frame(
    reader: Reader,
    number: int,
    box: Box | None = None,
    threads: int | None = None,
    known: tuple[int, Samples] | None = None,
) -> Samples:
    """Decode a frame, after those it depends on. `known` is an earlier frame's number and samples, to start from."""
    reader.check_extent(reader.frame(number))
    first, previous = number, None
    while reader.frame(first).header.uses_previous:
        if known and known[0] == first - 1:
            previous = known[1]
            break
        first -= 1
    for earlier in range(first, number):
        previous = FrameDecoder(reader, reader.frame(earlier)).decode(None, previous, threads)
    return FrameDecoder(reader, reader.frame(number)).decode(box, previous, threads)
