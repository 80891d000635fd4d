"""Each picture beside a bar for each of its files."""

from collections.abc import Sequence
from typing import NamedTuple

from PIL import Image, ImageDraw, ImageFont, ImageOps

from tools.demo.entries import Entry

_PICTURE, _BARS, _MARGIN = (420, 280), 440, 20  # pixels; the README shows it at half this size
_NAME, _SIZE, _ROW = 112, 108, 52  # the room for the labels beside a bar, and from one bar to the next
_INK, _OURS, _THEIRS = "#1a1e24", "#e8833a", "#aab2bd"


class Panel(NamedTuple):
    title: str
    picture: Image.Image
    entries: Sequence[Entry]


def figure(panels: Sequence[Panel]) -> Image.Image:
    width = _PICTURE[0] + _BARS + 3 * _MARGIN
    sheet = Image.new("RGB", (width * len(panels), _PICTURE[1] + 2 * _MARGIN), "white")
    draw, large, small = ImageDraw.Draw(sheet), ImageFont.load_default(32), ImageFont.load_default(26)
    for number, (title, picture, entries) in enumerate(panels):
        shown = ImageOps.contain(picture, _PICTURE, Image.Resampling.LANCZOS)
        sheet.paste(ImageOps.expand(shown, 1, _THEIRS), (number * width + _MARGIN, _MARGIN))
        left = number * width + _PICTURE[0] + 2 * _MARGIN
        draw.text((left, _MARGIN), title, _INK, large)
        scale = (_BARS - _NAME - _SIZE) / max(len(entry.file) for entry in entries)
        for row, (name, file, _) in enumerate(entries):
            middle, end = 2 * _MARGIN + _ROW * (row + 1.4), left + _NAME + scale * len(file)
            draw.text((left, middle), name, _INK, small, "lm")
            draw.rectangle((left + _NAME, middle - 16, end, middle + 16), _THEIRS if row else _OURS)
            draw.text((end + 10, middle), f"{len(file) / 1000:.1f} kB", _INK, small, "lm")
    return sheet
