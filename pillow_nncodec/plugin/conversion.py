"""Pillow images of any mode to pictures that a profile can hold, with their transparency."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from pillow_nncodec.options import Options
from pillow_nncodec.picture import Colour, Picture
from pillow_nncodec.plugin.saved_modes import BAND_MARKS, palette_properties
from pillow_nncodec.plugin.storage import MODES, WIDE_MODES, read_samples


class Storable(NamedTuple):
    """An image in a mode that the profile takes, with the transparency that is not in its bands."""

    image: Image.Image
    palette: NDArray[np.uint8] | None = None
    colour_key: tuple[int, ...] | None = None
    properties: Mapping[str, bytes] = {}  # what gives the saved mode back


def options_for(image: Image.Image, transparency: Any, options: Options) -> Options:
    """Pillow has no 16-bit mode with alpha, so only exact coding can keep such an image's transparent colour."""
    free_to_choose = options.profile == "main" and options.max_bytes is None and options.colors is None
    if free_to_choose and image.mode in WIDE_MODES and _colour_key(image, transparency):
        return options.made_exact()
    return options


def make_storable(image: Image.Image, transparency: Any, format: str, options: Options) -> Storable:
    """`transparency` is as in `Image.info`. The caller's image is never changed."""
    if 0 in image.size:
        raise ValueError("cannot save an empty image")
    is_exact = options.max_error == 0
    if image.mode in BAND_MARKS and is_exact and transparency is None:
        return Storable(image, properties=dict([BAND_MARKS[image.mode]]))
    properties = {}
    if image.mode in ("La", "RGBa"):
        image = _unpremultiplied(image)
    elif image.mode in ("RGBX", *BAND_MARKS):
        image = image.convert("RGB")
    elif image.mode == "P" and image.palette and image.palette.mode == "CMYK":
        image = Image.merge("CMYK", image.convert("RGBA").split())  # Pillow looks all four inks up only as RGBA
    if image.mode in ("P", "PA"):
        palette = _palette(image, transparency)
        if (format, options.profile) == ("CPN", "main"):
            return Storable(image, palette)
        properties = palette_properties(image, palette) if is_exact else {}
        image = _apply_palette(image, palette)
    elif key := _colour_key(image, transparency):
        if is_exact:
            return Storable(image, colour_key=key)
        if image.mode in WIDE_MODES:
            raise ValueError("a 16-bit image with a transparent colour can be saved only with lossless=True")
        image = _key_to_alpha(image, key)
    return Storable(_for_paper(image) if options.profile == "paper" else image, properties=properties)


def to_picture(storable: Storable, threads: int | None, nodata: float | None = None) -> Picture:
    image = storable.image
    if image.mode in WIDE_MODES:
        return Picture(
            read_samples(image, _wide_type(image, nodata, is_keyed=bool(storable.colour_key)), threads), Colour.GREY
        )
    colour = Colour.BANDS if image.mode in BAND_MARKS else MODES[image.mode].colour
    return Picture(read_samples(image, np.uint8, threads), colour, storable.palette)


def _wide_type(image: Image.Image, nodata: float | None, *, is_keyed: bool) -> type[np.number[Any]]:
    """One that reopens in the same mode, unless that could not hold the transparent colour."""
    if image.mode != "I":
        return np.float32 if image.mode == "F" else np.uint16
    ends = [*image.im.getextrema(), nodata or 0]
    low, high = min(ends), max(ends)
    for dtype in (np.int16, np.uint16 if is_keyed else np.int32):
        if np.iinfo(dtype).min <= low and high <= np.iinfo(dtype).max:
            return dtype
    raise ValueError(f"a transparent colour needs values that fit 16 bits, not {low} to {high}: pass it as nodata")


def _unpremultiplied(image: Image.Image) -> Image.Image:
    """To the nearest, so that multiplying gives the samples back. Pillow rounds down."""
    alpha, value = np.ogrid[:256, :256]
    table = np.minimum((255 * value + alpha // 2) // np.maximum(alpha, 1), 255).astype(np.uint8)
    samples = np.array(image)
    samples[:, :, :-1] = table[samples[:, :, -1:], samples[:, :, :-1]]
    return Image.fromarray(samples)


def _palette(image: Image.Image, transparency: Any) -> NDArray[np.uint8]:
    """RGBA entries for the whole palette and for any index used past its end, which Pillow shows as black."""
    entries = np.full((256, 4), (0, 0, 0, 255), np.uint8)
    given = np.array(image.getpalette("RGBA"), np.uint8).reshape(-1, 4)
    entries[: len(given)] = given
    if image.mode == "PA":
        entries[:, 3] = 255
    elif isinstance(transparency, bytes):
        entries[: len(transparency), 3] = list(transparency[:256])
    elif isinstance(transparency, Integral) and 0 <= int(transparency) < 256:
        entries[int(transparency), 3] = 0
    elif isinstance(transparency, tuple):
        entries[(entries[:, :3] == transparency[:3]).all(axis=1), 3] = 0
    if len(given) == 256:
        return entries
    indices = image if image.mode == "P" else image.getchannel(0)
    return entries[: max(len(given), int(indices.im.getextrema()[1]) + 1)]


def _apply_palette(image: Image.Image, palette: NDArray[np.uint8]) -> Image.Image:
    plain = image.copy()
    plain.info.pop("transparency", None)
    plain.putpalette(palette.tobytes(), "RGBA")
    return plain.convert("RGBA" if image.mode == "PA" or palette[:, 3].min() < 255 else "RGB")


def _colour_key(image: Image.Image, transparency: Any) -> tuple[int, ...] | None:
    """None also for a value left behind by an image of another mode."""
    if image.mode not in ("1", "L", "RGB", *WIDE_MODES) or image.mode == "F":
        return None
    bands = len(image.getbands())
    key = tuple(transparency) if isinstance(transparency, tuple | list) else (transparency,) * bands
    if len(key) != bands or not all(isinstance(sample, Integral) for sample in key):
        return None
    return tuple(int(bool(sample)) if image.mode == "1" else int(sample) & 0xFFFF for sample in key)


def _key_to_alpha(image: Image.Image, key: tuple[int, ...]) -> Image.Image:
    keyed = image._new(image.im)  # shares the pixels
    keyed.info["transparency"] = key if image.mode == "RGB" else key[0] * (255 if image.mode == "1" else 1)
    return keyed.convert("RGBA" if image.mode == "RGB" else "LA")


def _for_paper(image: Image.Image) -> Image.Image:
    """Grey or RGB, where that loses nothing. The profile refuses the rest."""
    if image.mode == "1":
        return image.convert("L")
    if image.mode in ("LA", "RGBA") and image.getchannel("A").getextrema() == (255, 255):
        return image.convert(image.mode[:-1])
    return image
