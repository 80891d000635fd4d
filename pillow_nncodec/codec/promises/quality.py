"""`quality` and `colors`: the profile's own lossy coding, unless an exact one is no larger."""

from pillow_nncodec.codec.codings import Codings
from pillow_nncodec.codec.stack import Stack

_TINY_PIXELS = 4  # such as the patch of a repeated frame; a lossy model alone takes more bytes
_UNBEATABLE = 0.05  # bits per sample; no lossy coding at the default quality was smaller than such an exact one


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
    return codings.or_exact(codings.at_quality())
