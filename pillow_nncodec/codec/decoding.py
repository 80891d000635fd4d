"""Files to samples: frames, boxes and threads."""

import threading
from functools import cached_property

import numpy as np

from pillow_nncodec.codec.layers import Layers
from pillow_nncodec.container.metadata import parse_metadata
from pillow_nncodec.container.reader import Frame, Reader
from pillow_nncodec.parallel import map_threads
from pillow_nncodec.picture import Box, Samples


class FrameDecoder:
    def __init__(self, reader: Reader, frame: Frame) -> None:
        self.frame = frame
        self.head = reader.head(frame)
        self.metadata = parse_metadata(self.head)  # even if nobody asks, so that a file is refused alike on every route
        self._reader = reader
        self._reading = threading.Lock()

    @cached_property
    def layers(self) -> Layers:
        return Layers(self._reader.header, self.frame.header, self.head, self.frame.bounds[0])

    def paint(self, canvas: Samples, box: Box, threads: int | None) -> None:
        """Make `canvas` this `box` of the frame. Only the tiles under the box are read.

        For a frame that builds on the one before, the canvas must hold that, and all of it if the profile uses it.
        """
        header = self.frame.header

        def paint_tile(tile: int) -> None:
            tile_box = header.tile_box(tile)
            shared = tile_box.overlap(box)
            target = canvas[shared.within(box).slices]
            in_place = shared == tile_box and target.flags.c_contiguous
            out = target if in_place else np.empty((*tile_box.shape, header.bands), header.dtype)
            self.decode_tile(tile, out, canvas)
            if not in_place:
                target[...] = out[shared.within(tile_box).slices]

        map_threads(paint_tile, header.tiles_under(box), threads)

    def decode_tile(self, tile: int, out: Samples, previous: Samples | None = None) -> None:
        """Fill `out`, which is C-contiguous and the tile's size. Thread-safe."""
        with self._reading:
            sections = self._reader.tile(self.frame, tile)
        self.layers.decode_tile(tile, sections, out, previous, self.frame.bounds[tile + 1])


def decode_frame(
    reader: Reader,
    number: int,
    box: Box | None = None,
    threads: int | None = None,
    known: tuple[int, Samples] | None = None,
) -> Samples:
    """Decode a frame, after those it builds on. They share one canvas, so a patch costs only its own area.

    `known` is a frame's number and all its samples. If decoding can start from those, it overwrites them.
    """
    reader.check_extent(reader.frame(number))
    header = reader.frame(number).header
    first, canvas = number, None
    while reader.frame(first).header.builds_on_previous:
        if known and known[0] == first - 1:
            canvas = known[1]
            break
        first -= 1
    chain = [reader.frame(link) for link in range(first, number + 1)]
    area = header.box
    if box and canvas is None and not any(frame.header.uses_previous for frame in chain):
        area = box
    if canvas is None:
        canvas = np.empty((*area.shape, header.bands), header.dtype)
    for frame in chain:
        FrameDecoder(reader, frame).paint(canvas, area, threads)
    return canvas if box is None or box == area else canvas[box.slices].copy()
