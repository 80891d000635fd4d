"""`max_error` and `lossless`: no sample is further off than the bound."""

import numpy as np

from pillow_nncodec.codec.codings import Codings
from pillow_nncodec.codec.promises.corrections import corrected
from pillow_nncodec.codec.stack import Stack, smallest
from pillow_nncodec.options import Bounds
from pillow_nncodec.picture import Samples
from pillow_nncodec.survey import Content

_LEAST_EFFORT = 4  # for trying a base layer, which takes several times longer than the error-bound layer
# A photograph's base layer needs too many corrections below this bound, or above these bits per sample without it.
_LOOSE, _SPARSE = 3, 1.7
_SMOOTH = 0.15  # `Roughness.at`, below which a base layer was the smaller on every field


def bound_error(codings: Codings, max_error: Bounds) -> Stack:
    if max_error == 0 or codings.is_always_exact:
        return codings.exact
    stored, slack = codings.within(max_error)
    best = stored.joined(_off_by(stored, slack))
    return best if codings.surely_beats_exact(best, max_error) else codings.or_exact(best)


def _off_by(codings: Codings, max_error: int) -> Stack:
    content, effort = codings.survey.content, codings.options.effort
    is_foreseen = codings.roughness is not None and content == Content.PHOTO and not codings.is_thorough
    if not max_error:
        return codings.bounded.alone(0) if is_foreseen else codings.exact
    may_have_base = codings.has_lossy_layer and effort >= _LEAST_EFFORT and content in codings.traits.suits
    if is_foreseen and codings.roughness is not None:
        is_smooth = may_have_base and max_error >= _LOOSE and codings.roughness < _SMOOTH
        return _over_base(codings, max_error) if is_smooth else codings.bounded.alone(max_error)
    best = codings.bounded.alone(max_error)
    bits = 8 * best.size / codings.picture.samples.size
    is_worthwhile = content == Content.GRAPHIC or (max_error >= _LOOSE and bits < _SPARSE)
    return smallest([best, _over_base(codings, max_error)]) if may_have_base and is_worthwhile else best


def _over_base(codings: Codings, max_error: int) -> Stack:
    """A lossy base that leaves few samples outside the bound, and corrections for those."""

    def pick(original: Samples, decoded: Samples) -> Samples:
        return (original.astype(np.int32) - decoded + max_error) // (2 * max_error + 1)

    # The base errors that gave the fewest bytes in all. A graphic's errors gather at its edges, so its mean is lower.
    aim = 0.08 * max_error**2 if codings.survey.content == Content.GRAPHIC else 0.55 * max_error**1.5
    return corrected(codings, codings.near(aim), max_error, pick)
