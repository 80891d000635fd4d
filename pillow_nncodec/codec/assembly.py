"""Coded frames to a whole file."""

import io
from collections.abc import Callable, Iterable, Iterator, Sequence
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


class Assembler:
    """A file that grows by a page at a time, so a long animation need not be in memory."""

    def __init__(self, make_coder: MakeCoder, code: Callable[[FrameCoder], Stack]) -> None:
        self._make_coder, self._code = make_coder, code
        self._written = io.BytesIO()
        self.is_exact = True  # so far
        self._frames = 0
        self._metadata: Sequence[Section] = ()
        self._before: Before | None = None

    def add(self, page: Page, following: Page | None) -> int:
        """Returns the bytes that the page takes."""
        _check_size(page.picture, self._frames)
        before, start = self._before, self._written.tell()
        coder, patch = _coder_for(page.picture, before, self._make_coder)
        stack = self._code(coder)
        if not self._frames:
            self._header = coder.header
        frame = stack.header(coder.picture)._replace(
            exact=stack.exact and (before is None or patch is None or before.is_exact),
            same_metadata=bool(page.metadata and page.metadata == self._metadata),
            more=following is not None,
            duration=page.duration,
            patch=patch and Patch(patch.left, patch.top, page.picture.width, page.picture.height),
        )
        head = [*(() if frame.same_metadata else page.metadata), *stack.model]
        tiles = list(map(stack.tile, range(stack.grid.tiles)))
        self._written.writelines(build_frame(self._header, frame, head, tiles, first=not self._frames))
        self._frames += 1
        self.is_exact &= frame.exact
        self._metadata, self._before = page.metadata, None
        if following and _alike(page.picture, following.picture):
            decoded = None
            if coder.traits.uses_previous:
                decoded = page.picture.samples if frame.exact else _laid_over(rebuilt(coder, stack), patch, before)
            self._before = Before(page.picture, frame.exact, decoded)
        return self._written.tell() - start

    def file(self) -> bytes:
        return self._written.getvalue()


def assemble(pages: Iterable[Page], make_coder: MakeCoder, code: Callable[[FrameCoder], Stack]) -> bytes:
    assembler = Assembler(make_coder, code)
    for page, following in with_following(pages):
        assembler.add(page, following)
    return assembler.file()


def with_following(pages: Iterable[Page]) -> Iterator[tuple[Page, Page | None]]:
    for page, following in pairwise(chain(pages, [None])):
        assert page is not None
        yield page, following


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
