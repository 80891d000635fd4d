"""The shape of a TIFF whose pages make one array. tifffile's series trust the sizes that a description states."""

import json
import math
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from pillow_nncodec.foreign.items import Items

_METAMORPH_PLANES = 33629  # a tag with a value for each plane


def stack_of(pages: Sequence[Any], items: Items, file_size: int) -> tuple[tuple[int, ...], str] | None:
    """The shape and the axes' letters. None if the pages are no stack, or are not in its order."""
    first = pages[0]
    layouts = {(page.shaped, page.dtype, page.photometric) for page in pages}
    if len(layouts) > 1 or first.dtype is None or first.shaped[:2] != (1, 1):
        return None
    with suppress(ValueError, KeyError, TypeError, IndexError, RecursionError):
        leading, axes = _leading_axes(first, items)
        count = math.prod(leading)
        # Programs that save one page of a stack often copy its description, so see whether the rest is there.
        is_unlisted = len(pages) == 1 and first.is_final and first.dataoffsets[0] + count * first.nbytes <= file_size
        if min(leading) > 0 and count > 1 and (count == len(pages) or is_unlisted):
            return (*leading, *first.shape), axes and axes + first.axes
    return None


def _leading_axes(page: Any, items: Items) -> tuple[list[int], str]:
    if "ome" in items:
        sizes = _ome_sizes(items["ome"].decode(), page.samplesperpixel)
    elif "imagej" in items:
        stated = dict(re.findall(r"(?m)^(\w+)=(\d{1,9})$", items["imagej"].decode("latin-1")))
        sizes = {
            axis: int(stated.get(name, 1)) for axis, name in zip("TZC", ("frames", "slices", "channels"), strict=True)
        }
        if math.prod(sizes.values()) != int(stated.get("images", 1)):
            sizes = {"I": int(stated["images"])}
    elif _METAMORPH_PLANES in page.tags:
        sizes = {"I": page.tags[_METAMORPH_PLANES].count}
    else:
        stated = json.loads(items.get("shape") or items["storage/shape"])
        rank = len(stated["shape"]) - page.ndim
        if tuple(stated["shape"][rank:]) != page.shape:
            raise ValueError
        return list(map(int, stated["shape"][:rank])), str(stated.get("axes", ""))[:rank]
    kept = {axis: size for axis, size in sizes.items() if size != 1}
    return list(kept.values()), "".join(kept)


def _ome_sizes(description: str, bands: int) -> dict[str, int]:
    def attributes(element: str) -> list[dict[str, str]]:
        tags = re.findall(rf"<(?:\w{{1,9}}:)?{element}\b([^<>]*)>", description)
        return [dict(re.findall(r"""\b(\w{1,40})=["']([^"']*)""", tag)) for tag in tags]

    (pixels,) = attributes("Pixels")
    order = pixels["DimensionOrder"][:1:-1]
    sizes = {axis: int(pixels[f"Size{axis}"]) // (bands if axis == "C" else 1) for axis in order}
    for run in attributes("TiffData"):
        plane = [int(run.get(f"First{axis}", 0)) for axis in order]
        if np.ravel_multi_index(plane, list(sizes.values())) != int(run.get("IFD", 0)):
            raise ValueError
    return sizes
