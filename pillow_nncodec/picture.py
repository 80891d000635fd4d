"""Pixels in memory, and what their bands mean."""

import math
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.sampling import Samples as Samples
from pillow_nncodec.survey import Survey

_TYPE_CODES = {0: "u1", 1: "u2", 2: "i2", 4: "i1", 5: "u4", 6: "i4", 7: "u8", 8: "i8", 9: "f2", 10: "f4", 11: "f8"}
SAMPLE_TYPES = {number: np.dtype(code) for number, code in _TYPE_CODES.items()}  # as spec/container.md numbers them
TYPE_NUMBERS = {dtype: number for number, dtype in SAMPLE_TYPES.items()}
BASIC_TYPES = tuple(SAMPLE_TYPES[number] for number in range(3))  # the others are only for GREY and BANDS (C13, C31)


def sample_type(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """The type that stores this one: in native byte order, and with booleans as bytes. Or a ValueError."""
    if dtype.kind == "b":
        return SAMPLE_TYPES[0]
    if dtype.kind in "iuf" and dtype.itemsize <= 8:
        return np.dtype(f"{dtype.kind}{dtype.itemsize}")
    raise ValueError(f"cannot store {dtype.name} data, only booleans, and integers and floats of up to 64 bits")


class Colour(IntEnum):
    BILEVEL = 0  # samples are 0 or 1
    GREY = 1
    GREY_ALPHA = 2
    PALETTE = 3
    PALETTE_ALPHA = 4
    RGB = 5
    RGB_ALPHA = 6
    CMYK = 7
    BANDS = 8  # any number of bands, with no meaning attached

    @property
    def bands(self) -> int | None:
        return (1, 1, 2, 1, 2, 3, 4, 4, None)[self]

    @property
    def has_alpha(self) -> bool:
        """Alpha is the last band, and is not premultiplied."""
        return self in (Colour.GREY_ALPHA, Colour.PALETTE_ALPHA, Colour.RGB_ALPHA)

    @property
    def has_palette(self) -> bool:
        return self in (Colour.PALETTE, Colour.PALETTE_ALPHA)


class Box(NamedTuple):
    """A rectangle as Pillow gives it: right and bottom are outside."""

    left: int
    top: int
    right: int
    bottom: int

    @property
    def shape(self) -> tuple[int, int]:
        return self.bottom - self.top, self.right - self.left

    @property
    def area(self) -> int:
        return (self.bottom - self.top) * (self.right - self.left)

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.top, self.bottom), slice(self.left, self.right)

    def overlap(self, other: "Box") -> "Box":
        return Box(*map(max, self[:2], other[:2]), *map(min, self[2:], other[2:]))

    def moved(self, across: int, down: int) -> "Box":
        return Box(self.left + across, self.top + down, self.right + across, self.bottom + down)

    def within(self, outer: "Box") -> "Box":
        """The same rectangle, measured from the corner of `outer`."""
        return self.moved(-outer.left, -outer.top)


class Grid(NamedTuple):
    """Tiles in raster order. Those on the right and bottom edges are cut to the picture."""

    width: int
    height: int
    tile_width: int
    tile_height: int

    @classmethod
    def even(cls, width: int, height: int, area: int, longest_side: int) -> "Grid":
        """Tiles of at most `area`, about equal in size and as square as the picture allows."""
        tile_width = _even_part(width, min(max(math.isqrt(area), area // height), longest_side))
        return cls(width, height, tile_width, _even_part(height, min(area // tile_width, longest_side)))

    @property
    def columns(self) -> int:
        return -(-self.width // self.tile_width)

    @property
    def tiles(self) -> int:
        return self.columns * -(-self.height // self.tile_height)

    def box(self, tile: int) -> Box:
        row, column = divmod(tile, self.columns)
        left, top = column * self.tile_width, row * self.tile_height
        return Box(left, top, min(left + self.tile_width, self.width), min(top + self.tile_height, self.height))

    def boxes(self) -> list[Box]:
        return [self.box(tile) for tile in range(self.tiles)]

    def touching(self, box: Box) -> list[int]:
        rows = range(box.top // self.tile_height, -(-box.bottom // self.tile_height))
        columns = range(box.left // self.tile_width, -(-box.right // self.tile_width))
        return [row * self.columns + column for row in rows for column in columns]


def _even_part(length: int, most: int) -> int:
    parts = -(-length // most)
    return -(-length // parts)


@dataclass(frozen=True)
class Picture:
    """One frame to encode. `samples` has native byte order and any strides, and is never written to."""

    samples: Samples
    colour: Colour
    palette: NDArray[np.uint8] | None = None  # (entries, 4) RGBA in the source's order, with a palette colour
    keep_hidden: bool = False  # samples under transparent pixels are data like any other
    is_boolean: bool = False  # every band holds 0 or 1
    was_quantised: bool = False  # it comes from a lossy file
    # Samples, all of one value, that are kept as missing ones are. Other samples may have that value too.
    padding: NDArray[np.bool_] | None = None
    # For a part of a larger array, what `codec.distortion.peak_of` and `codec.marks.marks_of` give for the whole.
    peak: float | None = None
    marks: tuple[float, ...] | None = None
    # The most pixels in a tile of HPCA's own layer, and of the error-bound layer alone, where one must be read quickly.
    base_tile_pixels: int | None = None
    bound_tile_pixels: int | None = None

    def part(self, box: Box) -> "Picture":
        padding = None if self.padding is None else self.padding[box.slices].copy()
        return replace(self, samples=self.samples[box.slices].copy(), padding=padding)

    def noting(self, **facts: Any) -> "Picture":
        """With the same samples, and so the same survey."""
        other = replace(self, **facts)
        vars(other)["survey"] = self.survey
        return other

    def is_like(self, other: "Picture") -> bool:
        """C21: whether one can build on the other."""
        mine, its = self.samples, other.samples
        return (self.colour, mine.shape, mine.dtype) == (other.colour, its.shape, its.dtype)

    @cached_property
    def survey(self) -> Survey:
        return Survey(self.samples)

    @property
    def is_discrete(self) -> bool:
        """Indices and bits mean nothing when they are nearly right."""
        return self.colour.has_palette or self.colour == Colour.BILEVEL or self.is_boolean

    @property
    def box(self) -> Box:
        return Box(0, 0, self.width, self.height)

    @property
    def height(self) -> int:
        return int(self.samples.shape[0])

    @property
    def width(self) -> int:
        return int(self.samples.shape[1])

    @property
    def bands(self) -> int:
        return int(self.samples.shape[2])
