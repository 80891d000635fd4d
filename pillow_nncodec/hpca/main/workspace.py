"""The memory in which a tile is coded. `blocks.setup.open_tile` reads it."""

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.hpca.main import constants as k
from pillow_nncodec.hpca.main.tables import Tables


class Workspace:
    def __init__(self, tables: Tables, width: int, height: int, steps: NDArray[np.int32]) -> None:
        self.tables = tables
        self.width, self.height = width, height
        self.steps = steps
        self.components = components = len(steps)
        columns, rows = -(-width // k.ROOT) * k.ROOT, -(-height // k.ROOT) * k.ROOT
        self.planes = aligned_planes(components + 1, rows + 2 * k.MARGIN, columns + 2 * k.MARGIN)
        self.cells = np.empty((components, rows >> k.CELL_LOG, columns >> k.CELL_LOG, 4), np.uint8)
        self.offsets = np.zeros((components, rows >> k.ZONE_LOG, columns >> k.ZONE_LOG), np.int8)
        self.reach = np.empty((rows + columns) >> k.CELL_LOG, np.int32)
        self.distributions = _aligned_bytes(8 * k.SLOTS, 0)


def aligned_planes(count: int, rows: int, columns: int) -> NDArray[np.int16]:
    """Every row's first sample past the margin starts a cache line."""
    return _aligned_bytes(2 * count * rows * columns, 2 * k.MARGIN).view(np.int16).reshape(count, rows, columns)


def _aligned_bytes(size: int, lead: int) -> NDArray[np.uint8]:
    memory = np.empty(size + 64, np.uint8)
    skip = -(memory.ctypes.data + lead) % 64
    return memory[skip : skip + size]
