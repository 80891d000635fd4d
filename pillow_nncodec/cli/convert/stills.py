"""One picture in memory: a Pillow image, or an array where Pillow has no mode or would change the type."""

from collections.abc import Iterator
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageSequence

from pillow_nncodec.picture import Colour
from pillow_nncodec.plugin.frames import copy_of

_COLOURS = {1: Colour.GREY, 2: Colour.GREY_ALPHA, 3: Colour.RGB, 4: Colour.RGB_ALPHA}


class Array(NamedTuple):
    samples: NDArray[Any]  # (height, width) or (height, width, bands)
    info: dict[Any, Any]  # as in a Pillow image
    colour: Colour | None = None  # None for plain data

    @property
    def bands(self) -> int:
        return int(np.atleast_3d(self.samples).shape[2])

    @property
    def seen_as(self) -> Colour:
        """Plain data of up to four bands is shown as `Image.fromarray` would show it."""
        return _COLOURS.get(self.bands, Colour.BANDS) if self.colour is None else self.colour

    def describe(self) -> str:
        return f"{self.bands} band{'s' * (self.bands > 1)} of {self.samples.dtype.name}"


Still: TypeAlias = Image.Image | Array


def is_deep(image: Image.Image) -> bool:
    return image.mode[0] in "IF"


def is_transparent(image: Image.Image) -> bool:
    """Whether any pixel is."""
    if not image.has_transparency_data:
        return False
    if is_deep(image):
        return bool(np.any(np.asarray(image) == image.info["transparency"]))
    alpha = (image if "A" in image.getbands() else image.convert("RGBA")).getchannel("A")
    return alpha.getextrema() != (255, 255)


def deep_array(samples: NDArray[Any], info: dict[Any, Any], colour: Colour) -> Array:
    """Samples of more than 8 bits. A transparent colour in `info` becomes alpha."""
    info = dict(info)
    if (key := info.pop("transparency", None)) is None or colour not in (Colour.GREY, Colour.RGB):
        return Array(samples, info, colour)
    alpha = np.any(np.atleast_3d(samples) != key, axis=2).astype(samples.dtype) * np.iinfo(samples.dtype).max
    return Array(np.dstack([samples, alpha]), info, Colour.RGB_ALPHA if colour == Colour.RGB else Colour.GREY_ALPHA)


def as_image(array: Array) -> Image.Image | None:
    """None if no mode holds every sample as it is."""
    samples = array.samples.reshape(array.samples.shape[:2]) if array.bands == 1 else array.samples
    if array.bands == 1 and samples.dtype not in (np.uint8, np.uint16):
        with np.errstate(over="ignore"):
            samples, exact = samples.astype(np.float32 if samples.dtype.kind == "f" else np.int32), samples
        if not np.array_equal(samples, exact, equal_nan=True):
            return None
    elif array.bands > 1 and (samples.dtype != np.uint8 or array.seen_as == Colour.BANDS):
        return None
    image = Image.fromarray(samples)
    if array.colour == Colour.CMYK:
        image = Image.merge("CMYK", image.split())
    image.info = dict(array.info)
    return image


def metadata_holder(still: Still) -> Image.Image:
    """An image to ask for the still's metadata."""
    if isinstance(still, Image.Image):
        return still
    holder = Image.new("L", (1, 1))
    holder.info = still.info
    return holder


def frames_of(image: Image.Image) -> Iterator[Image.Image]:
    """Copies, which outlive the file and carry none of its tags."""
    return map(copy_of, ImageSequence.Iterator(image))
