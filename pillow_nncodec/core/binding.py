"""One layer of a frame, decoded by its entry points."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.budget import Budget
from pillow_nncodec.container.frames import FrameHeader
from pillow_nncodec.container.sections import Section
from pillow_nncodec.core import binding_kernels as core
from pillow_nncodec.core.faults import NEEDS_MEMORY, OUT_OF_WORK
from pillow_nncodec.core.trained import trained
from pillow_nncodec.picture import Samples

_NO_MEMORY = np.empty(64, np.uint8)


class Layer:
    """A subclass names its entry points. Making one checks the head, in time proportional to its bytes."""

    entry_points: ClassVar[bytes]
    trained_table: ClassVar[str | None] = None

    def __init__(self, frame: FrameHeader, sections: Sequence[Section], offset: int) -> None:
        """`sections` are the critical ones of the head that belong to this layer, and the head starts at `offset`."""
        self.frame, self._offset = frame, offset
        self._sections = self.model_fields(sections, offset)
        self._state = core.new_model(frame, trained(self.trained_table) if self.trained_table else b"")
        fault, self._model_bytes, _ = core.read_model(self.entry_points, self._state, self._sections, _NO_MEMORY, 0)
        if fault and fault != NEEDS_MEMORY:
            raise _error(fault, self._sections, offset)
        self.tile_kinds, self.has_base, _ = core.model_facts(self._state)
        self.stored_type, self.mask_bands = core.stored_facts(self._state)
        self.palette: NDArray[np.uint8] | None = None
        # Fresh memory for every tile would cost page faults, which stall other threads.
        self._idle: list[NDArray[np.uint8]] = []

    def model_fields(self, sections: Sequence[Section], offset: int) -> Sequence[Section]:
        """What `read_model` is given. A paper profile parses its sections here, and gives one for each field."""
        return sections

    def tile_fields(self, sections: Sequence[Section], shape: Sequence[int]) -> Sequence[Section]:
        """Likewise for a tile of this (height, width)."""
        return sections

    def read_model(self, budget: Budget) -> None:
        """Call it once, before any tile."""
        budget.hold(self._model_bytes)
        self._model_memory = np.empty(self._model_bytes, np.uint8)
        work = budget.work_left
        fault, _, left = core.read_model(self.entry_points, self._state, self._sections, self._model_memory, work)
        _settle(budget, work - left, fault, self._sections, self._offset)
        if self.frame.colour.has_palette:
            self.palette = np.frombuffer(core.model_facts(self._state)[2], np.uint8).reshape(-1, 4)

    def decode_tile(
        self,
        sections: Sequence[Section],
        out: Samples,
        previous: Samples | None,
        offset: int,
        budget: Budget,
        mask: Samples | None = None,
        stored: Samples | None = None,
    ) -> None:
        """`sections` are of `tile_kinds`. The arrays have any strides, and may be the same memory. Thread-safe."""
        fields, work = self.tile_fields(sections, out.shape[:2]), budget.work_left
        try:
            memory = self._idle.pop()
        except IndexError:
            memory = _NO_MEMORY
        job = self.entry_points, self._state, fields, out, previous
        fault, needed, left = core.decode_tile(*job, memory, work, mask, stored)
        if fault == NEEDS_MEMORY:
            budget.hold(needed - len(memory))
            memory = np.empty(needed, np.uint8)
            fault, _, left = core.decode_tile(*job, memory, work, mask, stored)
        self._idle.append(memory)
        _settle(budget, work - left, fault, fields, offset)


def _settle(budget: Budget, work: int, fault: int, sections: Sequence[Section], offset: int) -> None:
    if fault and fault != OUT_OF_WORK:
        raise _error(fault, sections, offset)
    budget.spend(work)


def _error(fault: int, sections: Sequence[Section], offset: int) -> Any:
    from pillow_nncodec.core.messages import error_for  # a sound file has no use for them

    return error_for(fault, sections, offset)
