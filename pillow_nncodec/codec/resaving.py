"""An unchanged lossy picture is saved again with the sections it came from, as coding it afresh would lose more."""

import io
from contextlib import suppress

import numpy as np

from pillow_nncodec.bound.layout import BOUND
from pillow_nncodec.codec.cursor import Cursor
from pillow_nncodec.codec.stack import Stack
from pillow_nncodec.container.metadata import model_of
from pillow_nncodec.container.sections import Kind
from pillow_nncodec.errors import FormatError
from pillow_nncodec.options import Bounds
from pillow_nncodec.picture import Picture, Samples
from pillow_nncodec.profile import Coded


def reused(origin: bytes, picture: Picture, max_error: Bounds | None, threads: int | None) -> Stack | None:
    """The frame of the still file `origin`, if it decodes to `picture` and was saved with any `max_error` given."""
    with suppress(FormatError):  # a truncated file may have been shown in part
        cursor = Cursor(io.BytesIO(origin), threads, max_memory=np.inf)
        frame, model = cursor.reader.frame(0), model_of(cursor.head(0).sections)
        header = frame.header
        bounds = [BOUND.parse(section.payload).groups[0].max_error for section in model if section.kind == Kind.BOUND]
        if max_error is not None and bounds != [max_error]:
            return None
        if shows(cursor, 0, picture):
            tiles = [cursor.reader.tile(frame, tile) for tile in range(header.grid.tiles)]
            return Stack.of(Coded(header.grid, model, tiles, header.exact))
    return None


def shows(cursor: Cursor, number: int, picture: Picture) -> bool:
    """Pillow does not report edits, so every sample is compared: in a still by rows of tiles, to spare a frame."""
    header, samples = cursor.reader.frame(number).header, picture.samples
    if (header.shape, header.dtype, header.colour) != (samples.shape, samples.dtype, picture.colour):
        return False
    palette, grid = cursor.palette(number), header.grid
    if palette is not None and (picture.palette is None or not np.array_equal(palette, picture.palette)):
        return False
    if number or header.more:
        return _are_same(cursor.decode(number), samples)
    rows = (grid.box(tile)._replace(right=grid.width) for tile in range(0, grid.tiles, grid.columns))
    return all(_are_same(cursor.decode(0, box), samples[box.slices]) for box in rows)


def _are_same(one: Samples, other: Samples) -> bool:
    """By their bits, as NaN equals nothing."""
    bits = f"u{one.itemsize}"
    return np.array_equal(one.view(bits), other.view(bits))
