"""CPN's main profile: exact on graphics, icons and GIFs, and lossy on pictures of many colours."""

import math
from functools import partial
from pathlib import Path

from PIL import Image, ImageSequence

from pillow_nncodec.measure.codecs import CPN, LOSSLESS_WEBP, PNG, decode
from pillow_nncodec.measure.fidelity import image_psnr
from pillow_nncodec.measure.trials import Point, timed, trial
from tools.benchmark import peers
from tools.benchmark.cache import Cache
from tools.benchmark.curves import ratio_at_equal_score
from tools.benchmark.inputs import has_few_colours, is_still, is_transparent, load, needs_quantising, plain
from tools.benchmark.rates import exact_trial, timed_curve
from tools.benchmark.results import Findings, Suite, Target

_PNGQUANT_COLOURS = (16, 64, 256)
_ICON_SIDES = (16, 32, 48, 64)


def exact(path: Path, cache: Cache) -> Findings:
    image = load(path)
    ours, webp, png = (exact_trial(codec, image) for codec in (CPN, LOSSLESS_WEBP, PNG))
    optimised = peers.optimised_png(image)
    _, optimised_time = timed(partial(decode, optimised))
    smallest = Target("CPN exact, bytes", "smallest of oxipng, WebP and JPEG XL", 0.622, 0.50, worst=1)
    return Findings(
        [
            (smallest, ours.size / smallest_peer_size(path, cache)),
            (Target("CPN exact, bytes", "oxipng"), ours.size / len(optimised)),
            (Target("CPN exact, encode time", LOSSLESS_WEBP.name, 0.50, 0.20), ours.encode_time / webp.encode_time),
            (Target("CPN exact, decode time", PNG.name, 4, 2), ours.decode_time / png.decode_time),
            (Target("CPN exact, decode time", "oxipng", 2.5, 1, worst=8), ours.decode_time / optimised_time),
        ]
    )


def smallest_peer_size(path: Path, cache: Cache) -> int:
    return peers.smallest_lossless_size(load(path), cache)


def lossy(path: Path, cache: Cache) -> Findings:
    image = plain(load(path))
    peer = pngquant_curve(path, cache)
    span = (peer[0].score, peer[-1].score)
    ours = timed_curve(CPN.using(tune="psnr"), image, span)
    ratio = partial(ratio_at_equal_score, ours, peer, span=span)
    figures = [
        (Target("CPN lossy, bytes at equal PSNR", "pngquant", 0.50, 0.40), ratio("size")),
        (Target("CPN lossy, encode time", "pngquant", 0.34, 0.20), ratio("encode_time")),
        (Target("CPN lossy, decode time", "pngquant's image as JPEG XL", 1.0, 0.5), ratio("decode_time")),
    ]
    return Findings(figures, {CPN.name: ours, "pngquant": peer}, image.width * image.height)


def pngquant_curve(path: Path, cache: Cache) -> list[Point]:
    """Its decode times are those of the same pixels stored as JPEG XL."""
    image = plain(load(path))

    def measure(colours: int) -> Point:
        data, encode_time = timed(partial(peers.pngquant, image, colours))
        quantised = decode(data)
        jpeg_xl = peers.lossless_jpeg_xl(quantised, peers.JPEG_XL_EFFORT, cache)
        _, decode_time = timed(partial(peers.decode_jpeg_xl, jpeg_xl))
        return Point(len(data), image_psnr(image, quantised), encode_time, decode_time)

    return [measure(colours) for colours in _PNGQUANT_COLOURS]


def icons(path: Path, cache: Cache) -> Findings:
    image = plain(load(path))
    findings = Findings()
    for side in _ICON_SIDES:
        icon = image.copy()
        icon.thumbnail((side, side), Image.Resampling.LANCZOS)
        ratio = exact_trial(CPN, icon).size / len(peers.optimised_png(icon))
        findings.figures.append((Target(f"CPN icons of {side} pixels, bytes", "oxipng", 1, worst=1), ratio))
    return findings


def is_icon(path: Path) -> bool:
    return is_still(path) and (is_transparent(image := load(path)) or max(image.size) <= _ICON_SIDES[-1])


def gifs(path: Path, cache: Cache) -> Findings:
    with Image.open(path) as gif:

        def worst_psnr(decoded: Image.Image) -> float:
            frames = zip(ImageSequence.Iterator(gif), ImageSequence.Iterator(decoded), strict=True)
            return min(image_psnr(*pair) for pair in frames)

        ours = trial(partial(CPN.using(save_all=True).encode, gif), decode, worst_psnr)
    if ours.score != math.inf:
        raise ValueError("CPN did not give the frames back exactly")
    target = Target("CPN GIFs, bytes", "smaller of the GIF and lossless WebP", 0.85, 0.50)
    return Findings([(target, ours.size / smaller_animation_size(path, cache))])


def smaller_animation_size(path: Path, cache: Cache) -> int:
    original = path.read_bytes()
    encode = partial(LOSSLESS_WEBP.using(save_all=True, minimize_size=True).encode, decode(original))
    return min(len(original), len(cache.recall(encode, "animated WebP", original)))


SUITES = {
    "cpn": Suite(("graphics-test",), has_few_colours, exact, smallest_peer_size),
    "cpn-lossy": Suite(("kodak", "graphics-test"), needs_quantising, lossy, pngquant_curve),
    "cpn-icons": Suite(("graphics-test",), is_icon, icons),
    "cpn-gifs": Suite(("everyday",), lambda path: path.suffix.lower() == ".gif", gifs, smaller_animation_size),
}
