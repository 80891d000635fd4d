"""HPCA's top effort against the published curve of VVC's reference encoder, on the 24 Kodak photos."""

import math
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from statistics import fmean

from pillow_nncodec.measure.codecs import decode
from pillow_nncodec.measure.fidelity import image_psnr
from pillow_nncodec.measure.trials import Point, assess
from tools.benchmark.cache import Cache
from tools.benchmark.curves import ratio_at_equal_score
from tools.benchmark.hpca import HPCA_PSNR, PSNR_SPAN
from tools.benchmark.inputs import is_still, load
from tools.benchmark.results import Findings, Suite, Target

# Mean bits per pixel and mean PSNR at each setting, from CompressAI's results for VTM.
_PUBLISHED = ((0.1125, 28.493), (0.2458, 31.2), (0.4905, 34.262), (0.8748, 37.42), (1.4308, 40.424), (2.3246, 43.506))
_PHOTOS, _PIXELS = 24, 768 * 512
_QUALITIES = (15, 40, 78, 93)  # their means cover the span
_CODEC = HPCA_PSNR.using("HPCA effort 9", effort=9)


def is_kodak(path: Path) -> bool:
    return path.parent.name == "kodak" and is_still(path)


def curve(path: Path, cache: Cache) -> Findings:
    image = load(path, "RGB")
    files = (_CODEC.using(quality=quality).encode(image) for quality in _QUALITIES)
    points = [assess(file, decode, partial(image_psnr, image)) for file in files]
    return Findings(curves={_CODEC.name: points}, pixels=image.width * image.height)


def compare(photos: Sequence[Findings]) -> Findings:
    """The published means say nothing about a part of the set."""
    if [photo.pixels for photo in photos] != [_PIXELS] * _PHOTOS:
        return Findings()
    ours = [
        Point(round(fmean(point.size for point in points)), fmean(point.score for point in points), math.nan, math.nan)
        for points in zip(*(photo.curves[_CODEC.name] for photo in photos), strict=True)
    ]
    vvc = [Point(round(rate * _PIXELS / 8), psnr, math.nan, math.nan) for rate, psnr in _PUBLISHED]
    target = Target("HPCA `effort=9` bytes, mean curve", "VVC", 0.96, 0.90)
    return Findings([(target, ratio_at_equal_score(ours, vvc, "size", PSNR_SPAN))])


SUITES = {"hpca-vvc": Suite(("kodak",), is_kodak, curve, pool=compare)}
