"""One layer of a frame, decoded by its entry points."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.budget import Budget
from pillow_nncodec.container.frames import FrameHeader
from pillow_nncodec.container.sections import Section
from pillow_nncodec.core import binding_kernels as core
from pillow_nncodec.core.faults import NEEDS_MEMORY, OUT_OF_WORK
from pillow_nncodec.core.trained import trained
from pillow_nncodec.picture import Samples

_BYTE = np.dtype(np.uint8)
_NO_MEMORY = np.empty(64, _BYTE)


class Layer:
    """A subclass names its entry points. Making one checks the head, in time proportional to its bytes."""

    entry_points: ClassVar[bytes]
    trained_table: ClassVar[str | None] = None
    palette: NDArray[np.uint8] | None = None

    def __init__(self, frame: FrameHeader, sections: Sequence[Section], offset: int) -> None:
        """`sections` are the critical ones of the head that belong to this layer, and the head starts at `offset`."""
        self.frame, self._offset = frame, offset
        self._sections = fields = self.model_fields(sections, offset)
        self._state = state = core.new_model(frame, trained(self.trained_table) if self.trained_table else b"")
        fault, self._model_bytes, _ = core.read_model(self.entry_points, state, fields, _NO_MEMORY, 0)
        if fault and fault != NEEDS_MEMORY:
            raise_fault(fault, fields, offset)
        self.tile_kinds, self.has_base, self.stored_type, self.mask_bands = core.model_facts(state)
        # Fresh memory for every tile would cost page faults, which stall other threads.
        self._idle: list[NDArray[np.uint8]] = []

    def model_fields(self, sections: Sequence[Section], offset: int) -> Sequence[Section]:
        """What `read_model` is given. A paper profile parses its sections here, and gives one for each field."""
        return sections

    def tile_fields(self, sections: Sequence[Section], shape: Sequence[int]) -> Sequence[Section]:
        """Likewise for a tile whose shape starts with this height and width."""
        return sections

    def read_model(self, budget: Budget) -> None:
        """Call it once, before any tile."""
        budget.hold(self._model_bytes)
        self._model_memory = np.empty(self._model_bytes, _BYTE)
        work = budget.work_left
        fault, _, left = core.read_model(self.entry_points, self._state, self._sections, self._model_memory, work)
        if fault and fault != OUT_OF_WORK:
            raise_fault(fault, self._sections, self._offset)
        budget.spend(work - left)
        if palette := core.model_palette(self._state):
            self.palette = np.frombuffer(palette, _BYTE).reshape(-1, 4)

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
        fields, work = self.tile_fields(sections, out.shape), budget.work_left
        entry_points, state = self.entry_points, self._state
        try:
            memory = self._idle.pop() if self._idle else _NO_MEMORY
        except IndexError:  # another thread took it
            memory = _NO_MEMORY
        fault, needed, left = core.decode_tile(entry_points, state, fields, out, previous, memory, work, mask, stored)
        if fault == NEEDS_MEMORY:
            budget.hold(needed - len(memory))
            memory = np.empty(needed, _BYTE)
            fault, _, left = core.decode_tile(entry_points, state, fields, out, previous, memory, work, mask, stored)
        self._idle.append(memory)
        if fault and fault != OUT_OF_WORK:
            raise_fault(fault, fields, offset)
        budget.spend(work - left)


def raise_fault(fault: int, sections: Sequence[Section], offset: int) -> None:
    """If the core found one."""
    if fault:
        from pillow_nncodec.core.messages import error_for  # a sound file has no use for them

        raise error_for(fault, sections, offset)
