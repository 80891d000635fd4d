"""A TIFF page's samples: by tifffile, and by imagecodecs where tifffile would misread or refuse them."""

import math
import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL.ExifTags import Base

from pillow_nncodec.cli.convert.formats.tiff_layouts import GREY, YCBCR
from pillow_nncodec.cli.convert.settings import extra
from pillow_nncodec.cli.convert.source import Source
from pillow_nncodec.foreign.privacy import GDAL_NODATA
from pillow_nncodec.foreign.tiff_tags import parse_nodata
from pillow_nncodec.limits import MAX_PIXELS

JPEG, _LERC = (6, 7, 33007, 34892), 34887  # compressions
_PLAIN_COMPRESSIONS = (1, 2, 3, 4, 5, 8, 32773, 32946, 34925, 50000)  # the others state a size of their own
_JFIF = {Base.YCbCrCoefficients: (0.299, 0.587, 0.114), Base.ReferenceBlackWhite: (0, 255, 128, 255, 128, 255)}


def decoded(page: Any, source: Source, count: int = 1) -> NDArray[Any]:
    """As (depth, height, width, bands). `count` such pages must be affordable."""
    if page.dtype is None or not page.size:
        raise ValueError("this TIFF's type of sample cannot be read, or the picture is empty")
    _admit(page, source, count)
    if (nodata := parse_nodata(str(page.tags.valueof(GDAL_NODATA)).encode(), page.dtype)) is not None:
        page.nodata = nodata  # for tiles that are left out; tifffile takes 0 for the usual extreme values
    try:
        if page.compression not in JPEG and is_converted(page):
            return _in_rgb(page, source)[None]
        samples = _from_lerc(page, source.data) if page.compression == _LERC else _from_tifffile(page, source.threads)
    except NotImplementedError as error:
        raise ValueError(f"this kind of TIFF is not read: {error}") from None
    except (RuntimeError, IndexError, zlib.error):
        raise ValueError("the image data is damaged") from None
    except (ValueError, ImportError):
        extra("imagecodecs", "this TIFF")
        raise
    return np.asarray(np.moveaxis(samples, 0, -1).reshape(*samples.shape[1:4], -1))


def is_converted(page: Any) -> bool:
    """Whether YCbCr is decoded to RGB. Only the kind that Pillow's mode has can stay as it is."""
    if page.photometric != YCBCR:
        return False
    if page.compression in JPEG:
        return bool(page.planarconfig != 2)
    if page.dtype != np.uint8 or page.samplesperpixel != 3 or len(page.treeindex) > 1:
        return False
    fractions = ((np.ravel(page.tags.valueof(tag, ())), usual) for tag, usual in _JFIF.items())
    return page.is_subsampled or any(
        len(own) == 2 * len(usual) and not np.allclose(own[::2], own[1::2] * np.array(usual), rtol=0.001)
        for own, usual in fractions
    )


def _admit(page: Any, source: Source, count: int) -> None:
    pixels = page.size // page.samplesperpixel
    tiles = math.prod(page.chunks) * math.prod(page.chunked) // page.samplesperpixel
    if page.compression not in _PLAIN_COMPRESSIONS and source.size < 1 << 16:
        for start in set(page.dataoffsets):
            try:
                tiles = max(tiles, math.prod(source.opened(source.data[start:]).size))
            except (OSError, ValueError):  # only decoding would tell its size, so a tiny file gets no credit
                tiles = max(tiles, MAX_PIXELS * (source.size < 1024 and start > 0))
    source.guard.admit(count * max(pixels, tiles if page.is_tiled or tiles > 2 * pixels else 0), page.nbytes // pixels)


def _from_tifffile(page: Any, threads: int | None) -> Any:
    photometric = page.photometric
    if page.compression in JPEG and page.planarconfig == 2:  # it would ask each grey plane for colours
        page.photometric = GREY
    samples = page.asarray(squeeze=False, maxworkers=threads)
    page.photometric = photometric
    return samples


def _in_rgb(page: Any, source: Source) -> NDArray[np.uint8]:
    """libtiff passes over damage. It also flips the picture as its orientation says, but that tag is kept."""
    inflate = extra("tifffile", "TIFF").TIFF.DECOMPRESSORS[page.compression]
    segments = zip(page.dataoffsets, page.databytecounts, strict=True)
    needed = page.size / 3 * (1 + 2 / math.prod(page.subsampling or (2, 2)))
    if sum(len(inflate(source.data[at : at + count])) for at, count in segments) < needed:
        raise ValueError("image file is truncated")
    source.log.loss("colours were converted from YCbCr")
    rgb = extra("imagecodecs", "this TIFF").tiff_decode(source.data, index=page.index, asrgb=True)[:, :, :3]
    flips = {2: (1,), 3: (0, 1), 4: (0,), 6: (1,), 7: (0, 1), 8: (0,)}
    return np.asarray(np.flip(rgb, flips.get(page.tags.valueof(Base.Orientation), ())))


def _from_lerc(page: Any, data: bytes) -> NDArray[Any]:
    """LERC holds NaN, or a plain alpha band, as a mask. With a mask for each band, it also holds the bands apart."""
    samples = np.full(page.shaped, page.nodata, page.dtype)
    for number, (start, count) in enumerate(zip(page.dataoffsets, page.databytecounts, strict=True)):
        if not count:
            continue
        values, valid = extra("imagecodecs", "LERC").lerc_decode(data[start : start + count], masks=True)
        values = values.view(page.dtype.newbyteorder(page.parent.byteorder))
        _, (plane, depth, top, left, _), (_, height, width, bands) = page.decode(None, number)
        if valid is not None and valid.size == values.size:
            values, valid = (np.moveaxis(each.reshape(-1, height, width), 0, -1) for each in (values, valid))
        else:
            values = values.reshape(height, width, -1)
            valid = np.ones((height, width, 1), bool) if valid is None else valid.reshape(height, width, 1)
        if values.shape[2] < bands:
            values = np.dstack([values, 255 * valid])
        elif page.dtype.kind == "f":
            values = np.where(valid, values, np.nan)
        part = samples[plane, depth, top : top + height, left : left + width]
        part[...] = values[: part.shape[0], : part.shape[1]]
    return samples
