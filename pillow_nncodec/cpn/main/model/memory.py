"""The arrays in which the kernels keep a tile's state."""

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.cpn.main.layout import (
    MARGIN,
    MODEL_BITS,
    ROWS_ABOVE,
    ROWS_BELOW,
    TAG,
)
from pillow_nncodec.cpn.main.model.weights import starting_gates, starting_weights
from pillow_nncodec.cpn.main.tables.table import Table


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
        self.levels = table.levels
        self.settings = settings
        self.weights, self.hash_bits = starting_weights(settings & MODEL_BITS, self.height * self.width)
        self.gates = starting_gates()
        self.stride = self.width + 2 * MARGIN
        self.plane = np.zeros((ROWS_ABOVE + self.frames * self.height + ROWS_BELOW, self.stride), np.uint16)
        self.tags = np.zeros(self.plane.shape, np.uint8)
        self.trust = np.zeros(self.plane.shape, np.uint8)
        self.unused = table.forks[:, -2:].astype(np.uint16)
        self.seen_at = np.zeros(8 << self.hash_bits, np.int32)
        self.successors = np.zeros(1 << self.hash_bits, np.uint16)
        self.offsets = np.zeros(self.stride, np.int32)
        if previous is not None:
            self.plane[ROWS_ABOVE : ROWS_ABOVE + self.height, MARGIN:-MARGIN] = previous
            np.bitwise_and(self.plane, TAG, out=self.tags, casting="unsafe")

    def first_index(self) -> NDArray[np.uint16]:
        """The plane, flattened, from this frame's first pixel on."""
        return self.plane.ravel()[(ROWS_ABOVE + (self.frames - 1) * self.height) * self.stride + MARGIN :]
