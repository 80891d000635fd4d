"""Pillow's formats and ours as contestants: on in-memory files, and on one thread."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from PIL import AvifImagePlugin, Image

from pillow_nncodec.measure.fidelity import image_psnr
from pillow_nncodec.measure.trials import Point, trial
from pillow_nncodec.plugin.image_file import NncodecImageFile


@dataclass(frozen=True)
class Codec:
    name: str
    format: str
    options: Mapping[str, Any] = field(default_factory=dict)
    ladder: Sequence[int] = ()  # values of `quality`, about 4 dB apart on a photo

    def using(self, name: str | None = None, **options: Any) -> "Codec":
        return replace(self, name=name or self.name, options={**self.options, **options})

    def encode(self, image: Image.Image) -> bytes:
        file = io.BytesIO()
        image.save(file, self.format, **self.options)
        return file.getvalue()

    def trial(self, image: Image.Image) -> Point:
        return trial(partial(self.encode, image), decode, partial(image_psnr, image))

    def warm_up(self, image: Image.Image) -> None:
        """Load the codec's modules and tables, so that no trial pays for them."""
        decode(self.encode(image.crop((0, 0, 32, 32))))


def decode(data: bytes) -> Image.Image:
    AvifImagePlugin.DEFAULT_MAX_THREADS = 1
    image = Image.open(io.BytesIO(data))
    if isinstance(image, NncodecImageFile):
        image.threads = 1
    image.load()
    return image


HPCA = Codec("HPCA", "HPCA", {"threads": 1}, (0, 7, 15, 28, 65, 87, 96, 100))
CPN = Codec("CPN", "CPN", {"threads": 1}, (0, 10, 25, 40, 55, 70, 85, 99))
JPEG = Codec("JPEG", "JPEG", {}, (3, 7, 15, 35, 70, 88, 95, 100))
WEBP = Codec("WebP", "WEBP", {}, (0, 8, 35, 72, 88, 95, 100))
AVIF = Codec("AVIF", "AVIF", {"max_threads": 1}, (0, 20, 40, 60, 80, 93, 99))
AVIF_PSNR = AVIF.using("AVIF-PSNR", subsampling="4:4:4", advanced={"tune": "psnr"}, speed=6)
PNG = Codec("PNG", "PNG")
LOSSLESS_WEBP = WEBP.using("lossless WebP", lossless=True)
