"""Colour files of more than 8 bits a sample, which Pillow reads as 8-bit without a word."""

import sys
from typing import IO

import numpy as np
from PIL import Image, ImageFile, TiffImagePlugin

from pillow_nncodec.cli.convert.stills import Array, deep_array, is_deep
from pillow_nncodec.picture import Colour

_HEADER_BYTES = 1 << 20
_COLOURS = {"RGB": Colour.RGB, "RGBA": Colour.RGB_ALPHA, "CMYK": Colour.CMYK}
_OTHER_BYTE_ORDER = {"B": "L", "L": "B", "N": "B" if sys.byteorder == "little" else "L"}


def is_read_narrowed(image: ImageFile.ImageFile, file: IO[bytes]) -> bool:
    """Whether the current frame, not yet loaded, has more bits than its mode."""
    if is_deep(image):
        return False
    if isinstance(image, TiffImagePlugin.TiffImageFile):
        return bool(max(image.tag_v2.get(TiffImagePlugin.BITSPERSAMPLE, (1,))) > 8)
    match image.format:
        case "PNG":
            return ";16" in _raw_mode(image)
        case "PPM":
            arguments = image.tile[0].args
            return isinstance(arguments, tuple) and arguments[-1] > 255
        case "SGI":
            return _byte_after(file, b"\x01\xda", 1) == 2
        case "JPEG2000":  # the first component's precision, in the SIZ marker
            return _byte_after(file, b"\xff\x4f\xff\x51", 38) & 0x7F >= 8
        case "AVIF":  # high_bitdepth, in the AV1 configuration
            return bool(_byte_after(file, b"av1C", 2) & 0x40)
    return False


def read_all_bits(image: ImageFile.ImageFile, file: IO[bytes]) -> Array | None:
    """The first frame of a 16-bit PNG or TIFF in full, or None for layouts where that is not possible.

    Pillow keeps each sample's high byte. Told that the byte order is the opposite, it keeps the low one.
    """
    raw_mode = _raw_mode(image)
    if raw_mode == "LA;16B":  # four bytes a pixel, which fit RGBA as they are
        return deep_array(
            np.asarray(_reread(file, "RGBA")).view(">u2").astype(np.uint16), image.info, Colour.GREY_ALPHA
        )
    planar = isinstance(image, TiffImagePlugin.TiffImageFile) and image.tag_v2.get(TiffImagePlugin.PLANAR_CONFIGURATION)
    if image.format not in ("PNG", "TIFF") or raw_mode[:-1] != f"{image.mode};16" or planar == 2:
        return None
    samples = np.asarray(image).astype(np.uint16) << 8
    samples |= np.asarray(_reread(file, raw_mode[:-1] + _OTHER_BYTE_ORDER[raw_mode[-1]]))
    return deep_array(samples, image.info, _COLOURS[image.mode])


def _raw_mode(image: ImageFile.ImageFile) -> str:
    arguments = image.tile[0].args if image.tile else ""
    return str(arguments[0] if isinstance(arguments, tuple) else arguments)


def _reread(file: IO[bytes], raw_mode: str) -> Image.Image:
    image = Image.open(file)
    image.tile = [
        tile._replace(args=(raw_mode, *tile.args[1:]) if isinstance(tile.args, tuple) else raw_mode)
        for tile in image.tile
    ]
    return image


def _byte_after(file: IO[bytes], marker: bytes, distance: int) -> int:
    position = file.tell()
    file.seek(0)
    found = file.read(_HEADER_BYTES).partition(marker)[2][distance : distance + 1]
    file.seek(position)
    return int.from_bytes(found)
