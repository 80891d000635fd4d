"""The one way through a file, for Pillow, `decode`, Zarr and `validate`."""

from collections.abc import Callable, Sequence
from typing import IO, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.budget import Budget
from pillow_nncodec.codec.canvas import Canvas
from pillow_nncodec.codec.painting import Head
from pillow_nncodec.container.array import StoredArray, find_arrays, has_shape
from pillow_nncodec.container.metadata import NO_METADATA, Metadata
from pillow_nncodec.container.reader import Frame, Reader
from pillow_nncodec.container.sections import Section, new_tuple
from pillow_nncodec.errors import FormatError, TruncatedError
from pillow_nncodec.picture import Box, Samples

Sink = TypeVar("Sink", bound=Canvas)

_CHECKPOINT_BYTES = 64 << 20  # ten frames of full HD, and within what the budget leaves of 1 GiB


class Notes(NamedTuple):
    """What a head says for later frames too. Its layers, which hold working memory, are left out."""

    frames: range
    sections: Sequence[Section]
    metadata: Metadata


class Cursor:
    """Remembers enough of the last frame that stepping through a file takes linear time and constant memory."""

    forgives_truncation = False  # if true, the tiles that arrived whole are shown
    _head: Head | None = None
    _notes = Notes(range(0), (), NO_METADATA)

    def __init__(self, file: IO[bytes], threads: int | None = None, max_memory: float | None = None) -> None:
        self.reader = Reader(file)
        self.threads, self._max_memory = threads, max_memory
        self.budget = Budget.for_file(self.reader.size, max_memory)
        self._paid: set[int] = set()  # frames that the budget has allowed once, so that an animation can loop
        self._kept: dict[int, Canvas] = {}  # whole frames to build on: the last shown, and checkpoints before it

    def limit(self, max_memory: float | None) -> None:
        if max_memory != self._max_memory:
            self._max_memory, self.budget = max_memory, Budget.for_file(self.reader.size, max_memory)
            self._paid.clear()

    def forget(self) -> None:
        """Free the canvas and the working memory."""
        self._head, self._kept = None, {}

    def head(self, number: int) -> Head:
        if self._head is None or self._head.frame.number != number:
            self._head = Head(self.reader, self.reader.frame(number))
        return self._head

    def notes(self, number: int) -> Notes:
        """From the last frame, up to this one, with metadata of its own."""
        known = self._notes
        if number not in known.frames:
            owner = number
            while owner and owner not in known.frames and self.reader.frame(owner).header.same_metadata:
                owner -= 1
            if owner in known.frames:
                self._notes = known._replace(frames=range(known.frames.start, number + 1))
            else:
                head = self.head(owner)
                self._notes = new_tuple(Notes, (range(owner, number + 1), head.sections, head.metadata))
        return self._notes

    def arrays(self) -> list[StoredArray] | None:
        """None if each frame is an array."""
        if not has_shape(self.notes(0).sections):
            return None
        return find_arrays(self.reader, lambda number: self.notes(number).sections)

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
            self.head(frame.number).verify()

    def decode(self, number: int, box: Box | None = None) -> Samples:
        """A frame, or a box of it for which only the tiles under it are read. The next call may overwrite it."""
        header = self._arrived(number).header
        box = box or header.box
        first, area = self._plan(number, box)
        (budget := self._budget_for(number)).admit(header.bytes_in(box))
        if area != box:
            budget.keep_beside(header.bytes_in(area))
        canvas = self._play(first, number, area)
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
            first, area = self._plan(number, target.box)
            self._budget_for(number).keep_beside(self.reader.frame(number).header.bytes_in(area))
            target.fill(self._play(first, number, area).window(target.box))
        else:
            self._kept = {}
            self._paint(self.head(number), target)

    def _arrived(self, number: int) -> Frame:
        frame = self.reader.frame(number)
        try:
            self.reader.check_extent(frame)
        except TruncatedError:
            if not self.forgives_truncation:
                raise
        return frame

    def _plan(self, number: int, box: Box) -> tuple[int, Box]:
        """The last frame up to this one that is kept or stands alone, and the area to paint from there for this box."""
        first = number
        while first not in self._kept and self.reader.frame(first).header.builds_on_previous:
            first -= 1
        whole = self.reader.frame(number).header.box
        if box == whole or first in self._kept:
            return first, whole
        return first, whole if any(self.head(link).reads_canvas for link in range(first + 1, number + 1)) else box

    def _is_linked(self, number: int) -> bool:
        """Whether the frame builds on the one before, or the next on it."""
        header = self.reader.frame(number).header
        if header.builds_on_previous or not header.more:
            return header.builds_on_previous
        try:
            return self.reader.frame(number + 1).header.builds_on_previous
        except FormatError:  # a fault in the next frame is reported when that one is read
            return False

    def _play(self, first: int, number: int, area: Box) -> Canvas:
        """The frames share one canvas, so a patch costs only its own area.

        A step back leaves checkpoints 1, 2, 4... frames before this one, so that reading backwards takes n log n.
        """
        header = self.reader.frame(number).header
        is_back = area == header.box and number < max(self._kept, default=0)
        canvas = self._kept.pop(first, None)  # a fault would leave it half overwritten
        self._kept = {link: kept for link, kept in self._kept.items() if is_back and link < first}
        if canvas is None:
            self._kept = {}
            self._paint(self.head(first), canvas := Canvas.blank(header, area))
        for link in range(first, number):
            if is_back and (link == first or (number - link).bit_count() == 1) and self._has_room_for(canvas):
                self._kept[link] = canvas.copy()
            self._paint(self.head(link + 1), canvas)
        if area == header.box:
            self._kept[number] = canvas
        return canvas

    def _has_room_for(self, checkpoint: Canvas) -> bool:
        canvases = {each for canvas in (checkpoint, *self._kept.values()) for each in (canvas, canvas.sheet) if each}
        return sum(canvas.samples.nbytes for canvas in canvases) <= _CHECKPOINT_BYTES

    def _paint(self, head: Head, canvas: Canvas) -> None:
        budget = self._budget_for(head.frame.number)
        budget.release()
        try:
            head.paint(canvas, budget, self.budget.threads(self.threads))
        except TruncatedError:
            if not self.forgives_truncation:
                raise
        if canvas.box == head.frame.header.box:
            self._paid.add(head.frame.number)

    def _budget_for(self, number: int) -> Budget:
        return Budget() if number in self._paid else self.budget
