"""A frame's metadata, spelled as Pillow's own formats spell it in `Image.info`."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.container.frames import FrameHeader
from pillow_nncodec.container.metadata import NO_METADATA, Metadata
from pillow_nncodec.picture import Colour

INFO_KEYS = frozenset(Metadata._fields) | {"lossless", "duration", "transparency"}
GAIN_MAP = "gain map"  # the name of a property


def frame_info(frame: FrameHeader, metadata: Metadata) -> dict[Any, Any]:
    info: dict[Any, Any] = {}
    if metadata is not NO_METADATA:
        info = {name: value for name, value in zip(Metadata._fields, metadata, strict=True) if value is not None}
    if metadata.properties:  # frames share them, and the caller may change its own
        info["properties"] = dict(metadata.properties)
    info["lossless"] = frame.exact
    if frame.duration is not None:
        info["duration"] = frame.duration / 1000 if frame.duration % 1000 else frame.duration // 1000
    key = info.pop("colour_key", ())
    if len(key) == frame.bands and frame.colour in (Colour.BILEVEL, Colour.GREY, Colour.RGB):
        info["transparency"] = key if frame.colour == Colour.RGB else _grey_key(frame, key[0])
    return info


def _grey_key(frame: FrameHeader, key: int) -> int:
    if frame.colour == Colour.BILEVEL:
        return 255 * key
    return key - (1 << 16) if frame.dtype == np.int16 and key >> 15 else key


def palette_transparency(entries: NDArray[np.uint8]) -> int | bytes | None:
    """As for PNG: the index of the one transparent entry, else every entry's alpha, or None if all are opaque."""
    alphas = entries[:, 3].tobytes().rstrip(b"\xff")
    if not alphas:
        return None
    return len(alphas) - 1 if alphas.lstrip(b"\xff") == b"\0" else alphas
