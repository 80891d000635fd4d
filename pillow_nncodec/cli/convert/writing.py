"""From frames to a file's bytes. Each item that is carried or converted leaves its frame's inventory."""

import io
import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from pillow_nncodec.arrays.writing import array_pages, picture_of
from pillow_nncodec.cli.convert.fitting import fitted_frames
from pillow_nncodec.cli.convert.formats import levels, tiff, writers
from pillow_nncodec.cli.convert.formats.tiff_layouts import LAYOUTS, as_item
from pillow_nncodec.cli.convert.frame import Frame
from pillow_nncodec.cli.convert.settings import ARRAY_FORMAT, NO_INDICES, Log, Settings, refusal
from pillow_nncodec.cli.convert.targets import target_of
from pillow_nncodec.codec.pages import Page, with_own_nodata
from pillow_nncodec.codec.splicing import encode_or_keep
from pillow_nncodec.container.metadata import build_metadata
from pillow_nncodec.container.reader import Reader
from pillow_nncodec.errors import UnsupportedError
from pillow_nncodec.foreign import icc, xmp
from pillow_nncodec.foreign.items import UNREADABLE, take_metadata
from pillow_nncodec.foreign.tiff_tags import is_data
from pillow_nncodec.options import Options, parse_options
from pillow_nncodec.picture import BASIC_TYPES, Colour
from pillow_nncodec.plugin.keywords import CHOSEN, choose_duration
from pillow_nncodec.plugin.saved_modes import marked_mode
from pillow_nncodec.plugin.saving import encode_image, may_keep_frames, prepare
from pillow_nncodec.plugin.storage import mode_of
from pillow_nncodec.signatures import SIGNATURES
from pillow_nncodec.survey import Content


def best_format(frame: Frame) -> str:
    """HPCA for photos and measurements, CPN for graphics and masks."""
    if frame.colour.has_palette or frame.colour == Colour.BILEVEL:
        return "CPN"
    samples = next(frame.planes()).samples
    survey = picture_of(samples).survey
    if samples.dtype.kind == "f" or (frame.is_lossy and survey.content != Content.GRAPHIC):
        return "HPCA"
    is_graphic = survey.content != Content.PHOTO and samples.dtype == np.uint8 and not is_data(frame.items)
    return "CPN" if is_graphic or survey.is_label_mask else "HPCA"


def write(first: Frame, others: Iterator[Frame], settings: Settings, log: Log) -> bytes:
    format, target = settings.format, target_of(settings.format)
    if format in SIGNATURES:
        has_mode = marked_mode(first.items) and not first.is_stack and first.samples.dtype == np.uint8
        data = _write_ours(first, others, settings, log)
        headers = [frame.header for frame in Reader(io.BytesIO(data)).frames()]
        log.is_exact &= all(header.exact for header in headers)
        try:
            mode_of(headers[0])
        except UnsupportedError:
            if not has_mode:
                log.note("Pillow has no mode for the result: read it with pillow_nncodec.decode or nncodec")
        return data
    if first.more and not target.frames:
        raise refusal(f"has several frames, and {format} holds one", "frames")
    if format == ARRAY_FORMAT:
        np.save(file := io.BytesIO(), as_array(first, log), allow_pickle=False)
        return file.getvalue()
    frames = [first, *others]
    for frame in frames:
        if max(frame.size) > target.largest:
            raise ValueError(
                "{}x{} is too large for {}, which holds {:,} a side".format(*frame.size, format, target.largest)
            )
        if target.frames != "animation" and len(frames) > 1 and frame.duration is not None:
            frame.items["timing"] = UNREADABLE
        if "xmp" in frame.items and not ("gain map" in frame.items and format in ("JPEG", "MPO")):
            frame.items["xmp"] = xmp.not_announcing(frame.items["xmp"])
    if format == "TIFF":
        for frame in frames:
            icc.absorb(frame.items, frame.is_grey)
        if first.colour.has_palette and getattr(first.pixels, "has_transparency_data", False):
            log.note(NO_INDICES)
        return tiff.write(frames)
    frames = fitted_frames(frames, format, log)
    shared = dict(frames[0].items)
    data = writers.write(frames, settings, log)
    if log.is_exact and first.colour.has_palette and not frames[0].colour.has_palette:
        log.note(NO_INDICES)
    for frame in frames[1:] if format != "MPO" else ():  # an item that all frames share is the file's
        for name in [name for name, value in frame.items.items() if name in shared and shared[name] == value]:
            del frame.items[name]
    return data


def as_array(frame: Frame, log: Log) -> NDArray[Any]:
    """The samples as `np.asarray` gives them, upright, with a transparent colour as alpha."""
    frame = frame if frame.is_stack else frame.upright()
    if frame.colour.has_palette:
        log.loss("the array holds palette indices, without their colours")
    elif frame.key or getattr(frame.pixels, "has_transparency_data", False):
        frame = frame.expanded()
    samples = frame.samples
    if old := levels.narrow(samples, frame.items):
        return old[0]
    return samples.view(np.uint8) != 0 if samples.dtype == bool else samples  # Pillow's True is 255


def _write_ours(first: Frame, others: Iterator[Frame], settings: Settings, log: Log) -> bytes:
    format, keywords = settings.format, {**settings.keywords, "nodata": first.items.get("nodata")}
    options = parse_options(format, keywords)
    holds_indices = (
        options.leaves_fidelity_open or options.max_error == 0 or (format, options.profile) == ("CPN", "main")
    )
    if first.colour.has_palette and not holds_indices:
        log.loss(NO_INDICES)
    if not first.more and (isinstance(first.pixels, Image.Image) or keywords.get("preview")):
        return encode_image(_image(first), format, {**keywords, "duration": first.duration}, all_frames=False)
    if keywords.get("preview"):
        raise ValueError("preview applies only to files of one frame")
    may_keep = may_keep_frames(keywords) and not first.is_stack
    pages = (
        (page, frame.origin if may_keep else None)
        for frame in chain([first], others)
        for page in _pages(frame, first, format, options)
    )
    return encode_or_keep(pages, format, options)


def _pages(frame: Frame, first: Frame, format: str, options: Options) -> Iterator[Page]:
    nodata = frame.items.get("nodata")
    if nodata == options.nodata or (nodata is not None and math.isnan(nodata)):
        return _coded_as(frame, first, format, options)
    own = with_own_nodata(options, nodata)
    return (replace(page, own_options=own) for page in _coded_as(frame, first, format, own))


def _coded_as(frame: Frame, first: Frame, format: str, options: Options) -> Iterator[Page]:
    if frame.is_stack and not first.is_stack:
        raise ValueError(f"an array of shape {frame.samples.shape} cannot follow a plain picture")
    if isinstance(frame.pixels, Image.Image) and not first.is_stack:
        yield prepare(_image(frame), 0, format, options, {"duration": frame.duration})[1]
        return
    if not (options.leaves_fidelity_open or options.max_error == 0) or isinstance(frame.pixels, Image.Image):
        frame = frame.expanded()
    frame.items.pop("nodata", None)  # the options carry it
    colour = frame.seen_as if not frame.is_stack and frame.seen_as in (frame.colour, Colour.CMYK) else None
    if colour and colour.bands != 1 and frame.samples.dtype not in BASIC_TYPES:  # C13: these have only plain bands
        if colour != Colour.BANDS:
            frame.items["storage/bands"] = as_item(LAYOUTS[colour])
        colour = None
    sections = build_metadata(take_metadata(frame.items)._replace(colour_key=frame.key))
    duration = choose_duration(frame.duration, 0)
    samples = frame.samples[:, :, 0] if colour == Colour.GREY and frame.samples.ndim == 3 else frame.samples
    yield from array_pages(
        samples, options, frame.image_axes, sections, duration=duration, colour=colour, is_described=first.is_stack
    )


def _image(frame: Frame) -> Image.Image:
    if (image := frame.image) is None:
        raise ValueError(f"only a picture of 8 bits can have a preview, not {frame.describe()}")
    if is_data(frame.items) or image is not frame.pixels:
        image.info["lossless"] = True
    frame.items.pop("nodata", None)
    image.info[CHOSEN] = take_metadata(frame.items)
    return image
