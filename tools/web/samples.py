"""The viewer's sample files. The photo is in the public domain, and the others are computed here."""

import io
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

import pillow_nncodec
from tools.web.npm import ROOT

PHOTO = ROOT / "tools" / "demo" / "coffee.webp"


def samples() -> dict[str, bytes]:
    first, *rest = (_orbit(step / 48) for step in range(48))
    return {
        "coffee.hpca": _saved(Image.open(PHOTO), "HPCA", quality=85, comment="By Rachel Michetti, CC0"),
        "chart.cpn": _saved(_chart(), "CPN", dpi=144),
        "orbit.cpn": _saved(first, "CPN", append_images=rest, save_all=True, duration=40, loop=0),
        "waves.hpca": pillow_nncodec.encode(_waves(), "HPCA", max_error=0.002),
    }


def _saved(image: Image.Image, format: str, **options: Any) -> bytes:
    image.save(file := io.BytesIO(), format, **options)
    return file.getvalue()


def _chart() -> Image.Image:
    image = Image.new("RGBA", (640, 400))
    draw, large, small = ImageDraw.Draw(image), ImageFont.load_default(22), ImageFont.load_default(13)
    draw.rounded_rectangle((0, 0, 639, 399), 24, "white", "#d0d5dd")
    draw.text((32, 24), "The sum of four dice", "#1a1e24", large)
    draw.text((32, 54), "Ways to throw each total, out of 1,296", "#5b6470", small)
    for ways in range(0, 151, 50):
        draw.line((68, 350 - 1.6 * ways, 608, 350 - 1.6 * ways), "#e4e7ec")
        draw.text((32, 342 - 1.6 * ways), f"{ways:3}", "#5b6470", small)
    for place, ways in enumerate(np.bincount(np.indices((6,) * 4).sum(axis=0).ravel())):
        left = 76 + 25 * place
        draw.rectangle((left, 350 - 1.6 * ways, left + 19, 350), "#e8833a" if place == 10 else "#4c8df6")
        draw.text((left + 10 - draw.textlength(str(place + 4), small) / 2, 358), str(place + 4), "#5b6470", small)
    return image


def _orbit(turn: float) -> Image.Image:
    image = Image.new("RGBA", (96, 96))
    draw = ImageDraw.Draw(image)
    draw.circle((48, 48), 46, "#141b33")
    draw.circle((48, 48), 9, "#ffd166", "#e8833a")
    for radius, size, speed, colour in ((19, 3, 3, "#ef6f6c"), (29, 4, 2, "#4c8df6"), (39, 4, 1, "#5fd0a5")):
        place = np.round(48 + 48j + radius * np.exp(2j * np.pi * (speed * turn + radius / 7)))
        draw.circle((48, 48), radius, outline="#2e3a63")
        draw.circle((place.real, place.imag), size, colour)
    return image


def _waves() -> NDArray[np.float32]:
    """Two sources over time and at two wavelengths, around an island that has no values."""
    y, x = np.mgrid[:120, :160]
    time, number = np.linspace(0, 2 * np.pi, 12, endpoint=False).reshape(-1, 1, 1, 1), np.reshape([0.3, 0.6], (2, 1, 1))
    distances = (np.hypot(x - 45, y - 40), np.hypot(x - 45, y - 80))
    height = sum(np.cos(number * distance - time) / np.sqrt(1 + distance / 12) for distance in distances)
    return np.where(np.hypot(x - 118, y - 60) < 14, np.nan, height).astype(np.float32)
