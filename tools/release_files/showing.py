"""Hashes of what a user gets from a file, beyond its samples."""

import io
import json
from contextlib import suppress

import numpy as np
from PIL import Image, ImageSequence

import pillow_nncodec
from conformance.run import sha256

SHOWN_INFO = ("icc_profile", "exif", "xmp", "comment", "dpi", "duration", "loop", "transparency", "lossless")
RARE_INFO = ("gamma", "chromaticity", "srgb", "cicp", "aspect", "properties", "nodata")  # hashed only where present


def as_pillow_shows(data: bytes) -> str | None:
    """A hash of every frame's mode, size, pixels, palette and metadata, if Pillow has a mode for the file."""
    with suppress(pillow_nncodec.UnsupportedError), Image.open(io.BytesIO(data)) as image:
        frames = []
        for frame in ImageSequence.Iterator(image):
            info = [frame.info.get(key) for key in SHOWN_INFO]
            info += [(key, frame.info[key]) for key in RARE_INFO if key in frame.info]
            pixels = np.asarray(frame, "<f4" if frame.mode == "F" else "<i4").tobytes()
            frames.append([frame.mode, frame.size, pixels, frame.getpalette("RGBA"), info])
        return sha256(json.dumps(frames, default=bytes.hex).encode())
    return None


def as_decode_gives(data: bytes) -> str:
    """A hash of the first array's shape, type and values."""
    array = pillow_nncodec.decode(data)
    array = array.astype(array.dtype.newbyteorder("<"))
    return sha256(f"{array.shape} {array.dtype.str} ".encode() + array.tobytes())
