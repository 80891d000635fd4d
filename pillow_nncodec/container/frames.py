"""The frame section: what a frame's pixels are, and where its head and tiles lie."""

import io
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from construct import GreedyBytes, If, Int8ub, Struct, this

from pillow_nncodec import limits
from pillow_nncodec.container.compiling import compiled
from pillow_nncodec.container.fields import PARSING_ERRORS, Uvar, Uvars, complaint_of
from pillow_nncodec.container.sections import Kind, Section
from pillow_nncodec.errors import LimitError
from pillow_nncodec.picture import BASIC_TYPES, SAMPLE_TYPES, TYPE_NUMBERS, Box, Colour, Grid

MORE, EXACT, USES_PREVIOUS, SAME_METADATA, RESIZED, TIMED, TILED, PATCH = (1 << bit for bit in range(8))

FRAME = Struct(
    "layout" / Int8ub,
    "flags" / Int8ub,
    "bands" / If(this.layout & 15 == Colour.BANDS.value, Uvar),
    "width" / If(this.flags & RESIZED, Uvar),
    "height" / If(this.flags & RESIZED, Uvar),
    "duration" / If(this.flags & TIMED, Uvar),
    "left" / If(this.flags & PATCH, Uvar),
    "top" / If(this.flags & PATCH, Uvar),
    "patch_width" / If(this.flags & PATCH, Uvar),
    "patch_height" / If(this.flags & PATCH, Uvar),
    "tile_width" / If(this.flags & TILED, Uvar),
    "tile_height" / If(this.flags & TILED, Uvar),
    "head_length" / Uvar,
    "index" / GreedyBytes,
)
_FRAME = compiled(FRAME)
_LAYOUTS = {  # C13
    number << 4 | colour: (colour, dtype)
    for number, dtype in SAMPLE_TYPES.items()
    for colour in Colour
    if number < len(BASIC_TYPES) or colour in (Colour.GREY, Colour.BANDS)
}


class Patch(NamedTuple):
    """Where the tiles lie in a frame whose other samples are those of the frame before."""

    left: int
    top: int
    frame_width: int
    frame_height: int


class _FrameFields(NamedTuple):
    grid: Grid  # of the patch, if there is one. A profile sees nothing else
    colour: Colour
    dtype: np.dtype[Any]
    bands: int
    exact: bool = False  # the encoder's word that nothing was lost
    uses_previous: bool = False  # decoding needs the previous frame's samples
    same_metadata: bool = False  # the previous frame's metadata holds for this one too
    more: bool = False  # another frame follows
    duration: int | None = None  # microseconds
    patch: Patch | None = None


class FrameHeader(_FrameFields):
    """Frames and files that are alike share one, so what follows from it is worked out once."""

    @cached_property
    def sample_type(self) -> int:
        return TYPE_NUMBERS[self.dtype]

    @cached_property
    def size(self) -> tuple[int, int]:
        return (self.patch.frame_width, self.patch.frame_height) if self.patch else self.grid[:2]

    @property
    def shape(self) -> tuple[int, int, int]:
        width, height = self.size
        return height, width, self.bands

    @cached_property
    def builds_on_previous(self) -> bool:
        return self.uses_previous or self.patch is not None

    @cached_property
    def box(self) -> Box:
        return Box(0, 0, *self.size)

    @cached_property
    def coded_box(self) -> Box:
        return self._placed(Box(0, 0, self.grid.width, self.grid.height))

    @cached_property
    def is_one_tile(self) -> bool:
        return self.grid.tiles == 1

    def bytes_in(self, box: Box) -> int:
        left, top, right, bottom = box
        return (right - left) * (bottom - top) * self.bands * self.dtype.itemsize

    def tile_box(self, tile: int) -> Box:
        return self._placed(self.grid.box(tile))

    def tiles_under(self, box: Box) -> list[int]:
        coded = self.coded_box
        shared = box.overlap(coded)
        return self.grid.touching(shared.within(coded)) if min(shared.shape) > 0 else []

    def _placed(self, box: Box) -> Box:
        return box.moved(self.patch.left, self.patch.top) if self.patch else box


_RECENT_HEADERS = 256
_recent: dict[object, FrameHeader] = {}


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
        | RESIZED * (frame.size != file_size)
        | TIMED * (frame.duration is not None)
        | TILED * (grid.tiles > 1)
        | PATCH * (frame.patch is not None)
    )
    (width, height), (left, top) = frame.size, frame.coded_box[:2]
    fields = {
        "layout": frame.sample_type << 4 | frame.colour,
        "flags": flags,
        "bands": frame.bands,
        "width": width,
        "height": height,
        "duration": frame.duration,
        "left": left,
        "top": top,
        "patch_width": grid.width,
        "patch_height": grid.height,
        "tile_width": tile_width,
        "tile_height": tile_height,
        "head_length": lengths[0],
        "index": Uvars.build(lengths[1:]),
    }
    return Section(Kind.FRAME, _FRAME.build(fields))


def parse_frame_section(section: Section) -> tuple[Any, list[int]]:
    """Its fields and its tiles' lengths, checked only as far as it takes to find the next frame."""
    payload = section.payload
    if payload and payload[0] not in _LAYOUTS:  # a later version may give the frames that it adds other fields
        raise section.unsupported(f"layout 0x{payload[0]:02x}", "C13")
    rule = "C12"
    try:
        fields = _FRAME.parse_stream(io.BytesIO(payload))
        rule = "C22"
        return fields, Uvars.parse(fields.index)
    except PARSING_ERRORS as error:
        raise section.malformed(complaint_of(error), rule) from None


def checked_header(section: Section, fields: Any, tiles: int, file_size: tuple[int, int], first: bool) -> FrameHeader:
    """C14 to C20, C22 and C29, for what `parse_frame_section` gave."""
    if fields.head_length > limits.MAX_HEAD_BYTES:
        complaint = f"a frame's head is over the limit of {limits.MAX_HEAD_BYTES:,} bytes"
        raise LimitError(complaint, rule="C20", offset=section.offset)
    key = fields[:-2], tiles, file_size, first  # without the lengths
    if (header := _recent.get(key)) is None:
        if len(_recent) >= _RECENT_HEADERS:
            _recent.clear()
        header = _recent[key] = _new_header(section, fields, tiles, file_size, first)
    return header


def _new_header(section: Section, fields: Any, tiles: int, file_size: tuple[int, int], first: bool) -> FrameHeader:
    flags, (colour, dtype) = fields.flags, _LAYOUTS[fields.layout]
    if fields.layout >> 4 and (colour.has_palette or colour == Colour.BILEVEL):
        raise section.malformed("bilevel and palette frames have 8-bit samples", "C14")
    if first and flags & (USES_PREVIOUS | SAME_METADATA | RESIZED | PATCH):
        raise section.malformed("the first frame cannot refer to another, or have its own size", "C15")
    bands = colour.bands or fields.bands
    size = _checked_size(section, (fields.width, fields.height) if flags & RESIZED else file_size, bands)
    patch = _checked_patch(section, fields, size, colour) if flags & PATCH else None
    grid = _checked_grid(section, fields, (fields.patch_width, fields.patch_height) if patch else size, bands)
    if tiles != grid.tiles:
        raise section.malformed(f"its index has {tiles:,} entries for {grid.tiles:,} tiles", "C22")
    return FrameHeader(
        grid,
        colour,
        dtype,
        bands,
        exact=bool(flags & EXACT),
        uses_previous=bool(flags & USES_PREVIOUS),
        same_metadata=bool(flags & SAME_METADATA),
        more=bool(flags & MORE),
        duration=fields.duration,
        patch=patch,
    )


def check_follows(section: Section, frame: FrameHeader, previous: FrameHeader) -> None:
    """C21, for a frame that builds on the one before."""
    if (frame.shape, frame.colour, frame.dtype) != (previous.shape, previous.colour, previous.dtype):
        raise section.malformed("the frame it refers to has another size or layout", "C21")


def _checked_size(section: Section, size: tuple[int, int], bands: int) -> tuple[int, int]:
    if 0 in size or not bands:
        raise section.malformed("the frame is empty", "C16")
    if complaint := limits.size_complaint(*size, bands):
        raise LimitError(complaint, rule="C17", offset=section.offset)
    return size


def _checked_patch(section: Section, fields: Any, size: tuple[int, int], colour: Colour) -> Patch:
    width, height = size
    is_inside = 0 < fields.patch_width <= width - fields.left and 0 < fields.patch_height <= height - fields.top
    if colour.has_palette or not is_inside:
        raise section.malformed("its patch is empty or reaches outside it, or it has a palette", "C29")
    return Patch(fields.left, fields.top, width, height)


def _checked_grid(section: Section, fields: Any, size: tuple[int, int], bands: int) -> Grid:
    width, height = size
    tile_width, tile_height = (fields.tile_width, fields.tile_height) if fields.flags & TILED else (width, height)
    if not (0 < tile_width <= width and 0 < tile_height <= height):
        raise section.malformed("a tile is empty or larger than the frame", "C18")
    grid = Grid(width, height, tile_width, tile_height)
    if complaint := limits.tiling_complaint(grid.tiles, tile_width * tile_height * bands):
        raise LimitError(complaint, rule="C19", offset=section.offset)
    return grid
