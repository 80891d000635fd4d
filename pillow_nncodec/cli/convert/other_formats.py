"""Writing the formats that are not ours."""

import io
from collections.abc import Sequence
from typing import Any

import numpy as np
from PIL import ExifTags, Image, ImageOps

from pillow_nncodec.cli.convert.deep_writers import deep_png, deep_tiff
from pillow_nncodec.cli.convert.fitting import fitted, gif_frame, mode_for
from pillow_nncodec.cli.convert.metadata import orientation_only
from pillow_nncodec.cli.convert.settings import Settings, refusal
from pillow_nncodec.cli.convert.stills import Array, Still, deep_array, is_deep, is_transparent, metadata_holder
from pillow_nncodec.cli.convert.targets import target_of
from pillow_nncodec.picture import Colour

_DEFAULT_DURATION = 100  # milliseconds, for pages that become an animation
_LARGEST_ICON = 256
_WEBP_FLAGS_OFFSET, _WEBP_HAS_ALPHA = 20, 0x10


def write_npy(still: Still, notes: set[str]) -> bytes:
    """The samples as `np.asarray` gives them, with a transparent colour as alpha."""
    if isinstance(still, Image.Image):
        still = ImageOps.exif_transpose(still) if orientation_only(still) else still
        if still.mode in ("P", "PA"):
            notes.add("the array holds palette indices, without their colours")
        elif is_deep(still):
            still = deep_array(np.asarray(still), still.info, Colour.GREY)
        elif "transparency" in still.info:
            still = still.convert("RGBA" if still.mode == "RGB" else "LA")
    file = io.BytesIO()
    np.save(file, still.samples if isinstance(still, Array) else np.asarray(still), allow_pickle=False)
    return file.getvalue()


def write_array(array: Array, settings: Settings, keywords: dict[str, Any], notes: set[str]) -> bytes:
    """An array that Pillow has no mode for."""
    holder, format = metadata_holder(array), settings.format
    if format == "TIFF":
        taken = _taken({**_appearance(array.info), **keywords}, settings, notes)
        return deep_tiff(array, holder.getexif().get(ExifTags.Base.Orientation), taken)
    if format == "PNG" and array.samples.dtype == np.uint16 and array.seen_as not in (Colour.CMYK, Colour.BANDS):
        kept = {"exif": orientation_only(holder), **_appearance(array.info)}
        return deep_png(array.samples, _taken({**kept, **keywords}, settings, notes))
    cause = f"cannot write {array.describe()} as {format}, but .tif and .npy can hold them"
    raise ValueError(cause) if array.seen_as == Colour.BANDS else refusal(cause, "depth")


def write_frames(frames: Sequence[Image.Image], settings: Settings, keywords: dict[str, Any], notes: set[str]) -> bytes:
    """`frames` are ours to change."""
    format, target = settings.format, target_of(settings.format)
    animated = len(frames) > 1 and target.frames == "animation"
    if "exif" in target.keywords and len(frames) == 1:
        keywords = {"exif": orientation_only(frames[0]), **keywords}
    elif turned := [frame for frame in frames if orientation_only(frame)]:
        for frame in turned:
            ImageOps.exif_transpose(frame, in_place=True)
        if "exif" in keywords.keys() - settings.keywords.keys():
            keywords = {**keywords, "exif": frames[0].info.get("exif")}
    modes = [_animation_mode(frames, format)] * len(frames) if animated else [mode_for(f, format) for f in frames]
    timing = _timing(frames, format, keywords) if animated else {}
    profiles = {frame.info.get("icc_profile") for frame in frames}
    holds_profile = "icc_profile" in keywords or ("icc_profile" in target.keywords and len(profiles) == 1)
    dpi = frames[0].info.get("dpi")
    frames = [fitted(frame, mode, holds_profile, notes) for frame, mode in zip(frames, modes, strict=True)]
    kept = _appearance({**frames[0].info, "dpi": dpi})
    for frame in frames:  # the writers take some settings from `info`
        frame.info = {key: value for key, value in frame.info.items() if key == "transparency"}
    if format == "GIF":
        frames = [gif_frame(frame, notes) for frame in frames]
    options = {**_taken({**kept, **keywords}, settings, notes), **timing, **_special(frames, settings, notes)}
    file = io.BytesIO()
    file.name = f"image{settings.extension}"  # JPEG 2000 picks its container by this
    frames[0].save(file, format, save_all=len(frames) > 1, append_images=frames[1:], **options)
    if animated:
        written = getattr(Image.open(file), "n_frames", 1)
        if written < len(frames):
            notes.add("repeated frames were merged, and their durations added")
        if written > 1 and (format, frames[0].mode) == ("WEBP", "RGBA"):
            # libwebp crops transparent margins away, and declares no alpha if what remains is opaque.
            file.getbuffer()[_WEBP_FLAGS_OFFSET] |= _WEBP_HAS_ALPHA
    return file.getvalue()


def _appearance(info: dict[Any, Any]) -> dict[str, Any]:
    dpi = info.get("dpi")
    return {"icc_profile": info.get("icc_profile"), "dpi": dpi if dpi and min(dpi) > 1 else None}


def _taken(keywords: dict[str, Any], settings: Settings, notes: set[str]) -> dict[str, Any]:
    """The keywords that the writer honours."""
    honoured = target_of(settings.format).keywords
    for name in ("exif", "xmp", "comment"):
        if keywords.get(name) and name not in honoured:
            notes.add(f"{name} is not written to {settings.format}")
    taken = {name: value for name, value in keywords.items() if name in honoured and value is not None}
    return taken | ({"quality": round(taken["quality"])} if "quality" in taken else {})


def _animation_mode(frames: Sequence[Image.Image], format: str) -> str:
    if len({frame.size for frame in frames}) > 1:
        raise refusal(f"{format} cannot hold frames of different sizes", "frames")
    if any(map(is_deep, frames)):
        raise refusal(f"{format} animations are written with 8 bits a sample", "depth")
    if any(map(is_transparent, frames)):
        return "RGBA"
    return "L" if {mode_for(frame, format) for frame in frames} <= {"1", "L"} else "RGB"


def _timing(frames: Sequence[Image.Image], format: str, keywords: dict[str, Any]) -> dict[str, Any]:
    durations = [keywords.get("duration", frame.info.get("duration", _DEFAULT_DURATION)) for frame in frames]
    timing: dict[str, Any] = {"duration": [round(time) for time in durations] if format == "AVIF" else durations}
    # With no loop count an animation plays once. GIF says that by having none; the others' default is for ever.
    loop = keywords.get("loop", frames[0].info.get("loop", None if format == "GIF" else 1))
    if format == "GIF" and loop:  # it counts repeats
        loop = loop - 1 or None
    return timing if loop is None else {**timing, "loop": loop}


def _special(frames: Sequence[Image.Image], settings: Settings, notes: set[str]) -> dict[str, Any]:
    """Where a writer's own default would lose something."""
    format, size = settings.format, frames[0].size
    if format == "WEBP":
        return {"exact": "lossless" in settings.keywords}
    if format == "GIF" and frames[0].has_transparency_data:
        return {"disposal": 2, "optimize": False}  # or earlier frames would show through
    if format == "ICO" and max(size) <= _LARGEST_ICON:
        return {"sizes": [size]}
    if format in ("ICO", "ICNS"):
        notes.add(f"the picture was scaled to {format}'s icon sizes")
    return dict(target_of(format).fixed)
