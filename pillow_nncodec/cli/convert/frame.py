"""One picture or array in memory, with its inventory."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from pillow_nncodec.cli.convert.formats.tiff_layouts import INKS, UNSPECIFIED, as_item
from pillow_nncodec.foreign import exif, xmp
from pillow_nncodec.foreign.items import Items
from pillow_nncodec.picture import Colour
from pillow_nncodec.plugin.saved_modes import BAND_MARKS
from pillow_nncodec.plugin.storage import MODES

COLOURS = {1: Colour.GREY, 2: Colour.GREY_ALPHA, 3: Colour.RGB, 4: Colour.RGB_ALPHA}  # by bands
_MODES = {storage.colour: mode for mode, storage in MODES.items() if storage.dtype == np.uint8}
# By EXIF's orientation: whether to exchange rows and columns, and then the steps down and across.
_TURNS = {2: (0, 1, -1), 3: (0, -1, -1), 4: (0, -1, 1), 5: (1, 1, 1), 6: (1, 1, -1), 7: (1, -1, -1), 8: (1, -1, 1)}


@dataclass
class Frame:
    pixels: Image.Image | NDArray[Any]  # an image has 8 bits a sample, and its transparency in `info`
    colour: Colour  # BANDS for plain data
    items: Items = field(default_factory=dict)
    duration: float | None = None  # milliseconds
    more: bool = False  # its file has another frame
    is_lossy: bool = False  # so was its file
    key: tuple[int, ...] | None = None  # an array's transparent colour
    image_axes: tuple[int, int] = (0, 1)
    origin: IO[bytes] | None = None  # the file of ours whose first frame this was

    @classmethod
    def of_image(cls, image: Image.Image, items: Items, **fields: Any) -> "Frame":
        if image.mode[0] in "IF":
            key = image.info.get("transparency")
            return cls.of_samples(np.asarray(image), Colour.GREY, items, key=None if key is None else (key,), **fields)
        if mark := BAND_MARKS.get(image.mode):
            return cls(np.asarray(image), Colour.BANDS, items | dict([mark]), **fields)
        image = image if image.mode in MODES else image.convert("RGBA" if image.has_transparency_data else "RGB")
        return cls(image, MODES[image.mode].colour, items, **fields)

    @classmethod
    def of_samples(cls, samples: NDArray[Any], colour: Colour, items: Items, **fields: Any) -> "Frame":
        """An image, if the samples are a picture of 8 bits."""
        frame = cls(samples.astype(samples.dtype.newbyteorder("="), copy=False), colour, items, **fields)
        return replace(frame, pixels=image, key=None) if colour != Colour.BANDS and (image := frame.image) else frame

    @property
    def samples(self) -> NDArray[Any]:
        return np.asarray(self.pixels)

    @property
    def size(self) -> tuple[int, int]:
        if isinstance(self.pixels, Image.Image):
            return self.pixels.size
        return self.pixels.shape[self.image_axes[1]], self.pixels.shape[self.image_axes[0]]

    @property
    def is_stack(self) -> bool:
        return isinstance(self.pixels, np.ndarray) and (self.pixels.ndim > 3 or self.image_axes != (0, 1))

    @property
    def seen_as(self) -> Colour:
        """Plain data of up to four bands is shown as `Image.fromarray` would show it."""
        if self.colour != Colour.BANDS or self.is_stack or self.items.keys() & {"tiff/bands", "hsv"}:
            return self.colour
        colour = COLOURS.get(np.atleast_3d(self.samples).shape[2], Colour.BANDS)
        stated = self.items.get("storage/bands", b"")  # a TIFF's interpretation and kinds of extra sample
        if colour == Colour.RGB_ALPHA and stated == as_item([INKS]):
            return Colour.CMYK
        return Colour.BANDS if colour.has_alpha and stated.endswith(b" " + as_item([UNSPECIFIED])) else colour

    @property
    def image(self) -> Image.Image | None:
        """None unless it is a picture of up to 8 bits."""
        if isinstance(self.pixels, Image.Image):
            return self.pixels
        samples, colour = self.pixels, self.seen_as
        if colour == Colour.BANDS or samples.dtype not in (np.uint8, np.bool_):
            return None
        if samples.dtype == bool and colour.bands == 1:
            image = Image.fromarray(samples.reshape(samples.shape[:2]))
        else:
            image = Image.frombytes(_MODES[colour], self.size, np.ascontiguousarray(samples).data)
        if self.key:
            image.info["transparency"] = self.key if len(self.key) > 1 else self.key[0]
        return image

    @property
    def is_grey(self) -> bool:
        return self.seen_as.bands in (1, 2) and not self.colour.has_palette

    @property
    def is_transparent(self) -> bool:
        """Whether any pixel is."""
        if not (self.key or self.seen_as.has_alpha or getattr(self.pixels, "has_transparency_data", False)):
            return False
        alpha = self.expanded().samples[:, :, -1]
        return bool(alpha.min() < self.white)

    @property
    def white(self) -> int:
        dtype = np.dtype(np.uint8) if isinstance(self.pixels, Image.Image) else self.pixels.dtype
        return int(self.items.get("peak") or (np.iinfo(dtype).max if dtype.kind in "iu" else 1))

    def describe(self) -> str:
        bands = np.atleast_3d(self.samples).shape[2]
        return f"{bands} band{'s' * (bands > 1)} of {self.samples.dtype.name}"

    def expanded(self) -> "Frame":
        """With a palette's colours in place of its indices, and any transparency as alpha."""
        if isinstance(image := self.pixels, Image.Image):
            mode = "L" if image.mode in ("1", "L", "LA") else "RGB" if image.mode in ("P", "PA") else image.mode
            mode += "A" * (image.has_transparency_data and mode in ("L", "RGB"))
            return self if mode == image.mode else replace(self, pixels=image.convert(mode), colour=MODES[mode].colour)
        if not self.key:
            return self
        alpha = np.any(np.atleast_3d(image) != self.key, axis=2).astype(image.dtype) * self.white
        return replace(self, pixels=np.dstack([image, alpha]), colour=COLOURS[len(self.key) + 1], key=None)

    def upright(self) -> "Frame":
        """Its items are changed to match."""
        if (turn := exif.shown_orientation(self.items)) == 1:
            return self
        exif.set_orientation(self.items, 1)
        is_exchanged, down, across = _TURNS[turn]
        for name in self.items.keys() & {"dpi", "aspect"} if is_exchanged else ():
            self.items[name] = self.items[name][::-1]
        if "xmp" in self.items:
            self.items["xmp"] = xmp.upright(self.items["xmp"])
        if isinstance(self.pixels, Image.Image):
            return replace(self, pixels=self.pixels.transpose(Image.Transpose((0, 3, 1, 5, 4, 6, 2)[turn - 2])))
        return replace(self, pixels=(self.pixels.swapaxes(0, 1) if is_exchanged else self.pixels)[::down, ::across])

    def planes(self, *, in_place: bool = False) -> Iterator["Frame"]:
        """A stack's pictures, with one axis of bands if that comes last. `in_place` keeps the samples' order."""
        if not self.is_stack:
            yield self
            return
        samples, rank = self.samples, self.samples.ndim
        own_axes = 3 if self.image_axes == (rank - 3, rank - 2) else 2
        if own_axes == 2 and not in_place:
            samples = np.moveaxis(samples, self.image_axes, (-2, -1))
        for index in np.ndindex(samples.shape[:-own_axes]):
            plane = replace(self, pixels=samples[index], items=dict(self.items), image_axes=(0, 1))
            yield replace(plane, colour=Colour.CMYK) if plane.seen_as == Colour.CMYK else plane
