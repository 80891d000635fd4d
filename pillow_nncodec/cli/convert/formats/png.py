"""Reading PNG. An animation's frames are blended here, as Pillow gets partial transparency wrong and reads 8 bits."""

import struct
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.cli.convert.frame import COLOURS, Frame
from pillow_nncodec.cli.convert.settings import extra
from pillow_nncodec.cli.convert.source import Source
from pillow_nncodec.foreign import png
from pillow_nncodec.foreign.items import Items

_CONTROL = struct.Struct(">4xIIIIHHBB")
_GREY, _RGB = 0, 2  # colour types
_CLEAR, _RESTORE = 1, 2  # ways to dispose of a frame
_END = (b"IEND", b"")


def read(source: Source) -> Iterator[Frame]:
    chunks, items = png.split(source.data)
    head = [chunk for chunk in chunks if chunk[0] in (b"IHDR", b"PLTE", b"tRNS")]
    runs: list[list[png.Chunk]] = [[]]  # the pixels before any frame's control chunk, and after each
    controls = []
    for kind, body in chunks:
        if kind == b"fcTL" and len(body) == _CONTROL.size:
            controls.append(_CONTROL.unpack(body))
            runs.append([])
        elif kind in (b"IDAT", b"fdAT"):
            runs[-1].append((b"IDAT", body[4:] if kind == b"fdAT" else body))
    animation = next((body for kind, body in chunks if kind == b"acTL"), None)
    if not animation or not controls:
        yield _still([*head, *(chunk for chunk in chunks if chunk[0] == b"IDAT")], items, source)
        return
    if int.from_bytes(animation[:4]) > len(controls):
        raise ValueError("image file is truncated: frames are missing")
    items["loop"] = int.from_bytes(animation[4:8])
    if runs[0]:
        items["hidden picture"] = png.file_of([*head, *runs[0], _END])
    yield from _played(head, controls, runs[1:], items, source)


def _still(chunks: list[png.Chunk], items: Items, source: Source) -> Frame:
    width, height, bits, kind = struct.unpack_from(">IIBB", chunks[0][1])
    if bits < 16 or kind == _GREY:
        image = source.loaded(source.opened(png.file_of([*chunks, _END])))
        if image.mode == "L" and bits < 8 and "transparency" in image.info:
            image.info["transparency"] = png.widened_key(image.info["transparency"], bits)
        return Frame.of_image(image, items)
    source.guard.admit(width * height, 8)
    opaque = png.file_of([*(chunk for chunk in chunks if chunk[0] != b"tRNS"), _END])
    samples = extra("imagecodecs", "16-bit colour PNG").png_decode(opaque)
    keys = [struct.unpack(">3H", body) for name, body in chunks if (name, kind, len(body)) == (b"tRNS", _RGB, 6)]
    return Frame.of_samples(samples, COLOURS[samples.shape[2]], items, key=keys[0] if keys else None)


def _played(
    head: list[png.Chunk], controls: list[Any], runs: list[list[png.Chunk]], items: Items, source: Source
) -> Iterator[Frame]:
    (full_width, full_height), layout = struct.unpack_from(">II", head[0][1]), head[0][1][8:]
    canvas = None
    for number, (control, run) in enumerate(zip(controls, runs, strict=True), 1):
        width, height, left, top, ticks, rate, disposal, blends = control
        if left + width > full_width or top + height > full_height:
            raise ValueError("the file is damaged: a frame lies outside the picture")
        part = _still([(b"IHDR", struct.pack(">II", width, height) + layout), *head[1:], *run], {}, source).expanded()
        patch, has_alpha, white = np.atleast_3d(part.samples), part.colour.has_alpha, part.white
        source.guard.admit(full_width * full_height, 4 * patch.itemsize)
        if not has_alpha:
            patch = np.dstack([patch, np.full((height, width), white, patch.dtype)])
        if canvas is None:
            canvas = np.zeros((full_height, full_width, patch.shape[2]), patch.dtype)
        area = canvas[top : top + height, left : left + width]
        before = area.copy() if disposal == _RESTORE else 0
        area[...] = _over(patch, area, white) if blends and has_alpha else patch
        shown = (canvas if has_alpha or canvas[:, :, -1].min() < white else canvas[:, :, :-1]).copy()
        frame = Frame.of_samples(shown, COLOURS[shown.shape[2]], dict(items), more=number < len(controls))
        if part.image and layout[1] == 3:
            frame.pixels.info["lossless"] = True  # type: ignore[union-attr]  # as for any palette image
        yield replace(frame, duration=1000 * ticks / (rate or 100))
        if disposal in (_CLEAR, _RESTORE):
            area[...] = before


def _over(top: NDArray[Any], bottom: NDArray[Any], white: int) -> NDArray[Any]:
    result = np.where(top[:, :, -1:] > 0, top, bottom)
    mixed = (top[:, :, -1] > 0) & (top[:, :, -1] < white)
    above, below = top[mixed] / white, bottom[mixed] / white
    share = below[:, -1:] * (1 - above[:, -1:])
    alpha = above[:, -1:] + share
    colour = (above[:, :-1] * above[:, -1:] + below[:, :-1] * share) / alpha
    result[mixed] = (np.hstack([colour, alpha]) * white).round()
    return result
