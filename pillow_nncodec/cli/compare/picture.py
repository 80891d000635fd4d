"""Enlarged crops of each format's file side by side, above the curves."""

import math
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from pillow_nncodec.cli.compare.contest import Entry
from pillow_nncodec.measure.trials import frontier

_CROP = 80
_ZOOM = 3
_CELL = _CROP * _ZOOM
_GAP = 8
_LABEL_HEIGHT = 46
_CHART_HEIGHT = 440
_BACKDROP = (200, 200, 200, 255)  # behind transparent pixels


def telling_boxes(image: Image.Image) -> list[tuple[int, int, int, int]]:
    """The busiest square, where formats blur and ring, and a calm one that is not flat, where they band and block."""
    width, height = min(_CROP, image.width), min(_CROP, image.height)
    rows, columns = image.height // height, image.width // width
    seen = _on_backdrop(image) if image.has_transparency_data else image
    grey = np.asarray(seen.convert("L"), np.int16)[: rows * height, : columns * width]
    blocks = grey.reshape(rows, height, columns, width)
    detail = sum(np.abs(np.diff(blocks, axis=axis)).sum(axis=(1, 3)) for axis in (1, 3))
    ranked = np.argsort(detail, axis=None, kind="stable")[-max(1, int(np.count_nonzero(detail))) :]
    corners = (divmod(int(block), columns) for block in dict.fromkeys((ranked[-1], ranked[len(ranked) * 2 // 5])))
    return [(column * width, row * height, (column + 1) * width, (row + 1) * height) for row, column in corners]


def draw(originals: Sequence[Image.Image], entries: Sequence[Entry], pixels: int, with_curves: bool) -> Image.Image:
    panels = [("Original", f"enlarged {_ZOOM * _CROP // max(originals[0].size)} times", originals)]
    panels += [(entry.name, _caption(entry), entry.crops) for entry in entries]
    width, top = len(panels) * (_CELL + _GAP) + _GAP, _LABEL_HEIGHT + len(originals) * (_CELL + _GAP)
    picture = Image.new("RGB", (width, top + _CHART_HEIGHT * with_curves), "white")
    pen = ImageDraw.Draw(picture)
    for column, (title, caption, crops) in enumerate(panels):
        left = _GAP + column * (_CELL + _GAP)
        pen.text((left, 5), title, "black", ImageFont.load_default(17))
        pen.text((left, 26), caption, "#444444", ImageFont.load_default(13))
        for row, crop in enumerate(crops):
            zoom = _CELL // max(crop.size)
            enlarged = _on_backdrop(crop).resize((crop.width * zoom, crop.height * zoom), Image.Resampling.NEAREST)
            picture.paste(enlarged, (left, _LABEL_HEIGHT + row * (_CELL + _GAP)))
    if with_curves:
        picture.paste(_chart(entries, pixels, width), (0, top))
    return picture


def _caption(entry: Entry) -> str:
    fidelity = "exact" if math.isinf(entry.point.score) else f"{entry.point.score:.1f} dB"
    return f"{entry.point.size:,} bytes, {fidelity}"


def _on_backdrop(image: Image.Image) -> Image.Image:
    return Image.alpha_composite(Image.new("RGBA", image.size, _BACKDROP), image.convert("RGBA"))


def _chart(entries: Sequence[Entry], pixels: int, width: int) -> Image.Image:
    from pillow_nncodec.measure.plot import Chart, draw_charts

    curves = {entry.name: [(8 * p.size / pixels, p.score) for p in frontier(entry.curve)] for entry in entries}
    chart = Chart("Higher and further left is better", "PSNR (dB)", {name: c for name, c in curves.items() if c})
    return draw_charts([chart], (width, _CHART_HEIGHT))
