"""An unchanged HPCA image is saved again with the sections it came from, as coding it afresh would lose more."""

import io
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from pillow_nncodec.codec.assembly import Page
from pillow_nncodec.codec.decoding import FrameDecoder
from pillow_nncodec.container.metadata import model_of
from pillow_nncodec.container.reader import Reader
from pillow_nncodec.container.writer import build_frame
from pillow_nncodec.errors import FormatError
from pillow_nncodec.options import OPTION_NAMES
from pillow_nncodec.parallel import map_threads
from pillow_nncodec.picture import Box, Picture


def asks_for_coding(keywords: Mapping[str, Any]) -> bool:
    return any(keywords.get(name) is not None for name in OPTION_NAMES - {"threads"})


def resaved(origin: bytes, page: Page, threads: int | None) -> bytes | None:
    """`origin` with the page's metadata in place of its own, or None unless it decodes to the page's picture."""
    with suppress(FormatError):  # a truncated file may have been shown in part
        reader = Reader(io.BytesIO(origin))
        if _decodes_to(reader, page.picture, threads):
            frame = reader.frame(0)
            model = model_of(reader.head(frame))
            tiles = [reader.tile(frame, tile) for tile in range(frame.header.grid.tiles)]
            header = frame.header._replace(duration=page.duration)
            return b"".join(build_frame(reader.header, header, [*page.metadata, *model], tiles, first=True))
    return None


def _decodes_to(reader: Reader, picture: Picture, threads: int | None) -> bool:
    """Pillow does not report edits, so every sample is compared."""
    frame, samples = reader.frame(0), picture.samples
    header = frame.header
    if (header.shape, header.dtype, header.colour) != (samples.shape, samples.dtype, picture.colour):
        return False
    decoder, same = FrameDecoder(reader, frame), True

    def compare(box: Box) -> None:
        nonlocal same
        if same:
            decoded = np.empty((*box.shape, header.bands), header.dtype)
            decoder.paint(decoded, box, threads=1)
            if not np.array_equal(decoded, samples[box.slices]):
                same = False

    map_threads(compare, header.grid.boxes(), threads)
    return same
