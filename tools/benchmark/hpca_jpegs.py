"""HPCA beside JPEG, which is much quicker, and JPEG XL, which is judged by the score that it is tuned for."""

import math
from functools import partial
from pathlib import Path

import imagecodecs
import numpy as np
from PIL import Image

from pillow_nncodec.measure.codecs import HPCA, JPEG, decode
from pillow_nncodec.measure.trials import Point, assess
from tools.benchmark.cache import Cache
from tools.benchmark.curves import ratio_at_equal_score, sweep
from tools.benchmark.hpca import HPCA_PSNR, PHOTOS, PSNR_SPAN
from tools.benchmark.hpca_visual import SSIMULACRA2_SPAN
from tools.benchmark.inputs import is_still, load
from tools.benchmark.peers import JPEG_XL_EFFORT, decode_jpeg_xl, lossless_jpeg_xl
from tools.benchmark.perceptual import ssimulacra2
from tools.benchmark.rates import timed_curve
from tools.benchmark.results import Findings, Suite, Target

_LADDER = (5, 20, 45, 70, 85, 93, 97)  # of JPEG XL's quality


def jpeg(path: Path, cache: Cache) -> Findings:
    image = load(path, "RGB")
    ours, theirs = (timed_curve(codec, image, PSNR_SPAN) for codec in (HPCA_PSNR, JPEG))
    ratio = partial(ratio_at_equal_score, ours, theirs, span=PSNR_SPAN)
    return Findings([(Target(f"HPCA {work} time", JPEG.name), ratio(f"{work}_time")) for work in ("encode", "decode")])


def jpeg_xl(path: Path, cache: Cache) -> Findings:
    image = load(path, "RGB")
    score, samples = partial(ssimulacra2, image, cache), np.asarray(image)

    def our_point(quality: int) -> Point:
        return assess(HPCA.using(quality=quality).encode(image), decode, score)

    def their_point(quality: int) -> Point:
        encode = partial(imagecodecs.jpegxl_encode, samples, level=quality, effort=JPEG_XL_EFFORT, numthreads=1)
        file = cache.recall(lambda: bytes(encode()), "lossy JPEG XL", JPEG_XL_EFFORT, quality, samples)
        return Point(len(file), score(Image.fromarray(decode_jpeg_xl(file))), math.nan, math.nan)

    curves = sweep(our_point, HPCA.ladder, SSIMULACRA2_SPAN), sweep(their_point, _LADDER, SSIMULACRA2_SPAN)
    lossy = ratio_at_equal_score(*curves, "size", SSIMULACRA2_SPAN)
    exact = len(HPCA.using(lossless=True).encode(image)) / len(lossless_jpeg_xl(image, JPEG_XL_EFFORT, cache))
    peer = f"JPEG XL effort {JPEG_XL_EFFORT}"
    return Findings(
        [(Target("HPCA bytes at equal SSIMULACRA2", peer), lossy), (Target("HPCA `lossless=True` bytes", peer), exact)]
    )


SUITES = {"hpca-jpeg": Suite(PHOTOS, is_still, jpeg), "hpca-jpeg-xl": Suite(PHOTOS, is_still, jpeg_xl)}
