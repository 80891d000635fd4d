"""Small images of every mode, and short ways through `save` and `open`."""

import io
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageCms
from skimage import data

import pillow_nncodec
from pillow_nncodec.container.preview import Preview, build_preview
from pillow_nncodec.container.reader import Reader
from pillow_nncodec.container.writer import build_frame

pillow_nncodec.register()

both_formats = pytest.mark.parametrize("format", ["CPN", "HPCA"])
SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


@cache
def _astronaut():
    return Image.fromarray(data.astronaut())


def photo(width=61, height=47):
    return _astronaut().resize((width, height), Image.Resampling.LANCZOS)


def noise(mode, size=(23, 17), seed=0):
    """Any 8-bit or 16-bit mode, with every byte random."""
    generator = np.random.default_rng(seed)
    image = Image.frombytes(mode, size, generator.bytes(size[0] * size[1] * 4))
    if mode in ("P", "PA"):
        image.putpalette(generator.bytes(768))
    return image


def saved(image, format, **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


def opened(file):
    return Image.open(io.BytesIO(file))


def load(name):
    """Leaves no file open."""
    return opened(Path(name).read_bytes())


def reopened(image, format, **options):
    return opened(saved(image, format, **options))


def rgba(image):
    return np.asarray(image.convert("RGBA"))


def psnr(first, second):
    error = np.mean((np.asarray(first, float) - np.asarray(second, float)) ** 2)
    return 10 * np.log10(255**2 / error) if error else np.inf


def add_preview(file, factor, nested):
    """Whatever `nested` shows."""
    reader = Reader(io.BytesIO(file))
    frame = reader.frame(0)
    head = [build_preview(Preview(factor, nested)), *(each for each in reader.head(frame) if each.name != "preview")]
    tiles = [reader.tile(frame, tile) for tile in range(frame.header.grid.tiles)]
    return b"".join(build_frame(reader.header, frame.header, head, tiles, first=True))
