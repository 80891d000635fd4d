"""Inputs and options that nothing was tuned to, each beside a peer: through Pillow, the arrays and the command."""

import math
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import imagecodecs
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

import pillow_nncodec
from pillow_nncodec.measure.codecs import AVIF, CPN, HPCA, JPEG, LOSSLESS_WEBP, PNG, Codec
from pillow_nncodec.measure.fidelity import psnr
from pillow_nncodec.measure.trials import Point, trial
from tools.benchmark.cache import Cache
from tools.benchmark.inputs import is_still, load
from tools.benchmark.results import Findings, Pair, Suite, Target
from tools.benchmark.running import confined
from tools.benchmark.scale import LARGE, wall_time_of
from tools.benchmark.screens import played

_SMALL = (960, 640)
_JPEG_2000 = Codec("lossless JPEG 2000", "JPEG2000")
_TIFF = Codec("deflated TIFF", "TIFF", {"compression": "tiff_adobe_deflate"})
_MIXED = ["jpg", "png", "jpg", "png", "gif", "webp", "tif", "bmp"]
_PILLOW_LOOP = """
import pathlib, sys, PIL.Image
source, target, suffix = map(pathlib.Path, sys.argv[1:])
target.mkdir()
for path in source.iterdir():
    PIL.Image.open(path).save(target / f"{path.stem}.{suffix}", lossless=True)
"""


def _pair(name: str, image: Image.Image, ours: Codec, peer: Codec) -> Pair:
    """At equal quality: we are asked for the peer's PSNR, or to be exact if it is."""
    for codec in (ours, peer):
        codec.warm_up(image)
    theirs = peer.trial(image)
    own = (ours.using(lossless=True) if math.isinf(theirs.score) else ours.using(psnr=theirs.score)).trial(image)
    if own.score < theirs.score:  # CMYK is scored as RGB
        own = ours.using(psnr=2 * theirs.score - own.score).trial(image)
    return Pair(name, ours.name, peer.name, own, theirs)


def _noise(shape: tuple[int, ...], levels: int = 256) -> NDArray[Any]:
    return np.random.default_rng(0).integers(0, levels, shape, np.uint8)


def _stills(large: Image.Image, photo: Image.Image) -> Iterator[Pair]:
    faded = photo.copy()
    faded.putalpha(Image.radial_gradient("L").resize(photo.size).point(lambda level: 3 * (200 - level)))
    deep = Image.fromarray(np.asarray(photo).sum(axis=2, dtype=np.uint16) * 5 + _noise(photo.size[::-1], 5))
    cases = {  # the image, and the peers of HPCA and of CPN
        "32x32 icon": (photo.resize((32, 32)), AVIF, LOSSLESS_WEBP),
        "12 megapixels": (large, AVIF, PNG),
        "20,000x40 strip": (large.resize((20000, 40)), AVIF, PNG),
        "noise": (Image.fromarray(_noise((512, 512, 3))), AVIF, LOSSLESS_WEBP),
        "flat": (Image.new("RGB", (2000, 2000), "teal"), AVIF, LOSSLESS_WEBP),
        "dithered": (photo.convert("P").convert("RGB"), AVIF, LOSSLESS_WEBP),
        "alpha": (faded, AVIF, LOSSLESS_WEBP),
        "CMYK": (photo.convert("CMYK"), JPEG, _TIFF),
        "16-bit grey": (deep, _JPEG_2000, PNG),
    }
    for name, (image, hpca_peer, cpn_peer) in cases.items():
        yield _pair(name, image, HPCA, hpca_peer)
        yield _pair(name, image, CPN, cpn_peer)


def _animation(photo: Image.Image) -> Iterator[Pair]:
    frames = [photo.resize((128, 96)).quantize(64, Image.Quantize.MEDIANCUT).convert("RGB")] * 500
    for number in range(len(frames)):
        frames[number] = frames[number].copy()
        ImageDraw.Draw(frames[number]).circle((number % 128, number % 96), 8, "red")

    theirs = played(LOSSLESS_WEBP, frames)
    for ours in (HPCA, CPN):
        yield Pair("500 frames", ours.name, LOSSLESS_WEBP.name, played(ours, frames), theirs)


def _cube(photo: Image.Image) -> Iterator[Pair]:
    spectra = 8 + 7 * np.sin(np.outer((1, 2, 3), np.linspace(0, 3, 200)))
    cube = (np.asarray(photo.resize((192, 128))) @ spectra).astype(np.uint16) + _noise((128, 192, 200), 16)
    score = partial(psnr, cube)
    peer = trial(lambda: bytes(imagecodecs.jpeg2k_encode(cube, planar=False)), imagecodecs.jpeg2k_decode, score)
    ours = trial(partial(pillow_nncodec.encode, cube, "hpca", threads=1), pillow_nncodec.decode, score)
    yield Pair("array of 200 bands", HPCA.name, _JPEG_2000.name, ours, peer)


def _options(photo: Image.Image) -> Iterator[Pair]:
    settings: list[tuple[str, Any]] = [("psnr", 38), ("max_error", 2), ("lossless", True), ("max_bytes", 60_000)]
    for codec, quality in ((HPCA, 80), (CPN, 70)):
        plain = codec.using(quality=quality).trial(photo)
        for name, value in settings:
            ours = codec.using(**{name: value}).trial(photo)
            yield Pair("photo", f"{codec.name} `{name}={value}`", f"`quality={quality}`", ours, plain)
        usual = codec.using(psnr=42).trial(photo)
        for effort in (1, 2, 3, 4, 6, 7, 8, 9):
            ours = codec.using(psnr=42, effort=effort).trial(photo)
            yield Pair("photo, `psnr=42`", f"{codec.name} `effort={effort}`", "`effort=5`", ours, usual)


def library(path: Path, cache: Cache) -> Findings:
    large = load(path, "RGB").resize(LARGE)
    photo = large.resize(_SMALL)
    with confined(1):
        pairs = [*_stills(large, photo), *_animation(photo), *_cube(photo), *_options(photo)]
        figures = [
            (Target(f"{pair.our_name} encode time", pair.peer_name, 1.6), pair.ours.encode_time / pair.peer.encode_time)
            for pair in pairs
            if "psnr=" in pair.our_name
        ]
        return Findings(figures, pairs=pairs)


def command(path: Path, cache: Cache) -> Findings:
    """To CPN and back to PNG, beside a plain Pillow loop that writes lossless WebP."""
    large = load(path, "RGB").resize(LARGE)
    corners = [(48 * (number % 80), 48 * (number // 80)) for number in range(2000)]
    small = [large.crop((x, y, x + 48, y + 48)) for x, y in corners]
    pairs = [
        _converted("folder of 2,000 small files", small, ["png"], wall_time_of),
        _converted("folder of 2,000 mixed files, CPU time", small, _MIXED, _cpu_time_of),
        _converted("one file of 12 megapixels", [large.quantize(64, Image.Quantize.FASTOCTREE)], ["png"], wall_time_of),
    ]
    return Findings(pairs=pairs)


def _cpu_time_of(arguments: list[str]) -> float:
    """Of a new Python process and its workers."""
    before = os.times()
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
    return sum(os.times()[2:4]) - sum(before[2:4])


def _converted(
    name: str, images: list[Image.Image], extensions: list[str], time_of: Callable[[list[str]], float]
) -> Pair:
    with tempfile.TemporaryDirectory() as scratch:
        source, cpn, webp, from_cpn, from_webp = (f"{scratch}/{number}" for number in range(5))
        Path(source).mkdir()
        for number, image in enumerate(images):
            image.save(f"{source}/{number}.{extensions[number % len(extensions)]}", compress_level=1)

        def point(there: list[str], folder: str, back: list[str]) -> Point:
            times = time_of(there), time_of(back)
            return Point(sum(file.stat().st_size for file in Path(folder).iterdir()), math.nan, *times)

        convert, loop = ["-m", "pillow_nncodec", "convert", "--quiet"], ["-c", _PILLOW_LOOP]
        ours = point([*convert, source, "-o", cpn, "--to", "cpn"], cpn, [*convert, cpn, "-o", from_cpn, "--to", "png"])
        peer = point([*loop, source, webp, "webp"], webp, [*loop, webp, from_webp, "png"])
    return Pair(name, "`nncodec convert` to CPN", "Pillow loop to lossless WebP", ours, peer)


SUITES = {
    "awkward": Suite(("large",), is_still, library, alone=True),
    "command": Suite(("large",), is_still, command, alone=True),
}
