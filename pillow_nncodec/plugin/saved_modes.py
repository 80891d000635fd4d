"""Modes that reopen as RGB. An exact file also holds what it takes to give the saved image back."""

import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from pillow_nncodec import limits
from pillow_nncodec.container.frames import FrameHeader
from pillow_nncodec.picture import Colour

# The property that tells what three plain bands are. The first two are TIFF's photometric interpretations.
BAND_MARKS = {"YCbCr": ("tiff/bands", b"6"), "LAB": ("tiff/bands", b"8"), "HSV": ("hsv", b"")}
PALETTE, INDICES = "palette", "indices"
_MOST_INDEX_BYTES = limits.MAX_METADATA_BYTES - 2048  # the palette shares their section
_STRIP_PIXELS = 1 << 20  # bounds the temporaries of a search


def saved_mode_of(frame: FrameHeader, properties: Mapping[str, bytes]) -> str | None:
    is_plain = (frame.colour, frame.bands) == (Colour.BANDS, 3) and frame.dtype == np.uint8
    return marked_mode(properties) if is_plain else None


def marked_mode(properties: Mapping[str, bytes]) -> str | None:
    return next((mode for mode, (name, value) in BAND_MARKS.items() if properties.get(name) == value), None)


def hide_saved_mode(info: dict[str, Any], mode: str | None) -> None:
    """`info` describes the RGB picture, and may be passed on with an edited copy of that."""
    for name in (PALETTE, INDICES, *(BAND_MARKS[mode][:1] if mode else ())):
        info["properties"].pop(name, None)
    if not info["properties"]:
        del info["properties"]
    if mode == "LAB":
        info.pop("icc_profile", None)


def joined(given: Mapping[str, bytes], own: Mapping[str, bytes]) -> dict[str, bytes]:
    """Given ones may come from another picture, and must not say that this one has that one's mode."""
    stale = {PALETTE, INDICES} if PALETTE in own else {name for name, _ in BAND_MARKS.values()}
    return {**{name: value for name, value in given.items() if name not in stale}, **own}


def palette_properties(image: Image.Image, entries: NDArray[np.uint8]) -> dict[str, bytes]:
    """The colours tell the indices, unless an entry that is used repeats an earlier one."""
    indices = image if image.mode == "P" else image.getchannel(0)
    firsts = np.unique(entries.view(np.uint32), return_index=True)[1]
    if np.isin(np.flatnonzero(indices.histogram()), firsts).all():
        return {PALETTE: entries.tobytes()}
    if len(stream := zlib.compress(indices.tobytes())) > _MOST_INDEX_BYTES:
        raise ValueError("the palette repeats a colour, and HPCA has no room for so many indices: use CPN, or RGB")
    return {PALETTE: entries.tobytes(), INDICES: stream}


def with_indices(image: Image.Image, properties: Mapping[str, bytes]) -> Image.Image | None:
    """The palette image that has these very colours. None if there was none, or if the picture has changed."""
    palette = properties.get(PALETTE, b"")
    if image.mode not in ("RGB", "RGBA") or len(palette) not in range(4, 4 * 256 + 1, 4):
        return None
    entries, pixels = np.frombuffer(palette, np.uint8).reshape(-1, 4), np.array(image.convert("RGBA"))
    is_opaque = entries[:, 3].min() == 255
    if has_own_alpha := is_opaque and image.mode == "RGBA":
        pixels[:, :, 3] = 255
    table, colours = entries.view(np.uint32).ravel(), pixels.view(np.uint32).ravel()
    indices = _inflated(properties[INDICES], colours.size) if INDICES in properties else _first_entries(table, colours)
    if indices.size != colours.size or indices.max() >= table.size or not np.array_equal(table[indices], colours):
        return None
    indexed = Image.frombytes("P", image.size, indices.data)
    indexed.putpalette(entries[:, : 3 if is_opaque else 4].tobytes(), "RGB" if is_opaque else "RGBA")
    if has_own_alpha:
        indexed.putalpha(image.getchannel("A"))
    indexed.info = image.info.copy()
    return indexed


def _inflated(stream: bytes, count: int) -> NDArray[np.uint8]:
    try:
        return np.frombuffer(zlib.decompressobj().decompress(stream, count + 1), np.uint8)
    except zlib.error:
        return np.empty(0, np.uint8)


def _first_entries(table: NDArray[np.uint32], colours: NDArray[np.uint32]) -> NDArray[np.uint8]:
    """A colour that the table lacks gets some other entry."""
    known, firsts = np.unique(table, return_index=True)
    strips = np.split(colours, range(_STRIP_PIXELS, colours.size, _STRIP_PIXELS))
    return np.concatenate([firsts.astype(np.uint8)[np.searchsorted(known[:-1], strip)] for strip in strips])
