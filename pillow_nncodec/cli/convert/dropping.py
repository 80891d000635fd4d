"""Giving up alpha or depth, when the user asks for it."""

from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from pillow_nncodec.cli.convert.stills import Array, Still, as_image, deep_array, is_deep, is_transparent
from pillow_nncodec.picture import Colour

_WITHOUT_ALPHA = {Colour.GREY_ALPHA: Colour.GREY, Colour.RGB_ALPHA: Colour.RGB}


def reduced(still: Still, drop: Collection[str], notes: set[str]) -> Still:
    if isinstance(still, Image.Image) and is_deep(still) and ("depth" in drop or is_transparent(still)):
        still = deep_array(np.asarray(still), still.info, Colour.GREY)
    if isinstance(still, Array):
        if "depth" in drop and still.samples.dtype != np.uint8:
            still = still._replace(samples=_narrowed(still.samples))
            notes.add("samples were reduced to 8 bits")
        if "alpha" in drop and still.seen_as.has_alpha and still.samples.dtype.kind == "u":
            still = Array(_on_white(still.samples), still.info, _WITHOUT_ALPHA[still.seen_as])
            notes.add("transparent parts were put on white")
        return as_image(still) or still
    if "alpha" not in drop or not is_transparent(still):
        return still
    grey = still.mode in ("1", "L", "LA")
    info = {key: value for key, value in still.info.items() if key != "transparency"}
    samples = np.asarray(still.convert("LA" if grey else "RGBA"))
    return reduced(Array(samples, info), drop, notes)


def _narrowed(samples: NDArray[Any]) -> NDArray[np.uint8]:
    """Unsigned 16-bit data keeps its brightness. Other types have no white, so their own range is stretched."""
    values = samples.astype(np.float32)
    finite = values[np.isfinite(values)]
    if samples.dtype.kind == "u" and samples.dtype.itemsize == 2:
        low, high = 0.0, 65535.0
    else:
        low, high = (float(finite.min()), float(finite.max())) if finite.size else (0.0, 0.0)
    return np.nan_to_num((values - low) * (255 / (high - low or 1))).round().clip(0, 255).astype(np.uint8)


def _on_white(samples: NDArray[Any]) -> NDArray[Any]:
    white = np.iinfo(samples.dtype).max
    opacity = samples[:, :, -1:] / np.float32(white)
    return np.asarray((white - (white - samples[:, :, :-1]) * opacity).round(), samples.dtype)
