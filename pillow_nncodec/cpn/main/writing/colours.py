"""Counting a picture's colours."""

import numpy as np

from pillow_nncodec.cpn.main.tables.pixel_keys import Keys, distinct_keys
from pillow_nncodec.parallel import map_threads
from pillow_nncodec.picture import Samples

_STRIP_PIXELS = 1 << 21


def find_colours(samples: Samples, limit: int, threads: int | None) -> Keys | None:
    """The distinct pixels, sorted; None if there are more than `limit`."""
    rows = max(1, _STRIP_PIXELS // samples.shape[1])
    if len(samples) <= rows:
        whole = distinct_keys(samples, limit)
        return None if whole is None else np.sort(whole)
    too_many = False

    def search(top: int) -> Keys:
        nonlocal too_many
        keys = None if too_many else distinct_keys(samples[top : top + rows], limit)
        too_many |= keys is None
        return np.empty(0, np.uint64) if keys is None else keys

    found = map_threads(search, range(0, len(samples), rows), threads)
    if too_many:
        return None
    keys = np.sort(np.concatenate(found))
    keys = keys[np.append(True, keys[1:] != keys[:-1])]
    return keys if len(keys) <= limit else None
