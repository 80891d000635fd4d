"""Samples into and out of Pillow's image memory, with no whole-image temporaries."""

from typing import Any, NamedTuple

import numpy as np
from PIL import Image, _imaging

from pillow_nncodec.codec.canvas import Canvas
from pillow_nncodec.container.frames import FrameHeader
from pillow_nncodec.container.sections import new_tuple
from pillow_nncodec.errors import UnsupportedError
from pillow_nncodec.parallel import map_threads
from pillow_nncodec.picture import Box, Colour, Samples

_STRIP_PIXELS = 1 << 16  # stays in the processor's cache between Pillow's copy and ours
_STRIPS_PER_JOB = 32


class Storage(NamedTuple):
    """How one Pillow mode is held in a file, and in Pillow's memory."""

    colour: Colour
    dtype: type[np.number[Any]]
    pixel_bytes: int
    bands: slice = slice(None)  # which of a pixel's items of `dtype` take the samples


MODES = {
    "1": Storage(Colour.BILEVEL, np.uint8, 1),
    "L": Storage(Colour.GREY, np.uint8, 1),
    "LA": Storage(Colour.GREY_ALPHA, np.uint8, 4, slice(0, 4, 3)),
    "P": Storage(Colour.PALETTE, np.uint8, 1),
    "PA": Storage(Colour.PALETTE_ALPHA, np.uint8, 4, slice(0, 4, 3)),
    "RGB": Storage(Colour.RGB, np.uint8, 4),
    "RGBA": Storage(Colour.RGB_ALPHA, np.uint8, 4),
    "CMYK": Storage(Colour.CMYK, np.uint8, 4),
    "I;16": Storage(Colour.GREY, np.uint16, 2),
    "I": Storage(Colour.GREY, np.int32, 4, slice(0, 1)),
    "F": Storage(Colour.GREY, np.float32, 4, slice(0, 1)),
}
WIDE_MODES = {"F": "=f4", "I": "=i4", "I;16": "<u2", "I;16L": "<u2", "I;16B": ">u2", "I;16N": "=u2"}
_MODE_OF = {(storage.colour, np.dtype(storage.dtype)): mode for mode, storage in MODES.items()}
_MODE_OF |= {(Colour.GREY, np.dtype(narrow)): mode for narrow, mode in (("i1", "I"), ("i2", "I"), ("f2", "F"))}
_BANDS = Colour.BANDS
_MODE_OF |= {(_BANDS, dtype): mode for (colour, dtype), mode in _MODE_OF.items() if colour == Colour.GREY}
_PLAIN_MODES = frozenset(("L", "P", "RGB", "RGBA", "CMYK"))  # their memory is the samples
_BYTE = np.dtype(np.uint8)


def mode_of(frame: FrameHeader) -> str:
    if (mode := _MODE_OF.get((frame.colour, frame.dtype))) and (frame.bands == 1 or frame.colour != _BANDS):
        return mode
    what = f"an array of {frame.bands} bands or slices of {frame.dtype}" if frame.bands > 1 else frame.dtype
    raise UnsupportedError(f"Pillow has no mode for {what}: read this file with pillow_nncodec.decode")


def memory_size(mode: str, size: tuple[int, int]) -> int:
    return MODES[mode].pixel_bytes * size[0] * size[1] * (2 if mode == "1" else 1)  # see `core_image`


class ImageCanvas(Canvas):
    """An image's memory as a blank NumPy array, so that tiles are decoded straight into it.

    NumPy also asks for huge pages, which are cleared by whichever thread first writes to them. Pillow would clear and
    free a large image in small pages and on one thread, which takes as long as a third of the decoding.
    """

    def __init__(self, mode: str, size: tuple[int, int], dtype: np.dtype[Any]) -> None:
        """Samples of a narrower `dtype` than the mode's are decoded into the start of each pixel."""
        storage, (width, height) = MODES[mode], size
        self._mode, self._size, self.box = mode, size, new_tuple(Box, (0, 0, width, height))
        self._pixels = pixels = np.zeros((height, width, storage.pixel_bytes), _BYTE)
        self.samples = pixels if mode in _PLAIN_MODES else pixels.view(dtype)[:, :, storage.bands]

    def fill(self, samples: Samples) -> None:
        if self._mode == "RGB" and samples.shape[2] == 3 and samples.flags.c_contiguous:  # four times NumPy's speed
            decoder = Image._getdecoder("RGB", "raw", "RGB")
            decoder.setimage(self.core_image(), self.box)
            decoder.decode(samples.data.cast("B"))
        else:
            super().fill(samples)

    def core_image(self) -> Any:
        if self._mode == "1":  # Pillow would give its rows four times the room
            return _imaging.map_buffer(self._pixels, self._size, "raw", 0, ("L", 0, 1)).convert("1", Image.Dither.NONE)
        return _imaging.map_buffer(self._pixels, self._size, "raw", 0, (self._mode, 0, 1))

    def showing(self, preview: "ImageCanvas", factor: int) -> "ImageCanvas":
        """Filled with the preview, enlarged a strip at a time. Wide and bilevel modes stay blank."""
        if self._mode != "1" and self._mode not in WIDE_MODES:
            small, whole = (Image.Image()._new(canvas.core_image()) for canvas in (preview, self))
            (width, height), rows = whole.size, max(_STRIP_PIXELS * _STRIPS_PER_JOB // whole.width, 1)
            for top in range(0, height, rows):
                bottom = min(top + rows, height)
                source = 0, top / factor, width / factor, bottom / factor
                whole.paste(small.resize((width, bottom - top), box=source), (0, top))
        return self

    def written(self, box: Box) -> None:
        """Finish the modes in which Pillow's pixel is more than the samples."""
        if self._mode in _PLAIN_MODES:
            return
        if self._mode == "1":
            self._pixels[box.slices] *= 255
        elif self._mode in ("LA", "PA"):
            pixels = self._pixels[box.slices]
            pixels[:, :, 1] = pixels[:, :, 2] = pixels[:, :, 0]
        elif self._mode in WIDE_MODES and self.samples.dtype != WIDE_MODES[self._mode]:
            self._pixels.view(WIDE_MODES[self._mode])[box.slices] = self.window(box)


def read_samples(image: Image.Image, dtype: type[np.number[Any]], threads: int | None) -> Samples:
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
