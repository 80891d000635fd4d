"""`quality`, or no promise at all: the profile's own coding, unless the error-bound layer serves better."""

from dataclasses import replace
from typing import cast

import numpy as np

from pillow_nncodec.codec.bound_coder import bound_for
from pillow_nncodec.codec.frame_coder import FrameCoder
from pillow_nncodec.codec.outliers import without_outliers
from pillow_nncodec.codec.patches import resembles
from pillow_nncodec.codec.rebuilding import map_rebuilt
from pillow_nncodec.codec.stack import Stack, smallest
from pillow_nncodec.profile import MainEncoder

_TINY_PIXELS = 4  # such as the patch of a repeated frame; a lossy model alone takes more bytes
_ICON_PIXELS = 64 * 64
_UNBEATABLE = 0.05  # bits per sample; no lossy coding at the default quality was smaller than such an exact one
_WITHIN_REACH = 1.7  # the most by which the predicted method beat the matched one on a graphic


def at_quality(coder: FrameCoder) -> Stack:
    options = coder.options
    if options.profile != "main":
        return coder.with_alpha(coder.new_encoder().encode())
    is_tiny = coder.picture.width * coder.picture.height <= _TINY_PIXELS
    if (coder.is_always_exact or is_tiny) and not coder.traits.has_exact_mode:
        return coder.exact
    encoder = cast(MainEncoder, coder.new_encoder())
    if options.leaves_fidelity_open and encoder.holds_exactly():
        return coder.bounded.alone(0) if _is_continuous(coder) else coder.with_alpha(encoder.encode())
    matched = coder.bounded.matched() if not coder.traits.has_exact_mode and coder.is_graphic else None
    if matched and options.quality is None and 8 * matched.size < _UNBEATABLE * coder.picture.samples.size:
        return matched
    lossy = _despite_outliers(coder) or coder.with_alpha(encoder.encode())
    return exact_if_smaller(coder, matched, lossy) if matched else lossy


def exact_if_smaller(coder: FrameCoder, matched: Stack, lossy: Stack) -> Stack:
    """For a graphic in a profile that is made for photographs. The slower exact coding is tried only if it can win."""
    is_icon = coder.picture.width * coder.picture.height <= _ICON_PIXELS
    can_win = not is_icon and lossy.size < matched.size < _WITHIN_REACH * lossy.size
    return smallest([coder.exact if can_win else matched, lossy])


def _is_continuous(coder: FrameCoder) -> bool:
    """A photograph, which the error-bound layer keeps exact in fewer bytes and less time than a table."""
    picture = coder.picture
    if coder.is_always_exact or picture.width * picture.height <= _ICON_PIXELS:
        return False
    if coder.previous is not None and resembles(picture.samples, coder.previous):
        return False
    return coder.repeats < (0.3 if picture.bands == 1 else 0.1)


def _despite_outliers(coder: FrameCoder) -> Stack | None:
    """As accurate as the picture would be without its outliers, if it has any. The bound holds for them too."""
    picture, options = coder.picture, coder.options
    if picture.samples.itemsize == 1 or options.tune != "visual" or options.colors:
        return None
    bands = picture.bands - picture.colour.has_alpha
    if (usual := without_outliers(picture.samples[:, :, :bands])) is None:
        return None
    tamed = replace(picture, samples=np.dstack([usual, picture.samples[:, :, bands:]]))
    tamed_coder = FrameCoder(tamed, coder.header.format, options, None)
    totals = map_rebuilt(
        tamed_coder,
        tamed_coder.with_alpha(tamed_coder.new_encoder().encode()),
        lambda box, out: np.square(out[:, :, :bands] - usual[box.slices].astype(float)).sum(axis=(0, 1)),
    )
    errors = np.sum(totals, axis=0) / (picture.width * picture.height)
    return coder.bounded.alone(bound_for(min(errors[errors > 0], default=0)))
