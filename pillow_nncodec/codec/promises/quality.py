"""`quality` and `colors`: the profile's own lossy coding, unless an exact one is no larger."""

from dataclasses import replace

import numpy as np

from pillow_nncodec.codec.bound_coder import bound_for
from pillow_nncodec.codec.codings import Codings
from pillow_nncodec.codec.outliers import without_outliers
from pillow_nncodec.codec.rebuilding import map_rebuilt
from pillow_nncodec.codec.stack import Stack
from pillow_nncodec.picture import Colour

_TINY_PIXELS = 4  # such as the patch of a repeated frame; a lossy model alone takes more bytes
_UNBEATABLE = 0.05  # bits per sample; no lossy coding at the default quality was smaller than such an exact one


def at_quality(codings: Codings) -> Stack:
    picture, options = codings.picture, codings.options
    if options.colors is not None:  # a limit, which an exact frame may not keep
        return codings.at_quality()
    if picture.colour == Colour.BILEVEL or picture.width * picture.height <= _TINY_PIXELS:
        return codings.exact
    may_be_unbeatable = options.quality is None and not codings.exact_floor
    if may_be_unbeatable and 8 * codings.exact.size < _UNBEATABLE * picture.samples.size:
        return codings.exact
    return codings.or_exact(_despite_outliers(codings) or codings.at_quality())


def _despite_outliers(codings: Codings) -> Stack | None:
    """As accurate as the picture would be without its outliers, if it has any. The bound holds for them too."""
    picture, options = codings.picture, codings.options
    if picture.samples.itemsize == 1 or options.tune != "visual":
        return None
    bands = picture.bands - picture.colour.has_alpha
    if (usual := without_outliers(picture.samples[:, :, :bands])) is None:
        return None
    samples = np.dstack([usual, picture.samples[:, :, bands:]])
    tamed = Codings(replace(picture, samples=samples), codings.header.format, options)
    totals = map_rebuilt(
        tamed,
        tamed.at_quality(),
        lambda box, out: np.square(out[:, :, :bands] - usual[box.slices].astype(float)).sum(axis=(0, 1)),
    )
    errors = np.sum(totals, axis=0) / (picture.width * picture.height)
    return codings.bounded.alone(bound_for(min(errors[errors > 0], default=0)))
