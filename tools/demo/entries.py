"""One picture's files: ours first, and then the usual formats' at settings that suit them."""

import io
from bisect import bisect
from functools import cache
from typing import NamedTuple

import imagecodecs
import numpy as np
from PIL import Image

from pillow_nncodec.measure.codecs import AVIF_PSNR, CPN, HPCA, JPEG, LOSSLESS_WEBP, PNG, WEBP, Codec, decode
from pillow_nncodec.measure.fidelity import image_psnr


class Entry(NamedTuple):
    name: str
    file: bytes
    psnr: float | None = None  # None if it is exact


def photo_entries(image: Image.Image, psnr: float) -> list[Entry]:
    ours = _measured(HPCA.using(psnr=psnr), image)
    peers = AVIF_PSNR.using("AVIF"), WEBP.using(method=6), JPEG.using(subsampling="4:4:4", optimize=True)
    return [ours, *(_no_better(peer, image, ours.psnr) for peer in peers)]


def exact_entries(image: Image.Image) -> list[Entry]:
    ours = CPN.encode(image)
    assert Image.open(io.BytesIO(ours)).tobytes() == image.tobytes()
    peers = [
        Entry("JPEG XL", bytes(imagecodecs.jpegxl_encode(np.asarray(image), lossless=True, effort=9))),
        Entry("WebP", LOSSLESS_WEBP.using(method=6, quality=100).encode(image)),
        Entry("PNG", PNG.using(optimize=True).encode(image)),
    ]
    return [Entry("CPN", ours), *sorted(peers, key=lambda entry: len(entry.file))]


def _no_better(codec: Codec, image: Image.Image, psnr: float) -> Entry:
    """At the highest quality that does not pass `psnr`, so that the step between two qualities favours the peer."""
    at = cache(lambda quality: _measured(codec.using(quality=quality), image))
    return at(bisect(range(101), psnr, lo=1, key=lambda quality: at(quality).psnr) - 1)


def _measured(codec: Codec, image: Image.Image) -> Entry:
    file = codec.encode(image)
    return Entry(codec.name, file, image_psnr(image, decode(file)))
