"""`max_error` and `lossless`: no sample is further off than the bound."""

import numpy as np

from pillow_nncodec.bound.constants import MAX_ERROR
from pillow_nncodec.codec.frame_coder import FrameCoder
from pillow_nncodec.codec.promises.corrections import corrected
from pillow_nncodec.codec.stack import Stack, smallest
from pillow_nncodec.picture import Samples

_LEAST_EFFORT = 4  # for trying a base layer, which takes several times longer than the error-bound layer
_LOOSE = 3  # a bound below which a base layer needs too many corrections
_SPARSE = 1.7  # bits per sample; likewise above this
_FEW_COLOURS = 0.4  # repeats; a picture of 256 colours has more, however it is dithered


def bound_error(coder: FrameCoder) -> Stack:
    assert coder.options.max_error is not None
    max_error = min(coder.options.max_error, MAX_ERROR)
    if not max_error or coder.is_always_exact:
        return coder.exact
    alone = coder.bounded.alone(max_error)
    may_be_exact = coder.is_graphic or (coder.traits.has_exact_mode and coder.repeats > _FEW_COLOURS)
    stacks = [coder.exact, alone] if may_be_exact else [alone]
    is_sparse = max_error >= _LOOSE and 8 * alone.size < _SPARSE * coder.picture.samples.size
    suits_profile = coder.is_graphic == coder.traits.has_exact_mode
    if coder.options.effort >= _LEAST_EFFORT and suits_profile and (is_sparse or coder.is_graphic):
        stacks.append(_over_base(coder, max_error))
    return smallest(stacks)


def _over_base(coder: FrameCoder, max_error: int) -> Stack:
    """A lossy base that leaves few samples outside the bound, and corrections for those."""

    def pick(original: Samples, decoded: Samples) -> Samples:
        return (original.astype(np.int32) - decoded + max_error) // (2 * max_error + 1)

    aim = 0.08 * max_error**2 if coder.is_graphic else 0.55 * max_error**1.5
    return corrected(coder, coder.near(aim), max_error, pick)
