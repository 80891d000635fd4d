"""The arrays in which the kernels keep a tile's state."""

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.cpn.main.coding_kernels import write_indices
from pillow_nncodec.cpn.main.layout import (
    HASHED_GROUPS,
    LIGHT_GROUPS,
    MARGIN,
    MATCHING,
    PRIMING,
    ROWS_ABOVE,
    ROWS_BELOW,
)
from pillow_nncodec.cpn.main.table import Table
from pillow_nncodec.cpn.main.weights import starting_weights, trained

BITS = [14, 3]


def hash_bits(decisions: int) -> int:
    return min(max(decisions.bit_length() - BITS[1], 12), BITS[0])


def plane_size(height: int, width: int) -> int:
    return (ROWS_ABOVE + height + ROWS_BELOW) * (width + 2 * MARGIN)


class TileMemory:
    def __init__(
        self, shape: tuple[int, ...], table: Table, settings: int, previous: NDArray[np.uint16] | None
    ) -> None:
        """`previous` holds the indices of the previous frame's tile."""
        self.height, self.width = shape[:2]
        self.frames = 1 if previous is None else 2
        self.entries, self.points, self.forks = len(table), table.points, table.forks
        self.settings = settings
        matching = bool(settings & MATCHING)
        self.hash_bits = hash_bits(self.height * self.width)
        self.weights = starting_weights(matching, HASHED_GROUPS if matching else LIGHT_GROUPS, self.hash_bits)
        self.gates = trained(True)[1].copy()
        self.stride = self.width + 2 * MARGIN
        self.plane = np.zeros((ROWS_ABOVE + self.frames * self.height + ROWS_BELOW, self.stride), np.uint16)
        self.trust = np.zeros(self.plane.shape, np.uint8)
        self.unused = table.forks[:, -2:].astype(np.uint16)
        self.seen_at = np.zeros(2 << self.hash_bits, np.int32)
        self.successors = np.zeros(1 << self.hash_bits, np.uint16)
        self.offsets = np.zeros(self.stride, np.int32)
        if previous is not None:
            if settings & PRIMING:
                write_indices(self, previous, bytearray(), 0, True)
            else:
                self.plane[ROWS_ABOVE : ROWS_ABOVE + self.height, MARGIN:-MARGIN] = previous

    def first_index(self) -> NDArray[np.uint16]:
        """The plane, flattened, from this frame's first pixel on."""
        return self.plane.ravel()[(ROWS_ABOVE + (self.frames - 1) * self.height) * self.stride + MARGIN :]
