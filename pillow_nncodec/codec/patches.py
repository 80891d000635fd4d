"""Which parts of an animation's frame to code, when the rest can be had from the frame before."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from pillow_nncodec.codec.canvas import Canvas
from pillow_nncodec.codec.codings import Codings
from pillow_nncodec.codec.covering import cover
from pillow_nncodec.codec.motion import find_moves
from pillow_nncodec.codec.sheets import Strip, uncovered_strip
from pillow_nncodec.codec.trails import with_trails
from pillow_nncodec.container.regions import Move
from pillow_nncodec.picture import Box, Picture, Samples

_LARGEST_SHARE = 0.9  # of the frame's area; a frame that stands alone is quicker to seek to


class _Cutting(NamedTuple):
    """When one patch gives way to several, each of which has its own model and learns afresh."""

    overhead: int  # pixels that cost as much as a further patch
    share: float  # of the area, which a cut may leave


_IN_CONTEXT = _Cutting(8192, 0.4)  # with the frame before as context still parts take hardly any bytes, only time
_EXACT, _LOSSY = _Cutting(512, 0.8), _Cutting(4096, 0.8)


class Before:
    """What a frame leaves for the next, if that has the same size and layout."""

    def __init__(self, picture: Picture, is_exact: bool, decode: Callable[[], Samples], is_context: bool) -> None:
        self.picture, self.is_exact, self._decode = picture, is_exact, cache(decode)
        self.is_context = is_context  # the profile can make use of it

    def shown(self, moves: Sequence[Move] = ()) -> Samples:
        """As a decoder has it after these moves. It is decoded only if somebody asks."""
        if not moves:
            return self._decode()
        canvas = Canvas(self._decode().copy(), self.picture.box)
        for move in moves:
            canvas.move(*move)
        return canvas.samples


class Changes(NamedTuple):
    moves: list[Move]
    patches: list[Box | None]  # None is the whole frame
    shown: Samples | None  # the frame before after the moves, where that is of use
    strip: Strip | None = None  # a last move will bring it from a sheet


def find_changes(codings: Codings, before: Before) -> Changes | None:
    """Moves, and the boxes outside which they give the codings' picture. None if it is better coded afresh.

    The sources are compared, so what is still or only moves is coded once, and keeps the error that it got then.
    """
    picture, options = codings.picture, codings.options
    if not before.is_exact and (options.max_error == 0 or not _keeps_missing(picture, before.picture)):
        return None
    moves, changed = find_moves(picture.samples, before.picture.samples)
    if picture.colour.has_palette:
        return Changes(moves, [None], before.shown(moves)) if moves and before.is_context else None
    if not moves and np.count_nonzero(changed) > _LARGEST_SHARE * changed.size:
        return None
    may_ring = bool(codings.traits.ringing) and options.max_error is None and picture.samples.itemsize == 1
    shown = before.shown(moves) if codings.uses_previous or may_ring else None
    if may_ring and shown is not None and not before.is_exact:
        changed = with_trails(changed, moves, picture, shown, codings.traits.ringing)
    is_exact = before.is_exact and options.max_error == 0
    if strip := uncovered_strip(picture, moves, changed) if moves and is_exact else None:
        changed[strip.box.slices] = False
        if shown is not None:
            shown[strip.box.slices] = strip.samples
    has_context = codings.uses_previous and before.is_exact
    cutting = _IN_CONTEXT if has_context else _EXACT if before.is_exact else _LOSSY
    boxes = cover(changed, *cutting) or [Box(0, 0, 1, 1)]  # a patch cannot be empty
    area = sum(box.area for box in boxes)
    is_slight = has_context and changed.size - area < max(_IN_CONTEXT.overhead, area)
    if not moves and (area > _LARGEST_SHARE * changed.size or is_slight):
        return None
    return Changes(moves, list(boxes), shown, strip)


def is_local(codings: Codings) -> bool:
    """Whether parts that keep the promise make a frame that does. Not so its PSNR, or the range of deep data."""
    picture, options = codings.picture, codings.options
    return options.psnr is None and (picture.samples.itemsize == 1 or options.max_error is not None)


def _keeps_missing(picture: Picture, before: Picture) -> bool:
    """A value that the frame before did not keep in place may have moved there."""
    return picture.padding is None and set(picture.marks or ()) <= set(before.marks or ())
