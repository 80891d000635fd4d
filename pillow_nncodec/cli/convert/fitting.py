"""Bringing frames into a form that the target holds, so that it looks the same or is refused."""

import io
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from PIL import Image, ImageChops

from pillow_nncodec.cli.convert.frame import Frame
from pillow_nncodec.cli.convert.settings import Log, refusal
from pillow_nncodec.cli.convert.targets import target_of
from pillow_nncodec.container.metadata import COLOUR_SPACE_FIELDS
from pillow_nncodec.foreign import icc
from pillow_nncodec.picture import Colour
from pillow_nncodec.plugin.keywords import describes
from pillow_nncodec.plugin.storage import MODES

_GREY_MODES = ("1", "L", "LA")
_GIF_CLEAR = 255
_AVIF_WHITES = (1023, 4095)


def fitted_frames(frames: Sequence[Frame], format: str, log: Log) -> list[Frame]:
    target, planes = target_of(format), [plane for frame in frames for plane in frame.planes()]
    if len(planes) > 1 and not target.frames:
        raise refusal(f"has several frames, and {format} holds one", "frames")
    planes[0] = replace(planes[0], items=frames[0].items)  # a stack's other pictures have copies
    is_animated = len(planes) > 1 and target.frames == "animation"
    if is_animated or "exif" not in target.keywords:  # viewers do not turn animations
        planes = [plane.upright() for plane in planes]
    if is_animated and len({plane.size for plane in planes}) > 1:
        raise refusal(f"{format} cannot hold frames of different sizes", "frames")
    if not all(plane.image for plane in planes):
        if len(planes) > 1:
            raise refusal(f"{format} files of several frames are written with 8 bits a sample", "depth")
        return [_fitted_deep(planes[0], format, log)]
    modes = [mode_for(plane, format) for plane in planes]
    if is_animated:
        is_transparent, is_grey = any(plane.is_transparent for plane in planes), set(modes) <= {"1", "L"}
        modes = ["RGBA" if is_transparent else "L" if is_grey else "RGB"] * len(planes)
    if len({tuple(map(plane.items.get, COLOUR_SPACE_FIELDS)) for plane in planes}) > 1:  # a file has only one
        for plane in planes:
            icc.absorb(plane.items, plane.is_grey)
    holds_profile = "icc_profile" in target.keywords and len({plane.items.get("icc_profile") for plane in planes}) == 1
    return [fitted(plane, mode, format, holds_profile, log) for plane, mode in zip(planes, modes, strict=True)]


def mode_for(frame: Frame, format: str) -> str:
    own = (frame.image or Image.Image()).mode
    if frame.is_transparent:  # only PNG keeps a transparent colour or palette entry as it is
        choices = [own] * (format == "PNG") + ["LA"] * (own in _GREY_MODES) + ["RGBA"]
    else:
        choices = [own, "L" if own in _GREY_MODES else "RGB", "RGB"]
    for mode in choices:
        if mode in target_of(format).modes:
            return mode
    raise refusal(f"{format} cannot hold this image's transparency", "alpha")


def _fitted_deep(frame: Frame, format: str, log: Log) -> Frame:
    """Samples that are no picture of 8 bits. They keep their values, or are refused."""
    frame, colour = frame if format == "PNG" else frame.expanded(), frame.seen_as
    samples = frame.samples
    if colour == Colour.BANDS:
        raise ValueError(f"cannot write {frame.describe()} as {format}, but .tif and .npy can hold them")
    if format == "PPM" and frame.seen_as.has_alpha:
        raise refusal("PPM cannot hold this image's transparency", "alpha")
    is_own_type = samples.dtype.name == {"JPEG2000": "int16", "PPM": "float32" * (colour == Colour.GREY)}.get(format)
    fits = samples.dtype.kind in "iu" and 0 <= samples.min() <= samples.max() < 1 << 16 and colour != Colour.CMYK
    holds = format in ("PNG", "PPM", "JPEG2000") or (format == "AVIF" and frame.white in _AVIF_WHITES)
    if not (is_own_type or (fits and holds)):
        raise refusal(f"cannot write {frame.describe()} as {format}, but .tif and .npy can hold them", "depth")
    if not is_own_type and samples.dtype != np.uint16:
        frame = replace(frame, pixels=samples.astype(np.uint16))
        log.note(f"the samples' type was changed from {samples.dtype.name} to uint16")
    if format == "AVIF":
        _as_profile(frame, format, colour in (Colour.GREY, Colour.GREY_ALPHA))
    return frame


def _as_profile(frame: Frame, format: str, is_grey: bool) -> None:
    """States the colour space in the one way that the format knows."""
    if format == "AVIF" and "cicp" in frame.items:
        for name in ("gamma", "chromaticity", "srgb"):
            frame.items.pop(name, None)
    elif format != "PNG":
        icc.absorb(frame.items, is_grey)


def fitted(frame: Frame, mode: str, format: str, holds_profile: bool, log: Log) -> Frame:
    """The picture in `mode`. A profile that cannot come along is applied to the pixels."""
    image, items = frame.image, frame.items
    assert image is not None
    _as_profile(frame, format, (mode if holds_profile else image.mode) in _GREY_MODES)
    profile = items.get("icc_profile")
    if profile and not (holds_profile and describes(profile, MODES[mode].colour)):
        if (shown := _in_srgb(image, items.pop("icc_profile"), log)) is not image:
            image, mode = shown, (shown.mode if mode == "P" else mode)
    elif image.mode == "CMYK" != mode:
        log.loss("colours were converted to sRGB")
    if image.mode != mode:
        image = image.convert(mode)
        image.info.pop("transparency", None)  # Pillow would turn an unused index into a colour that is used
    return replace(frame, pixels=image, colour=Frame.of_image(image, items).colour, key=None)


def _in_srgb(image: Image.Image, profile: bytes, log: Log) -> Image.Image:
    """The image itself if its profile changes nothing, or cannot be used."""
    from PIL import ImageCms

    alpha = image.convert("RGBA").getchannel("A") if image.has_transparency_data else None
    opaque = image.copy()
    opaque.info.pop("transparency", None)
    if opaque.mode != "CMYK":
        opaque = opaque.convert("L" if image.mode in _GREY_MODES else "RGB")
    try:
        shown = ImageCms.profileToProfile(opaque, io.BytesIO(profile), ImageCms.createProfile("sRGB"), outputMode="RGB")
    except ImageCms.PyCMSError:
        log.left_out["a damaged colour profile"] = None
        return image
    assert shown is not None
    if not any(ImageChops.difference(shown, opaque.convert("RGB")).convert("L").histogram()[2:]):
        return image
    log.loss("colours were converted to sRGB")
    if alpha:
        shown.putalpha(alpha)
    return shown


def gif_frames(images: Sequence[Image.Image], log: Log) -> list[Image.Image]:
    """Pillow crops off edges that have the transparent entry's colour, even opaque ones, so no other entry has it."""
    frames = [_gif_frame(image, previous, log) for previous, image in pairwise([None, *images]) if image]
    palettes = [bytes(frame.getpalette() or ()) for frame in frames]
    used = {palette[at : at + 3] for palette in palettes for at in range(0, len(palette), 3)}
    spare = next((colour for number in range(1 << 24) if (colour := number.to_bytes(3)) not in used), bytes(3))
    for image, frame, palette in zip(images, frames, palettes, strict=True):
        if frame is not image and "transparency" in frame.info:
            frame.putpalette(palette[: 3 * _GIF_CLEAR].ljust(3 * _GIF_CLEAR, b"\0") + spare)
    return frames


def _gif_frame(image: Image.Image, previous: Image.Image | None, log: Log) -> Image.Image:
    """Pillow's own conversion moves colours that would fit a palette, and makes partial transparency opaque."""
    if image.mode not in ("RGB", "RGBA"):
        return image
    pixels = np.array(image.convert("RGBA"))
    clear = pixels[:, :, 3] == 0
    if not np.all(clear | (pixels[:, :, 3] == 255)):
        raise refusal("GIF cannot hold partial transparency", "alpha")
    if image.mode == "RGB" and previous and image.getcolors(256) is None:  # what stays need not be in the palette
        clear = np.all(np.asarray(image) == np.asarray(previous), axis=2)
    has_clear = image.mode == "RGBA" or bool(clear.any())
    pixels[clear] = pixels.reshape(-1, 4)[np.argmin(clear)]  # hidden colours must not use up the palette
    visible, room = Image.fromarray(pixels[:, :, :3]), 256 - has_clear
    if visible.getcolors(room) is None:
        log.loss("colours were reduced to fit GIF's palette")
    frame = visible.quantize(room, Image.Quantize.MEDIANCUT)  # the octree merges colours that would fit
    if has_clear:
        frame.paste(_GIF_CLEAR, mask=Image.fromarray(clear))
        frame.info["transparency"] = _GIF_CLEAR
    return frame
