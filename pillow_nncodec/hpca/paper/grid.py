"""The core's `blocks.BlockGrid`, for the encoder's Python."""

from collections.abc import Sequence
from typing import NamedTuple

from pillow_nncodec.hpca.paper.analysis_kernels import block_grid


class Blocks(NamedTuple):
    height: int
    width: int
    area: int
    down: int
    across: int
    number: int

    @classmethod
    def of(cls, shape: Sequence[int], size: int) -> "Blocks":
        return cls(*block_grid(shape[0], shape[1], size))
