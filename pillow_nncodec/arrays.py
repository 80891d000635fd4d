"""NumPy arrays to bytes and back."""

import io
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pillow_nncodec.container.reader import Reader
from pillow_nncodec.options import OPTION_NAMES, parse_options
from pillow_nncodec.picture import Box, Colour, Picture

_COLOURS = {2: Colour.GREY_ALPHA, 3: Colour.RGB, 4: Colour.RGB_ALPHA}


def encode(array: ArrayLike, format: str, **options: Any) -> bytes:
    """Encode an (H, W) or (H, W, bands) array as "cpn" or "hpca"."""
    from pillow_nncodec.codec.encoding import Page, encode_pages

    if unknown := sorted(options.keys() - OPTION_NAMES):
        raise ValueError(f"unknown option {unknown[0]}")
    samples = np.asarray(array)
    if samples.ndim == 2:
        picture = Picture(samples[:, :, None], Colour.GREY)
    else:
        colour = _COLOURS.get(samples.shape[2], Colour.BANDS) if samples.dtype == np.uint8 else Colour.BANDS
        picture = Picture(samples, colour, keep_hidden=True)
    return encode_pages([Page(picture)], format.upper(), parse_options(format.upper(), options))


def decode(
    data: bytes, *, box: tuple[int, int, int, int] | None = None, frame: int = 0, threads: int | None = None
) -> NDArray[Any]:
    """Decode one frame, or the (left, top, right, bottom) box of it."""
    from pillow_nncodec.codec.decoding import decode_frame

    reader = Reader(io.BytesIO(data))
    samples = decode_frame(reader, frame, Box(*box) if box else None, threads)
    return samples[:, :, 0] if reader.frame(frame).header.colour.bands == 1 else samples
