"""A frame that was just coded, as a decoder will see it."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from pillow_nncodec.budget import Budget
from pillow_nncodec.codec import distortion
from pillow_nncodec.codec.bound_coder import mask_of
from pillow_nncodec.codec.codings import Codings
from pillow_nncodec.codec.layers import Layers
from pillow_nncodec.codec.stack import Stack
from pillow_nncodec.parallel import map_threads
from pillow_nncodec.picture import Box, Samples

Result = TypeVar("Result")


def map_rebuilt(codings: Codings, stack: Stack, work: Callable[[Box, Samples], Result]) -> list[Result]:
    """`work` on each decoded tile."""
    frame = stack.header(codings.picture)
    layers = Layers(codings.header, frame, stack.model)
    layers.read_models(budget := Budget())

    def decode(tile: int) -> Result:
        box = stack.grid.box(tile)
        out = np.empty((*box.shape, frame.bands), frame.dtype)
        previous = None if codings.previous is None else codings.previous[box.slices]
        layers.decode_tile(stack.tile(tile), out, previous, 0, budget, mask_of(codings.mask, box))
        return work(box, out)

    return map_threads(decode, range(stack.grid.tiles), codings.options.threads)


def rebuilt(codings: Codings, stack: Stack) -> Samples:
    original = codings.picture.samples
    if stack.exact:
        return original
    samples = np.empty_like(original)
    map_rebuilt(codings, stack, lambda box, out: np.copyto(samples[box.slices], out))
    return samples


def squared_error(codings: Codings, stack: Stack) -> float:
    """The total, as `psnr=` counts it."""
    if stack.exact:
        return 0
    picture = codings.picture
    known = stack.base.squared_error if stack.base and not stack.values else None
    adds_no_error = not stack.is_corrected and not any(group.max_error for group, _ in stack.groups)
    if known is not None and adds_no_error and not distortion.hides_samples(picture):
        return known
    return sum(
        map_rebuilt(codings, stack, lambda box, out: distortion.total_error(picture, picture.samples[box.slices], out))
    )
