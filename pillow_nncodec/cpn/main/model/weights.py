"""The weights that coding starts from. tools/train_cpn.py makes the file."""

import os
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.cpn.main.layout import LIST_GROUPS, LIST_WEIGHTS, TILE_GROUPS, TILE_WEIGHTS

TRAINED_FILE = os.path.join(os.path.dirname(__file__), "cpn-weights.bin")  # pathlib is slow to import
LIST_SET = 3  # the sets before it are those of the three models
SET_SIZES = (TILE_WEIGHTS, TILE_WEIGHTS, TILE_WEIGHTS, LIST_WEIGHTS)
_HASHED_WEIGHTS = np.array([10240, 8192, 4096, 4096, 4096, 2048, 4096], np.uint64) << np.uint64(16)


class Weights(NamedTuple):
    words: NDArray[np.uint64]  # the trained weights, then each hashed group
    hash_bits: int


@cache
def trained_words() -> NDArray[np.uint16]:
    """For each set its means and then its doubts, and after them all the gates."""
    return np.fromfile(TRAINED_FILE, "<u2").astype(np.uint16, copy=False)


@cache
def trained_set(number: int) -> NDArray[np.int64]:
    start, size = 2 * sum(SET_SIZES[:number]), SET_SIZES[number]
    means, doubts = trained_words()[start : start + 2 * size].reshape(2, size)
    weights: NDArray[np.int64] = means.view(np.int16).astype(np.int64) << 46 | doubts.astype(np.int64) << 16
    return weights


def starting_gates() -> NDArray[np.uint16]:
    return trained_words()[2 * sum(SET_SIZES) :].copy()


def starting_weights(number: int, items: int) -> Weights:
    """For a tile of `items` pixels, or a list of `items` / 16 values."""
    size, groups = SET_SIZES[number], LIST_GROUPS if number == LIST_SET else TILE_GROUPS
    bits = min(max(items.bit_length() - 2, 10), 14)
    words = np.empty(size + (groups << bits), np.uint64)
    words.view(np.int64)[:size] = trained_set(number)
    words[size:].reshape(groups, -1)[...] = _HASHED_WEIGHTS[:groups, None]
    return Weights(words, bits)
