"""The weights that coding starts from. tools/train_cpn.py makes the file."""

from functools import cache
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.core.trained import trained
from pillow_nncodec.cpn.main.layout import (
    BRANCHES,
    HASHED_GROUPS,
    LIST_WEIGHTS,
    MATCHING_WEIGHTS,
    PLAIN_WEIGHTS,
    TRAINED_PANELS,
    TWO_TONE_WEIGHTS,
)

TRAINED_FILE = "cpn-weights.bin"
# The file has a set of weights for each of four models, one for lists, a set of panels for each of three, and gates.
LIST_SET, PANEL_SETS = 4, 5
SET_SIZES = [PLAIN_WEIGHTS, PLAIN_WEIGHTS, MATCHING_WEIGHTS, TWO_TONE_WEIGHTS, LIST_WEIGHTS]
SET_SIZES += [BRANCHES * TRAINED_PANELS] * 3


class Learner(NamedTuple):
    """What a kernel needs to set up weights or panels."""

    start: NDArray[np.uint32]  # each a mean, with its doubt in the high half
    hash_bits: int
    memory: NDArray[Any]  # for the trained ones, and then the hashed ones


@cache
def trained_sets() -> list[NDArray[np.uint32]]:
    return np.split(
        np.frombuffer(trained(TRAINED_FILE), "<u4").astype(np.uint32, copy=False), list(accumulate(SET_SIZES))
    )


def starting_gates() -> NDArray[np.uint16]:
    return trained_sets()[-1].astype("<u4", copy=False).view("<u2").astype(np.uint16)


def starting_weights(number: int, items: int) -> Learner:
    """For a tile of `items` pixels, or a list of `items` / 16 values."""
    start, bits = trained_sets()[number], min(max(items.bit_length() - 2, 10), 14)
    return Learner(start, bits, np.empty(len(start) + (HASHED_GROUPS << bits), np.uint64))


def starting_panels(model: int, weights: Learner, entries: int) -> Learner:
    bits = min(weights.hash_bits + 1, entries.bit_length() + 5)
    memory = np.empty((TRAINED_PANELS + (1 << bits), 2, BRANCHES), np.int16)
    return Learner(trained_sets()[PANEL_SETS + model], bits, memory)
