"""Stolevski's tables."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
from PIL import Image

from pillow_nncodec.measure.fidelity import psnr
from pillow_nncodec.picture import Samples
from tools.papers.tables import markdown, resized, round_trip


class Published(NamedTuple):
    n: int
    q: int | None  # None for a grey image
    k: int | None  # None for InterPCA alone
    ratio: float
    psnr: float


_SIZES = {"Lena": (512, 512), "Hdr": (3072, 2048)}
_PUBLISHED = {
    ("InterPCA", "Lena"): [
        Published(512, 1, None, 3.00, 35.50),
        Published(256, 1, None, 3.00, 36.22),
        Published(128, 1, None, 3.00, 37.54),
        Published(64, 1, None, 3.00, 39.86),
        Published(32, 1, None, 2.98, 41.69),
        Published(512, 2, None, 1.50, 46.41),
        Published(256, 2, None, 1.50, 47.00),
        Published(128, 2, None, 1.50, 49.00),
        Published(64, 2, None, 1.50, 50.21),
        Published(32, 2, None, 1.49, 50.95),
    ],
    ("IntraPCA", "Lena"): [
        Published(16, None, 32, 6.24, 35.98),
        Published(16, None, 64, 3.16, 38.58),
        Published(16, None, 96, 2.12, 41.35),
        Published(32, None, 32, 6.36, 34.08),
        Published(32, None, 64, 3.19, 36.61),
        Published(32, None, 96, 2.13, 39.61),
        Published(64, None, 8, 7.86, 30.73),
        Published(64, None, 16, 3.93, 31.88),
        Published(64, None, 24, 2.62, 33.25),
    ],
    ("Hybrid", "Lena"): [
        Published(16, 1, 16, 28.44, 33.98),
        Published(16, 1, 32, 16.34, 34.76),
        Published(16, 1, 64, 8.83, 35.99),
        Published(16, 2, 16, 15.00, 34.26),
        Published(16, 2, 32, 8.44, 35.33),
        Published(16, 2, 64, 4.49, 37.40),
    ],
    ("IntraPCA", "Hdr"): [
        Published(64, None, 128, 8.71, 43.72),
        Published(64, None, 256, 4.36, 48.03),
        Published(64, None, 384, 2.91, 51.09),
    ],
    ("Hybrid", "Hdr"): [
        Published(64, 1, 64, 50.85, 38.07),
        Published(64, 1, 128, 25.80, 39.27),
        Published(64, 1, 192, 17.28, 39.92),
    ],
}
_COLUMNS = ("n", "q", "k", "Paper's ratio", "Our ratio", "Paper's dB", "Our dB", "Our dB, saturating")


def tables(images: Mapping[str, Image.Image]) -> Iterator[str]:
    for (stage, name), rows in _PUBLISHED.items():
        if name in images:
            samples = resized(images[name] if rows[0].q else images[name].convert("L"), *_SIZES[name])
            title = f"{stage} on {'a stand-in for Hdr' if name == 'Hdr' else name}"
            yield markdown(title, _COLUMNS, (_measure(samples, row) for row in rows))


def saturating_psnr(original: Samples, decoded: Samples) -> float:
    """PSNR as MATLAB gives it on uint8 arrays: a negative difference becomes 0, and a square stops at 255."""
    squares = np.square(np.subtract(original, decoded, dtype=np.int32).clip(min=0)).clip(max=255)
    with np.errstate(divide="ignore"):
        return float(10 * np.log10(255**2 / squares.mean()))


def _measure(samples: Samples, row: Published) -> list[object]:
    data, decoded = round_trip(samples, "hpca", block_size=row.n, components=row.q, eigenvectors=row.k or 0)
    return [*row[:4], samples.size / len(data), row.psnr, psnr(samples, decoded), saturating_psnr(samples, decoded)]
