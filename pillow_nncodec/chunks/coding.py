"""Chunks to files and back."""

import io
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec import limits
from pillow_nncodec.arrays.reading import decode_array, locate
from pillow_nncodec.chunks.folding import at_least_2d, image_axes_of, plan_folding
from pillow_nncodec.chunks.rewriting import Fingerprint
from pillow_nncodec.chunks.settings import Settings
from pillow_nncodec.codec.cursor import Cursor
from pillow_nncodec.container.array import Shape
from pillow_nncodec.errors import MalformedError
from pillow_nncodec.picture import Colour


def check_chunk_shape(settings: Settings, shape: Sequence[int]) -> None:
    shape, (rows, columns) = at_least_2d(shape), image_axes_of(shape, settings.image_axes)
    if complaint := limits.size_complaint(shape[columns], shape[rows], 1):
        raise ValueError(f"a chunk cannot be stored: {complaint}")


def encode_chunk(settings: Settings, chunk: NDArray[Any], *, describes_itself: bool) -> bytes:
    """Unless it must describe itself, a chunk that folds into a few bands is a plain picture."""
    from pillow_nncodec.arrays.writing import array_pages
    from pillow_nncodec.codec.encoding import encode_pages

    options, padding = settings.options(), None
    if _is_relative(settings):
        fingerprint = _fingerprint(settings, chunk, describes_itself)
        if file := fingerprint.unchanged_file():
            return file
        if fingerprint.has_known_part():
            options = options.made_exact()
        else:
            padding = _padding(chunk)
    folding = plan_folding(chunk.shape, settings.image_axes, settings.format)
    is_plain = not describes_itself and folding.is_plain and chunk.dtype != bool

    def arranged(array: NDArray[Any]) -> NDArray[Any]:
        return folding.fold(array) if is_plain else array.reshape(folding.chunk_shape)

    axes = (0, 1) if is_plain else image_axes_of(chunk.shape, settings.image_axes)
    padding = None if padding is None else arranged(padding)
    colour = Colour.BANDS if folding.picture_shape[2] in (2, 4) else None  # nothing says that the last band is alpha
    pages = array_pages(arranged(chunk), options, axes, colour=colour, padding=padding, is_described=not is_plain)
    return encode_pages(pages, settings.format, options)


def decode_chunk(
    settings: Settings, file: bytes, expected: tuple[tuple[int, ...], np.dtype[Any]] | None = None
) -> NDArray[Any]:
    """`expected` is the chunk's shape and type, where the array tells them. Otherwise the file must."""
    cursor = Cursor(io.BytesIO(file), threads=1)
    stored, header = locate(cursor, 0), cursor.reader.frame(0).header
    dtype = np.dtype(bool) if stored.shape.is_boolean else header.dtype
    if expected is None:
        chunk = decode_array(cursor, stored, header.box)
        chunk = chunk.astype(dtype.newbyteorder(">" if stored.shape.is_big_endian else "<"), copy=False)
    else:
        shape, wanted = expected
        folding = plan_folding(tuple(shape), settings.image_axes, settings.format)
        is_folded = stored.shape == Shape.of_frame(header) and header.shape == folding.picture_shape
        if dtype != wanted.newbyteorder("=") or not (is_folded or stored.shape.lengths == folding.chunk_shape):
            found = stored.shape.lengths
            raise MalformedError(f"a chunk holds {found} of {dtype}, and the array needs {shape} of {wanted}")
        chunk = decode_array(cursor, stored, header.box)
        chunk = (folding.unfold(chunk) if is_folded else chunk).reshape(shape).astype(wanted, copy=False)
    if _is_relative(settings):
        _fingerprint(settings, chunk, expected is None).remember(file)
    return chunk


def _fingerprint(settings: Settings, chunk: NDArray[Any], describes_itself: bool) -> Fingerprint:
    """Another array may get the same samples, and would read the same file differently."""
    read_by = chunk.dtype.str if describes_itself else image_axes_of(chunk.shape, settings.image_axes)
    return Fingerprint(chunk, f"{settings.format} {settings.options()}", f"{at_least_2d(chunk.shape)} {read_by}")


def _is_relative(settings: Settings) -> bool:
    """Whether the error depends on the chunk's other samples. Under `max_error` each is rounded by itself."""
    return settings.psnr is not None or settings.quality is not None


def _padding(chunk: NDArray[Any]) -> NDArray[np.bool_] | None:
    """Outside the smallest box that leaves only one value. Zarr fills what lies past the array, or is not yet written.

    A filter may have changed the fill value, so it is taken from the first or the last corner.
    """
    bits = chunk.view(f"u{chunk.itemsize}")
    boxes = [_bounding_box(bits != corner) for corner in {bits.flat[0], bits.flat[-1]}]
    box = min(boxes, key=lambda box: (math.prod(side.stop - side.start for side in box), str(box)))
    padding = np.ones(chunk.shape, bool)
    padding[box] = False
    return padding if padding.any() else None


def _bounding_box(marked: NDArray[np.bool_]) -> tuple[slice, ...]:
    axes = range(marked.ndim)
    spans = (np.flatnonzero(marked.any(axis=tuple(other for other in axes if other != axis))) for axis in axes)
    return tuple(slice(span[0], span[-1] + 1) if len(span) else slice(0, 0) for span in spans)
