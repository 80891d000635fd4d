"""Moves and regions: rectangles copied within the frame before, and further patches with models of their own."""

import io
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from construct import Struct, this

from pillow_nncodec import limits
from pillow_nncodec.container.compiling import compiled
from pillow_nncodec.container.fields import UVAR_BYTES, Uvar
from pillow_nncodec.container.frames import (
    MORE,
    PATCH,
    RESIZED,
    SAME_METADATA,
    TIMED,
    USES_PREVIOUS,
    FrameHeader,
    build_frame_section,
    check_follows,
    checked_header,
    parse_frame_section,
)
from pillow_nncodec.container.metadata import model_of
from pillow_nncodec.container.reader import frame_section_length
from pillow_nncodec.container.sections import (
    CHECKSUM_BYTES,
    Kind,
    Section,
    build_section,
    build_sections,
    parse_sections,
)
from pillow_nncodec.errors import MalformedError
from pillow_nncodec.picture import Box

MOVES = Struct("count" / Uvar, "numbers" / Uvar[6 * this.count])
_MOVES = compiled(MOVES)
_MOVES_KIND, _REGIONS_KIND = int(Kind.MOVES), int(Kind.REGIONS)  # an enum's members are slow to reach


class Move(NamedTuple):
    target: Box
    source: Box


class Region(NamedTuple):
    header: FrameHeader
    section: Section
    bounds: list[int]  # file offsets: the head, each tile, and the region's end
    body: memoryview  # from the first of those to the last

    def span(self, number: int) -> list[Section]:
        """All the sections of the head, which is span 0, or of a tile."""
        start, end = self.bounds[number : number + 2]
        return parse_sections(bytes(self.body[start - self.bounds[0] : end - self.bounds[0]]), start)

    def model(self) -> list[Section]:
        """G10."""
        model = [section for section in self.span(0) if not section.skippable]
        if model != model_of(model):
            raise MalformedError("a region has a colour key", rule="C10", offset=self.bounds[0])
        return model

    def tile(self, tile: int) -> list[Section]:
        return [section for section in self.span(tile + 1) if not section.skippable]


def split_model(head: Sequence[Section], frame: FrameHeader) -> tuple[list[Move], list[Region], list[Section]]:
    """G1: a frame's moves, its regions, and the model of its own tiles."""
    model = model_of(head)
    moves = _parse_moves(model.pop(0), frame) if model and model[0].kind == _MOVES_KIND else []
    regions = _parse_regions(model.pop(0), frame) if model and model[0].kind == _REGIONS_KIND else []
    return moves, regions, model


def build_moves(moves: Sequence[Move]) -> Section:
    numbers = [number for target, source in moves for number in (*target[:2], *target.shape[::-1], *source[:2])]
    return Section(Kind.MOVES, _MOVES.build({"count": len(moves), "numbers": numbers}))


def build_region(region: FrameHeader, model: Sequence[Section], tiles: Sequence[Sequence[Section]]) -> bytes:
    spans = list(map(build_sections, (model, *tiles)))
    return b"".join([build_section(build_frame_section(region, region.size, list(map(len, spans)))), *spans])


def _parse_moves(section: Section, frame: FrameHeader) -> list[Move]:
    """G3 to G5."""
    is_short = len(section.payload) <= UVAR_BYTES * (1 + 6 * limits.MAX_MOVES)
    if not is_short or not 1 <= (fields := section.parse(_MOVES, "G3")).count <= limits.MAX_MOVES:
        raise section.malformed(f"it must hold from 1 to {limits.MAX_MOVES:,} moves", "G3")
    if not frame.builds_on_previous:
        raise section.malformed("the frame does not build on the one before", "G4")
    moves, (frame_width, frame_height), numbers = [], frame.size, list(fields.numbers)
    for start in range(0, len(numbers), 6):
        left, top, width, height, from_left, from_top = numbers[start : start + 6]
        if not (0 < width <= frame_width - max(left, from_left) and 0 < height <= frame_height - max(top, from_top)):
            raise section.malformed("a move is empty or reaches outside the frame", "G5")
        target = Box(left, top, left + width, top + height)
        moves.append(Move(target, target.moved(from_left - left, from_top - top)))
    return moves


def _parse_regions(holder: Section, frame: FrameHeader) -> list[Region]:
    """G7 to G9."""
    payload, regions = holder.payload, list[Region]()
    at = first = holder.offset + holder.size - CHECKSUM_BYTES - len(payload)
    barred = MORE | SAME_METADATA | RESIZED | TIMED | USES_PREVIOUS * (not frame.builds_on_previous)
    while len(regions) < limits.MAX_REGIONS and (section := _frame_section(payload, at - first, at)):
        fields, lengths = parse_frame_section(section)
        header = checked_header(section, fields, len(lengths), frame.size, first=False)
        if fields.flags & (PATCH | barred) != PATCH:
            raise section.malformed("a region cannot have these flags", "G9")
        check_follows(section, header, frame)
        bounds = list(accumulate([fields.head_length, *lengths], initial=at + section.size))
        at = bounds[-1]
        regions.append(Region(header, section, bounds, memoryview(payload)[bounds[0] - first : at - first]))
        if at - first == len(payload):
            return regions
    raise holder.malformed(f"it must hold from 1 to {limits.MAX_REGIONS:,} whole regions", "G7")


def _frame_section(payload: bytes, start: int, offset: int) -> Section | None:
    """None if the payload ends first."""
    stream = io.BytesIO(payload[start : start + 1 + UVAR_BYTES])
    if (length := frame_section_length(stream, offset)) is None:
        return None
    end = start + stream.tell() + length + CHECKSUM_BYTES
    return parse_sections(payload[start:end], offset)[0] if end <= len(payload) else None
