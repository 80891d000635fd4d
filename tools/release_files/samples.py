"""What the encoders write, in each mode, profile and option."""

import io
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageCms, ImageOps

import pillow_nncodec
from tools.release_files.pictures import (
    SIZE,
    blinking,
    chart,
    clouds,
    field,
    labels,
    moving,
    odd_fields,
    page,
    photo,
    screenshot,
    scrolling,
)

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
TILED_SIZE = (1100, 1000)
WIDE_TYPES = ("int8", "uint32", "int32", "uint64", "int64", "float16", "float32", "float64")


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
    colour_space = {"gamma": 0.45455, "chromaticity": (0.3127, 0.329, 0.64, 0.33, 0.3, 0.6, 0.15, 0.06), "srgb": 1}
    others = {"cicp": (9, 16, 0, 1), "aspect": (2, 1), "properties": {"text/Title": b"bars", "trailer": b"\0\xff"}}
    yield saved("colour-space-and-properties", chart(), format, **colour_space, **others)
    for mode in "YCbCr", "HSV":  # LAB's colours depend on the version of Little CMS
        yield saved(f"mode-{mode.lower()}-lossless", photo(mode), format, lossless=True)
    yield saved("mode-f", Image.fromarray(field("float32")[0]), format)
    yield saved("mode-i-wide", Image.fromarray(field("int32")[0]), format)
    yield saved("text", page((330, 200)), format, lossless=True)
    yield saved("screenshot", screenshot(), format, lossless=True)
    pages = [photo("P"), photo("LA", (20, 31)), photo("I;16", (9, 9))]
    yield saved("pages", chart(), format, save_all=True, append_images=pages)
    for name, frames, options in (
        ("chart", moving(chart()), {}),
        ("photo", moving(photo()), {"quality": 60}),
        ("lossless", moving(photo("RGBA")), {"lossless": True}),
        ("paper", moving(photo()), {"profile": "paper"}),
        ("scrolling", scrolling(page((200, 220)), (200, 130), 0, 25), {"lossless": True}),
        ("panning", scrolling(photo(size=(200, 150)), (160, 120), 8, 3), {"quality": 40}),
        ("corners", blinking(chart((400, 300))), {"lossless": True}),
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


def encoded(name: str, array: NDArray[Any], format: str, **options: Any) -> Written:
    purpose = f"{array.shape} of {array.dtype}" + "".join(f", {key}={value}" for key, value in options.items())
    return f"array-{name}", purpose, pillow_nncodec.encode(array, format, **options)


def volume_files(format: str) -> Iterator[Written]:
    slices = {"image_axes": (-2, -1)}
    for dtype in WIDE_TYPES:
        array = field(dtype)[:2]
        yield encoded(dtype, array, format, **slices)
        yield encoded(f"{dtype}-max-error", array, format, max_error=int(np.ptp(array)) // 100 + 1, **slices)
    for name, array in odd_fields():
        yield encoded(name, array, format, **slices)
        yield encoded(f"{name}-psnr", array, format, psnr=45, **slices)
    yield encoded("nodata", field("uint16") >> 9, format, nodata=30, max_error=2, **slices)
    yield encoded("bound-by-band", field("float32").T, format, max_error=[0, 0.1, 2])
    for dtype in "uint8", "uint64":
        yield encoded(f"labels-{dtype}", labels(dtype), format, **slices)


def files() -> Iterator[Written]:
    for format in FORMATS:
        for name, purpose, data in (*pillow_files(format), *array_files(format), *volume_files(format)):
            yield f"{name}.{format.lower()}", purpose, data
