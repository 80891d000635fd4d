"""The frame section: what a frame's pixels are, and where its head and tiles lie."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from construct import GreedyBytes, If, Int8ub, Struct, this

from pillow_nncodec import limits
from pillow_nncodec.container.fields import Uvar, parse_exactly
from pillow_nncodec.container.sections import Kind, Section
from pillow_nncodec.errors import LimitError, UnsupportedError
from pillow_nncodec.picture import SAMPLE_TYPES, Colour, Grid

MORE, EXACT, USES_PREVIOUS, SAME_METADATA, RESIZED, TIMED, TILED, RESERVED = (1 << bit for bit in range(8))

FRAME = Struct(
    "layout" / Int8ub,
    "flags" / Int8ub,
    "bands" / If(this.layout & 15 == Colour.BANDS.value, Uvar),
    "width" / If(this.flags & RESIZED, Uvar),
    "height" / If(this.flags & RESIZED, Uvar),
    "duration" / If(this.flags & TIMED, Uvar),
    "tile_width" / If(this.flags & TILED, Uvar),
    "tile_height" / If(this.flags & TILED, Uvar),
    "head_length" / Uvar,
    "index" / GreedyBytes,
)


@dataclass(frozen=True)
class FrameHeader:
    grid: Grid
    colour: Colour
    dtype: np.dtype[Any]
    bands: int
    exact: bool = False  # the encoder's word that nothing was lost
    uses_previous: bool = False  # decoding needs the previous frame's samples
    same_metadata: bool = False  # the previous frame's metadata holds for this one too
    more: bool = False  # another frame follows
    duration: int | None = None  # microseconds

    @property
    def shape(self) -> tuple[int, int, int]:
        return self.grid.height, self.grid.width, self.bands


def build_frame_section(frame: FrameHeader, file_size: tuple[int, int], lengths: list[int]) -> Section:
    """`lengths` are those of the head and of each tile, in bytes."""
    grid = frame.grid
    tile_height, tile_width = grid.box(0).shape
    if complaint := limits.tiling_complaint(grid.tiles, tile_width * tile_height * frame.bands):
        raise ValueError(complaint)
    flags = (
        MORE * frame.more
        | EXACT * frame.exact
        | USES_PREVIOUS * frame.uses_previous
        | SAME_METADATA * frame.same_metadata
        | RESIZED * (grid[:2] != file_size)
        | TIMED * (frame.duration is not None)
        | TILED * (grid.tiles > 1)
    )
    fields = {
        "layout": SAMPLE_TYPES.index(frame.dtype) << 4 | frame.colour,
        "flags": flags,
        "bands": frame.bands,
        "width": grid.width,
        "height": grid.height,
        "duration": frame.duration,
        "tile_width": tile_width,
        "tile_height": tile_height,
        "head_length": lengths[0],
        "index": Uvar[grid.tiles].build(lengths[1:]),
    }
    return Section(Kind.FRAME, FRAME.build(fields))


def parse_frame_section(
    section: Section, file_size: tuple[int, int], previous: FrameHeader | None
) -> tuple[FrameHeader, list[int]]:
    """The frame's header, and the lengths of its head and tiles."""
    _check_known(section)
    fields = section.parse(FRAME, "C12")
    flags, at = fields.flags, section.offset
    colour, dtype = Colour(fields.layout & 15), SAMPLE_TYPES[fields.layout >> 4]
    if dtype != np.uint8 and (colour.has_palette or colour == Colour.BILEVEL):
        raise section.malformed("bilevel and palette frames have 8-bit samples", "C14")
    if previous is None and flags & (USES_PREVIOUS | SAME_METADATA | RESIZED):
        raise section.malformed("the first frame cannot refer to another, or have its own size", "C15")
    bands = colour.bands or fields.bands
    grid = _checked_grid(section, fields, file_size, bands)
    if fields.head_length > limits.MAX_HEAD_BYTES:
        raise LimitError(f"a frame's head is over the limit of {limits.MAX_HEAD_BYTES:,} bytes", rule="C20", offset=at)
    frame = FrameHeader(
        grid,
        colour,
        dtype,
        bands,
        exact=bool(flags & EXACT),
        uses_previous=bool(flags & USES_PREVIOUS),
        same_metadata=bool(flags & SAME_METADATA),
        more=bool(flags & MORE),
        duration=fields.duration,
    )
    if (
        previous
        and frame.uses_previous
        and (frame.shape, colour, dtype) != (previous.shape, previous.colour, previous.dtype)
    ):
        raise section.malformed("the frame it refers to has another size or layout", "C21")
    index = parse_exactly(Uvar[grid.tiles], fields.index, "tile index", rule="C22", offset=at)
    return frame, [fields.head_length, *index]


def _checked_grid(section: Section, fields: Any, file_size: tuple[int, int], bands: int) -> Grid:
    width, height = (fields.width, fields.height) if fields.flags & RESIZED else file_size
    if not (width and height and bands):
        raise section.malformed("the frame is empty", "C16")
    if complaint := limits.size_complaint(width, height, bands):
        raise LimitError(complaint, rule="C17", offset=section.offset)
    tile_width, tile_height = (fields.tile_width, fields.tile_height) if fields.flags & TILED else (width, height)
    if not (0 < tile_width <= width and 0 < tile_height <= height):
        raise section.malformed("a tile is empty or larger than the frame", "C18")
    grid = Grid(width, height, tile_width, tile_height)
    if complaint := limits.tiling_complaint(grid.tiles, tile_width * tile_height * bands):
        raise LimitError(complaint, rule="C19", offset=section.offset)
    return grid


def _check_known(section: Section) -> None:
    """Comes before parsing, as a later version may give the frames that it adds other fields."""
    if len(section.payload) < 2:
        return
    layout, flags = section.payload[:2]
    if layout >> 4 >= len(SAMPLE_TYPES) or layout & 15 > Colour.BANDS or flags & RESERVED:
        raise UnsupportedError(
            "a frame's layout is not known to this release of pillow-nncodec", rule="C13", offset=section.offset
        )
