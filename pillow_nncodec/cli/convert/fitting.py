"""Bringing an image into a mode that the target holds, so that it looks the same or is refused."""

import io

import numpy as np
from PIL import Image, ImageChops

from pillow_nncodec.cli.convert.settings import refusal
from pillow_nncodec.cli.convert.stills import is_deep, is_transparent
from pillow_nncodec.cli.convert.targets import target_of

_GREY_MODES = ("1", "L", "LA")
_ICC_SPACES = {**dict.fromkeys((*_GREY_MODES, "I;16", "I", "F"), b"GRAY"), "CMYK": b"CMYK", "LAB": b"Lab "}
_GIF_CLEAR = 255


def mode_for(image: Image.Image, format: str) -> str:
    modes = target_of(format).modes
    transparent = is_transparent(image)
    if is_deep(image):
        choices = _deep_modes(image)
        if not set(choices) & set(modes):
            raise refusal(f"{format} cannot hold the samples of this mode {image.mode} image", "depth")
        choices = choices if format == "PNG" or not transparent else []
    elif transparent:  # only PNG keeps a transparent colour or palette entry as it is
        choices = [image.mode] * (format == "PNG") + ["LA"] * (image.mode in _GREY_MODES) + ["RGBA"]
    else:
        choices = [image.mode, "L" if image.mode in _GREY_MODES else "RGB", "RGB"]
    for mode in choices:
        if mode in modes:
            return mode
    raise refusal(f"{format} cannot hold this image's transparency", "alpha")


def _deep_modes(image: Image.Image) -> list[str]:
    if image.mode == "F":
        return ["F"]
    samples = np.asarray(image)
    return ["I"] * (image.mode == "I") + ["I;16"] * bool(samples.min() >= 0 and samples.max() <= 65535)


def fitted(image: Image.Image, mode: str, holds_profile: bool, notes: set[str]) -> Image.Image:
    """The image in `mode`. A profile that cannot come along is applied to the pixels."""
    profile = image.info.get("icc_profile")
    if profile and profile[16:20] != _ICC_SPACES.get(image.mode, b"RGB "):
        profile = None  # left over from another colour space
    if profile and not (holds_profile and profile[16:20] == _ICC_SPACES.get(mode, b"RGB ")):
        if (shown := _in_srgb(image, profile, notes)) is not image:
            image, mode = shown, (shown.mode if mode == "P" else mode)
        profile = None
    elif image.mode != mode and image.mode in ("CMYK", "LAB"):
        notes.add("colours were converted to sRGB")
    if image.mode != mode:
        image = Image.fromarray(np.asarray(image).astype(np.uint16)) if is_deep(image) else image.convert(mode)
    image.info["icc_profile"] = profile
    return image


def _in_srgb(image: Image.Image, profile: bytes, notes: set[str]) -> Image.Image:
    """The image itself if its profile changes nothing, or cannot be used."""
    from PIL import ImageCms

    if is_deep(image):
        notes.add("the colour profile was left out")
        return image
    alpha = image.convert("RGBA").getchannel("A") if image.has_transparency_data else None
    opaque = image.copy()
    opaque.info.pop("transparency", None)
    if opaque.mode not in ("CMYK", "LAB"):
        opaque = opaque.convert("L" if image.mode in _GREY_MODES else "RGB")
    try:
        shown = ImageCms.profileToProfile(opaque, io.BytesIO(profile), ImageCms.createProfile("sRGB"), outputMode="RGB")
    except ImageCms.PyCMSError:
        notes.add("the colour profile is damaged, and was left out")
        return image
    assert shown is not None
    if not any(ImageChops.difference(shown, opaque.convert("RGB")).convert("L").histogram()[2:]):
        return image
    notes.add("colours were converted to sRGB")
    if alpha:
        shown.putalpha(alpha)
    return shown


def gif_frame(image: Image.Image, notes: set[str]) -> Image.Image:
    """Pillow's own conversion moves colours that would fit a palette, and makes partial transparency opaque."""
    if image.mode not in ("RGB", "RGBA"):
        return image
    pixels = np.array(image.convert("RGBA"))
    clear = pixels[:, :, 3] == 0
    if not np.all(clear | (pixels[:, :, 3] == 255)):
        raise refusal("GIF cannot hold partial transparency", "alpha")
    pixels[clear] = pixels.reshape(-1, 4)[np.argmin(clear)]  # hidden colours must not use up the palette
    visible, room = Image.fromarray(pixels[:, :, :3]), 256 - (image.mode == "RGBA")
    if visible.getcolors(room) is None:
        notes.add("colours were reduced to fit GIF's palette")
    frame = visible.quantize(room)
    if image.mode == "RGBA":
        frame.putpalette(bytes(frame.getpalette() or ()).ljust(3 * 256, b"\0"))
        frame.paste(_GIF_CLEAR, mask=Image.fromarray(clear))
        frame.info["transparency"] = _GIF_CLEAR
    return frame
