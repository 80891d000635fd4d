"""The fixed filter's taps, as the fit sees them."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.bound.encoding.writing_vector_kernels import tap_offsets
from pillow_nncodec.native.dispatch import fastest


class Tap(NamedTuple):
    back: int  # bands
    dx: int
    dy: int


@cache
def taps_for(history: int) -> tuple[Tap, ...]:
    """The same pixel in each of the `history` bands before, and then the neighbours."""
    return tuple(Tap(*offsets) for offsets in fastest(tap_offsets)(history))


def stored_weights(weights: NDArray[np.int32], history: int) -> NDArray[np.int32]:
    """B17: of (bands, taps + 1) weights, those that a file holds: the taps in bands that exist, and the bias."""
    backs = [*(tap.back for tap in taps_for(history)), 0]
    return weights[np.arange(len(weights))[:, None] >= backs]
