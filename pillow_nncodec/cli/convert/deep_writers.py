"""Writing 16-bit colour as PNG, and any array as TIFF. Pillow supplies the framing, but has no mode for the pixels."""

import io
import struct
import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, PngImagePlugin, TiffImagePlugin
from PIL.ExifTags import Base

from pillow_nncodec.cli.convert.stills import Array
from pillow_nncodec.picture import Colour

_COLOUR_TYPES = {2: 4, 3: 2, 4: 6}  # by bands
_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_ROW_ABOVE_FILTER = 2
_CHUNK_BYTES = 1 << 20
_TIFF_PHOTOMETRICS = {Colour.RGB: (2, 3), Colour.RGB_ALPHA: (2, 3), Colour.CMYK: (5, 4)}  # and the bands each explains
_TIFF_GREY = (1, 1)
_TIFF_SAMPLE_FORMATS = {"u": 1, "i": 2, "f": 3}
_TIFF_DEFLATE = 8
_TIFF_STRAIGHT_ALPHA = 2


def deep_png(samples: NDArray[np.uint16], keywords: dict[str, Any]) -> bytes:
    height, width, bands = samples.shape
    rows = np.ascontiguousarray(samples, ">u2").view(np.uint8).reshape(height, -1)
    filtered = np.pad(np.diff(rows, axis=0, prepend=np.uint8(0)), ((0, 0), (1, 0)), constant_values=_ROW_ABOVE_FILTER)
    pixels = zlib.compress(filtered.data)
    header = struct.pack(">IIBB3x", width, height, 16, _COLOUR_TYPES[bands])
    # Pillow writes the metadata, for a stand-in image.
    stand_in = PngImagePlugin.getchunks(Image.new("L", (1, 1)), **keywords)
    chunks = [(b"IHDR", header), *((kind, data) for kind, data, _ in stand_in if kind[:1].islower())]
    chunks += [(b"IDAT", pixels[at : at + _CHUNK_BYTES]) for at in range(0, len(pixels), _CHUNK_BYTES)]
    file = io.BytesIO()
    file.write(_SIGNATURE)
    for kind, data in [*chunks, (b"IEND", b"")]:
        PngImagePlugin.putchunk(file, kind, data)
    return file.getvalue()


def deep_tiff(array: Array, orientation: int | None, keywords: dict[str, Any]) -> bytes:
    samples, bands = array.samples, array.bands
    strip = zlib.compress(np.ascontiguousarray(samples, samples.dtype.newbyteorder("<")).data)
    photometric, explained = _TIFF_PHOTOMETRICS.get(array.seen_as, _TIFF_GREY)
    x_dpi, y_dpi = keywords.get("dpi", (None, None))
    values = {
        Base.ImageWidth: samples.shape[1],
        Base.ImageLength: samples.shape[0],
        Base.BitsPerSample: (8 * samples.itemsize,) * bands,
        Base.Compression: _TIFF_DEFLATE,
        Base.PhotometricInterpretation: photometric,
        Base.StripOffsets: (0,),  # Pillow counts it from the end of the tags
        Base.Orientation: orientation,
        Base.SamplesPerPixel: bands,
        Base.RowsPerStrip: samples.shape[0],
        Base.StripByteCounts: (len(strip),),
        Base.XResolution: x_dpi,
        Base.YResolution: y_dpi,
        Base.ExtraSamples: (_TIFF_STRAIGHT_ALPHA * array.seen_as.has_alpha,) * (bands - explained),
        Base.SampleFormat: (_TIFF_SAMPLE_FORMATS[samples.dtype.kind],) * bands,
        Base.InterColorProfile: keywords.get("icc_profile"),
    }
    tags = TiffImagePlugin.ImageFileDirectory_v2()
    tags.update({int(tag): value for tag, value in values.items() if value})
    file = io.BytesIO()
    tags.save(file)
    return file.getvalue() + strip
