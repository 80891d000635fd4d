"""Many small files, where fixed costs decide: icons, Zarr chunks, and the photos and masks of a training loop."""

import io
import math
import tempfile
import time
from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from PIL import AvifImagePlugin, Image

from pillow_nncodec import decode
from pillow_nncodec.chunks.coding import decode_chunk
from pillow_nncodec.chunks.settings import Settings
from pillow_nncodec.measure.codecs import AVIF, CPN, HPCA, JPEG, PNG, Codec
from tools.benchmark.cache import Cache
from tools.benchmark.inputs import is_still, load
from tools.benchmark.results import Findings, Suite, Target
from tools.benchmark.running import confined

_ICON, _SAMPLE = (32, 32), (500, 333)
_ROUNDS = 9
_EPOCH, _BATCH, _EPOCHS = 256, 16, 4  # the first starts the workers


def is_mask(path: Path) -> bool:
    return "mask" in path.stem and is_still(path)


def _variants(image: Image.Image, size: tuple[int, int]) -> list[Image.Image]:
    """Nine overlapping parts, each two thirds as wide and high. A mask is one band of labels."""
    width, height = image.width // 6, image.height // 6
    boxes = [(x * width, y * height, (x + 4) * width, (y + 4) * height) for x in range(3) for y in range(3)]
    resample = Image.Resampling.NEAREST if image.mode == "L" else Image.Resampling.BICUBIC
    return [image.resize(size, resample, box) for box in boxes]


def _labels(path: Path) -> Image.Image:
    grey = np.asarray(load(path, "L"))
    return Image.fromarray(np.unique(grey, return_inverse=True)[1].reshape(grey.shape).astype(np.uint8))


def _load(data: bytes) -> None:
    Image.open(io.BytesIO(data)).load()


def _least_times(*jobs: tuple[Callable[[Any], object], Sequence[Any]]) -> list[float]:
    """Of each piece of work over all its inputs. They take turns, as a shared machine's speed drifts."""
    least = [math.inf] * len(jobs)
    for _ in range(_ROUNDS):
        for number, (work, inputs) in enumerate(jobs):
            for _ in range(2):  # the first fills the processor's caches, which the job before has emptied
                start = time.process_time()
                for each in inputs:
                    work(each)
            least[number] = min(least[number], time.process_time() - start)
    return least


def _fixed_costs(icons: list[Image.Image], kind: str, ours: Codec, peer: Codec, *target: float) -> Findings:
    files, peers = ([codec.encode(icon) for icon in icons] * 4 for codec in (ours, peer))
    settings, chunk = type("Codec", (Settings,), {"format": ours.format})(), np.asarray(icons[0])
    AvifImagePlugin.DEFAULT_MAX_THREADS = 1
    opening, array, zarr, peer_opening, saving, peer_saving = _least_times(
        (_load, files),
        (decode, files),
        (lambda file: decode_chunk(settings, file, (chunk.shape, chunk.dtype)), files),
        (_load, peers),
        (ours.encode, icons),
        (peer.encode, icons),
    )
    work = f"{ours.name} 32x32 {kind}"
    return Findings(
        [
            (Target(f"{work}, open and load", peer.name, *target), opening / peer_opening),
            (Target(f"{work}, `decode`", peer.name), array / peer_opening),
            (Target(f"{work}, as a Zarr chunk", peer.name), zarr / peer_opening),
            (Target(f"{work}, save", peer.name), saving / peer_saving),
        ]
    )


def small_photos(path: Path, cache: Cache) -> Findings:
    icons = _variants(load(path, "RGB"), _ICON)
    findings = _fixed_costs(icons, "photo", HPCA, AVIF, 0.8, 0.5)
    AvifImagePlugin.DEFAULT_MAX_THREADS = 2  # as Pillow sets it on a machine with two processors
    ours, peers = _least_times(*((_load, [codec.encode(icon) for icon in icons] * 4) for codec in (HPCA, AVIF)))
    findings.figures.append((Target("HPCA 32x32 photo, open and load", "AVIF, two threads", 0.8, 0.5), ours / peers))
    return findings


def small_masks(path: Path, cache: Cache) -> Findings:
    return _fixed_costs(_variants(_labels(path), _ICON), "mask", CPN, PNG, 4, 2)


class _Files:
    """A PyTorch data set."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self._paths = paths

    def __len__(self) -> int:
        return _EPOCH

    def __getitem__(self, number: int) -> Any:
        with Image.open(self._paths[number % len(self._paths)]) as image:
            return np.array(image)


def _epoch_time(images: list[Image.Image], codec: Codec) -> float:
    data = import_module("torch.utils.data")  # of the `integrations` extra
    with tempfile.TemporaryDirectory() as folder, confined(2):
        paths = [Path(folder, f"{number}.{codec.format.lower()}") for number in range(len(images))]
        for path, image in zip(paths, images, strict=True):
            path.write_bytes(codec.encode(image))
        loader = data.DataLoader(
            _Files(paths), _BATCH, num_workers=2, persistent_workers=True, multiprocessing_context="fork"
        )
        times = []
        for _ in range(_EPOCHS):
            start = time.perf_counter()
            sum(map(len, loader))
            times.append(time.perf_counter() - start)
    return min(times)


def _loader(images: list[Image.Image], kind: str, ours: Codec, *peers: Codec) -> Findings:
    work, seconds = f"{ours.name} `DataLoader` of 500x333 {kind}, wall time", _epoch_time(images, ours)
    return Findings([(Target(work, peer.name), seconds / _epoch_time(images, peer)) for peer in peers])


def photo_loader(path: Path, cache: Cache) -> Findings:
    return _loader(_variants(load(path, "RGB"), _SAMPLE), "photos", HPCA, JPEG, AVIF)


def mask_loader(path: Path, cache: Cache) -> Findings:
    return _loader(_variants(_labels(path), _SAMPLE), "masks", CPN, PNG)


SUITES = {
    "small-photos": Suite(("kodak",), is_still, small_photos),
    "small-masks": Suite(("graphics-test",), is_mask, small_masks),
    "photo-loader": Suite(("clic",), is_still, photo_loader, alone=True),
    "mask-loader": Suite(("graphics-test",), is_mask, mask_loader, alone=True),
}
