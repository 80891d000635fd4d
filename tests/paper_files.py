"""Helpers for the tests of the two paper profiles."""

import io

import numpy as np
from skimage import data

from pillow_nncodec import decode, encode
from pillow_nncodec.container.reader import Reader

PHOTO = np.ascontiguousarray(data.astronaut()[40:296, 100:356])
GREY = np.ascontiguousarray(data.camera()[60:316, 130:386])


def round_trip(samples, format, **options):
    file = encode(samples, format, profile="paper", **options)
    decoded = decode(file)
    assert (decoded.shape, decoded.dtype) == (samples.shape, samples.dtype)
    return file, decoded


def sections_of(file):
    """The sections of the first frame's head and first tile."""
    reader = Reader(io.BytesIO(file))
    return [*reader.head(reader.frame(0)), *reader.tile(reader.frame(0), 0)]
