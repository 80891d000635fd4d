"""The peers that Pillow does not have as they stand."""

from functools import partial

import imagecodecs
import imagequant
import numpy as np
import oxipng
from PIL import Image

from pillow_nncodec.measure.codecs import AVIF_PSNR, LOSSLESS_WEBP, PNG
from tools.benchmark.cache import Cache
from tools.benchmark.inputs import plain

JPEG_XL_EFFORT = 7  # libjxl's default
FAST_AVIF_PSNR = AVIF_PSNR.using("AVIF-PSNR speed 9", speed=9)

decode_jpeg_xl = partial(imagecodecs.jpegxl_decode, numthreads=1)


def optimised_png(image: Image.Image) -> bytes:
    """oxipng packs the pixels again, so Pillow spends no time on that."""
    return bytes(oxipng.optimize_from_memory(PNG.using(compress_level=0).encode(image), level=2))


def pngquant(image: Image.Image, colours: int) -> bytes:
    # imagequant's own Pillow wrapper copies pixels one at a time in Python, which would flatter us.
    indices, palette = imagequant.quantize_raw_rgba_bytes(
        image.convert("RGBA").tobytes(), *image.size, dithering_level=0.0, max_colors=colours
    )
    quantised = Image.frombytes("P", image.size, indices)
    quantised.putpalette(palette, "RGBA")
    return optimised_png(quantised)


def lossless_jpeg_xl(image: Image.Image, effort: int, cache: Cache) -> bytes:
    grey = image.mode in ("1", "L") and not image.has_transparency_data
    samples = np.asarray(image.convert("L") if grey else plain(image))
    encode = partial(imagecodecs.jpegxl_encode, samples, lossless=True, effort=effort, numthreads=1)
    return cache.recall(lambda: bytes(encode()), "JPEG XL", effort, samples)


def smallest_lossless_size(image: Image.Image, cache: Cache) -> int:
    files = (
        cache.recall(partial(optimised_png, image), "oxipng", image),
        cache.recall(partial(LOSSLESS_WEBP.using(method=6, quality=100).encode, plain(image)), "WebP method 6", image),
        lossless_jpeg_xl(image, 9, cache),
    )
    return min(map(len, files))
