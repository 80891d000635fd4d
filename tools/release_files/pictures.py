"""Seeded pictures and arrays of each kind that the encoders tell apart."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

SIZE = (75, 52)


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


def page(size: tuple[int, int]) -> Image.Image:
    """Lines of text that all differ."""
    image = Image.new("RGB", size, "white")
    words = np.random.default_rng(0).choice(["table", "index", "pixel", "block", "of", "a", "learns"], (size[1], 12))
    for top in range(0, size[1], 14):
        ImageDraw.Draw(image).text((2, top), " ".join(words[top]), "navy")
    return image


def scrolling(picture: Image.Image, size: tuple[int, int], across: int, down: int) -> list[Image.Image]:
    return [picture.crop((n * across, n * down, n * across + size[0], n * down + size[1])) for n in range(4)]


def screenshot() -> Image.Image:
    image = page((420, 300))
    image.paste(photo(size=(176, 144)), (131, 77))
    return image


def blinking(background: Image.Image) -> list[Image.Image]:
    """Two far corners change."""
    frames = [background.copy() for _ in range(3)]
    for number, frame in enumerate(frames):
        for corner in (3, 3), (frame.width - 30, frame.height - 20):
            frame.paste(chart((24, 14)).rotate(7 * number), corner)
    return frames


def field(dtype: str) -> NDArray[Any]:
    """Three slices that use much of the type's precision."""
    levels = np.moveaxis(clouds((40, 27), 3), -1, 0)
    if np.dtype(dtype).kind == "f":
        return (levels * 60 - 20).astype(dtype)
    return (levels * (np.iinfo(dtype).max >> 1)).astype(dtype)


def labels(dtype: str) -> NDArray[Any]:
    """A volume of cells, each with a random number."""
    random = np.random.default_rng(0)
    centres, places = random.uniform(0, 40, (30, 3)), np.moveaxis(np.indices((12, 40, 40)), 0, -1)
    nearest = np.square(places[..., None, :] - centres).sum(-1).argmin(-1)
    return np.asarray(random.integers(0, np.iinfo(dtype).max, 30, np.dtype(dtype))[nearest])


def odd_fields() -> Iterator[tuple[str, NDArray[Any]]]:
    """Those that the value layer has a way of its own for."""
    smooth = field("float32")
    yield "holes", np.where(smooth > 20, np.nan, smooth)
    yield "infinities", np.where(abs(smooth - 10) > 14, np.copysign(np.inf, smooth), smooth)
    yield "fill-value", np.where(smooth < 0, -9999, smooth * 100).astype(np.int16)
    yield "decimals", np.round(field("float64"), 2)
    yield "unpacked", (np.rint(smooth * 50) * np.float32(0.0137) + np.float32(273.15))
    yield "widened", smooth.astype(np.float64)
    yield "few-values", np.exp(np.rint(smooth / 3))
    yield "wide-range", np.exp(smooth)
    yield "mask", smooth > 10
    yield "rank-five", smooth.reshape(3, 3, 1, 9, 40)
