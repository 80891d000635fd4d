"""Moves, regions and sheets: rectangles to copy, patches with models of their own, and pictures to copy from."""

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
from pillow_nncodec.errors import LimitError, MalformedError
from pillow_nncodec.picture import Box

MOVES = Struct("count" / Uvar, "numbers" / Uvar[6 * this.count])
_MOVES = compiled(MOVES)
_PARTS = _SHEET, _MOVES_KIND, _REGIONS = int(Kind.SHEET), int(Kind.MOVES), int(Kind.REGIONS)  # enums are slow to reach


class Move(NamedTuple):
    target: Box
    source: Box  # the sheet lies below the frame


class Region(NamedTuple):
    """Or a sheet."""

    header: FrameHeader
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


class Parts(NamedTuple):
    sheet: Sequence[Region] = ()  # followed by the regions that it holds
    moves: Sequence[Move] = ()
    regions: Sequence[Region] = ()


_NO_PARTS = Parts()


def split_model(head: Sequence[Section], frame: FrameHeader) -> tuple[Parts, list[Section]]:
    """G1: a frame's other parts, and the model of its own tiles."""
    model = model_of(head)
    if not model or model[0].kind not in _PARTS:
        return _NO_PARTS, model
    sheet = _parse_regions(model.pop(0), frame) if model[0].kind == _SHEET else ()
    moves = _parse_moves(model.pop(0), frame) if model and model[0].kind == _MOVES_KIND else ()
    regions = _parse_regions(model.pop(0), frame) if model and model[0].kind == _REGIONS else ()
    return Parts(sheet, moves, regions), model


def build_moves(moves: Sequence[Move]) -> Section:
    numbers = [number for target, source in moves for number in (*target[:2], *target.shape[::-1], *source[:2])]
    return Section(Kind.MOVES, _MOVES.build({"count": len(moves), "numbers": numbers}))


def build_region(region: FrameHeader, model: Sequence[Section], tiles: Sequence[Sequence[Section]]) -> bytes:
    """Or a sheet, which is given a size of its own."""
    spans = list(map(build_sections, (model, *tiles)))
    section = build_frame_section(region, region.size if region.patch else (0, 0), list(map(len, spans)))
    return b"".join([build_section(section), *spans])


def _parse_moves(section: Section, frame: FrameHeader) -> list[Move]:
    """G3 to G5."""
    is_short = len(section.payload) <= UVAR_BYTES * (1 + 6 * limits.MAX_MOVES)
    if not is_short or not 1 <= (fields := section.parse(_MOVES, "G3")).count <= limits.MAX_MOVES:
        raise section.malformed(f"it must hold from 1 to {limits.MAX_MOVES:,} moves", "G3")
    _need_previous(section, frame)
    moves, (frame_width, frame_height), numbers = [], frame.size, list(fields.numbers)
    for start in range(0, len(numbers), 6):
        left, top, width, height, from_left, from_top = numbers[start : start + 6]
        target = Box(left, top, left + width, top + height)
        source = Box(from_left, from_top, from_left + width, from_top + height)
        inside = (target, source) if from_top < frame_height else (target,)  # only decoding knows the sheet
        if not (width and height) or any(box.right > frame_width or box.bottom > frame_height for box in inside):
            raise section.malformed("a move is empty or reaches outside the frame", "G5")
        moves.append(Move(target, source))
    return moves


def _parse_regions(holder: Section, frame: FrameHeader) -> list[Region]:
    """G7, and the checks of each. What follows a sheet belongs to that."""
    payload, regions = holder.payload, list[Region]()
    at = first = holder.offset + holder.size - CHECKSUM_BYTES - len(payload)
    if holder.kind == _SHEET:
        _need_previous(holder, frame)
    while len(regions) < limits.MAX_REGIONS and (section := _frame_section(payload, at - first, at)):
        fields, lengths = parse_frame_section(section)
        header = checked_header(section, fields, len(lengths), frame.size, first=False)
        if holder.kind == _SHEET and not regions:
            _check_sheet(section, fields.flags, header, frame)
            frame = header
        else:
            _check_region(section, fields.flags, header, frame)
        bounds = list(accumulate([fields.head_length, *lengths], initial=at + section.size))
        at = bounds[-1]
        regions.append(Region(header, bounds, memoryview(payload)[bounds[0] - first : at - first]))
        if at - first == len(payload):
            return regions
    raise holder.malformed(f"it must hold from 1 to {limits.MAX_REGIONS:,} whole regions", "G7")


def _need_previous(section: Section, frame: FrameHeader) -> None:
    if not frame.builds_on_previous:
        raise section.malformed("the frame does not build on the one before", "G4")


def _check_region(section: Section, flags: int, region: FrameHeader, frame: FrameHeader) -> None:
    barred = MORE | SAME_METADATA | RESIZED | TIMED | USES_PREVIOUS * (not frame.builds_on_previous)
    if flags & (PATCH | barred) != PATCH:
        raise section.malformed("a region cannot have these flags", "G9")
    check_follows(section, region, frame)


def _check_sheet(section: Section, flags: int, sheet: FrameHeader, frame: FrameHeader) -> None:
    is_alike = (sheet.bands, sheet.dtype, sheet.colour) == (frame.bands, frame.dtype, frame.colour)
    if flags & (MORE | USES_PREVIOUS | SAME_METADATA | TIMED | PATCH) or not is_alike or sheet.colour.has_palette:
        raise section.malformed("a sheet cannot have these flags or this layout", "G12")
    if sheet.box.area > limits.MAX_SHEET_FRAMES * frame.box.area:
        raise LimitError(
            f"a sheet is over {limits.MAX_SHEET_FRAMES} times its frame", rule="G13", offset=section.offset
        )


def _frame_section(payload: bytes, start: int, offset: int) -> Section | None:
    """None if the payload ends first."""
    stream = io.BytesIO(payload[start : start + 1 + UVAR_BYTES])
    if (length := frame_section_length(stream, offset)) is None:
        return None
    end = start + stream.tell() + length + CHECKSUM_BYTES
    return parse_sections(payload[start:end], offset)[0] if end <= len(payload) else None
