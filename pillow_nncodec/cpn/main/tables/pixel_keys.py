"""A pixel's bytes as one number, for sets of colours and for finding each pixel's index."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.cpn.main.tables.table_kernels import collect_pixels, index_pixels, new_index
from pillow_nncodec.picture import Samples

Keys = NDArray[np.uint64]
Entries = NDArray[Any]  # (count, bands) of the samples' type
KEY = np.dtype("<u8")
ABSENT = 65535


def keys_of(entries: Entries) -> Keys:
    """Each key's bytes in memory are those of its pixel, then zeros."""
    padded = np.zeros((len(entries), KEY.itemsize // entries.itemsize), entries.dtype)
    padded[:, : entries.shape[1]] = entries
    return padded.view(KEY)[:, 0]


def entries_of(keys: Keys, like: Samples) -> Entries:
    return keys.astype(KEY)[:, None].view(like.dtype)[:, : like.shape[-1]]


def distinct_keys(samples: Samples, limit: int) -> Keys | None:
    """The pixels that occur, in order of first appearance; None if there are more than `limit`."""
    count, size = _count_and_size(samples)
    found = collect_pixels(np.ascontiguousarray(samples), size, count, limit)
    return None if found is None else found.view(KEY).astype(np.uint64)


class Indexer:
    """Gives pixels the index that goes with their key, or ABSENT."""

    def __init__(self, keys: Keys, indices: NDArray[Any]) -> None:
        self.memory = new_index(keys.astype(KEY), indices.astype(np.uint16))

    def __call__(self, samples: Samples) -> NDArray[np.uint16]:
        count, size = _count_and_size(samples)
        indices = np.empty(samples.shape[:-1], np.uint16)
        index_pixels(self.memory, np.ascontiguousarray(samples), size, count, indices)
        return indices


def _count_and_size(samples: Samples) -> tuple[int, int]:
    return samples.size // samples.shape[-1], samples.shape[-1] * samples.itemsize
