"""A frame that was just coded, as a decoder will see it."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from pillow_nncodec.codec import distortion
from pillow_nncodec.codec.frame_coder import FrameCoder
from pillow_nncodec.codec.layers import Layers
from pillow_nncodec.codec.stack import Stack
from pillow_nncodec.parallel import map_threads
from pillow_nncodec.picture import Box, Samples

Result = TypeVar("Result")


def map_rebuilt(coder: FrameCoder, stack: Stack, work: Callable[[Box, Samples], Result]) -> list[Result]:
    """`work` on each decoded tile."""
    frame = stack.header(coder.picture)
    layers = Layers(coder.header, frame, stack.model)

    def decode(tile: int) -> Result:
        box = stack.grid.box(tile)
        out = np.empty((*box.shape, frame.bands), frame.dtype)
        layers.decode_tile(tile, stack.tile(tile), out, coder.previous)
        return work(box, out)

    return map_threads(decode, range(stack.grid.tiles), coder.options.threads)


def rebuilt(coder: FrameCoder, stack: Stack) -> Samples:
    original = coder.picture.samples
    if stack.exact:
        return original
    samples = np.empty(original.shape, original.dtype)
    map_rebuilt(coder, stack, lambda box, out: np.copyto(samples[box.slices], out))
    return samples


def squared_error(coder: FrameCoder, stack: Stack) -> float:
    """The total, as `psnr=` counts it."""
    if stack.exact:
        return 0
    picture = coder.picture
    known = stack.base.squared_error if stack.base else None
    adds_no_error = not stack.is_corrected and not any(group.max_error for group, _ in stack.groups)
    if known is not None and adds_no_error and not distortion.hides_samples(picture):
        return known
    return sum(
        map_rebuilt(coder, stack, lambda box, out: distortion.total_error(picture, picture.samples[box.slices], out))
    )
