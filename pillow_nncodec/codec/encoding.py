"""Pictures to files."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise

from pillow_nncodec import limits
from pillow_nncodec.codec.profiles import encoder_class
from pillow_nncodec.container.frames import FrameHeader
from pillow_nncodec.container.header import Header
from pillow_nncodec.container.sections import Section
from pillow_nncodec.container.writer import build_frame
from pillow_nncodec.options import Options
from pillow_nncodec.picture import Picture


@dataclass(frozen=True)
class Page:
    """A frame and what is stored beside it."""

    picture: Picture
    metadata: Sequence[Section] = ()
    duration: int | None = None  # microseconds


def encode_pages(pages: Iterable[Page], format: str, options: Options) -> bytes:
    """A whole file. Pages are taken one at a time, so a long animation need not be in memory."""
    parts: list[bytes] = []
    before: Page | None = None
    exact_before = False
    for page, following in pairwise(chain(pages, [None])):
        assert page is not None
        picture = page.picture
        _check_size(picture, len(parts))
        if before is None:
            file = Header(format, options.profile, picture.width, picture.height)
        previous = before.picture.samples if before and exact_before and _alike(before.picture, picture) else None
        coded = encoder_class(format, options.profile)(picture, options, previous).encode()
        same_metadata = bool(before and page.metadata and page.metadata == before.metadata)
        frame = FrameHeader(
            coded.grid,
            picture.colour,
            picture.samples.dtype,
            picture.bands,
            exact=coded.exact,
            uses_previous=coded.uses_previous,
            same_metadata=same_metadata,
            more=following is not None,
            duration=page.duration,
        )
        head = [*(() if same_metadata else page.metadata), *coded.model]
        parts.append(build_frame(file, frame, head, coded.tiles, first=before is None))
        before, exact_before = page, coded.exact
    return b"".join(parts)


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
