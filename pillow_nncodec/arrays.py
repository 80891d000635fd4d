"""NumPy arrays to bytes and back."""

import io
import operator
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from typing import IO, TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pillow_nncodec.codec.cursor import Cursor
from pillow_nncodec.options import OPTION_NAMES, checked, parse_options
from pillow_nncodec.picture import BASIC_TYPES, Box, Colour, Picture
from pillow_nncodec.signatures import SIGNATURES

if TYPE_CHECKING:
    from typing_extensions import Buffer

    from pillow_nncodec.codec.pages import Page

Source: TypeAlias = "Buffer | str | os.PathLike[str] | IO[bytes]"

_COLOURS = {2: Colour.GREY_ALPHA, 3: Colour.RGB, 4: Colour.RGB_ALPHA}
_MISREAD_MODES = ("P", "PA", "CMYK", "YCbCr", "HSV", "LAB", "La", "RGBa", "RGBX")
_METADATA_NAMES = frozenset(("icc_profile", "exif", "xmp", "dpi", "comment", "loop", "duration"))
_FRAME_NAMES = frozenset(("save_all", "append_images"))


def encode(array: ArrayLike, format: str, **options: Any) -> bytes:
    """Encode an (H, W) or (H, W, bands) array as "cpn" or "hpca", with the options of `Image.save`."""
    from pillow_nncodec.codec.encoding import encode_pages

    if not isinstance(format, str) or format.upper() not in SIGNATURES:
        raise ValueError(f"format must be 'cpn' or 'hpca', not {format!r}")
    if unknown := sorted(options.keys() - OPTION_NAMES - _METADATA_NAMES - _FRAME_NAMES):
        raise ValueError(f"unknown option {unknown[0]}")
    further = options.get("append_images")
    if further is not None and options.get("save_all") is False:
        raise ValueError("save_all=False and append_images contradict each other")
    pictures = [picture_of(array)] if further is None else map(_own_picture_of, chain([array], further))
    pages = (_page(picture, number, options) for number, picture in enumerate(pictures))
    return encode_pages(pages, format.upper(), parse_options(format.upper(), options))


def picture_of(array: ArrayLike) -> Picture:
    """Two to four bands of uint8 are marked LA, RGB or RGBA, so that Pillow opens the file."""
    if np.ma.is_masked(array):
        raise ValueError("a mask cannot be stored: fill the masked samples, or add the mask as a band")
    if (mode := getattr(array, "mode", None)) in _MISREAD_MODES:
        raise ValueError(f"an array cannot tell the colours of a mode {mode} image: use the image's save method")
    samples = np.asarray(array)
    if samples.ndim not in (2, 3):
        raise ValueError(
            f"the array must have the shape (height, width) or (height, width, bands), not {samples.shape}"
        )
    if samples.dtype == bool and samples.ndim == 2:
        return Picture(samples[:, :, None].astype(np.uint8), Colour.BILEVEL)
    samples = samples.astype(sample_type(samples.dtype), copy=False)
    if samples.ndim == 2:
        return Picture(samples[:, :, None], Colour.GREY)
    colour = _COLOURS.get(samples.shape[2], Colour.BANDS) if samples.dtype == np.uint8 else Colour.BANDS
    return Picture(samples, colour, keep_hidden=True)


def _own_picture_of(array: ArrayLike) -> Picture:
    """Neighbouring frames are held together, and a generator may fill one buffer again and again."""
    picture = picture_of(array)
    return replace(picture, samples=picture.samples.copy())


def sample_type(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """The same type in native byte order, or a ValueError that says what to do."""
    if dtype.kind in "iu" and dtype.newbyteorder("=") in BASIC_TYPES:
        return dtype.newbyteorder("=")
    advice = "scale and round it" if dtype.kind == "f" else "check that its values fit"
    raise ValueError(f"cannot store {dtype.name} data: {advice}, then convert it to uint8, uint16 or int16")


def _page(picture: Picture, number: int, options: Mapping[str, Any]) -> "Page":
    from pillow_nncodec.codec.pages import Page

    if not options.keys() & _METADATA_NAMES:
        return Page(picture)
    from PIL import Image

    from pillow_nncodec.container.metadata import build_metadata
    from pillow_nncodec.plugin.keywords import choose_duration, choose_metadata

    metadata = choose_metadata(Image.Image(), picture.colour, options)
    return Page(picture, build_metadata(metadata), choose_duration(options.get("duration"), number))


def decode(
    data: Source,
    *,
    box: Sequence[int] | None = None,
    frame: int = 0,
    threads: int | None = None,
    max_memory: float | None = None,
) -> NDArray[Any]:
    """Decode one frame, or the (left, top, right, bottom) box of it, from bytes, a path or a binary file.

    A palette file gives its indices, and a bilevel one booleans, as `numpy.asarray` does for the Pillow image.
    A result of more than `max_memory` bytes raises `LimitError`. The default limit grows with the file's size.
    """
    threads = None if threads is None else checked("threads", threads)
    max_memory = None if max_memory is None else checked("max_memory", max_memory)
    frame = checked("frame", frame)
    with _opened(data) as file:
        cursor = Cursor(file, threads, max_memory)
        header = cursor.reader.frame(frame).header
        samples = cursor.decode(frame, None if box is None else _checked_box(box, header.size))
    if header.colour == Colour.BILEVEL:
        samples = samples.view(bool)
    return samples[:, :, 0] if header.colour.bands == 1 else samples


@contextmanager
def _opened(data: Any) -> Iterator[IO[bytes]]:
    if isinstance(data, str | os.PathLike):
        with open(data, "rb") as file, _opened(file) as seekable:
            yield seekable
    elif isinstance(data, io.TextIOBase):
        raise TypeError("the file must be opened in binary mode")
    elif not hasattr(data, "read"):
        # BytesIO shares a bytes object's memory, and copies any other buffer.
        yield io.BytesIO(data if isinstance(data, bytes) else memoryview(data).tobytes())
    elif hasattr(data, "seek") and (not hasattr(data, "seekable") or data.seekable()):
        yield data
    else:
        yield io.BytesIO(data.read())


def _checked_box(box: Sequence[int], size: tuple[int, int]) -> Box:
    width, height = size
    try:
        left, top, right, bottom = map(operator.index, box)
    except (TypeError, ValueError):
        raise ValueError(f"box must be four integers (left, top, right, bottom), not {box!r}") from None
    if not (0 <= left < right <= width and 0 <= top < bottom <= height):
        raise ValueError(f"box {(left, top, right, bottom)} is empty or not inside the {width}x{height} image")
    return Box(left, top, right, bottom)
