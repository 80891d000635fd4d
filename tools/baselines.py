"""Rate-distortion baselines: the bytes and PSNR of every profile, mode and promise, on scikit-image's pictures.

tests/test_baselines.py fails if a case loses 1%. After a change that is meant to move them, record them again:

    python -m tools.baselines
"""

import io
import json
import math
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image, ImageSequence
from scipy.ndimage import gaussian_filter
from skimage import data

import pillow_nncodec
from pillow_nncodec.codec.marks import marks_of

RECORD = Path(__file__).resolve().parents[1] / "tests" / "baselines.json"
BYTES_PER_DB = 1.12  # one more decibel costs a photo about this many times the bytes


class Point(NamedTuple):
    size: int
    psnr: float | None  # None if exact


def _photo() -> Image.Image:
    return Image.fromarray(data.astronaut()[:320, 64:448])


def _with_alpha(image: Image.Image) -> Image.Image:
    image.putalpha(Image.radial_gradient("L").resize(image.size).point(lambda radius: 600 - 3 * radius))
    return image


def _cube() -> np.ndarray:
    spectra = np.random.default_rng(0).uniform(0, 9, (3, 24))
    return np.einsum("yxc,cb->yxb", data.chelsea()[60:188, 100:260], spectra).astype(np.uint16)


def _deep() -> np.ndarray:
    return data.coffee()[:256, 100:420].astype(np.uint16) @ np.array([61, 127, 29], np.uint16)


def _field() -> np.ndarray:
    """Six slices of smooth floats."""
    waves = np.cos(np.add.outer(np.arange(3), 0.4 * np.arange(6)))
    return (280 + gaussian_filter(data.chelsea()[60:188, 100:260].astype(float), (2, 2, 0)) @ waves / 8).astype("f4")


def _with_holes(array: np.ndarray, value: float) -> np.ndarray:
    array[data.coins()[: len(array), : array.shape[1]] > 140] = value
    return array


def _animation(still: Image.Image) -> list[Image.Image]:
    frames = [still.copy() for _ in range(5)]
    for number, frame in enumerate(frames):
        frame.paste(still.crop((150, 100, 198, 148)), (20 + 9 * number, 30 + 5 * number))
    return frames


PICTURES: dict[str, Callable[[], Any]] = {
    "RGB": _photo,
    "L": lambda: Image.fromarray(data.camera()[:384, 64:448]),
    "LA": lambda: _with_alpha(_photo().convert("L")),
    "RGBA": lambda: _with_alpha(_photo()),
    "CMYK": lambda: Image.fromarray(data.coffee()[:256, 100:420]).convert("CMYK"),
    "I;16": lambda: Image.fromarray(_deep()),
    "I": lambda: Image.fromarray(_deep().astype(np.int32) - 30_000),
    "1": lambda: Image.fromarray(data.page() > 110),
    "P": lambda: _photo().quantize(64, Image.Quantize.MEDIANCUT, dither=Image.Dither.NONE),
    "graphic": lambda: Image.fromarray(data.logo()).convert("RGB"),
    "cube": _cube,
    "floats": _field,
    "floats with NaN": lambda: _with_holes(_field(), np.nan),
    "int16 with a mark": lambda: _with_holes((_deep()[:128, :160] // 8).astype(np.int16), -32768),
    "photo frames": lambda: _animation(_photo()),
    "graphic frames": lambda: _animation(Image.fromarray(data.logo()).convert("RGB")),
}
PROMISES = ({}, {"quality": 50}, {"psnr": 38}, {"max_error": 3}, {"lossless": True}, {"max_bytes": 12_000})
FURTHER = ({"quality": 90, "tune": "psnr"}, {"quality": 70, "effort": 1}, {"quality": 70, "effort": 9})


def cases() -> dict[str, tuple[str, str, dict[str, Any]]]:
    found = [(name, format, options) for name in PICTURES for format in ("cpn", "hpca") for options in PROMISES]
    found += [("RGB", format, options) for format in ("cpn", "hpca") for options in FURTHER]
    found += [(name, format, {"profile": "paper"}) for name in ("RGB", "L") for format in ("cpn", "hpca")]
    found += [(name, "hpca", {"max_error": bound}) for name in ("floats", "floats with NaN") for bound in (0.2, 0.002)]
    found += [("RGB", "cpn", {"colors": 64}), ("RGB", "hpca", {"preview": True})]
    return {
        " ".join([name, format, *(f"{key}={value}" for key, value in options.items())]): (name, format, options)
        for name, format, options in found
        if (name, format) != ("cube", "cpn") and not (name == "P" and "max_bytes" in options)
    }


@cache
def _picture(name: str) -> Any:
    return PICTURES[name]()


def _shown(image: Image.Image) -> np.ndarray:
    """Samples that compare across modes: colours for indices, and premultiplied where there is alpha."""
    return np.asarray(image if image.mode in ("I", "I;16", "CMYK") else image.convert("RGBA").convert("RGBa"))


def measure(name: str, format: str, options: dict[str, Any]) -> Point:
    picture = _picture(name)
    if isinstance(picture, np.ndarray):
        file = pillow_nncodec.encode(picture, format, **options)
        is_present = np.isfinite(picture) & ~np.isin(picture, marks_of(picture))
        original, decoded = picture[is_present], pillow_nncodec.decode(file)[is_present]
    else:
        frames = picture if isinstance(picture, list) else [picture]
        frames[0].save(target := io.BytesIO(), format, save_all=True, append_images=frames[1:], **options)
        file = target.getvalue()
        original = np.array([_shown(frame) for frame in frames])
        decoded = np.array([_shown(frame) for frame in ImageSequence.Iterator(Image.open(io.BytesIO(file)))])
    error = np.mean(np.subtract(original, decoded, dtype=float) ** 2)
    return Point(
        len(file), round(10 * math.log10(float(np.ptp(original.astype(float))) ** 2 / error), 3) if error else None
    )


def loss(recorded: Point, found: Point) -> float:
    """The share of bytes lost, with any change of PSNR priced in bytes. An exact file counts as no better."""
    if found.psnr is None:
        return found.size / recorded.size - 1
    if recorded.psnr is None:
        return math.inf
    return float(found.size / recorded.size * BYTES_PER_DB ** (recorded.psnr - found.psnr) - 1)


def recorded() -> dict[str, Point]:
    return {name: Point(*point) for name, point in json.loads(RECORD.read_text(encoding="utf-8")).items()}


def main() -> None:
    before = recorded() if RECORD.exists() else {}
    points = {name: measure(*case) for name, case in cases().items()}
    for name in sorted(points.keys() & before.keys()):
        if points[name] != before[name]:
            print(f"{name}: {tuple(before[name])} to {tuple(points[name])}, {loss(before[name], points[name]):+.1%}")
    lines = ",\n".join(f"{json.dumps(name)}: {json.dumps(point)}" for name, point in points.items())
    RECORD.write_text(f"{{\n{lines}\n}}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
