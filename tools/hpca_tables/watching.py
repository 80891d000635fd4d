"""Run the encoder, and collect what its search chose."""

from collections.abc import Iterable

import numpy as np

from pillow_nncodec.hpca.main import constants as k
from pillow_nncodec.hpca.main.encode_vector_kernels import rows_filled, watch
from pillow_nncodec.hpca.main.search.constants import BLOCK_ROW_WORDS, SPLIT_ROW_WORDS
from pillow_nncodec.hpca.main.tile_encoder import TileEncoder

from .photos import SIDE


def watched(
    jobs: Iterable[TileEncoder], *, blocks: bool = False, splits: bool = False
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A row for each block, a row for each node, and how often each slot's symbol was coded."""
    block_room = np.zeros((blocks * 3 * SIDE * SIDE // 16, BLOCK_ROW_WORDS), np.float32)
    split_room = np.zeros((splits * SIDE * SIDE // 15, SPLIT_ROW_WORDS), np.float32)
    tally = np.zeros(k.SLOTS, np.uint32)
    block_rows, split_rows = [], []
    for job in jobs:
        watch(job.memory, block_room, split_room, tally)
        job.encode()
        block_count, split_count = rows_filled(job.memory)
        block_rows.append(block_room[:block_count].copy())
        split_rows.append(split_room[:split_count].copy())
    return np.concatenate(block_rows), np.concatenate(split_rows), tally
