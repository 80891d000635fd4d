"""The full check of a file against the specification."""

import math
from collections.abc import Iterator
from typing import IO

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.codec.canvas import Canvas
from pillow_nncodec.codec.cursor import Cursor
from pillow_nncodec.codec.preview_checks import agrees, decode_preview
from pillow_nncodec.container.preview import faults_of_preview, parse_preview
from pillow_nncodec.container.sections import Kind
from pillow_nncodec.picture import Box, Samples


def validate(file: IO[bytes], max_memory: float | None = None) -> bool:
    """Decode everything in a seekable file, and say whether each preview shows its frame.

    Raises the FormatError of the first fault, with its rule and offset.
    """
    cursor, is_true = Cursor(file, max_memory=max_memory), True
    for number, samples, previews in _walk(cursor):
        header = cursor.reader.frame(number).header
        is_true &= all(agrees(header, samples, *preview) for preview in previews)
        del samples  # or two frames would be held at once
    return is_true


def checked_frames(file: IO[bytes]) -> Iterator[tuple[Samples, NDArray[np.uint8] | None]]:
    """Each frame's samples and palette, whatever they cost and with nothing unchecked. The next may overwrite them."""
    cursor = Cursor(file, max_memory=math.inf)
    for number, samples, _ in _walk(cursor):
        yield samples, cursor.palette(number)


def _walk(cursor: Cursor) -> Iterator[tuple[int, Samples, list[tuple[int, Samples]]]]:
    """Each frame's number and samples, with the factor and samples of its preview if it has one."""
    for frame in cursor.reader.frames():
        cursor.reader.check_extent(frame)
    for frame in cursor.reader.frames():
        yield frame.number, cursor.decode(frame.number), list(_previews(cursor, frame.number))


def _previews(cursor: Cursor, number: int) -> Iterator[tuple[int, Samples]]:
    head = cursor.head(number)
    header = head.frame.header
    for section in head.sections:
        if section.kind == Kind.PREVIEW:
            preview = parse_preview(section, header)
            with faults_of_preview(section):
                samples = decode_preview(cursor, preview, lambda size: Canvas.blank(header, Box(0, 0, *size))).samples
            yield preview.factor, samples
