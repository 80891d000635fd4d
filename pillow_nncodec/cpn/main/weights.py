"""The weights that coding starts from. tools/train_cpn.py makes the file."""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.cpn.main.layout import TRAINED_WEIGHTS

WEIGHT = np.dtype([("mean", np.int16), ("doubt", np.uint16)])
TRAINED_FILE = Path(__file__).with_name("cpn-weights.bin")
HASHED_DOUBTS = [1500, 4096, 4096, 1500, 10000, 4096, 4096, 1500, 4096, 4096]


@cache
def trained(matching: bool) -> tuple[NDArray[np.uint32], NDArray[np.uint16]]:
    """The weights, each as one word, and the gates."""
    words = np.fromfile(TRAINED_FILE, "<u2").astype(np.uint16, copy=False)
    sets = words[: 4 * TRAINED_WEIGHTS].view(np.uint32).reshape(2, -1)
    return sets[int(matching)], words[4 * TRAINED_WEIGHTS :]


def starting_weights(matching: bool, groups: int, bits: int) -> NDArray[np.uint32]:
    weights = np.empty(TRAINED_WEIGHTS + (groups << bits), np.uint32)
    weights[:TRAINED_WEIGHTS] = trained(matching)[0]
    fresh = np.array([(0, doubt) for doubt in HASHED_DOUBTS[:groups]], WEIGHT).view(np.uint32)
    weights[TRAINED_WEIGHTS:].reshape(groups, -1)[...] = fresh[:, None]
    return weights
