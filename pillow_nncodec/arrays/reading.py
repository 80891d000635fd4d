"""`decode` and `info`."""

import io
import math
import operator
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO, TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.codec.canvas import Canvas
from pillow_nncodec.codec.cursor import Cursor
from pillow_nncodec.container.array import Shape, StoredArray, find_nodata
from pillow_nncodec.options import checked
from pillow_nncodec.picture import Box

if TYPE_CHECKING:
    from typing_extensions import Buffer

Source: TypeAlias = "Buffer | str | os.PathLike[str] | IO[bytes]"


@dataclass(frozen=True, eq=False)
class Info(Mapping[str, Any]):
    """What `decode` would give for the first frame, and what holds for the file. The fields are also keys."""

    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    image_axes: tuple[int, int]
    n_frames: int
    lossless: bool  # every frame is, and the file is not cut short
    nodata: int | float | None
    metadata: dict[str, Any]  # as in the `info` of a Pillow image

    def __getitem__(self, name: str) -> Any:
        return vars(self)[name]

    def __iter__(self) -> Iterator[str]:
        return iter(vars(self))

    def __len__(self) -> int:
        return len(vars(self))


def info(data: Source) -> Info:
    """Describe bytes, a path or a binary file, without decoding any sample."""
    from pillow_nncodec.plugin.info import frame_info

    with _opened(data) as file:
        cursor = Cursor(file)
        headers, arrays = [frame.header for frame in cursor.reader.frames()], cursor.arrays()
        first, has_arrived = headers[0], cursor.reader.frame(len(headers) - 1).bounds[-1] <= cursor.reader.size
        shape = arrays[0].shape if arrays else Shape.of_frame(first)
        nodata, metadata = find_nodata(cursor.notes(0).sections, first), frame_info(first, cursor.notes(0).metadata)
    del metadata["lossless"]
    dtype = np.dtype(bool) if shape.is_boolean else first.dtype
    is_exact = has_arrived and all(header.exact for header in headers)
    return Info(shape.lengths, dtype, shape.image_axes, len(arrays or headers), is_exact, nodata, metadata)


def decode(
    data: Source,
    *,
    box: Sequence[int] | None = None,
    frame: int = 0,
    threads: int | None = None,
    max_memory: float | None = None,
) -> NDArray[Any]:
    """Decode one frame, or the (left, top, right, bottom) box of its image axes, from bytes, a path or a binary file.

    A palette file gives its indices, and a bilevel one booleans, as `numpy.asarray` does for the Pillow image.
    A result of more than `max_memory` bytes raises `LimitError`. The default limit grows with the file's size.
    """
    threads = None if threads is None else checked("threads", threads)
    max_memory = None if max_memory is None else checked("max_memory", max_memory)
    frame = frame if type(frame) is int and not frame else checked("frame", frame)
    if isinstance(data, bytes):  # a context manager takes as long as a small tile
        return _decode(Cursor(io.BytesIO(data), threads, max_memory), frame, box)
    with _opened(data) as file:
        return _decode(Cursor(file, threads, max_memory), frame, box)


def _decode(cursor: Cursor, number: int, box: Sequence[int] | None) -> NDArray[Any]:
    stored = locate(cursor, number)
    header = cursor.reader.frame(stored.frames[0]).header
    return decode_array(cursor, stored, header.box if box is None else _checked_box(box, header.size))


def locate(cursor: Cursor, number: int) -> StoredArray:
    """The file's array of this number."""
    if not (arrays := cursor.arrays()):
        return StoredArray(Shape.of_frame(cursor.reader.frame(number).header), range(number, number + 1))
    if number >= len(arrays):
        raise IndexError(f"the file has no frame {number}")
    return arrays[number]


def decode_array(cursor: Cursor, stored: StoredArray, box: Box) -> NDArray[Any]:
    """Tiles go straight into the result if its image axes come first or last. Otherwise it is copied once more."""
    shape, dtype = stored.shape, cursor.reader.frame(stored.frames[0]).header.dtype
    if len(stored.frames) == 1 and shape.image_axes == (0, 1):
        array = cursor.decode(stored.frames[0], box)
        array = array.reshape(array.shape[:2] + shape.lengths[2:])
    else:
        size = math.prod((*box.shape, *shape.others)) * dtype.itemsize
        cursor.budget.admit(size, copies=1 + (shape.image_axes != (len(shape.others), len(shape.others) + 1)))
        array = np.zeros((*shape.others, *box.shape), dtype)
        slices = np.moveaxis(array.reshape(-1, *box.shape), 0, -1)
        for number in stored.frames:
            bands = cursor.reader.frame(number).header.bands
            cursor.paint(number, Canvas(slices[:, :, :bands], box))
            slices = slices[:, :, bands:]
        array = np.ascontiguousarray(np.moveaxis(array, (-2, -1), shape.image_axes))
    return np.minimum(array, 1, out=array).view(bool) if shape.is_boolean else array


@contextmanager
def _opened(data: Any) -> Iterator[IO[bytes]]:
    if isinstance(data, str | os.PathLike):
        with open(data, "rb") as file, _opened(file) as seekable:
            yield seekable
    elif isinstance(data, io.TextIOBase):
        raise TypeError("the file must be opened in binary mode")
    elif not hasattr(data, "read"):
        # BytesIO shares a bytes object's memory, and copies any other buffer.
        yield io.BytesIO(data if isinstance(data, bytes) else memoryview(data).tobytes())
    elif hasattr(data, "seek") and (not hasattr(data, "seekable") or data.seekable()):
        yield data
    else:
        yield io.BytesIO(data.read())


def _checked_box(box: Sequence[int], size: tuple[int, int]) -> Box:
    width, height = size
    try:
        left, top, right, bottom = map(operator.index, box)
    except (TypeError, ValueError):
        raise ValueError(f"box must be four integers (left, top, right, bottom), not {box!r}") from None
    if not (0 <= left < right <= width and 0 <= top < bottom <= height):
        raise ValueError(f"box {(left, top, right, bottom)} is empty or not inside the {width}x{height} image")
    return Box(left, top, right, bottom)
