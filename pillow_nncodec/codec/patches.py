"""Which part of an animation's frame to code, when the rest repeats the frame before."""

from typing import NamedTuple

import numpy as np

from pillow_nncodec.codec.codings import Codings
from pillow_nncodec.picture import Box, Picture, Samples

_LARGEST_SHARE = 0.9  # of the frame's area; a frame that stands alone is quicker to seek to
# A profile that uses the frame before spends hardly any bytes on still parts. There a patch must save this much time.
_WORTHWHILE_PIXELS = 8192


class Before(NamedTuple):
    """What a frame leaves for the next, if that has the same size and layout."""

    picture: Picture
    is_exact: bool
    decoded: Samples | None  # only for a profile that makes use of it


def choose_patch(codings: Codings, before: Before) -> Box | None:
    """A box outside which the codings' picture equals the one before, or None to code all of it.

    The sources are compared, so a still part is coded once and keeps the error that it got then.
    """
    if not _keeps_promise(codings) or (codings.options.max_error == 0 and not before.is_exact):
        return None
    picture = codings.picture
    if not before.is_exact and not _keeps_missing(picture, before.picture):
        return None
    box = _changed_box(picture.samples, before.picture.samples)
    if box is None:
        box = Box(0, 0, 1, 1)  # a patch cannot be empty
    elif not before.is_exact and codings.options.max_error is None:  # or what moves would leave a trail
        box = box.grown(codings.traits.ringing).overlap(Box(0, 0, picture.width, picture.height))
    height, width = box.shape
    area, whole = height * width, picture.height * picture.width
    if area > _LARGEST_SHARE * whole:
        return None
    if codings.uses_previous and before.is_exact and whole - area < max(_WORTHWHILE_PIXELS, area):
        return None
    return box


def _keeps_promise(codings: Codings) -> bool:
    """Not where the options speak of the frame as a whole: its PSNR, its colours, or the range of deep data."""
    picture, options = codings.picture, codings.options
    if picture.colour.has_palette or options.psnr is not None or options.colors:
        return False
    return picture.samples.itemsize == 1 or options.max_error is not None


def _keeps_missing(picture: Picture, before: Picture) -> bool:
    """A value that the frame before did not keep in place may have moved there."""
    return picture.padding is None and set(picture.marks or ()) <= set(before.marks or ())


def _changed_box(samples: Samples, before: Samples) -> Box | None:
    patterns = f"u{samples.itemsize}"  # as numbers, a NaN differs from itself and the two zeros do not
    differs = samples.view(patterns) != before.view(patterns)
    rows = np.flatnonzero(differs.reshape(len(samples), -1).any(axis=1))
    if not len(rows):
        return None
    top, bottom = int(rows[0]), int(rows[-1]) + 1
    columns = np.flatnonzero(differs[top:bottom].any(axis=0)) // samples.shape[2]
    return Box(int(columns[0]), top, int(columns[-1]) + 1, bottom)
