"""python -m tools.release_files VERSION: add the encoder's files to the conformance vectors, for good.

Every later release must decode them to the same pixels, so a group is written once and never again.
"""

import io
import json
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageCms, ImageDraw, ImageOps, ImageSequence

import pillow_nncodec
from conformance.generator.__main__ import write_manifest
from conformance.reference_decoder import reference_decoder
from conformance.run import RELEASES, VECTORS, Entry, package_decoder, sha256

Written = tuple[str, str, bytes]  # a name, what the file holds, and its bytes

FORMATS = ("CPN", "HPCA")
MODES = ("1", "L", "LA", "P", "PA", "RGB", "RGBA", "CMYK", "I;16", "I")
SHARED_OPTIONS: list[dict[str, Any]] = [
    {"quality": 0},
    {"quality": 100},
    {"quality": 50, "effort": 1},
    {"quality": 50, "effort": 9},
    {"quality": 50, "tune": "psnr"},
    {"psnr": 36},
    {"max_error": 2},
    {"max_error": 20},
    {"lossless": True},
    {"max_bytes": 700},
]
OWN_OPTIONS: dict[str, list[dict[str, Any]]] = {
    "CPN": [{"colors": 16}, {"profile": "paper", "winner": "distance", "colors": 64}],
    "HPCA": [
        {"preview": True},
        {"profile": "paper", "block_size": 8, "color_block_size": 16, "components": 2, "eigenvectors": 9},
        {"profile": "paper", "block_size": 8, "components": 3, "eigenvectors": 4},
        {"profile": "paper", "block_size": 8, "components": 1, "eigenvectors": 0},
    ],
}
SIZE = (75, 52)
TILED_SIZE = (1100, 1000)
SHOWN_INFO = ("icc_profile", "exif", "xmp", "comment", "dpi", "duration", "loop", "transparency", "lossless")


def clouds(size: tuple[int, int], bands: int) -> NDArray[np.float64]:
    """From 0 to 1, with a photograph's spectrum and a few hard edges."""
    random = np.random.default_rng(bands)
    radius = np.hypot(*np.meshgrid(np.fft.fftfreq(size[0]), np.fft.fftfreq(size[1]))) + 0.01
    fields = np.fft.ifft2(np.fft.fft2(random.normal(size=(3, *size[::-1]))) / radius**1.6).real
    fields[0] += fields.std() * (fields[1] > 0)
    mixed = np.moveaxis(fields, 0, -1) @ (random.normal(size=(3, bands)) + np.array([[2], [0], [0]]))
    return np.asarray((mixed - mixed.min()) / np.ptp(mixed))


def photo(mode: str = "RGB", size: tuple[int, int] = SIZE) -> Image.Image:
    if mode in ("I;16", "I"):
        levels = clouds(size, 1)[:, :, 0] * 60_000
        return Image.fromarray(levels.astype(np.uint16) if mode == "I;16" else levels.astype(np.int32) - 30_000)
    image = Image.fromarray((clouds(size, 3) * 255).astype(np.uint8))
    image = image.quantize(40, Image.Quantize.MEDIANCUT).convert(mode) if mode.startswith("P") else image.convert(mode)
    if mode.endswith("A"):
        image.putalpha(Image.radial_gradient("L").resize(size).point(lambda level: 4 * (170 - level)))
    return image


def chart(size: tuple[int, int] = SIZE) -> Image.Image:
    image = Image.new("RGB", size, "white")
    draw = ImageDraw.Draw(image)
    for number, top in enumerate(range(2, size[1], max(size[1] // 9, 16))):
        draw.rectangle((30, top, 30 + (number * 37 + 19) % size[0], top + 9), ("teal", "orange")[number % 2])
        draw.text((2, top), f"bar {number}", "navy")
    return image


def moving(background: Image.Image) -> list[Image.Image]:
    frames = [background.copy() for _ in range(4)]
    for left, frame in zip((5, 12, 12, 50), frames, strict=True):
        ImageDraw.Draw(frame).ellipse((left, 20, left + 14, 34), "red")
    return frames


def saved(name: str, image: Image.Image, format: str, **options: Any) -> Written:
    file = io.BytesIO()
    image.save(file, format, **options)
    plain = {key: value for key, value in options.items() if isinstance(value, int | str)}
    return name, f"Mode {image.mode}" + "".join(f", {key}={value}" for key, value in plain.items()), file.getvalue()


def pillow_files(format: str) -> Iterator[Written]:
    for mode in MODES:
        name = mode.lower().replace(";", "")
        yield saved(f"mode-{name}", photo(mode), format)
        yield saved(f"mode-{name}-lossless", photo(mode), format, lossless=True)
        if mode != "1":
            yield saved(f"mode-{name}-quality", photo(mode), format, quality=40)
    for mode in ("L", "RGB"):
        yield saved(f"paper-{mode.lower()}", photo(mode), format, profile="paper")
    for options in SHARED_OPTIONS + OWN_OPTIONS[format]:
        name = "-".join(f"{key}-{value}" for key, value in options.items()).lower().replace("_", "-")
        yield saved(name, photo(), format, **options)
    yield saved("chart", chart(), format)
    yield saved("few-levels", ImageOps.posterize(photo(size=(90, 80)), 5), format, max_error=0)
    yield saved("two-tones", photo("L", (330, 200)).convert("1", dither=Image.Dither.NONE), format)
    yield saved("regions", photo("RGB", (330, 200)).quantize(6, Image.Quantize.MEDIANCUT).convert("RGB"), format)
    noise = np.random.default_rng(0).integers(0, 256, (80, 90), np.uint8)
    yield saved("noise", Image.fromarray(noise), format, colors=200 if format == "CPN" else None)
    yield saved("flat", Image.new("RGB", SIZE, "teal"), format)
    yield saved("dither", photo().convert("P").convert("RGB"), format, lossless=True)
    yield saved("former-jpeg", Image.open(io.BytesIO(saved("", photo(), "JPEG")[2])), format, quality=95)
    yield saved("colour-key", chart(), format, transparency=(255, 255, 255), lossless=True)
    yield saved("palette-transparency", photo("P"), format, transparency=3)
    exif = Image.Exif()
    exif[0x0112] = 6
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    metadata = {"icc_profile": profile, "exif": exif, "xmp": b"<x:xmpmeta/>", "comment": "caf\xe9", "dpi": (72, 300.5)}
    yield saved("metadata", chart(), format, **metadata)
    pages = [photo("P"), photo("LA", (20, 31)), photo("I;16", (9, 9))]
    yield saved("pages", chart(), format, save_all=True, append_images=pages)
    for name, frames, options in (
        ("chart", moving(chart()), {}),
        ("photo", moving(photo()), {"quality": 60}),
        ("lossless", moving(photo("RGBA")), {"lossless": True}),
        ("paper", moving(photo()), {"profile": "paper"}),
    ):
        timing = {"duration": [40, 80, 40, 1000], "loop": 2}
        yield saved(
            f"animation-{name}", frames[0], format, save_all=True, append_images=frames[1:], **timing, **options
        )
    yield saved("large-chart", chart(TILED_SIZE), format, lossless=True)
    yield saved("large-photo", photo("RGB", TILED_SIZE), format, quality=10)
    if format == "CPN":  # HPCA's strips are too large to keep
        yield saved("large-paper", chart(TILED_SIZE), format, profile="paper", quality=0)


def array_files(format: str) -> Iterator[Written]:
    shapes = [("uint16", 3), ("uint16", 4), ("int16", 2)] + [("uint8", 7), ("uint16", 200)] * (format == "HPCA")
    for dtype, bands in shapes:
        limits = np.iinfo(dtype)
        array = (limits.min + clouds((21, 13), bands) * (limits.max - limits.min)).astype(dtype)
        for name, value in (("quality", 60), ("lossless", True), ("max_error", 9)):
            data = pillow_nncodec.encode(array, format, **{name: value})
            yield f"array-{dtype}-{bands}-{name}".replace("_", "-"), f"{bands} bands of {dtype}, {name}={value}", data


def as_pillow_shows(data: bytes) -> str | None:
    """A hash of every frame's mode, size, pixels, palette and metadata, if Pillow has a mode for the file."""
    with suppress(pillow_nncodec.UnsupportedError), Image.open(io.BytesIO(data)) as image:
        frames = []
        for frame in ImageSequence.Iterator(image):
            info = [frame.info.get(key) for key in SHOWN_INFO]
            frames.append([frame.mode, frame.size, np.asarray(frame, "<i4").tobytes(), frame.getpalette("RGBA"), info])
        return sha256(json.dumps(frames, default=bytes.hex).encode())
    return None


def describe(file: str, purpose: str, data: bytes) -> Entry:
    outcome = reference_decoder(data)
    if not outcome.pixels or outcome != package_decoder(data):
        sys.exit(f"the package and the specification disagree on {file}")
    hashes = {"sha256": sha256(data), "pixels": outcome.pixels, "pillow": as_pillow_shows(data)}
    return {"file": file, "purpose": purpose, "requirements": [], **hashes}


def main(version: str) -> None:
    group = f"release-{version}"
    manifest = json.loads(RELEASES.read_text(encoding="utf-8"))
    if group in manifest:
        sys.exit(f"{group} exists, and must not change")
    files = {
        f"{group}/{name}.{format.lower()}": (purpose, data)
        for format in FORMATS
        for name, purpose, data in (*pillow_files(format), *array_files(format))
    }
    manifest[group] = [describe(file, *rest) for file, rest in files.items()]
    (VECTORS / group).mkdir()
    for file, (_, data) in files.items():
        (VECTORS / file).write_bytes(data)
    write_manifest(RELEASES, manifest)


if __name__ == "__main__":
    main(*sys.argv[1:])
