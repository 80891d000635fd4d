"""A codec's curve on one image, and its exact files."""

import io
import math
from collections.abc import Callable
from functools import partial

from PIL import Image
from ssimulacra2 import compute_ssimulacra2

from pillow_nncodec.measure.codecs import Codec, decode
from pillow_nncodec.measure.curves import Span, sweep
from pillow_nncodec.measure.fidelity import image_psnr
from pillow_nncodec.measure.trials import Point, assess
from tools.benchmark.cache import Cache

_BITMAP = Codec("BMP", "BMP")


def timed_curve(codec: Codec, image: Image.Image, span: Span) -> list[Point]:
    codec.warm_up(image)
    return sweep(lambda quality: codec.using(quality=quality).trial(image), codec.ladder, span)


def peer_curve(
    codec: Codec, image: Image.Image, span: Span, cache: Cache, score: Callable[[Image.Image], float] | None = None
) -> list[Point]:
    """Without encode times, so that the files can come from the cache."""

    def measure(quality: int) -> Point:
        tuned = codec.using(quality=quality)
        data = cache.recall(partial(tuned.encode, image), tuned.format, tuned.options, image)
        return assess(data, decode, score or partial(image_psnr, image))

    return sweep(measure, codec.ladder, span)


def exact_trial(codec: Codec, image: Image.Image) -> Point:
    codec.warm_up(image)
    point = codec.trial(image)
    if point.score != math.inf:
        raise ValueError(f"{codec.name} did not give the image back exactly")
    return point


def ssimulacra2(original: Image.Image, cache: Cache, decoded: Image.Image) -> float:
    def compute() -> bytes:
        files = (io.BytesIO(_BITMAP.encode(image)) for image in (original, decoded))
        return str(float(compute_ssimulacra2(*files))).encode()

    return float(cache.recall(compute, "SSIMULACRA2", original, decoded.tobytes()))
