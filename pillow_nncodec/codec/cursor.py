"""The one way through a file, for Pillow, `decode`, Zarr and `validate`."""

import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import IO, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.budget import Budget
from pillow_nncodec.codec.canvas import Canvas
from pillow_nncodec.codec.layers import Layers
from pillow_nncodec.container.metadata import Metadata, parse_metadata
from pillow_nncodec.container.reader import Frame, Reader
from pillow_nncodec.container.sections import Section, expect
from pillow_nncodec.errors import FormatError, TruncatedError
from pillow_nncodec.parallel import map_threads
from pillow_nncodec.picture import Box, Samples

Sink = TypeVar("Sink", bound=Canvas)


class Head:
    """A frame's head, parsed."""

    def __init__(self, reader: Reader, frame: Frame) -> None:
        self._file, self.frame = reader.header, frame
        self.sections = reader.head(frame)
        self.metadata = parse_metadata(self.sections)  # even if nobody asks, so that every route refuses a file alike

    @cached_property
    def layers(self) -> Layers:
        return Layers(self._file, self.frame.header, self.sections, self.frame.bounds[0])


class _Notes(NamedTuple):
    """What a head says for later frames too. Its layers, which hold working memory, are left out."""

    frames: range
    sections: Sequence[Section]
    metadata: Metadata


class Cursor:
    """Remembers enough of the last frame that stepping through a file takes linear time and constant memory."""

    def __init__(self, file: IO[bytes], threads: int | None = None, max_memory: float | None = None) -> None:
        self.reader = Reader(file)
        self.threads = threads
        self.forgives_truncation = False  # if true, the tiles that arrived whole are shown
        self._max_memory = max_memory
        self.budget = Budget.for_file(self.reader.size, max_memory)
        self._paid: set[int] = set()  # frames that the budget has allowed once, so that an animation can loop
        self._head: Head | None = None
        self._notes = _Notes(range(0), (), Metadata())
        self._kept: tuple[int, Canvas] | None = None  # a whole frame, for the next to build on
        self._reading = threading.Lock()

    def limit(self, max_memory: float | None) -> None:
        if max_memory != self._max_memory:
            self._max_memory, self.budget = max_memory, Budget.for_file(self.reader.size, max_memory)
            self._paid.clear()

    def forget(self) -> None:
        """Free the canvas and the working memory."""
        self._head = self._kept = None

    def head(self, number: int) -> Head:
        if self._head is None or self._head.frame.number != number:
            self._head = Head(self.reader, self.reader.frame(number))
        return self._head

    def metadata(self, number: int) -> Metadata:
        return self._notes_for(number).metadata

    def notes(self, number: int) -> Sequence[Section]:
        """The sections of the head that holds this frame's metadata."""
        return self._notes_for(number).sections

    def palette(self, number: int) -> NDArray[np.uint8] | None:
        head = self.head(number)
        if not head.frame.header.colour.has_palette:
            return None
        head.layers.read_models(self._budget_for(number))
        return head.layers.palette

    def verify(self) -> None:
        """Check the structure and every checksum, in time proportional to the file's bytes."""
        for frame in self.reader.frames():
            self.reader.check_extent(frame)
            kinds = self.head(frame.number).layers.tile_kinds
            for tile in range(frame.header.grid.tiles):
                expect(self.reader.tile(frame, tile), kinds, frame.bounds[tile + 1])

    def decode(self, number: int, box: Box | None = None) -> Samples:
        """A frame, or a box of it for which only the tiles under it are read. The next call may overwrite it."""
        header = self._arrived(number).header
        box = box or header.box
        chain, area = self._plan(number, box)
        self._budget_for(number).admit(header.bytes_in(box))
        self._budget_for(number).keep_beside(header.bytes_in(area) * (area != box))
        canvas = self._play(chain, area)
        return canvas.samples if area == box else canvas.window(box).copy()

    def decode_into(self, number: int, size: int, allocate: Callable[[], Sink]) -> Sink:
        """Fill the canvas of `size` bytes that `allocate` gives. It is the caller's to change, so none is kept."""
        self._arrived(number)
        self._budget_for(number).admit(size)
        self.paint(number, target := allocate())
        return target

    def paint(self, number: int, target: Canvas) -> None:
        """Fill a canvas that the budget has admitted."""
        if self._is_linked(number):
            chain, area = self._plan(number, target.box)
            self._budget_for(number).keep_beside(chain[0].header.bytes_in(area))
            target.fill(self._play(chain, area).window(target.box))
        else:
            self._kept = None
            self._paint(self.head(number), target)

    def _notes_for(self, number: int) -> _Notes:
        """From the last frame, up to this one, with metadata of its own."""
        known = self._notes
        if number not in known.frames:
            owner = number
            while owner not in known.frames and self.reader.frame(owner).header.same_metadata:
                owner -= 1
            if owner in known.frames:
                self._notes = known._replace(frames=range(known.frames.start, number + 1))
            else:
                self._notes = _Notes(range(owner, number + 1), (head := self.head(owner)).sections, head.metadata)
        return self._notes

    def _arrived(self, number: int) -> Frame:
        frame = self.reader.frame(number)
        with self._forgiving():
            self.reader.check_extent(frame)
        return frame

    def _plan(self, number: int, box: Box) -> tuple[list[Frame], Box]:
        """The frames to paint for a box of this one, and the area that they must cover.

        They start at the last frame that stands alone, or after the kept canvas.
        """
        first = number
        while self.reader.frame(first).header.builds_on_previous and not (self._kept and self._kept[0] == first - 1):
            first -= 1
        chain = [self.reader.frame(link) for link in range(first, number + 1)]
        is_whole = chain[0].header.builds_on_previous or any(frame.header.uses_previous for frame in chain)
        return chain, chain[0].header.box if is_whole else box

    def _is_linked(self, number: int) -> bool:
        """Whether the frame builds on the one before, or the next on it."""
        header = self.reader.frame(number).header
        if header.builds_on_previous or not header.more:
            return header.builds_on_previous
        try:
            return self.reader.frame(number + 1).header.builds_on_previous
        except FormatError:  # a fault in the next frame is reported when that one is read
            return False

    def _play(self, chain: list[Frame], area: Box) -> Canvas:
        """The frames share one canvas, so a patch costs only its own area."""
        *earlier, last = chain
        kept, self._kept = self._kept, None  # a fault would leave it half overwritten
        canvas = kept[1] if kept and chain[0].header.builds_on_previous else None
        del kept
        canvas = canvas or Canvas.blank(last.header, area)
        for frame in earlier:
            self._paint(Head(self.reader, frame), canvas)
        self._paint(self.head(last.number), canvas)
        if area == last.header.box:
            self._kept = last.number, canvas
        return canvas

    def _paint(self, head: Head, canvas: Canvas) -> None:
        """If the frame builds on the one before, the canvas holds that: all of it, if the profile uses it."""
        frame, header, budget = head.frame, head.frame.header, self._budget_for(head.frame.number)
        budget.release()
        head.layers.read_models(budget)

        def paint_tile(tile: int) -> None:
            with self._reading:
                sections = self.reader.tile(frame, tile)
            box = header.tile_box(tile)
            shown = box.overlap(canvas.box)
            if shown == box:
                out = canvas.window(box)
                head.layers.decode_tile(sections, out, out, frame.bounds[tile + 1], budget)
            else:
                whole = Canvas.blank(header, box)
                head.layers.decode_tile(sections, whole.samples, None, frame.bounds[tile + 1], budget)
                canvas.window(shown)[...] = whole.window(shown)
            canvas.written(shown)

        tiles = header.tiles_under(canvas.box)
        if canvas.box != header.box:
            budget.hold(header.bytes_in(header.tile_box(0)))  # for the tiles that the box cuts
        if len(tiles) > 2 and frame.bounds[-1] <= self.reader.size:  # otherwise those that arrived must come first
            # Tiles side by side share pages of memory, which two threads would both clear.
            tiles.sort(key=lambda tile: tile % header.grid.columns)
        with self._forgiving():
            map_threads(paint_tile, tiles, self.budget.threads(self.threads))
        if canvas.box == header.box:
            self._paid.add(frame.number)

    def _budget_for(self, number: int) -> Budget:
        return Budget() if number in self._paid else self.budget

    def _forgiving(self) -> suppress:
        return suppress(*[TruncatedError] * self.forgives_truncation)
