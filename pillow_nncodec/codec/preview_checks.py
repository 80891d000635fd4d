"""Whether a preview shows the same picture as its frame. The format cannot make it so."""

import io
import math
import os
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.codec.cursor import Cursor
from pillow_nncodec.container.frames import FrameHeader
from pillow_nncodec.container.preview import Preview, find_preview
from pillow_nncodec.errors import FormatError
from pillow_nncodec.picture import Box, Colour, Samples

_CHECKED_PIXELS = 1 << 18  # at least; the encoder's tiles have twice as many
_CELL = 4  # preview pixels a side, compared by their mean, in which the errors of coding mostly cancel
# Differences of cells, as shares of the range of samples. True pairs at quality 0 reach 0.31 and 0.033.
_WORST_CELL, _USUAL_CELL = 0.35, 0.06


def trusted_preview(cursor: Cursor, least: tuple[int, int]) -> tuple[int, Samples] | None:
    """The factor and samples of the first frame's preview, if that is of at least this size, sound and true."""
    head = cursor.head(0)
    preview = find_preview(head.sections, head.frame.header)
    if not preview or any(
        -(-side // preview.factor) < want for side, want in zip(head.frame.header.size, least, strict=True)
    ):
        return None
    with suppress(FormatError):  # decoding the frame itself will tell whether it matters
        samples = decode_preview(cursor, preview)
        if _passes_spot_check(cursor, preview.factor, samples):
            return preview.factor, samples
    return None


def decode_preview(cursor: Cursor, preview: Preview) -> Samples:
    """At its file's cost."""
    nested = Cursor(io.BytesIO(preview.file), cursor.threads)
    nested.budget = cursor.budget
    header = nested.reader.frame(0).header
    cursor.budget.hold(header.bytes_in(header.box))
    return nested.decode(0)


def _passes_spot_check(cursor: Cursor, factor: int, small: Samples) -> bool:
    """Against a few of the first frame's tiles. They are drawn by lot, so that no file can plan for the check."""
    frame = cursor.reader.frame(0)
    header = frame.header
    arrived = [tile for tile in range(header.grid.tiles) if frame.bounds[tile + 2] <= cursor.reader.size]
    count = math.ceil(_CHECKED_PIXELS / (header.grid.tile_width * header.grid.tile_height))
    boxes = [_whole_cells(header.tile_box(tile), factor, header) for tile in _drawn(arrived, count)]
    cursor.forgives_truncation = True  # of the other tiles
    return all(agrees(header, cursor.decode(0, box), box, factor, small) for box in boxes)


def agrees(frame: FrameHeader, samples: Samples, box: Box, factor: int, small: Samples) -> bool:
    """`samples` are this box of the frame, which starts at multiples of `factor`. `small` is the whole preview."""
    part = Box(box.left // factor, box.top // factor, -(-box.right // factor), -(-box.bottom // factor))
    means = [_cell_means(frame.colour, *pair) for pair in ((samples, _CELL * factor), (small[part.slices], _CELL))]
    span = 1 if frame.colour == Colour.BILEVEL else (1 << 8 * frame.dtype.itemsize) - 1
    differences = np.abs(means[0] - means[1]) / span
    return bool(differences.max() <= _WORST_CELL and differences.mean() <= _USUAL_CELL)


def _drawn(tiles: list[int], count: int) -> list[int]:
    return sorted(tiles, key=lambda _: os.urandom(4))[:count]


def _whole_cells(box: Box, factor: int, frame: FrameHeader) -> Box:
    """The squares of `factor` inside a tile, so that no other is decoded; or those that cover it, if it holds none."""
    starts = [-(-start // factor) * factor for start in box[:2]]
    ends = [end if end == side else end // factor * factor for end, side in zip(box[2:], frame.size, strict=True)]
    if min((inner := Box(*starts, *ends)).shape) > 0:
        return inner
    outer = [start // factor * factor for start in box[:2]] + [-(-end // factor) * factor for end in box[2:]]
    return Box(*outer).overlap(frame.box)


def _cell_means(colour: Colour, samples: Samples, side: int) -> NDArray[np.float64]:
    """Colour counts as far as alpha shows it. The cells at the right and the bottom take in what is left over."""
    height, width = samples.shape[:2]
    tops, lefts = np.arange(0, height, side), np.arange(0, width, side)
    rows = []
    for strip in np.split(samples, tops[1:]):
        if colour.has_alpha:
            strip = strip.astype(np.float32)
            strip[:, :, :-1] *= strip[:, :, -1:] / np.iinfo(samples.dtype).max
        rows.append(strip.mean(axis=0, dtype=np.float32))
    means: NDArray[np.float64] = np.add.reduceat(rows, lefts, axis=1) / np.diff(lefts, append=width)[:, None]
    return means
