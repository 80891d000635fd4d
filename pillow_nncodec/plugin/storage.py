"""Samples into and out of Pillow's image memory, a piece at a time and with no whole-image temporaries."""

from typing import Any, NamedTuple

import numpy as np
from PIL import Image, _imaging

from pillow_nncodec.container.frames import FrameHeader
from pillow_nncodec.errors import UnsupportedError
from pillow_nncodec.parallel import map_threads
from pillow_nncodec.picture import Box, Colour, Samples

_LARGE_PIXELS = 1 << 22
_STRIP_PIXELS = 1 << 16  # stays in the processor's cache between Pillow's copy and ours
_STRIPS_PER_JOB = 32


class Storage(NamedTuple):
    """How one Pillow mode is held in a file."""

    colour: Colour
    dtype: type[np.integer[Any]]
    rawmode: str  # Pillow's name for the layout of our samples


MODES = {
    "1": Storage(Colour.BILEVEL, np.uint8, "1;8"),
    "L": Storage(Colour.GREY, np.uint8, "L"),
    "LA": Storage(Colour.GREY_ALPHA, np.uint8, "LA"),
    "P": Storage(Colour.PALETTE, np.uint8, "P"),
    "PA": Storage(Colour.PALETTE_ALPHA, np.uint8, "PA"),
    "RGB": Storage(Colour.RGB, np.uint8, "RGB"),
    "RGBA": Storage(Colour.RGB_ALPHA, np.uint8, "RGBA"),
    "CMYK": Storage(Colour.CMYK, np.uint8, "CMYK"),
    "I;16": Storage(Colour.GREY, np.uint16, "I;16N"),
    "I": Storage(Colour.GREY, np.int16, "I;16NS"),
}
WIDE_MODES = {"I": "=i4", "I;16": "<u2", "I;16L": "<u2", "I;16B": ">u2", "I;16N": "=u2"}


def mode_of(frame: FrameHeader) -> str:
    colour = Colour.GREY if frame.colour == Colour.BANDS and frame.bands == 1 else frame.colour
    for mode, storage in MODES.items():
        if storage.colour == colour and storage.dtype == frame.dtype:
            return mode
    raise UnsupportedError(
        f"Pillow has no mode for {frame.bands} bands of {frame.dtype}: read this file with pillow_nncodec.decode"
    )


def large_memory(mode: str, size: tuple[int, int]) -> Any:
    """A blank core image over a NumPy array, or None where Pillow's own memory serves as well.

    Pillow clears and frees a large image in small pages and on one thread, which takes as long as a third of the
    decoding. NumPy asks for huge pages, and those are cleared by whichever thread first writes to them.
    """
    if mode not in ("RGB", "RGBA", "CMYK") or size[0] * size[1] < _LARGE_PIXELS:
        return None
    return _imaging.map_buffer(np.zeros(4 * size[0] * size[1], np.uint8), size, "raw", 0, (mode, 0, 1))


def write_samples(memory: Any, box: Box, samples: Samples) -> None:
    """Copy C-contiguous samples into a core image. Pillow's raw decoder releases the GIL."""
    is_padded = memory.mode == "RGB" and samples.shape[2] == 4
    decoder = Image._getdecoder(memory.mode, "raw", "RGBX" if is_padded else MODES[memory.mode].rawmode)
    decoder.setimage(memory, box)
    decoder.decode(samples.data)


def read_samples(image: Image.Image, dtype: type[np.integer[Any]], threads: int | None) -> Samples:
    """A loaded image's samples, which must fit `dtype`. `np.asarray` would need twice the memory, and one thread."""
    width, height = image.size
    samples = np.empty((height, width, len(image.getbands())), dtype)
    packed = np.dtype(WIDE_MODES.get(image.mode, "u1"))
    rows = max(1, _STRIP_PIXELS // width)

    def copy_rows(first: int) -> None:
        last = min(first + rows * _STRIPS_PER_JOB, height)
        encoder = Image._getencoder(image.mode, "raw", "L" if image.mode == "1" else image.mode)
        encoder.setimage(image.im, (0, first, width, last))
        for top in range(first, last, rows):
            target = samples[top : top + rows].reshape(-1)
            strip = np.frombuffer(encoder.encode(target.size * packed.itemsize)[2], packed)
            target[...] = strip != 0 if image.mode == "1" else strip

    map_threads(copy_rows, range(0, height, rows * _STRIPS_PER_JOB), threads)
    return samples
