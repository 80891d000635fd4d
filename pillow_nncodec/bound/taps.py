"""The samples that the fixed predictor may weigh."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

# (dx, dy) in the band itself, and in each of the bands just before it.
_AROUND = (
    ((0, -1), (-1, 0), (1, -1), (-1, -1), (-2, 0), (0, -2), (1, -2), (-2, -1), (-1, -2)),
    ((0, -1), (-1, 0), (1, -1), (-1, -1), (1, 0), (0, 1)),
    ((0, -1), (-1, 0)),
    ((0, -1), (-1, 0)),
)


class Tap(NamedTuple):
    back: int  # bands
    dx: int
    dy: int


@cache
def taps_for(history: int) -> tuple[Tap, ...]:
    """The same pixel in each of the `history` bands before, and then the neighbours."""
    centres = [Tap(back, 0, 0) for back in range(1, history + 1)]
    return (*centres, *(Tap(back, *at) for back, around in enumerate(_AROUND[: history + 1]) for at in around))


def stored_weights(bands: int, history: int) -> NDArray[np.bool_]:
    """Which of each band's weights a file holds: those of taps in bands that exist, and the bias."""
    backs = [*(tap.back for tap in taps_for(history)), 0]
    return np.arange(bands)[:, None] >= backs
