"""Lower a lossy frame's error by any amount, however small, by making its worst pixels exact."""

import numpy as np

from pillow_nncodec.codec.distortion import pixel_errors
from pillow_nncodec.codec.frame_coder import FrameCoder
from pillow_nncodec.codec.stack import Stack
from pillow_nncodec.picture import Samples


def repair(coder: FrameCoder, stack: Stack, share: float) -> Stack:
    """Remove at least `share` of each tile's squared error. `stack` comes from `coder.near`."""

    def pick(original: Samples, decoded: Samples) -> Samples:
        errors = pixel_errors(coder.picture, original, decoded)
        falling = np.sort(errors, axis=None)[::-1]
        removed = falling.cumsum()
        count = min(int(np.searchsorted(removed, share * removed[-1])) + 1, errors.size)
        chosen = errors > falling[count - 1]
        ties = np.flatnonzero(errors == falling[count - 1])
        chosen.flat[ties[: count - np.count_nonzero(chosen)]] = True
        corrections = np.zeros(original.shape, np.int32)
        at = np.nonzero(chosen)
        corrections[at] = original[at].astype(np.int32) - decoded[at]
        return corrections

    return stack if stack.exact else coder.corrected(stack, 0, pick)
