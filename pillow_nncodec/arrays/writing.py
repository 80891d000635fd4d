"""`encode`."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pillow_nncodec import limits
from pillow_nncodec.codec.distortion import peak_of
from pillow_nncodec.codec.encoding import encode_pages
from pillow_nncodec.codec.marks import marks_of
from pillow_nncodec.codec.pages import Page, nodata_sections
from pillow_nncodec.container.array import MAX_RANK, Shape, build_shape, checked_axes
from pillow_nncodec.container.metadata import Metadata, build_metadata
from pillow_nncodec.container.sections import Section
from pillow_nncodec.options import OPTION_NAMES, Options, parse_options
from pillow_nncodec.picture import Colour, Picture, sample_type
from pillow_nncodec.signatures import SIGNATURES

_COLOURS = {2: Colour.GREY_ALPHA, 3: Colour.RGB, 4: Colour.RGB_ALPHA}
_MISREAD_MODES = ("P", "PA", "CMYK", "YCbCr", "HSV", "LAB", "La", "RGBa", "RGBX")
_METADATA_NAMES = frozenset(Metadata._fields) - {"colour_key", "unknown_sections"} | {"duration"}
_OWN_NAMES = frozenset(("save_all", "append_images", "image_axes"))
# A tile holds all of a frame's slices, so more of them would leave it few pixels. Small slices can be more.
_SLICES, _SMALL_FRAME_SAMPLES = 256, 1 << 23


def encode(array: ArrayLike, format: str, **options: Any) -> bytes:
    """Encode an array of rank 2 or more as "cpn" or "hpca": exactly, unless an option of `Image.save` asks for loss.

    `image_axes` names its rows and columns. Without it a 3-D array is (H, W, bands), and a higher rank ends in them.
    """
    if not isinstance(format, str) or format.upper() not in SIGNATURES:
        raise ValueError(f"format must be 'cpn' or 'hpca', not {format!r}")
    if unknown := sorted(options.keys() - OPTION_NAMES - _METADATA_NAMES - _OWN_NAMES):
        raise ValueError(f"unknown option {unknown[0]}")
    further = options.get("append_images")
    if further is not None and options.get("save_all") is False:
        raise ValueError("save_all=False and append_images contradict each other")
    parsed, first = parse_options(format.upper(), options), _checked(array)
    arrays = [first] if further is None else _copies(first, further)
    return encode_pages(_pages(arrays, parsed, options), format.upper(), parsed)


def array_pages(
    array: NDArray[Any],
    options: Options,
    image_axes: Sequence[int] | None = None,
    metadata: Sequence[Section] = (),
    *,
    duration: int | None = None,
    colour: Colour | None = None,
    padding: NDArray[np.bool_] | None = None,
    is_described: bool = False,
) -> Iterator[Page]:
    """The frames of one array. It gets an array section if it needs one, or if `is_described`.

    `colour` says what the bands of an (H, W, bands) array mean, and `padding` is as in `Picture`.
    """
    shape = _shape_of(array, image_axes)
    notes = [build_shape(shape)] if is_described or not _is_picture(shape) else []
    notes += nodata_sections(options, sample_type(array.dtype))
    padding = None if padding is None else _as_bands(padding, shape)
    if _is_picture(shape):
        picture = replace(picture_of(array), padding=padding)
        yield Page(picture if colour is None else replace(picture, colour=colour), [*notes, *metadata], duration)
        return
    samples = _as_bands(_native(array), shape)
    whole = Picture(samples, Colour.BANDS, keep_hidden=True, is_boolean=shape.is_boolean)
    cuts = _cuts(samples.shape, is_whole=isinstance(options.max_error, tuple))
    if len(cuts) > 2 and not options.leaves_fidelity_open and options.max_error != 0:
        marks = marks_of(samples, options.nodata)
        whole = replace(whole, marks=marks, peak=peak_of(samples if padding is None else samples[~padding], marks))
    for first, end in pairwise(cuts):
        part = np.s_[:, :, first:end]
        picture = replace(whole, samples=samples[part], padding=None if padding is None else padding[part])
        yield Page(picture, [*notes, *metadata], duration)


def picture_of(array: ArrayLike) -> Picture:
    """Of (H, W) or (H, W, bands). Two to four bands of uint8 are marked LA, RGB or RGBA, so that Pillow opens them."""
    array = _checked(array)
    samples = _native(array)
    if samples.ndim == 2:
        return Picture(samples[:, :, None], Colour.BILEVEL if array.dtype == bool else Colour.GREY)
    colour = _COLOURS.get(samples.shape[2], Colour.BANDS) if samples.dtype == np.uint8 else Colour.BANDS
    return Picture(samples, colour, keep_hidden=True)


def _checked(array: ArrayLike) -> NDArray[Any]:
    if isinstance(mode := getattr(array, "mode", None), str) and mode in _MISREAD_MODES:
        raise ValueError(f"an array cannot tell the colours of a mode {mode} image: use the image's save method")
    if np.ma.is_masked(array := _with_mask(array)):
        raise ValueError("a mask cannot be stored: fill the masked samples with NaN, or with a value given as nodata")
    samples = np.asarray(array)
    if not 2 <= samples.ndim <= MAX_RANK:
        raise ValueError(f"the array must have from 2 to {MAX_RANK} axes, not the shape {samples.shape}")
    if not samples.size:
        raise ValueError("cannot save an empty image")
    sample_type(samples.dtype)
    return samples


def _with_mask(array: Any) -> Any:
    """NumPy's conversion drops the masks of a list's arrays, and Dask's drops its own."""
    if isinstance(array, list | tuple) and array and np.ndim(array[0]):
        return np.ma.stack([_with_mask(part) for part in array])
    return np.asanyarray(array.compute() if np.ma.isMaskedArray(getattr(array, "_meta", None)) else array)


def _copies(first: NDArray[Any], further: Iterable[ArrayLike]) -> Iterator[NDArray[Any]]:
    """Neighbouring frames are held together, and a generator may fill one buffer again and again."""
    yield first.copy()
    yield from (_checked(array).copy() for array in further)


def _pages(arrays: Iterable[NDArray[Any]], options: Options, keywords: Mapping[str, Any]) -> Iterator[Page]:
    axes, is_described = keywords.get("image_axes"), False
    for number, array in enumerate(arrays):
        is_picture = _is_picture(_shape_of(array, axes))
        if number and not (is_picture or is_described):  # A5
            raise ValueError(f"an array of {array.dtype} with the shape {array.shape} cannot follow a plain picture")
        is_described |= not is_picture
        metadata, duration = _metadata(picture_of(array).colour if is_picture else Colour.BANDS, number, keywords)
        yield from array_pages(array, options, axes, metadata, duration=duration, is_described=is_described)


def _metadata(colour: Colour, number: int, keywords: Mapping[str, Any]) -> tuple[Sequence[Section], int | None]:
    if not keywords.keys() & _METADATA_NAMES:
        return (), None
    from PIL import Image

    from pillow_nncodec.plugin.keywords import choose_duration, choose_metadata

    metadata = choose_metadata(Image.Image(), colour, keywords)
    return build_metadata(metadata), choose_duration(keywords.get("duration"), number)


def _shape_of(array: NDArray[Any], image_axes: Sequence[int] | None) -> Shape:
    usual = (0, 1) if array.ndim <= 3 else (-2, -1)
    axes = checked_axes(usual if image_axes is None else image_axes, array.ndim)
    return Shape(array.shape, axes, array.dtype == bool, array.dtype.str[0] == ">")


def _is_picture(shape: Shape) -> bool:
    """Whether one frame with no array section tells the shape and the type."""
    rank = len(shape.lengths)
    if shape.image_axes != (0, 1) or rank > (2 if shape.is_boolean else 3):
        return False
    return not limits.size_complaint(shape.lengths[1], shape.lengths[0], math.prod(shape.others))


def _native(array: NDArray[Any]) -> NDArray[Any]:
    return array.astype(sample_type(array.dtype), copy=False)


def _as_bands(array: NDArray[Any], shape: Shape) -> NDArray[Any]:
    """A view, unless the image axes lie between others."""
    moved = np.moveaxis(array, shape.image_axes, (0, 1))
    return moved.reshape(*moved.shape[:2], -1)


def _cuts(shape: Sequence[int], *, is_whole: bool) -> list[int]:
    """Where each frame's slices start, and where the last ones end. Options for each band need them all in one."""
    height, width, slices = shape
    most = min(max(_SLICES, _SMALL_FRAME_SAMPLES // (height * width)), limits.MAX_BANDS)
    frames = 1 if is_whole else -(-slices // max(min(most, limits.MAX_SAMPLES // (height * width)), 1))
    return [slices * number // frames for number in range(frames + 1)]
