"""The peers for scientific arrays. Each takes an array whose last two axes are rows and columns."""

import zlib
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import crackle
import imagecodecs
import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import distance_transform_edt, uniform_filter

Array: TypeAlias = NDArray[Any]

_SMOOTHING_ROUNDS = 30


class Peer(NamedTuple):
    """A codec, ready for one array. It need not store the shape or the type."""

    encode: Callable[[], bytes]
    decode: Callable[[bytes], Array]
    side_bytes: int = 0  # what it must store besides


class Filled(NamedTuple):
    """An array as float32 or float64, for a codec that knows no NaN. Making it counts in no peer's time."""

    slices: Array  # of rank 2 or 3
    is_known: Array
    mask_bytes: int


def filled(array: Array) -> Filled:
    """Holes are filled smoothly, slice by slice. The mask is deflated, and stored once if all slices share it."""
    slices = _as_slices(array).astype(np.promote_types(array.dtype, np.float32))
    is_known = np.isfinite(slices)
    if is_known.all():
        return Filled(_squeezed(slices), _squeezed(is_known), 0)
    mean = slices[is_known].mean() if is_known.any() else 0
    for plane, known in zip(slices, is_known, strict=True):
        if not known.any():
            plane[:] = mean
            continue
        plane[:] = plane[tuple(distance_transform_edt(~known, return_distances=False, return_indices=True))]
        for _ in range(_SMOOTHING_ROUNDS):
            np.copyto(plane, uniform_filter(plane, 5), where=~known)
    mask = is_known[0] if (is_known == is_known[0]).all() else is_known
    return Filled(_squeezed(slices), _squeezed(is_known), len(zlib.compress(np.packbits(mask).tobytes(), 9)))


def sz3(field: Filled, bound: float) -> Peer:
    encode = partial(imagecodecs.sz3_encode, field.slices, mode="abs", abs=bound)
    decode = partial(imagecodecs.sz3_decode, shape=field.slices.shape, dtype=field.slices.dtype)
    return Peer(encode, decode, field.mask_bytes)


def sperr(field: Filled, bound: float) -> Peer:
    encode = partial(imagecodecs.sperr_encode, field.slices, bound, "pwe", numthreads=1)
    return Peer(encode, partial(imagecodecs.sperr_decode, numthreads=1), field.mask_bytes)


def lerc(field: Filled, bound: float) -> Peer:
    """It has a mask of its own."""
    masks, is_planar = field.is_known if field.mask_bytes else None, field.slices.ndim == 3
    encode = partial(imagecodecs.lerc_encode, field.slices, bound, masks=masks, planar=is_planar, compression="zstd")
    return Peer(encode, imagecodecs.lerc_decode)


def pcodec(array: Array) -> Peer:
    decode = partial(imagecodecs.pcodec_decode, shape=array.shape, dtype=array.dtype)
    return Peer(partial(imagecodecs.pcodec_encode, array), decode)


def jpeg_xl(array: Array) -> Peer:
    """Exact at effort 7, with the slices stacked as rows. For integers of up to 16 bits."""
    rows = (array.astype(np.int32) - np.iinfo(array.dtype).min).astype(f"u{array.itemsize}")
    encode = partial(
        imagecodecs.jpegxl_encode, rows.reshape(-1, array.shape[-1]), lossless=True, effort=7, numthreads=1
    )
    return Peer(encode, partial(imagecodecs.jpegxl_decode, numthreads=1))


def crackle_labels(array: Array, markov_order: int = 0) -> Peer:
    """Its own order is x, y, z with x fastest, which is ours transposed."""
    labels = _as_slices(array).view(f"u{array.itemsize}").T
    encode = partial(crackle.compress, labels, markov_model_order=markov_order, parallel=1)
    return Peer(encode, partial(crackle.decompress, parallel=1))


def _as_slices(array: Array) -> Array:
    return array.reshape(-1, *array.shape[-2:])


def _squeezed(slices: Array) -> Array:
    return slices[0] if len(slices) == 1 else slices
