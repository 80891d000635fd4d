"""The bound and residuals sections, as the encoder builds them. `groups` and `residuals` read them."""

from enum import IntEnum
from typing import NamedTuple

from construct import Bytes, GreedyBytes, Int8ub, Struct, this

from pillow_nncodec.bound import constants
from pillow_nncodec.container.fields import Uvar
from pillow_nncodec.picture import Grid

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
    "lengths" / Uvar[constants.STREAMS - 1],
    "streams" / GreedyBytes,
)
CORRECTION_SPAN = (constants.LOWEST_CORRECTION, constants.HIGHEST_CORRECTION)


class Role(IntEnum):
    BASE = constants.ROLE_BASE  # the profile's samples stand
    ALONE = constants.ROLE_ALONE  # this layer holds the samples
    CORRECTED = constants.ROLE_CORRECTED  # this layer adds to the profile's samples


class Method(IntEnum):
    MATCHED = constants.METHOD_MATCHED
    PREDICTED = constants.METHOD_PREDICTED
    MASKED = constants.METHOD_MASKED


class Group(NamedTuple):
    role: Role
    bands: int
    max_error: int = 0

    @property
    def step(self) -> int:
        return 2 * self.max_error + 1


def holds_tiles(grid: Grid) -> bool:
    height, width = grid.box(0).shape
    return max(width, height) <= constants.MAX_TILE_SIDE and width * height <= constants.MAX_TILE_PIXELS
