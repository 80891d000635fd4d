"""A finished table's Kohonen layer, ready to pick winners for whole tiles."""

import math

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.cpn.main.quantising.error_space import ErrorSpace
from pillow_nncodec.cpn.main.quantising.lossy_kernels import find_winners, grow_kd_tree
from pillow_nncodec.cpn.main.quantising.tunings import Tuning
from pillow_nncodec.cpn.main.tables.pixel_keys import Entries, Indexer, keys_of
from pillow_nncodec.picture import Samples

_FINE_ERROR = 2  # below this the pull fades, so that the highest qualities are nearly exact
_HALF_PULL_ERRORS = 7  # in expected errors: neighbours that differ by more than this pull much less


class KohonenLayer:
    def __init__(self, entries: Entries, pins: Entries, space: ErrorSpace, pixel_error: float, tuning: Tuning) -> None:
        """`pins` are entries that pixels of just that colour must get. `pixel_error` is the error expected."""
        self.space, self.greedy = space, tuning.greedy
        self.pull = tuning.pull * min(pixel_error / _FINE_ERROR, 1)
        self.falloff = 1 / (_HALF_PULL_ERRORS * max(pixel_error, 0.01))
        self.points = space.points(entries)
        self.nodes, order = np.empty_like(self.points), np.empty(len(entries), np.int32)
        self.root = grow_kd_tree(self.points, len(entries), order, self.nodes)
        self.leaves, self.indices = self.points[order], order.astype(np.uint16)
        self.shift = max(0, round(math.log2(max(pixel_error, 1)) / 2 - 0.6))
        keys = keys_of(entries)
        self.pinned = np.isin(keys, keys_of(pins))
        self.pins = Indexer(keys[self.pinned], np.flatnonzero(self.pinned))

    def winners(self, samples: Samples) -> tuple[NDArray[np.uint16], NDArray[np.float64]]:
        """Each pixel's winner, and each row's squared error."""
        height, width = samples.shape[:2]
        winners, errors = np.empty((height, width), np.uint16), np.empty(height)
        find_winners(self, np.ascontiguousarray(samples), winners, errors)
        return winners, errors
