"""A codec's curve on one image, and its exact files."""

import math
from collections.abc import Callable
from functools import partial

from PIL import Image

from pillow_nncodec.measure.codecs import Codec, decode
from pillow_nncodec.measure.fidelity import image_psnr
from pillow_nncodec.measure.trials import Point, assess
from tools.benchmark.cache import Cache
from tools.benchmark.curves import Span, sweep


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
