"""Changes to samples: giving up alpha or depth on request, and what a target needs to show them right."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from pillow_nncodec.cli.convert.frame import COLOURS, Frame
from pillow_nncodec.cli.convert.settings import Log
from pillow_nncodec.foreign.items import UNREADABLE, Items
from pillow_nncodec.picture import Colour
from pillow_nncodec.plugin.defaults import is_precious
from pillow_nncodec.plugin.saved_modes import BAND_MARKS, marked_mode

DESCRIPTIONS = ("ome", "imagej", "shape", "axes", "storage/shape", "storage/bands")  # of a whole array


def outdate(items: Items, names: Collection[str]) -> None:
    """These no longer describe the samples."""
    items.update(dict.fromkeys(items.keys() & names, UNREADABLE))


def reduced(frame: Frame, drop: Collection[str], log: Log) -> Frame:
    if "depth" in drop and isinstance(frame.pixels, np.ndarray) and frame.pixels.dtype not in (np.uint8, np.bool_):
        frame = _with_samples(frame.expanded(), _narrowed(frame.expanded()))
        frame.items.pop("peak", None)
        outdate(frame.items, ("ome", "nodata", "png/sBIT", "tiff/280", "tiff/281"))
        log.loss("samples were reduced to 8 bits")
    if "alpha" in drop and (stated := frame.items.get("tiff/bands", b"").split())[1:] and not frame.is_stack:
        samples = frame.samples[:, :, : 1 - len(stated)]
        colour = {(b"2", 3): Colour.RGB, (b"1", 1): Colour.GREY, (b"5", 4): Colour.CMYK}.get(
            (stated[0], samples.shape[2])
        )
        if colour:
            del frame.items["tiff/bands"]
            frame = _with_samples(replace(frame, colour=colour), samples)
            outdate(frame.items, DESCRIPTIONS)
            log.loss("extra bands were dropped")
    if "alpha" in drop and frame.is_transparent:
        samples, white = frame.expanded().samples, frame.white
        flat = white - (white - samples[:, :, :-1]) * (samples[:, :, -1:] / np.float32(white))
        flat = np.asarray(flat if samples.dtype.kind == "f" else flat.round(), samples.dtype)
        frame = _with_samples(replace(frame, colour=COLOURS[flat.shape[2]]), flat)
        outdate(frame.items, DESCRIPTIONS)
        log.loss("transparent parts were put on white")
    return frame


def in_rgb(frame: Frame, log: Log) -> Frame:
    """For a target that holds no YCbCr, HSV or CIELAB."""
    mode = marked_mode(frame.items)
    if not mode or frame.is_stack or frame.samples.dtype != np.uint8 or frame.samples.shape[2:] != (3,):
        return frame
    del frame.items[BAND_MARKS[mode][0]]
    if mode == "LAB":  # its profile does not describe the result
        frame.items.pop("icc_profile", None)
    log.loss("colours were converted to sRGB")
    image = Image.frombytes(mode, frame.size, frame.samples.tobytes()).convert("RGB")
    return replace(frame, pixels=image, colour=Colour.RGB)


def stretched(frame: Frame, log: Log) -> Frame:
    """For a target that cannot say which value is white. Deep grey is taken for measurements, and keeps its numbers."""
    samples = frame.samples if "peak" in frame.items else None
    if (
        samples is None
        or samples.dtype.kind != "u"
        or (samples.dtype != np.uint8 and not (frame.seen_as.bands or 1) > 1)
    ):
        return frame
    peak, white = frame.white, np.iinfo(samples.dtype).max
    del frame.items["peak"]
    log.note(f"samples of up to {peak:,} were scaled to {white:,}")
    return _with_samples(
        frame, ((samples.astype(np.uint64) * white + peak // 2) // peak).clip(0, white).astype(samples.dtype)
    )


def _with_samples(frame: Frame, samples: NDArray[Any]) -> Frame:
    """What HPCA would have stored exactly, it still does."""
    new = Frame.of_samples(samples, frame.colour, frame.items, image_axes=frame.image_axes)
    was_precious = isinstance(frame.pixels, np.ndarray) or is_precious(frame.pixels, "HPCA", {})
    if was_precious and isinstance(new.pixels, Image.Image):
        new.pixels.info["lossless"] = True
    return replace(frame, pixels=new.pixels, key=None)


def _narrowed(frame: Frame) -> NDArray[np.uint8]:
    """Unsigned 16-bit data keeps its brightness. Other types have no white, so their own range is stretched."""
    values = frame.samples.astype(np.float32)
    if frame.samples.dtype == np.uint16:
        low, high = 0.0, float(frame.white)
    else:
        present = values[np.isfinite(values) & (frame.samples != frame.items.get("nodata"))]
        low, high = (float(present.min()), float(present.max())) if present.size else (0.0, 0.0)
    return np.nan_to_num((values - low) * (255 / (high - low or 1))).round().clip(0, 255).astype(np.uint8)
