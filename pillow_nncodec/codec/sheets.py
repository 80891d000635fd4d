"""What several frames scroll into view, put side by side so that one model learns it all and finds its repeats."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pillow_nncodec.codec.covering import Mask
from pillow_nncodec.container.regions import Move
from pillow_nncodec.picture import Box, Picture, Samples

_LEAST_PANE = 100 * 100  # pixels. Less is a sprite, whose patch would cover its strip again
_MOST_FRAMES = 2  # a sheet's pixels, over a frame's. Its frame takes that much longer to decode
_MOST_BYTES = 1 << 25  # it lies in a head


class Strip(NamedTuple):
    box: Box
    samples: Samples
    axis: int  # along which the picture scrolls
    is_backward: bool


def uncovered_strip(picture: Picture, moves: Sequence[Move], changed: Mask) -> Strip | None:
    """What the largest move leaves bare, if that is straight up, down or sideways."""
    target, source = max(moves, key=lambda move: move.target.area)
    across, down = source.left - target.left, source.top - target.top
    if target.area < _LEAST_PANE or (across and down):
        return None
    if down > 0:
        box = source._replace(top=max(source.top, target.bottom))
    elif down < 0:
        box = source._replace(bottom=min(source.bottom, target.top))
    elif across > 0:
        box = source._replace(left=max(source.left, target.right))
    else:
        box = source._replace(right=min(source.right, target.left))
    if not changed[box.slices].any() or picture.samples[box.slices].nbytes > _MOST_BYTES:
        return None
    return Strip(box, picture.samples[box.slices].copy(), int(not down), across + down < 0)


class Sheet:
    """Each strip keeps its place along the edge at which it comes in."""

    def __init__(self, first: Strip, picture: Picture) -> None:
        self._strips, self._axis = [first], first.axis
        self._span, self._depth = first.box.slices[1 - first.axis], first.box.shape[first.axis]
        self._room = min(_MOST_FRAMES * picture.box.area, _MOST_BYTES // picture.samples[0, 0].nbytes)

    def take(self, strip: Strip) -> bool:
        """Unless it does not fit."""
        own, depth = strip.box.slices[1 - strip.axis], self._depth + strip.box.shape[strip.axis]
        span = slice(min(own.start, self._span.start), max(own.stop, self._span.stop))
        if strip.axis != self._axis or depth * (span.stop - span.start) > self._room:
            return False
        self._strips.append(strip)
        self._span, self._depth = span, depth
        return True

    def laid_out(self) -> tuple[Samples, list[Box]]:
        """The sheet's samples, and each strip's box in them."""
        first, axis = self._strips[0].samples, self._axis
        shape = (self._depth, self._span.stop - self._span.start)[:: -1 if axis else 1]
        samples, boxes = np.empty((*shape, first.shape[2]), first.dtype), []
        samples[...] = first[0, 0]
        start = stop = sum(strip.box.shape[axis] for strip in self._strips if strip.is_backward)
        for box, pixels, _, is_backward in self._strips:
            depth = box.shape[axis]
            start, stop, at = (start - depth, stop, start - depth) if is_backward else (start, stop + depth, stop)
            steps = (at - box.left, -self._span.start) if axis else (-self._span.start, at - box.top)
            boxes.append(box.moved(*steps))
            samples[boxes[-1].slices] = pixels
        return samples, boxes
