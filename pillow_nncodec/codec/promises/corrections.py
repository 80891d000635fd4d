"""Corrections in the error-bound layer, over a stack from `Codings.near`."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from pillow_nncodec.bound.encoder import encode_bands
from pillow_nncodec.bound.layout import CORRECTION_SPAN, Group, Role
from pillow_nncodec.codec.bound_coder import mask_of
from pillow_nncodec.codec.codings import Codings
from pillow_nncodec.codec.distortion import pixel_errors
from pillow_nncodec.codec.rebuilding import map_rebuilt
from pillow_nncodec.codec.stack import CodedGroup, Stack
from pillow_nncodec.container.sections import Section
from pillow_nncodec.picture import Box, Samples


def corrected(codings: Codings, stack: Stack, max_error: int, pick: Callable[[Samples, Samples], Samples]) -> Stack:
    """`pick` makes a tile's corrections from its original and decoded samples."""
    bands = stack.groups[0].group.bands

    def code(box: Box, decoded: Samples) -> Section:
        original = codings.picture.samples[box.slices]
        if codings.mask is not None:
            np.copyto(decoded, original, where=codings.mask[box.slices] != 0)
        corrections = pick(original, decoded)[:, :, :bands]
        missing = mask_of(codings.mask, box, slice(bands))
        return encode_bands(
            corrections.clip(*CORRECTION_SPAN).astype(np.int16), codings.options.effort, missing=missing
        )

    colour = CodedGroup(Group(Role.CORRECTED, bands, max_error), map_rebuilt(codings, stack, code))
    return replace(stack, groups=[colour, *stack.groups[1:]], exact=False)


def repair(codings: Codings, stack: Stack, share: float) -> Stack:
    """Remove at least `share` of each tile's squared error, however little, by making its worst pixels exact."""
    stored = codings.correctable

    def pick(original: Samples, decoded: Samples) -> Samples:
        errors = pixel_errors(stored.picture, original, decoded)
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

    if stack.exact or not stack.base:
        return stack
    return stored.joined(corrected(stored, replace(stack, values=None), 0, pick))
