"""A small file can hold a picture that would take minutes and gigabytes to write. Its budget covers that too."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageMode, ImageSequence

from pillow_nncodec.budget import Budget
from pillow_nncodec.cli.convert.settings import Settings
from pillow_nncodec.cli.convert.stills import Array, Still
from pillow_nncodec.signatures import SIGNATURES

COMPARISON = "comparison"  # in place of a format: all that `compare` writes
_SMALL_FILE = 1 << 16  # bytes; looking at a larger one's frames would cost honest files more than it saves
_BLOCK = 8
_STRIP_PIXELS = 1 << 20
_DECODINGS = 2  # frames are decoded once here and once to be written, so writing gets half the work


class _Cost(NamedTuple):
    """Of writing a pixel of four bytes, as measured."""

    flat: int  # nanoseconds
    memory: int  # bytes
    busy: int = 1200  # nanoseconds, in a block that is not of one colour
    widens: bool = True  # a smaller pixel costs as much


_PLAIN = _Cost(25, 16, 700, widens=False)
_COSTS = {
    **dict.fromkeys((*SIGNATURES, "PNG", "TIFF", "JPEG", "BMP", "PPM", "PDF", "NPY"), _PLAIN),
    "WEBP": _Cost(50, 24),
    "AVIF": _Cost(75, 32),
    "GIF": _Cost(65, 32, widens=False),
    COMPARISON: _Cost(2200, 64, 55_000),
}
_OTHER = _Cost(160, 56)


def check_cost(still: Still, file_size: int, settings: Settings) -> None:
    """Raises LimitError if writing the frames would pass the budget of a file of this size."""
    if file_size >= _SMALL_FILE:
        return
    budget, cost = Budget.for_file(file_size, settings.max_memory), _COSTS.get(settings.format, _OTHER)
    is_animated = "frames" not in settings.drop and getattr(still, "is_animated", False)
    for frame in ImageSequence.Iterator(still) if isinstance(still, Image.Image) and is_animated else [still]:
        if isinstance(frame, Array):
            pixels, pixel_bytes = math.prod(frame.samples.shape[:2]), frame.bands * frame.samples.itemsize
        else:
            mode = ImageMode.getmode(frame.mode)
            pixels, pixel_bytes = frame.width * frame.height, 4 if len(mode.bands) > 1 else int(mode.typestr[-1])
        weight = max(pixel_bytes / 4, cost.widens)
        if settings.format in SIGNATURES:  # the others' writers hold all the frames
            budget.release()
        budget.hold(int(weight * pixels * cost.memory))
        budget.spend(int(_DECODINGS * weight * pixels * cost.flat))
        price = _DECODINGS * max(weight, 1) * cost.busy
        if is_animated or price * pixels > budget.work_left:
            budget.spend(int(price * _busy_pixels(frame)))
    if isinstance(still, Image.Image) and is_animated:
        still.seek(0)


def _busy_pixels(frame: Still) -> int:
    height, width = frame.samples.shape[:2] if isinstance(frame, Array) else frame.size[::-1]
    rows = max(_STRIP_PIXELS // width // _BLOCK, 1) * _BLOCK
    strips = (
        frame.samples[top : top + rows]
        if isinstance(frame, Array)
        else np.asarray(frame.crop((0, top, width, min(top + rows, height))))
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
