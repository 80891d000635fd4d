"""Whether a preview shows the same picture as its frame. The format cannot make it so."""

import io
import math
import os
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.codec.cursor import Cursor, Sink
from pillow_nncodec.container.frames import FrameHeader
from pillow_nncodec.container.preview import Preview, find_preview
from pillow_nncodec.errors import FormatError
from pillow_nncodec.picture import Box, Colour, Samples

_CHECKED_PIXELS = 1 << 18  # at least, unless a glance at fewer shows a close match
GLANCE_PIXELS = 3 << 14
_CELL = 4  # preview pixels a side, compared by their mean, in which the errors of coding mostly cancel


class _Difference(NamedTuple):
    """Between cells, as shares of the range of samples."""

    worst: float
    mean: float

    def is_within(self, limit: "_Difference") -> bool:
        return self.worst <= limit.worst and self.mean <= limit.mean


_TRUE = _Difference(0.35, 0.06)  # true pairs at quality 0 reach 0.31 and 0.033
_CLOSE = _Difference(0.08, 0.015)


def trusted_preview(
    cursor: Cursor, least: tuple[int, int], allocate: Callable[[tuple[int, int]], Sink]
) -> tuple[int, Sink] | None:
    """The factor and canvas of the first frame's preview, if that is of at least this size, sound and true."""
    head = cursor.head(0)
    if not (preview := find_preview(head.sections, head.frame.header)):
        return None
    width, height = (-(-side // preview.factor) for side in head.frame.header.size)
    if width < least[0] or height < least[1]:
        return None
    with suppress(FormatError):  # decoding the frame itself will tell whether it matters
        canvas = decode_preview(cursor, preview, allocate)
        if _passes_spot_check(cursor, preview.factor, canvas.samples):
            return preview.factor, canvas
    return None


def decode_preview(cursor: Cursor, preview: Preview, allocate: Callable[[tuple[int, int]], Sink]) -> Sink:
    """At its file's cost. `allocate` gives a canvas of the preview's size."""
    nested = Cursor(io.BytesIO(preview.file), cursor.threads)
    nested.budget = cursor.budget
    header = nested.reader.frame(0).header
    return nested.decode_into(0, header.bytes_in(header.box), partial(allocate, header.size))


def _passes_spot_check(cursor: Cursor, factor: int, small: Samples) -> bool:
    """Against a few of the first frame's tiles. They are drawn by lot, so that no file can plan for the check."""
    frame = cursor.reader.frame(0)
    header, area = frame.header, frame.header.grid.tile_width * frame.header.grid.tile_height
    arrived = [tile for tile in range(header.grid.tiles) if frame.bounds[tile + 2] <= cursor.reader.size]
    cursor.forgives_truncation, is_close = True, True  # of the other tiles
    for count, tile in enumerate(_drawn(arrived, math.ceil(_CHECKED_PIXELS / area)), 1):
        box = _whole_cells(whole := header.tile_box(tile), factor, header)
        decoded = whole if box.overlap(whole) == box else box  # a whole tile needs no copy
        samples = cursor.decode(0, decoded)[box.within(decoded).slices]
        if not (difference := _difference(header, samples, box, factor, small)).is_within(_TRUE):
            return False
        is_close &= difference.is_within(_CLOSE)
        if is_close and count * area >= GLANCE_PIXELS:
            break
    return True


def agrees(frame: FrameHeader, samples: Samples, factor: int, small: Samples) -> bool:
    """Of a whole frame and its preview."""
    return _difference(frame, samples, frame.box, factor, small).is_within(_TRUE)


def _difference(frame: FrameHeader, samples: Samples, box: Box, factor: int, small: Samples) -> _Difference:
    """`samples` are this box of the frame, which starts at multiples of `factor`. `small` is the whole preview."""
    part = Box(box.left // factor, box.top // factor, -(-box.right // factor), -(-box.bottom // factor))
    pairs = (samples, _CELL * factor), (small[part.slices], _CELL)
    means = [_cell_means(frame.colour, *pair)[:, :, : frame.bands] for pair in pairs]  # RGB may have a spare band
    span = 1 if frame.colour == Colour.BILEVEL else (1 << 8 * frame.dtype.itemsize) - 1
    differences = np.abs(means[0] - means[1])
    return _Difference(float(differences.max()) / span, float(differences.mean()) / span)


def _drawn(tiles: list[int], count: int) -> list[int]:
    lots = np.frombuffer(os.urandom(4 * len(tiles)), np.uint32)
    return [tiles[place] for place in lots.argsort()[:count]]


def _whole_cells(box: Box, factor: int, frame: FrameHeader) -> Box:
    """The squares of `factor` inside a tile, so that no other is decoded; or those that cover it, if it holds none."""
    starts = [-(-start // factor) * factor for start in box[:2]]
    ends = [end if end == side else end // factor * factor for end, side in zip(box[2:], frame.size, strict=True)]
    if min((inner := Box(*starts, *ends)).shape) > 0:
        return inner
    outer = [start // factor * factor for start in box[:2]] + [-(-end // factor) * factor for end in box[2:]]
    return Box(*outer).overlap(frame.box)


def _cell_means(colour: Colour, samples: Samples, side: int) -> NDArray[np.float64]:
    """Colour counts as far as alpha shows it. The cells at the right and the bottom may be smaller."""
    height, width = samples.shape[:2]
    tops, lefts = np.arange(0, height, side), np.arange(0, width, side)
    if colour.has_alpha:
        rows = np.stack([_premultiplied(strip).sum(0) for strip in np.split(samples, tops[1:])])
    else:
        exact = np.uint16 if samples.dtype == np.uint8 and side <= 256 else np.float64  # the first is much quicker
        whole, rest = np.split(samples, [tops[-1]])
        rows = np.concatenate([whole.reshape(-1, side, *samples.shape[1:]).sum(1, exact), rest.sum(0, exact)[None]])
    areas = np.outer(np.minimum(height - tops, side), np.minimum(width - lefts, side))
    means: NDArray[np.float64] = np.add.reduceat(rows, lefts, 1, np.float32) / areas[:, :, None]
    return means


def _premultiplied(samples: Samples) -> NDArray[np.float32]:
    shown = samples.astype(np.float32)
    shown[:, :, :-1] *= shown[:, :, -1:] / np.iinfo(samples.dtype).max
    return shown
