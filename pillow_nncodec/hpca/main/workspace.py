"""The memory in which a tile is coded. `blocks.setup.open_tile` reads it."""

import math

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.hpca.main import constants as k
from pillow_nncodec.hpca.main.tables import Tables

_DISTRIBUTION_BYTES = 8 * k.SLOTS + 64  # holds a `blocks.symbols.Distributions`, in whole cache lines


class Workspace:
    def __init__(self, tables: Tables, width: int, height: int, steps: NDArray[np.int32]) -> None:
        self.tables = tables
        self.width, self.height = width, height
        self.steps = steps
        self.components = components = len(steps)
        columns, rows = -(-width // k.ROOT) * k.ROOT, -(-height // k.ROOT) * k.ROOT
        shape = components + 1, rows + 2 * k.MARGIN, columns + 2 * k.MARGIN
        # One large allocation, because malloc would hand several back to the system after every tile.
        memory = _aligned_bytes(_DISTRIBUTION_BYTES + 2 * (k.MARGIN + math.prod(shape)))
        self.distributions = memory[:_DISTRIBUTION_BYTES]
        self.planes = _planes_in(memory[_DISTRIBUTION_BYTES:], shape)
        self.cells = np.empty((components, rows >> k.CELL_LOG, columns >> k.CELL_LOG, 4), np.uint8)
        self.offsets = np.zeros((components, rows >> k.ZONE_LOG, columns >> k.ZONE_LOG), np.int8)
        self.reach = np.empty((rows + columns) >> k.CELL_LOG, np.int32)


def aligned_planes(shape: tuple[int, ...]) -> NDArray[np.int16]:
    return _planes_in(_aligned_bytes(2 * (k.MARGIN + math.prod(shape))), shape)


def _planes_in(memory: NDArray[np.uint8], shape: tuple[int, ...]) -> NDArray[np.int16]:
    """Every row's first sample past the margin starts a cache line."""
    return memory[2 * k.MARGIN :].view(np.int16).reshape(shape)


def _aligned_bytes(size: int) -> NDArray[np.uint8]:
    memory = np.empty(size + 64, np.uint8)
    skip = -memory.ctypes.data % 64
    return memory[skip : skip + size]
