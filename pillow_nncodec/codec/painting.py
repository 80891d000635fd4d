"""One frame onto a canvas: its sheet, its moves, its tiles and its regions."""

import threading
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from pillow_nncodec.budget import Budget
from pillow_nncodec.codec.canvas import Canvas
from pillow_nncodec.codec.layers import Layers
from pillow_nncodec.container.frames import FrameHeader
from pillow_nncodec.container.metadata import parse_metadata
from pillow_nncodec.container.reader import Frame, Reader
from pillow_nncodec.container.regions import Region, split_model
from pillow_nncodec.container.sections import Kind, Section, expect
from pillow_nncodec.parallel import map_threads

_MOVED_ROW_WORK = 20  # a narrow move misses the cache in every row
_MOVED_BYTES_PER_UNIT = 2


class Area(NamedTuple):
    """The tiles of a frame, a region or a sheet."""

    header: FrameHeader
    bounds: Sequence[int]
    layers: Layers
    tile: Callable[[int], Sequence[Section]]

    def verify(self) -> None:
        for tile in range(self.header.grid.tiles):
            expect(self.tile(tile), self.layers.tile_kinds, self.bounds[tile + 1])


class Head:
    """A frame's head, parsed."""

    _layers: Layers | None = None

    def __init__(self, reader: Reader, frame: Frame) -> None:
        self._reader, self.frame = reader, frame
        self.sections = sections = reader.head(frame)
        self.metadata = parse_metadata(sections)  # even if nobody asks, so that every route refuses a file alike
        (self._sheet, self.moves, self.regions), self._model = split_model(sections, frame.header)

    @property
    def layers(self) -> Layers:
        if self._layers is None:
            self._layers = Layers(self._reader.header, self.frame.header, self._model, self.frame.bounds[0])
        return self._layers

    @property
    def reads_canvas(self) -> bool:
        """Whether a box of this frame can depend on other places in the frame before."""
        return (
            bool(self.moves)
            or self.frame.header.uses_previous
            or any(each.header.uses_previous for each in self.regions)
        )

    def verify(self) -> None:
        self._own_area().verify()
        for region in (*self._sheet, *self.regions):
            self._area_of(region).verify()

    def paint(self, canvas: Canvas, budget: Budget, threads: int | None) -> None:
        """G2. If the frame builds on the one before, the canvas holds that: all of it, with `reads_canvas`."""
        frame, header = self.frame, self.frame.header
        if self._sheet and canvas.box == header.box:  # otherwise no frame that is played has moves
            self._paint_sheet(canvas, budget, threads)
        elif canvas.sheet:
            budget.hold(canvas.sheet.samples.nbytes)
        if self.moves:
            self._move(canvas, budget)
        if header.is_one_tile and canvas.box == header.box:  # a small picture or patch, where every step counts
            layers, out = self.layers, canvas.window(header.coded_box)
            layers.read_models(budget)
            layers.decode_tile(self._reader.tile(frame, 0), out, out, frame.bounds[1], budget)
            canvas.written(header.coded_box)
        else:
            _paint(self._own_area(), canvas, budget, threads, frame.bounds[-1] <= self._reader.size)
        for region in self.regions:
            if region.header.tiles_under(canvas.box):
                _paint(self._area_of(region), canvas, budget, threads, has_arrived=True)

    def _paint_sheet(self, canvas: Canvas, budget: Budget, threads: int | None) -> None:
        header, canvas.sheet = self._sheet[0].header, None
        budget.hold(size := header.bytes_in(header.box))
        budget.spend(size // _MOVED_BYTES_PER_UNIT)
        sheet = Canvas.blank(header, header.box)
        for part in self._sheet:
            _paint(self._area_of(part), sheet, budget, threads, has_arrived=True)
        canvas.sheet = Canvas(sheet.samples, header.box.moved(0, canvas.box.bottom))

    def _move(self, canvas: Canvas, budget: Budget) -> None:
        for target, source in self.moves:
            if source.top >= canvas.box.bottom and not (canvas.sheet and source.overlap(canvas.sheet.box) == source):
                section = next(section for section in self.sections if section.kind == Kind.MOVES)
                raise section.malformed("a move copies from outside the frame and its sheet", "G5")
            size = self.frame.header.bytes_in(target)
            budget.spend(size // _MOVED_BYTES_PER_UNIT + _MOVED_ROW_WORK * target.shape[0])
            canvas.move(target, source)

    def _own_area(self) -> Area:
        return Area(self.frame.header, self.frame.bounds, self.layers, partial(self._reader.tile, self.frame))

    def _area_of(self, region: Region) -> Area:
        """Its working memory is not kept."""
        layers = Layers(self._reader.header, region.header, region.model(), region.bounds[0])
        return Area(region.header, region.bounds, layers, region.tile)


def _paint(area: Area, canvas: Canvas, budget: Budget, threads: int | None, has_arrived: bool) -> None:
    header, layers, reading = area.header, area.layers, threading.Lock()
    layers.read_models(budget)

    def paint_tile(tile: int) -> None:
        with reading:
            sections = area.tile(tile)
        box = header.tile_box(tile)
        shown = box.overlap(canvas.box)
        if shown == box:
            out = canvas.window(box)
            layers.decode_tile(sections, out, out, area.bounds[tile + 1], budget)
        else:
            whole = Canvas.blank(header, box)
            layers.decode_tile(sections, whole.samples, None, area.bounds[tile + 1], budget)
            canvas.window(shown)[...] = whole.window(shown)
        canvas.written(shown)

    tiles = header.tiles_under(canvas.box)
    if canvas.box != header.box:
        budget.hold(header.bytes_in(header.tile_box(0)))  # for the tiles that the box cuts
    if len(tiles) > 2 and has_arrived:  # otherwise those that arrived must come first
        # Tiles side by side share pages of memory, which two threads would both clear.
        tiles.sort(key=lambda tile: tile % header.grid.columns)
    map_threads(paint_tile, tiles, threads)
