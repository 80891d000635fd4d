"""One format's entry: its best file within a budget of bytes, and its curve."""

import math
from functools import partial
from typing import NamedTuple

from PIL import Image

from pillow_nncodec.measure.codecs import Codec, decode
from pillow_nncodec.measure.fidelity import image_psnr
from pillow_nncodec.measure.trials import Point, trial

_CLOSE_ENOUGH = 0.98  # of the budget
_CURVE_REACH = 2.5  # a curve runs from this many times smaller than the budget to as many times larger


class Round(NamedTuple):
    codec: Codec  # with no ladder, it is tried once as it is
    image: Image.Image
    boxes: list[tuple[int, int, int, int]]  # to crop
    budget: int
    with_curve: bool
    known_fit: int | None = None  # a quality that fills the budget


class Entry(NamedTuple):
    name: str
    quality: int | None
    point: Point
    crops: list[Image.Image]
    curve: list[Point]


def play(round: Round) -> Entry:
    round.codec.warm_up(round.image)
    if not round.codec.ladder:
        return _attempt(round, None)
    tried = {} if round.known_fit is None else {round.known_fit: _attempt(round, round.known_fit)}

    def size_at(quality: int) -> int:
        if quality not in tried:
            tried[quality] = _attempt(round, quality)
        return tried[quality].point.size

    reach = _CURVE_REACH if round.with_curve else 1
    ladder = sorted({0, *round.codec.ladder, 100})
    low = high = len(ladder) // 2
    while size_at(ladder[low]) > round.budget / reach and low > 0:
        low -= 1
    while size_at(ladder[high]) < round.budget * reach and high < len(ladder) - 1:
        high += 1
    fits = max((quality for quality in tried if size_at(quality) <= round.budget), default=min(tried))
    above = min((quality for quality in tried if quality > fits), default=fits)
    while above - fits > 1 and size_at(fits) < _CLOSE_ENOUGH * round.budget:
        share = math.log(round.budget / size_at(fits)) / math.log(size_at(above) / size_at(fits))
        guess = min(above - 1, fits + max(1, int(0.5 + share * (above - fits))))
        fits, above = (guess, above) if size_at(guess) <= round.budget else (fits, guess)
    return tried[fits]._replace(curve=[entry.point for entry in tried.values()])


def _attempt(round: Round, quality: int | None) -> Entry:
    codec = round.codec if quality is None else round.codec.using(quality=quality)
    crops: list[Image.Image] = []

    def score(decoded: Image.Image) -> float:
        crops.extend(decoded.crop(box).convert("RGBA") for box in round.boxes)
        return image_psnr(round.image, decoded)

    return Entry(codec.name, quality, trial(partial(codec.encode, round.image), decode, score), crops, [])
