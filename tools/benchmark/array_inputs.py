"""Scientific arrays from .npy and .tif files, with rows and columns last, and larger ones made from them."""

from pathlib import Path

import numpy as np
import tifffile

from pillow_nncodec.codec.marks import extent, marks_of
from tools.benchmark.array_peers import Array

_COPIES = (2, 5)  # down and across
_TILT = 0.05  # of the range


def load_array(path: Path) -> Array:
    array = np.load(path) if path.suffix.lower() == ".npy" else tifffile.imread(path)
    if array.ndim == 3 and (
        array.shape[2] < min(array.shape[:2]) or array.shape[0] == array.shape[1] != array.shape[2]
    ):
        array = np.moveaxis(array, 2, 0)  # it was (height, width, bands)
    return np.ascontiguousarray(array, array.dtype.newbyteorder("="))


def kind_of(path: Path) -> str | None:
    """Gives "floats", "integers" or "labels", or None if the file holds no array of numbers."""
    if path.suffix.lower() not in (".npy", ".tif", ".tiff"):
        return None
    array = load_array(path)
    if array.ndim < 2 or array.dtype.kind not in "fiu":
        return None
    return "floats" if array.dtype.kind == "f" else "labels" if _holds_labels(array) else "integers"


def tenfold(array: Array) -> Array:
    """A mosaic of mirrored copies. Measurements are tilted and labels renumbered, so that no copy repeats another."""
    height, width = array.shape[-2:]
    down, across = _COPIES
    margins = [(0, 0)] * (array.ndim - 2) + [(0, (down - 1) * height), (0, (across - 1) * width)]
    mosaic = np.pad(array, margins, "symmetric")
    rows, columns = np.ogrid[: down * height, : across * width]
    if array.dtype.kind != "f" and _holds_labels(array):
        copy = (rows // height * across + columns // width).astype(array.dtype)
        return np.where(mosaic, mosaic + copy * array.max(), mosaic)
    marks = marks_of(array)
    low, high = extent(array, marks)
    share = _TILT * (rows / rows.size + columns / columns.size) / 2
    tilted = mosaic * (1 - share) + high * share if high > low else mosaic
    tilted = tilted if array.dtype.kind == "f" else np.rint(tilted)
    return np.where(np.isin(mosaic, marks), mosaic, tilted.astype(array.dtype))


def _holds_labels(array: Array) -> bool:
    """Where a row changes its value, it mostly keeps the new one."""
    changes = array[..., 1:] != array[..., :-1]
    return bool(2 * np.count_nonzero(changes[..., 1:] & changes[..., :-1]) < np.count_nonzero(changes))
