"""`max_error` and `lossless`: no sample is further off than the bound."""

import numpy as np

from pillow_nncodec.bound.constants import MAX_ERROR
from pillow_nncodec.bound.layout import holds_tiles
from pillow_nncodec.codec.frame_coder import FrameCoder
from pillow_nncodec.codec.stack import Stack, smallest
from pillow_nncodec.picture import Samples


def bound_error(coder: FrameCoder) -> Stack:
    assert coder.options.max_error is not None
    max_error = min(coder.options.max_error, MAX_ERROR)
    if not max_error or coder.is_always_exact:
        return coder.exact
    stacks = [coder.alone(max_error)]
    if coder.is_repetitive:
        stacks.insert(0, coder.exact)
    return smallest(stacks)


def over_base(coder: FrameCoder, max_error: int, factor: float) -> Stack:
    def pick(original: Samples, decoded: Samples) -> Samples:
        return (original.astype(np.int32) - decoded + max_error) // (2 * max_error + 1)

    base = coder.near(factor * max_error**2)
    return coder.corrected(base, max_error, pick) if holds_tiles(base.grid) else coder.alone(max_error)
