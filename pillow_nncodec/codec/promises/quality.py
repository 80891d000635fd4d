"""`quality` and `colors`: the profile's own lossy coding, unless an exact one is no larger."""

import math
from dataclasses import replace

import numpy as np

from pillow_nncodec.codec.choosing import codings_for
from pillow_nncodec.codec.codings import Codings
from pillow_nncodec.codec.marks import present
from pillow_nncodec.codec.promises.max_error import bound_error
from pillow_nncodec.codec.stack import Stack
from pillow_nncodec.profile import psnr_at
from pillow_nncodec.sampling import scattered_pixels

_TINY_PIXELS = 4  # such as the patch of a repeated frame; a lossy model alone takes more bytes
_UNBEATABLE = 0.05  # bits per sample; no lossy coding at the default quality was smaller than such an exact one
_SURVEYED = 1 << 15  # samples
_STRAYS = 0.001  # of the samples, at each end; more are the subject, such as cells on a dark ground
_STRETCH = 8  # of the range, which would cost the rest 18 dB


def at_quality(codings: Codings) -> Stack:
    picture, options = codings.picture, codings.options
    is_marked_palette = picture.colour.has_palette and bool(picture.marks)  # a new palette would move its indices
    if options.colors is not None:  # a limit, which an exact frame may not keep
        if is_marked_palette:
            raise ValueError("colors cannot keep nodata in a palette image: convert it, or leave one of them out")
        return codings.at_quality()
    is_unquantisable = is_marked_palette or (codings.is_always_exact and not picture.colour.has_palette)
    if is_unquantisable or picture.width * picture.height <= _TINY_PIXELS:
        return codings.exact
    may_be_unbeatable = options.quality is None and not codings.exact_floor
    if may_be_unbeatable and 8 * codings.exact.size < _UNBEATABLE * picture.samples.size:
        return codings.exact
    if (bound := _bound_despite_strays(codings)) is not None:
        bounded = replace(options, quality=None, max_error=bound, tune="psnr")
        return bound_error(codings_for(picture, codings.header.format, bounded, codings.previous), bound)
    return codings.or_exact(codings.at_quality())


def _bound_despite_strays(codings: Codings) -> float | None:
    """Hot pixels of more values than marks can keep stretch the range. This is the error that suits the rest."""
    picture, options = codings.picture, codings.options
    if picture.samples.itemsize == 1 or options.quality is None or options.tune != "visual":
        return None
    counted = picture.samples if picture.padding is None else picture.samples[~picture.padding][None, :, None]
    values = np.sort(present(scattered_pixels(counted, _SURVEYED // counted.shape[2] + 1).ravel(), picture.marks or ()))
    tail = int(len(values) * _STRAYS)
    if not tail or not 0 < _STRETCH * (usual := float(values[~tail]) - float(values[tail])) < (picture.peak or 0):
        return None
    bound = math.sqrt(3) * usual / 10 ** (psnr_at(options.quality) / 20)  # of errors that are spread evenly
    return bound if picture.samples.dtype.kind == "f" else math.floor(bound)
