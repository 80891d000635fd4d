"""The sections that tell which arrays a file's frames hold, and their nodata value (spec/arrays.md)."""

import math
import operator
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from construct import Int8ub, Struct, this

from pillow_nncodec.container.fields import UVAR_BYTES, Uvar
from pillow_nncodec.container.frames import FrameHeader
from pillow_nncodec.container.reader import Frame, Reader
from pillow_nncodec.container.sections import Kind, Section, kind_of
from pillow_nncodec.errors import MalformedError
from pillow_nncodec.picture import Colour

MAX_RANK = 32
BOOLEAN, BIG_ENDIAN = 1, 2
ARRAY = Struct("flags" / Int8ub, "rows" / Int8ub, "columns" / Int8ub, "rank" / Int8ub, "shape" / Uvar[this.rank])
_ARRAY_KIND, _NODATA_KIND = int(Kind.ARRAY), int(Kind.NODATA)  # an enum's members are slow to reach
_LONGEST_ARRAY = 4 + UVAR_BYTES * MAX_RANK


class Shape(NamedTuple):
    lengths: tuple[int, ...]
    image_axes: tuple[int, int]  # rows and columns, from 0
    is_boolean: bool = False
    is_big_endian: bool = False

    @classmethod
    @lru_cache(64)
    def of_frame(cls, frame: FrameHeader) -> "Shape":
        """A5: that of a frame with no array section."""
        return cls(frame.shape[: 2 if frame.colour.bands == 1 else 3], (0, 1), frame.colour == Colour.BILEVEL)

    @property
    def others(self) -> tuple[int, ...]:
        """The lengths of the axes that pick a slice."""
        return tuple(length for axis, length in enumerate(self.lengths) if axis not in self.image_axes)


class StoredArray(NamedTuple):
    shape: Shape
    frames: range


def checked_axes(image_axes: Any, rank: int) -> tuple[int, int]:
    """Counted from 0, or a ValueError."""
    with suppress(TypeError, ValueError):
        rows, columns = map(operator.index, image_axes)
        if -rank <= min(rows, columns) and max(rows, columns) < rank and (rows - columns) % rank:
            return rows % rank, columns % rank
    raise ValueError(f"image_axes={image_axes!r} does not name two of the array's {rank} axes")


def build_shape(shape: Shape) -> Section:
    rows, columns = shape.image_axes
    flags = BOOLEAN * shape.is_boolean | BIG_ENDIAN * shape.is_big_endian
    fields = {"flags": flags, "rows": rows, "columns": columns, "rank": len(shape.lengths)}
    return Section(Kind.ARRAY, ARRAY.build({**fields, "shape": list(shape.lengths)}))


def build_nodata(value: float, dtype: np.dtype[Any]) -> Section:
    return Section(Kind.NODATA, np.array(value, dtype.newbyteorder(">")).tobytes())


def find_nodata(head: Sequence[Section], frame: FrameHeader) -> int | float | None:
    """A1 and A2."""
    section = _first(head, _NODATA_KIND)
    if section is None or len(section.payload) != frame.dtype.itemsize:
        return None
    value: int | float = np.frombuffer(section.payload, frame.dtype.newbyteorder(">")).item()
    return value


def has_shape(head: Sequence[Section]) -> bool:
    return _ARRAY_KIND in map(kind_of, head)


def find_arrays(reader: Reader, head_of: Callable[[int], Sequence[Section]]) -> list[StoredArray] | None:
    """A4 and A5: None if each frame is an array. `head_of` gives the head that holds a frame's metadata."""
    arrays, frames = [], reader.frames()
    for frame in frames:
        shape = _find_shape(head_of(frame.number), frame.header)
        if shape is None or (last := _last_frame(shape, frame, frames)) is None:
            return None
        arrays.append(StoredArray(shape, range(frame.number, last + 1)))
    return arrays


def _last_frame(shape: Shape, first: Frame, following: Iterator[Frame]) -> int | None:
    slices, frame = math.prod(shape.others) - first.header.bands, first
    while slices > 0 and frame.header.more:
        frame = next(following)
        if (frame.header.size, frame.header.dtype) != (first.header.size, first.header.dtype):
            return None
        slices -= frame.header.bands
    return None if slices else frame.number


def _find_shape(head: Sequence[Section], frame: FrameHeader) -> Shape | None:
    """A3."""
    section = _first(head, _ARRAY_KIND)
    return _parse_shape(section, frame) if section and len(section.payload) <= _LONGEST_ARRAY else None


@lru_cache(64)  # the chunks of an array share one
def _parse_shape(section: Section, frame: FrameHeader) -> Shape | None:
    try:
        fields = section.parse(ARRAY, "A3")
    except MalformedError:
        return None
    axes, lengths = (fields.rows, fields.columns), tuple(fields.shape)
    if axes[0] == axes[1] or not max(axes) < fields.rank <= MAX_RANK or fields.flags > BOOLEAN | BIG_ENDIAN:
        return None
    if (lengths[axes[1]], lengths[axes[0]]) != frame.size or (fields.flags & BOOLEAN and frame.dtype != np.uint8):
        return None
    return Shape(lengths, axes, bool(fields.flags & BOOLEAN), bool(fields.flags & BIG_ENDIAN))


def _first(head: Sequence[Section], kind: int) -> Section | None:
    for section in head:
        if section.kind == kind:
            return section
    return None
