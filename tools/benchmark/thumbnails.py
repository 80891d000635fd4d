"""`thumbnail()` of camera photos, beside the same from a JPEG."""

import io
import statistics
import time
from pathlib import Path

from PIL import Image

from pillow_nncodec.codec.preview_encoding import LARGE_PIXELS
from pillow_nncodec.measure.codecs import HPCA, JPEG
from pillow_nncodec.measure.fidelity import image_psnr
from tools.benchmark.cache import Cache
from tools.benchmark.inputs import is_still, load
from tools.benchmark.results import Findings, Suite, Target

_SIDES = 256, 512
_RUNS = 9  # each checks the preview against another tile, so the median counts


def is_large(path: Path) -> bool:
    if not is_still(path):
        return False
    with Image.open(path) as image:
        return image.width * image.height >= LARGE_PIXELS


def thumbnail(data: bytes, side: int) -> Image.Image:
    (image := Image.open(io.BytesIO(data))).thumbnail((side, side))
    return image


def _seconds(data: bytes, side: int) -> float:
    start = time.process_time()
    thumbnail(data, side).load()
    return time.process_time() - start


def thumbnails(path: Path, cache: Cache) -> Findings:
    photo, findings = load(path, "RGB"), Findings()
    jpeg, true = JPEG.encode(photo), photo.copy()
    true.thumbnail((_SIDES[-1], _SIDES[-1]))
    for name, codec in (("default", HPCA), ("exact", HPCA.using(lossless=True))):
        data, work = codec.encode(photo), f"HPCA {name}"
        for side in _SIDES:
            runs = [(_seconds(data, side), _seconds(jpeg, side)) for _ in range(_RUNS)]
            ours, peers = map(statistics.median, zip(*runs, strict=True))
            findings.figures.append((Target(f"{work}, `thumbnail()` to {side}, time", "JPEG", 1, 0.3, 1), ours / peers))
        without = codec.using(preview=False).encode(photo)
        findings.figures += [
            (Target(f"{work}, bytes", "`preview=False`", 1.05, worst=1.05), len(data) / len(without)),
            (Target(f"{work}, thumbnail of {_SIDES[-1]}, dB", ""), image_psnr(true, thumbnail(data, _SIDES[-1]))),
        ]
    return findings


SUITES = {"thumbnails": Suite(("large",), is_large, thumbnails)}
