"""Pages, once they are coded, to a whole file."""

import copy
import io
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, pairwise
from typing import Any

import numpy as np

from pillow_nncodec import limits
from pillow_nncodec.codec.stack import Stack
from pillow_nncodec.container.array import build_nodata
from pillow_nncodec.container.frames import FrameHeader, Patch
from pillow_nncodec.container.header import Header
from pillow_nncodec.container.sections import Section
from pillow_nncodec.container.writer import build_frame
from pillow_nncodec.options import Options, nodata_in
from pillow_nncodec.picture import Box, Picture


@dataclass(frozen=True)
class Page:
    """A frame and what is stored beside it."""

    picture: Picture
    metadata: Sequence[Section] = ()
    duration: int | None = None  # microseconds
    is_exact_by_default: bool = True  # otherwise it gets the default quality
    own_options: Options | None = None  # exact ones, where the file's would harm this page

    def __post_init__(self) -> None:
        picture = self.picture
        if not picture.samples.size:
            raise ValueError("cannot save an empty image")
        if complaint := limits.size_complaint(picture.width, picture.height, picture.bands):
            raise ValueError(complaint)

    def options(self, given: Options) -> Options:
        if self.own_options:
            return self.own_options
        if self.is_exact_by_default and given.leaves_fidelity_open:
            return given.made_exact()
        return given.suited(self.picture.samples.dtype, self.picture.bands)


class FileWriter:
    """A file that grows by a page at a time, so a long animation need not be in memory."""

    def __init__(self, format: str, profile: str) -> None:
        self._format, self._profile = format, profile
        self._written = io.BytesIO()
        self._shared: tuple[bytes, ...] = ()  # what comes before that
        self._frames = 0
        self._metadata: Sequence[Section] = ()

    def write(self, page: Page, stack: Stack, *, more: bool, patch: Box | None = None) -> None:
        picture = page.picture
        place = patch and Patch(patch.left, patch.top, picture.width, picture.height)
        frame = stack.header(picture)._replace(more=more, duration=page.duration, patch=place)
        self.add(frame, page.metadata, stack.head, stack.tiles)

    def add(
        self,
        frame: FrameHeader,
        metadata: Sequence[Section],
        model: Sequence[Section],
        tiles: Sequence[Sequence[Section]],
    ) -> None:
        if self._frames == limits.MAX_FRAMES:
            raise ValueError(f"more than {limits.MAX_FRAMES:,} frames")
        if not self._frames:
            self._header = Header(self._format, self._profile, *frame.size)
        frame = frame._replace(same_metadata=bool(metadata and metadata == self._metadata))
        head = [*(() if frame.same_metadata else metadata), *model]
        self._written.writelines(build_frame(self._header, frame, head, tiles, first=not self._frames))
        self._frames, self._metadata = self._frames + 1, metadata

    def copy(self) -> "FileWriter":
        """The two share what has been written."""
        self._shared, self._written = (*self._shared, self._written.getvalue()), io.BytesIO()
        other = copy.copy(self)
        other._written = io.BytesIO()
        return other

    def file(self) -> bytes:
        return b"".join((*self._shared, self._written.getvalue()))


def nodata_sections(options: Options, dtype: np.dtype[Any]) -> list[Section]:
    """NaN and the infinities are missing in any case, and need none."""
    if options.nodata is None or not math.isfinite(nodata := nodata_in(dtype, options.nodata)):
        return []
    return [build_nodata(nodata, dtype)]


def with_own_nodata(options: Options, nodata: float | None) -> Options:
    """For a page whose value is not the first's. It is exact, as what it keeps of the page before might be missing."""
    if options.max_bytes is not None or options.colors is not None or options.profile == "paper":
        raise ValueError("the pages differ in nodata, which these options cannot keep: give one value for all")
    return replace(options.made_exact(), nodata=nodata)


def single_frame(page: Page, format: str, stack: Stack, profile: str = "main") -> bytes:
    writer = FileWriter(format, profile)
    writer.write(page, stack, more=False)
    return writer.file()


def with_following(pages: Iterable[Page]) -> Iterator[tuple[Page, Page | None]]:
    for page, following in pairwise(chain(pages, [None])):
        assert page is not None
        yield page, following
