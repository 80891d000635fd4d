"""Coded frames to a whole file."""

import io
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, pairwise
from typing import TypeAlias

from pillow_nncodec import limits
from pillow_nncodec.codec.frame_coder import FrameCoder
from pillow_nncodec.codec.patches import Before, choose_patch
from pillow_nncodec.codec.rebuilding import rebuilt
from pillow_nncodec.codec.stack import Stack
from pillow_nncodec.container.frames import Patch
from pillow_nncodec.container.sections import Section
from pillow_nncodec.container.writer import build_frame
from pillow_nncodec.picture import Box, Picture, Samples

MakeCoder: TypeAlias = Callable[[Picture, Samples | None], FrameCoder]  # from a picture and the frame before


@dataclass(frozen=True)
class Page:
    """A frame and what is stored beside it."""

    picture: Picture
    metadata: Sequence[Section] = ()
    duration: int | None = None  # microseconds


def assemble(pages: Iterable[Page], make_coder: MakeCoder, code: Callable[[FrameCoder], Stack]) -> bytes:
    """Pages are taken one at a time, so a long animation need not be in memory."""
    written = io.BytesIO()
    metadata_before: Sequence[Section] = ()
    before = None
    for number, (page, following) in enumerate(pairwise(chain(pages, [None]))):
        assert page is not None
        _check_size(page.picture, number)
        coder, patch = _coder_for(page.picture, before, make_coder)
        stack = code(coder)
        if not number:
            file = coder.header
        frame = stack.header(coder.picture)._replace(
            exact=stack.exact and (before is None or patch is None or before.is_exact),
            same_metadata=bool(page.metadata and page.metadata == metadata_before),
            more=following is not None,
            duration=page.duration,
            patch=patch and Patch(patch.left, patch.top, page.picture.width, page.picture.height),
        )
        head = [*(() if frame.same_metadata else page.metadata), *stack.model]
        tiles = list(map(stack.tile, range(stack.grid.tiles)))
        written.writelines(build_frame(file, frame, head, tiles, first=not number))
        metadata_before = page.metadata
        if following and _alike(page.picture, following.picture):
            decoded = None
            if coder.traits.uses_previous:
                decoded = page.picture.samples if frame.exact else _laid_over(rebuilt(coder, stack), patch, before)
            before = Before(page.picture, frame.exact, decoded)
        else:
            before = None
    return written.getvalue()


def _coder_for(picture: Picture, before: Before | None, make_coder: MakeCoder) -> tuple[FrameCoder, Box | None]:
    """A coder for the whole picture, or for the box in which it has changed."""
    whole = make_coder(picture, before.decoded if before else None)
    if before is None or not (box := choose_patch(whole, before)):
        return whole, None
    previous = None if before.decoded is None else before.decoded[box.slices]
    return make_coder(replace(picture, samples=picture.samples[box.slices].copy()), previous), box


def _laid_over(decoded: Samples, patch: Box | None, before: Before | None) -> Samples:
    if patch is None or before is None or before.decoded is None:
        return decoded
    whole = before.decoded.copy()
    whole[patch.slices] = decoded
    return whole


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
