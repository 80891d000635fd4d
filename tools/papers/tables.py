"""What both reproductions need: test images, real files and Markdown."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from PIL import Image

from pillow_nncodec import decode, encode
from pillow_nncodec.picture import Samples


def resized(image: Image.Image, width: int, height: int) -> Samples:
    return np.asarray(image.resize((width, height), Image.Resampling.BICUBIC))


def round_trip(samples: Samples, format: str, **options: Any) -> tuple[bytes, Samples]:
    data = encode(samples, format, profile="paper", **options)
    return data, decode(data)


def markdown(title: str, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    def line(cells: Sequence[object]) -> str:
        texts = ("" if cell is None else f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in cells)
        return f"| {' | '.join(texts)} |\n"

    return f"### {title}\n\n{line(columns)}{'|---' * len(columns)}|\n{''.join(map(line, rows))}"
