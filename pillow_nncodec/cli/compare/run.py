"""Comparing the formats on each image: the table and the picture."""

import math
import os
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from importlib.util import find_spec
from typing import NamedTuple

from PIL import Image

from pillow_nncodec.cli.compare.contest import Entry, Round, play
from pillow_nncodec.cli.compare.picture import draw, telling_boxes
from pillow_nncodec.cli.convert.cost import COMPARISON
from pillow_nncodec.cli.convert.fitting import fitted, mode_for
from pillow_nncodec.cli.convert.reading import read
from pillow_nncodec.cli.convert.samples import in_rgb, reduced, stretched
from pillow_nncodec.cli.convert.settings import Log, Settings
from pillow_nncodec.cli.convert.targets import readable_extensions
from pillow_nncodec.cli.files import PIPE, Search, check_vacant, open_input, shown, write_file
from pillow_nncodec.cli.terminal import columns, complain, libraries_silenced, progress, say
from pillow_nncodec.cli.workers import Failure, attempt, run_batches
from pillow_nncodec.measure.codecs import AVIF, CPN, HPCA, JPEG, LOSSLESS_WEBP, PNG, WEBP

_SUFFIX = ".compare.png"
_LOSSY = (HPCA, CPN, AVIF, WEBP, JPEG)
_EXACT = tuple(
    replace(codec, name=f"{name} lossless", ladder=())
    for name, codec in (
        ("HPCA", HPCA.using(lossless=True)),
        ("CPN", CPN.using(lossless=True)),
        ("WebP", LOSSLESS_WEBP),
    )
)
_PLAIN_FORMAT = "AVIF"  # takes grey, RGB or RGBA of 8 bits


class Request(NamedTuple):
    quality: int  # HPCA's, which sets the budget if none is given
    budget: int | None
    folder: str | None  # for the pictures
    overwrite: bool
    processes: int
    max_memory: float | None


def run(paths: Sequence[str], request: Request) -> int:
    search = Search(readable_extensions())
    with_curves = request.folder is not None and find_spec("matplotlib") is not None
    drawn: set[str] = set()

    def compare_one(path: str) -> None:
        target = None
        if request.folder is not None:
            target = os.path.join(request.folder, os.path.basename("pipe" if path == PIPE else path) + _SUFFIX)
            if target in drawn:
                raise FileExistsError(f"{target} shows another image of the same name")
            check_vacant(target, request.overwrite)
        picture = _compare(path, request, with_curves)
        if target:
            write_file(target, PNG.encode(picture), request.overwrite, [path])
            drawn.add(target)
            say(f"  Picture: {target}")

    for path in [path for path in search.expand(paths) if path in paths or not path.endswith(_SUFFIX)]:
        if isinstance(outcome := attempt(compare_one, path), Failure):
            search.fail(path, outcome.cause)
    if drawn and not with_curves:
        complain("note", "the curves need matplotlib: pip install matplotlib")
    return 1 if search.failures else 0


def _load(path: str, max_memory: float | None) -> Image.Image:
    """Upright 8-bit sRGB pixels with no metadata, which every format can take."""
    log = Log()
    settings = Settings(COMPARISON, "", drop=frozenset(("frames", "depth")), max_memory=max_memory)
    with open_input(path) as file, libraries_silenced():
        whole = next(read(file, settings, log))
    if whole.more or whole.is_stack:
        log.note("only the first frame was kept")
    frame = stretched(reduced(in_rgb(next(whole.planes()), log), settings.drop, log), log).upright()
    if not frame.image:
        raise ValueError(f"the other formats cannot hold {frame.describe()}")
    image = fitted(frame, mode_for(frame, _PLAIN_FORMAT), COMPARISON, False, log).image
    assert image is not None
    image = image.copy()
    image.info = {}
    for note in log.notes:
        complain(shown(path), "note", note)
    return image


def _compare(path: str, request: Request, with_curves: bool) -> Image.Image:
    image = _load(path, request.max_memory)
    boxes = telling_boxes(image)
    budget = request.budget or len(HPCA.using(quality=request.quality, threads=request.processes).encode(image))
    codecs = [codec for codec in (*_LOSSY, *_EXACT, PNG) if codec is not JPEG or image.mode != "RGBA"]
    rounds = [Round(codec, image, boxes, budget, with_curves) for codec in codecs]
    if not request.budget:
        rounds[codecs.index(HPCA)] = Round(HPCA, image, boxes, budget, with_curves, request.quality)
    entries = _play_all(path, rounds, request.processes)
    pixels = image.width * image.height
    heading = ("format", "quality", "bytes", "bits/pixel", "PSNR dB", "encode ms", "decode ms")
    say(f"{shown(path)}: {image.width}x{image.height} {image.mode}, lossy formats within {budget:,} bytes")
    say(*columns([heading, *(_row(entry, pixels, budget) for entry in entries)]))
    lossy = [entry for entry in entries if entry.quality is not None]
    return draw([image.crop(box) for box in boxes], lossy, pixels, with_curves)


def _play_all(path: str, rounds: Sequence[Round], processes: int) -> list[Entry]:
    """The entries in the rounds' order. A format that cannot hold the image is left out, with a note."""
    entries: dict[str, Entry] = {}
    with closing(run_batches(play, [[round] for round in rounds], processes)) as outcomes:
        for round, outcome in progress(outcomes, len(rounds), "Comparing"):
            if isinstance(outcome, Failure):
                complain(shown(path), "note", f"{round.codec.name} is left out", outcome.cause)
            else:
                entries[outcome.name] = outcome
    return [entries[round.codec.name] for round in rounds if round.codec.name in entries]


def _row(entry: Entry, pixels: int, budget: int) -> tuple[str, ...]:
    size, score, *times = entry.point
    name = entry.name + " (does not fit)" * (entry.quality is not None and size > budget)
    quality = "" if entry.quality is None else str(entry.quality)
    fidelity = "exact" if math.isinf(score) else f"{score:.2f}"
    return name, quality, f"{size:,}", f"{8 * size / pixels:.3f}", fidelity, *(f"{1000 * time:,.1f}" for time in times)
