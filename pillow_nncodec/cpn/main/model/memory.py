"""The arrays in which the kernels keep a tile's state."""

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.cpn.main.layout import MARGIN, MATCHING, ROWS_ABOVE, ROWS_BELOW, TAG, TWO_TONE
from pillow_nncodec.cpn.main.model.weights import starting_gates, starting_panels, starting_weights
from pillow_nncodec.cpn.main.tables.table import Table


def plane_size(height: int, width: int) -> int:
    return (ROWS_ABOVE + height + ROWS_BELOW) * (width + 2 * MARGIN)


class TileMemory:
    def __init__(self, shape: tuple[int, ...], table: Table, model: int, earlier: NDArray[np.uint16] | None) -> None:
        """`earlier` holds the indices of the previous frame's tile."""
        self.height, self.width = shape[:2]
        self.table, self.model = table, model
        self.weights = starting_weights(model, self.height * self.width)
        if model != TWO_TONE:
            self.panels = starting_panels(model, self.weights, len(table))

        self.earlier_rows = 0 if earlier is None else self.height
        top, stride = ROWS_ABOVE + self.earlier_rows, self.width + 2 * MARGIN
        self.plane = np.empty((top + self.height + ROWS_BELOW, stride), np.uint16)
        self.tags = np.empty(self.plane.shape, np.uint8)
        self.indices = self.plane[top:-ROWS_BELOW, MARGIN:-MARGIN]  # the tile's own, once it is coded
        self.plane[:top] = 0
        if earlier is not None:
            self.plane[ROWS_ABOVE:top, MARGIN:-MARGIN] = earlier
        np.bitwise_and(self.plane[:top], TAG, out=self.tags[:top], casting="unsafe")

        if model == MATCHING:
            self.gates = starting_gates()
            self.trust = np.zeros(self.plane.shape, np.uint8)
            self.seen_at = np.zeros(4 << self.weights.hash_bits, np.int32)
            self.successors = np.zeros(1 << self.weights.hash_bits, np.uint16)
            self.offsets = np.zeros(stride, np.int32)
