"""Changes to samples: giving up alpha or depth on request, and what a target needs to show them right."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from pillow_nncodec.cli.convert.formats.tiff_layouts import ALPHA, LAYOUTS, PREMULTIPLIED, as_item
from pillow_nncodec.cli.convert.frame import COLOURS, Frame
from pillow_nncodec.cli.convert.settings import Log
from pillow_nncodec.foreign.items import UNREADABLE, Items
from pillow_nncodec.foreign.privacy import GDAL_METADATA
from pillow_nncodec.picture import Colour
from pillow_nncodec.plugin.defaults import is_precious
from pillow_nncodec.plugin.saved_modes import BAND_MARKS, marked_mode

DESCRIPTIONS = ("ome", "imagej", "shape", "axes", "storage/shape", "storage/bands")  # of a whole array
_TIFF_COLOURS = {(as_item(LAYOUTS[colour]), colour.bands): colour for colour in (Colour.GREY, Colour.RGB, Colour.CMYK)}
_PREMULTIPLIED, _STRAIGHT = as_item([PREMULTIPLIED]), as_item([ALPHA])
_ON_WHITE = "transparent parts were put on white"


def outdate(items: Items, names: Collection[str]) -> None:
    """These no longer describe the samples."""
    items.update(dict.fromkeys(items.keys() & names, UNREADABLE))


def reduced(frame: Frame, drop: Collection[str], log: Log) -> Frame:
    if "depth" in drop and isinstance(frame.pixels, np.ndarray) and frame.pixels.dtype not in (np.uint8, np.bool_):
        frame = frame.expanded()
        frame = _with_samples(frame, _narrowed(frame))
        frame.items.pop("peak", None)
        outdate(frame.items, ("ome", "nodata", "png/sBIT", "tiff/280", "tiff/281", f"tiff/{GDAL_METADATA}"))
        log.loss("samples were reduced to 8 bits")
    if "alpha" not in drop:
        return frame
    if not frame.is_stack:
        return _opaque(frame, log)
    shape = frame.samples.shape
    if frame.image_axes != (len(shape) - 3, len(shape) - 2):
        return frame
    tall = replace(frame, pixels=frame.samples.reshape(-1, *shape[-2:]), image_axes=(0, 1))
    if (opaque := _opaque(tall, log)) is tall:
        return frame
    return replace(frame, pixels=opaque.samples.reshape(shape[:-1] + opaque.samples.shape[2:]))


def _opaque(frame: Frame, log: Log) -> Frame:
    photometric, *extras = frame.items.get("tiff/bands", b"").split() or [b""]
    if extras and (colour := _TIFF_COLOURS.get((photometric, frame.samples.shape[-1] - len(extras)))):
        samples, others = np.split(frame.samples, [-len(extras)], axis=2)
        if kind := next((kind for kind in extras if kind in (_PREMULTIPLIED, _STRAIGHT)), None):
            full = _full_alpha(alpha := others[:, :, extras.index(kind)], frame.white)
            samples = _over(samples, alpha / np.float64(full), full * (colour != Colour.CMYK), kind == _PREMULTIPLIED)
            log.loss(_ON_WHITE)
        del frame.items["tiff/bands"]
        log.loss("extra bands were dropped")
    elif frame.is_transparent:
        samples = frame.expanded().samples
        full = _full_alpha(samples[:, :, -1], frame.white)
        samples = _over(samples[:, :, :-1], samples[:, :, -1] / np.float32(full), full)
        colour = COLOURS[samples.shape[2]]
        log.loss(_ON_WHITE)
    else:
        return frame
    outdate(frame.items, DESCRIPTIONS)
    return _with_samples(replace(frame, colour=colour), samples)


def _full_alpha(alpha: NDArray[Any], white: int) -> int:
    """GDAL's alpha in a float or signed type may end at 255, or at the top of 16 bits."""
    if alpha.dtype in (np.uint8, np.uint16):
        return white
    most = np.nanmax(alpha) / 1.25  # resampling overshoots
    return next((level for level in sorted({white, 255, 32767, 65535}) if level >= most), white)


def _over(samples: NDArray[Any], opacity: NDArray[Any], paper: int, is_premultiplied: bool = False) -> NDArray[Any]:
    opacity = opacity[:, :, None]
    flat = (samples if is_premultiplied else samples * opacity) + paper * (1 - opacity)
    if samples.dtype.kind != "f":
        flat = flat.round().clip(max=np.iinfo(samples.dtype).max)
    return np.asarray(flat, samples.dtype)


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
    if "peak" not in frame.items:
        return frame
    samples = frame.samples
    if samples.dtype.kind != "u" or (samples.dtype != np.uint8 and (frame.seen_as.bands or 1) == 1):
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
    if frame.samples.dtype == np.uint16:
        return _in_bytes(frame.samples, 0, frame.white)
    has_alpha = frame.colour.has_alpha or frame.items.get("storage/bands", b"").endswith(b" " + _STRAIGHT)
    samples = frame.samples[..., :-1] if has_alpha else frame.samples
    present = samples[np.isfinite(samples) & (samples != frame.items.get("nodata"))]
    narrow = _in_bytes(samples, *((float(present.min()), float(present.max())) if present.size else (0, 0)))
    if not has_alpha:
        return narrow
    alpha = frame.samples[..., -1:]
    return np.concatenate([narrow, _in_bytes(alpha, 0, _full_alpha(alpha, frame.white))], -1)


def _in_bytes(samples: NDArray[Any], low: float, high: float) -> NDArray[np.uint8]:
    values: NDArray[Any] = samples.astype(np.float32 if samples.itemsize < 4 else np.float64)
    return np.asarray(np.nan_to_num((values - low) * (255 / (high - low or 1))).round().clip(0, 255), np.uint8)
