"""Coded frames to a whole file."""

import io
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, pairwise
from typing import TypeAlias

from pillow_nncodec import limits
from pillow_nncodec.codec.frame_coder import FrameCoder
from pillow_nncodec.codec.rebuilding import rebuilt
from pillow_nncodec.codec.stack import Stack
from pillow_nncodec.container.sections import Section
from pillow_nncodec.container.writer import build_frame
from pillow_nncodec.picture import Picture, Samples

MakeCoder: TypeAlias = Callable[[Picture, Samples | None], FrameCoder]  # from a picture and the frame before


@dataclass(frozen=True)
class Page:
    """A frame and what is stored beside it."""

    picture: Picture
    metadata: Sequence[Section] = ()
    duration: int | None = None  # microseconds


def assemble(
    pages: Iterable[Page],
    make_coder: MakeCoder,
    code: Callable[[FrameCoder], Stack],
) -> bytes:
    """Pages are taken one at a time, so a long animation need not be in memory."""
    written = io.BytesIO()
    metadata_before: Sequence[Section] = ()
    previous = None
    for number, (page, following) in enumerate(pairwise(chain(pages, [None]))):
        assert page is not None
        _check_size(page.picture, number)
        coder = make_coder(page.picture, previous)
        stack = code(coder)
        if not number:
            file = coder.header
        same_metadata = bool(page.metadata and page.metadata == metadata_before)
        frame = replace(
            stack.header(page.picture), same_metadata=same_metadata, more=following is not None, duration=page.duration
        )
        head = [*(() if same_metadata else page.metadata), *stack.model]
        tiles = list(map(stack.tile, range(stack.grid.tiles)))
        written.writelines(build_frame(file, frame, head, tiles, first=not number))
        is_context = following and coder.traits.uses_previous and _alike(page.picture, following.picture)
        metadata_before, previous = page.metadata, rebuilt(coder, stack) if is_context else None
    return written.getvalue()


def _check_size(picture: Picture, frames_so_far: int) -> None:
    if not picture.samples.size:
        raise ValueError("cannot save an empty image")
    if complaint := limits.size_complaint(picture.width, picture.height, picture.bands):
        raise ValueError(complaint)
    if frames_so_far == limits.MAX_FRAMES:
        raise ValueError(f"more than {limits.MAX_FRAMES:,} frames")


def _alike(first: Picture, second: Picture) -> bool:
    return (
        first.colour == second.colour
        and first.samples.shape == second.samples.shape
        and first.samples.dtype == second.samples.dtype
    )
