"""The bound and residuals sections."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
from construct import Bytes, GreedyBytes, Int8ub, Struct, this
from numpy.typing import NDArray

from pillow_nncodec.bound.constants import MAX_TILE_PIXELS, MAX_TILE_SIDE, STREAMS
from pillow_nncodec.bound.taps import taps_for
from pillow_nncodec.container.fields import Uvar
from pillow_nncodec.picture import Grid, Samples

GROUP = Struct("role" / Int8ub, "bands" / Uvar, "max_error" / Uvar)
BOUND = Struct("count" / Int8ub, "groups" / GROUP[this.count])
RESIDUALS = Struct(
    "method" / Int8ub,
    "ranges_length" / Uvar,
    "ranges" / Bytes(this.ranges_length),
    "gaps_length" / Uvar,
    "gaps" / Bytes(this.gaps_length),
    "body" / GreedyBytes,
)
PREDICTED = Struct(
    "history" / Int8ub,
    "rate" / Int8ub,
    "finer_diagonals" / Uvar,
    "weights_length" / Uvar,
    "weights" / Bytes(this.weights_length),
    "lengths" / Uvar[STREAMS - 1],
    "streams" / GreedyBytes,
)
CORRECTION_SPAN = (-32768, 32767)


class Role(IntEnum):
    BASE = 0  # the profile's samples stand
    ALONE = 1  # this layer holds the samples
    CORRECTED = 2  # this layer adds to the profile's samples


class Method(IntEnum):
    MATCHED = 0
    PREDICTED = 1


class Group(NamedTuple):
    role: Role
    bands: int
    max_error: int = 0

    @property
    def step(self) -> int:
        return 2 * self.max_error + 1


class Ranges(NamedTuple):
    """For each band, its lowest value and its highest index."""

    lows: NDArray[np.int32]
    tops: NDArray[np.int32]


class Levels(NamedTuple):
    """Index i of a band stands for its low plus `table[start + i]`, modulo 2**16."""

    starts: NDArray[np.int32]  # for each band; -1 if it skips no value
    table: NDArray[np.uint16]


class Bands(NamedTuple):
    """The bands of a tile that a kernel reads or writes."""

    samples: Samples  # C-contiguous
    ranges: Ranges
    first: int = 0
    # Only for decoding:
    levels: Levels | None = None
    correction_step: int = 0  # if not 0, each value times this is added to the sample, which stays within `span`
    span: tuple[int, int] = (0, 0)


class Prediction(NamedTuple):
    """What the predicted method needs besides its streams."""

    history: int
    rate: int
    step: int
    finer_diagonals: int
    weights: NDArray[np.int32]  # (bands, taps + 1): the bias is last

    @property
    def taps(self) -> NDArray[np.int32]:
        return np.array(taps_for(self.history), np.int32)


def holds_tiles(grid: Grid) -> bool:
    height, width = grid.box(0).shape
    return max(width, height) <= MAX_TILE_SIDE and width * height <= MAX_TILE_PIXELS
