"""HPCA's default tune on photos, by three scores of how they look."""

import math
import shutil
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PIL import Image

from pillow_nncodec.measure.codecs import AVIF, HPCA, JPEG, decode
from pillow_nncodec.measure.trials import assess
from tools.benchmark.cache import Cache
from tools.benchmark.curves import Span, ratio_at_equal_score, sweep
from tools.benchmark.hpca import PHOTOS
from tools.benchmark.inputs import is_still, load
from tools.benchmark.perceptual import BUTTERAUGLI, butteraugli, ssimulacra2
from tools.benchmark.rates import peer_curve
from tools.benchmark.results import Findings, Suite, Target
from tools.faint_detail import faint_detail

SSIMULACRA2_SPAN = (55, 85)
_FAINT_SPAN = (0.25, 0.75)
_BUTTERAUGLI_SPAN = (-math.log(1.6), -math.log(0.6))  # about the same files as SSIMULACRA2's

Score = Callable[[Image.Image], float]


def _scores(image: Image.Image, cache: Cache) -> list[tuple[str, Score, Span, float, float]]:
    """Each with its must and its aim."""
    scores: list[tuple[str, Score, Span, float, float]] = [
        ("SSIMULACRA2", partial(ssimulacra2, image, cache), SSIMULACRA2_SPAN, 0.80, 0.70),
        ("faint detail", partial(faint_detail, image), _FAINT_SPAN, 0.90, 0.80),
    ]
    if shutil.which(BUTTERAUGLI):
        scores.append(("Butteraugli", partial(butteraugli, image, cache), _BUTTERAUGLI_SPAN, 0.76, 0.65))
    else:
        print(f"Butteraugli is left out, as {BUTTERAUGLI} is not installed", file=sys.stderr)
    return scores


def visual(path: Path, cache: Cache) -> Findings:
    image = load(path, "RGB")
    findings, files = Findings(pixels=image.width * image.height), dict[int, bytes]()

    def file_at(quality: int) -> bytes:
        return files.get(quality) or files.setdefault(quality, HPCA.using(quality=quality).encode(image))

    for name, score, span, must, aim in _scores(image, cache):
        ours = sweep(lambda quality: assess(file_at(quality), decode, score), HPCA.ladder, span)  # noqa: B023
        avif = peer_curve(AVIF, image, span, cache, score)
        target = Target(f"HPCA bytes at equal {name}", "default AVIF", must, aim)
        findings.figures.append((target, ratio_at_equal_score(ours, avif, "size", span)))
        findings.curves = findings.curves or {HPCA.name: ours, AVIF.name: avif}
    for quality in (50, 80):
        jpeg = JPEG.using(quality=quality).encode(image)
        theirs, kept = (faint_detail(image, decode(file)) for file in (jpeg, file_at(quality)))
        target = Target(f"JPEG's faint detail at `quality={quality}`", "HPCA's", 1.0)
        findings.figures.append((target, theirs / kept))
    findings.figures.append((Target("HPCA bytes at `quality=80`", "JPEG's"), len(file_at(80)) / len(jpeg)))
    return findings


def prepare(path: Path, cache: Cache) -> None:
    image = load(path, "RGB")
    for _, score, span, _, _ in _scores(image, cache):
        peer_curve(AVIF, image, span, cache, score)


SUITES = {"hpca-visual": Suite(PHOTOS, is_still, visual, prepare)}
