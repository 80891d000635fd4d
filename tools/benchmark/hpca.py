"""HPCA's main profile on photos and on multi-band arrays."""

from functools import partial
from pathlib import Path

import numpy as np

import pillow_nncodec
from pillow_nncodec.measure.codecs import AVIF_PSNR, HPCA, JPEG, LOSSLESS_WEBP, WEBP, decode
from pillow_nncodec.measure.fidelity import image_psnr, psnr
from pillow_nncodec.measure.trials import Point, assess
from tools.benchmark import bands_peer
from tools.benchmark.cache import Cache
from tools.benchmark.curves import ratio_at_equal_score, sweep
from tools.benchmark.inputs import is_still, load
from tools.benchmark.peers import FAST_AVIF_PSNR
from tools.benchmark.rates import exact_trial, peer_curve, timed_curve
from tools.benchmark.results import Findings, Suite, Target

PSNR_SPAN = (30, 42)
JPEG_SPAN = (38, 46)
BANDS_SPAN = (40, 55)
_BANDS_TARGETS = (39.5, 45, 50, 55.5)
_CUBE_BANDS = 32  # an array of more bands counts as a hyperspectral cube
PHOTOS = ("kodak", "clic")
HPCA_PSNR = HPCA.using(tune="psnr")

_ratio = partial(ratio_at_equal_score, span=PSNR_SPAN)


def default_effort(path: Path, cache: Cache) -> Findings:
    image = load(path, "RGB")
    ours, avif = (timed_curve(codec, image, PSNR_SPAN) for codec in (HPCA_PSNR, AVIF_PSNR))
    others = other_photo_peers(path, cache)
    figures = [
        (Target("HPCA bytes at equal PSNR", AVIF_PSNR.name, 0.87, 0.80), _ratio(ours, avif, "size")),
        (Target("HPCA bytes at equal PSNR", JPEG.name, 0.45, 0.40), _ratio(ours, others[JPEG.name], "size")),
        (Target("HPCA bytes at equal PSNR", WEBP.name), _ratio(ours, others[WEBP.name], "size")),
        (Target("HPCA encode time", AVIF_PSNR.name, 0.25, 0.15), _ratio(ours, avif, "encode_time")),
        (Target("HPCA decode time", AVIF_PSNR.name, 1.0, 0.5), _ratio(ours, avif, "decode_time")),
    ]
    return Findings(figures, {HPCA.name: ours, AVIF_PSNR.name: avif, **others}, image.width * image.height)


def other_photo_peers(path: Path, cache: Cache) -> dict[str, list[Point]]:
    image = load(path, "RGB")
    return {codec.name: peer_curve(codec, image, PSNR_SPAN, cache) for codec in (WEBP, JPEG)}


def least_effort(path: Path, cache: Cache) -> Findings:
    image = load(path, "RGB")
    ours, avif = (timed_curve(codec, image, PSNR_SPAN) for codec in (HPCA_PSNR.using(effort=1), FAST_AVIF_PSNR))
    figures = [
        (Target("HPCA `effort=1` bytes", FAST_AVIF_PSNR.name, 0.95, 0.85), _ratio(ours, avif, "size")),
        (Target("HPCA `effort=1` encode time", FAST_AVIF_PSNR.name, 1.0, 0.5), _ratio(ours, avif, "encode_time")),
    ]
    return Findings(figures, {"HPCA effort 1": ours, FAST_AVIF_PSNR.name: avif}, image.width * image.height)


def most_effort(path: Path, cache: Cache) -> Findings:
    image = load(path, "RGB")
    ours, default = (timed_curve(HPCA_PSNR.using(effort=effort), image, PSNR_SPAN) for effort in (9, 5))
    avif = avif_psnr_sizes(path, cache)
    figures = [
        (Target("HPCA `effort=9` bytes", AVIF_PSNR.name, 0.82, 0.75), _ratio(ours, avif, "size")),
        (Target("HPCA `effort=9` encode time", "the default effort", 30), _ratio(ours, default, "encode_time")),
    ]
    return Findings(figures, {"HPCA effort 9": ours, AVIF_PSNR.name: avif}, image.width * image.height)


def avif_psnr_sizes(path: Path, cache: Cache) -> list[Point]:
    return peer_curve(AVIF_PSNR, load(path, "RGB"), PSNR_SPAN, cache)


def former_jpeg(path: Path, cache: Cache) -> Findings:
    image = decode(JPEG.using(quality=75).encode(load(path, "RGB")))
    ours = sweep(
        lambda quality: assess(HPCA_PSNR.using(quality=quality).encode(image), decode, partial(image_psnr, image)),
        HPCA.ladder,
        JPEG_SPAN,
    )
    avif = peer_curve(AVIF_PSNR, image, JPEG_SPAN, cache)
    target = Target("HPCA bytes at equal PSNR, from a JPEG of quality 75", AVIF_PSNR.name)
    return Findings([(target, ratio_at_equal_score(ours, avif, "size", JPEG_SPAN))])


def lossless(path: Path, cache: Cache) -> Findings:
    ours = exact_trial(HPCA.using(lossless=True), load(path, "RGB"))
    target = Target("HPCA `lossless=True` bytes", LOSSLESS_WEBP.name, 1.00, 0.88)
    return Findings([(target, ours.size / lossless_webp_size(path, cache))])


def lossless_webp_size(path: Path, cache: Cache) -> int:
    image = load(path, "RGB")
    return len(cache.recall(partial(LOSSLESS_WEBP.encode, image), LOSSLESS_WEBP.name, image))


def bands(path: Path, cache: Cache) -> Findings:
    array = np.atleast_3d(np.load(path))
    files = (pillow_nncodec.encode(array, "hpca", psnr=target, threads=1) for target in _BANDS_TARGETS)
    ours = [assess(data, partial(pillow_nncodec.decode, threads=1), partial(psnr, array)) for data in files]
    peer, name = bands_peer_sizes(path, cache), "PCA + JPEG 2000"
    ratio = ratio_at_equal_score(ours, peer, "size", BANDS_SPAN)
    figures = [(Target("HPCA bytes at equal PSNR, arrays", name, 0.90, 0.65), ratio)]
    if array.shape[2] > _CUBE_BANDS:
        figures.append((Target("HPCA bytes at equal PSNR, hyperspectral cubes", name, 0.80, 0.65), ratio))
    return Findings(figures, {HPCA.name: ours, name: peer}, array.shape[0] * array.shape[1])


def bands_peer_sizes(path: Path, cache: Cache) -> list[Point]:
    array = np.atleast_3d(np.load(path))
    files = (
        cache.recall(partial(bands_peer.encode, array, target), "bands", target, array) for target in _BANDS_TARGETS
    )
    return [assess(data, partial(bands_peer.decode, dtype=array.dtype), partial(psnr, array)) for data in files]


SUITES = {
    "hpca": Suite(PHOTOS, is_still, default_effort, other_photo_peers),
    "hpca-effort1": Suite(PHOTOS, is_still, least_effort),
    "hpca-effort9": Suite(PHOTOS, is_still, most_effort, avif_psnr_sizes),
    "hpca-former-jpeg": Suite(("kodak",), is_still, former_jpeg),
    "hpca-lossless": Suite(PHOTOS, is_still, lossless, lossless_webp_size),
    "hpca-bands": Suite(("bands",), lambda path: path.suffix.lower() == ".npy", bands, bands_peer_sizes),
}
