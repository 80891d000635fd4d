"""A small file can hold a picture that would take minutes and gigabytes to write. Its budget covers that too."""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from pillow_nncodec.budget import Budget
from pillow_nncodec.cli.convert.frame import Frame
from pillow_nncodec.cli.convert.settings import ARRAY_FORMAT, AUTO, Settings
from pillow_nncodec.signatures import SIGNATURES

COMPARISON = "comparison"  # in place of a format: all that `compare` writes
_SMALL_FILE = 1 << 16  # bytes; looking at a larger one's frames would cost honest files more than it saves
_BLOCK = 8
_STRIP_PIXELS = 1 << 20
_DECODINGS = 2  # decoding has a budget of its own, so writing gets half the work
_PAGE = 200_000  # nanoseconds, for a slice of any size that becomes a page or frame


class _Cost(NamedTuple):
    """Of writing a pixel of four bytes, as measured."""

    flat: int  # nanoseconds
    memory: int  # bytes
    busy: int = 1200  # nanoseconds, in a block that is not of one colour
    widens: bool = True  # a smaller pixel costs as much


_PLAIN = _Cost(25, 16, 700, widens=False)
_COSTS = {
    **dict.fromkeys((*SIGNATURES, AUTO, "PNG", "TIFF", "JPEG", "BMP", "PPM", "PDF", "NPY"), _PLAIN),
    "WEBP": _Cost(50, 24),
    "AVIF": _Cost(75, 32),
    "GIF": _Cost(65, 32, widens=False),
    COMPARISON: _Cost(2200, 64, 55_000),
}
_OTHER = _Cost(160, 56)


class Guard:
    """Raises LimitError once reading and writing the frames would pass the budget of a file of this size."""

    def __init__(self, file_size: int, settings: Settings) -> None:
        self._budget, self._is_small = Budget.for_file(file_size, settings.max_memory), file_size < _SMALL_FILE
        self._cost = _COSTS.get(settings.format, _OTHER)
        self._streams = settings.format in (*SIGNATURES, AUTO)  # the others' writers hold all the frames
        self._takes_arrays = self._streams or settings.format == ARRAY_FORMAT

    def admit(self, pixels: int, pixel_bytes: int = 4) -> None:
        """Call before a frame is decoded."""
        weight = max(pixel_bytes / 4, self._cost.widens)
        if self._streams:
            self._budget.release()
        self._budget.hold(int(weight * pixels * self._cost.memory))
        self._budget.spend(int(_DECODINGS * weight * pixels * self._cost.flat))

    def charge(self, frame: Frame) -> None:
        """Call once it is, as detail costs far more to write than flat colour."""
        if not self._is_small:
            return
        pixels = math.prod(frame.size)
        if frame.is_stack:
            self._budget.spend(_PAGE * (frame.samples.size // pixels) * (not self._takes_arrays))
            frame = replace(frame, pixels=np.moveaxis(frame.samples, frame.image_axes, (0, 1)), image_axes=(0, 1))
        weight = frame.pixels.nbytes / pixels / 4 if isinstance(frame.pixels, np.ndarray) else 1
        price = _DECODINGS * max(weight, 1) * self._cost.busy
        if frame.more or price * pixels > self._budget.work_left:
            self._budget.spend(int(price * _busy_pixels(frame)))


def _busy_pixels(frame: Frame) -> int:
    (width, height), pixels = frame.size, frame.pixels
    rows = max(_STRIP_PIXELS // width // _BLOCK, 1) * _BLOCK
    strips = (
        np.asarray(pixels.crop((0, top, width, min(top + rows, height))))
        if isinstance(pixels, Image.Image)
        else pixels[top : top + rows]
        for top in range(0, height, rows)
    )
    return min(_BLOCK**2 * sum(map(_busy_blocks, strips)), height * width)


def _busy_blocks(strip: NDArray[Any]) -> int:
    rows = strip.reshape(len(strip), -1)
    bands = rows.shape[1] // strip.shape[1]
    changes = np.zeros(rows.shape, bool)
    np.not_equal(rows[:, bands:], rows[:, :-bands], out=changes[:, bands:])
    changes[1:] |= rows[1:] != rows[:-1]
    by_rows = np.array([changes[top : top + _BLOCK].any(axis=0) for top in range(0, len(rows), _BLOCK)])
    return int(np.logical_or.reduceat(by_rows, np.arange(0, rows.shape[1], _BLOCK * bands), axis=1).sum())
