"""Starting counts for the adaptive CDFs."""

import numpy as np

from pillow_nncodec.hpca.main import constants as k
from pillow_nncodec.hpca.main.search_tables import cdf_families
from pillow_nncodec.hpca.main.table_views import SHAPES

# Per family: its contexts as an array's axes, and the axes along which rare contexts are pooled, widest first.
CONTEXTS = (
    ((2, 4, 3, 9), [(2, 3), (2,)]),
    ((4, 5), [(0,)]),
    ((4,), [(0,)]),
    ((2, k.SHAPES, 10, 5), [(0, 2, 3), (0, 3), (3,)]),
    ((2, k.SHAPES, 3, k.DIRECTIONS), [(0, 2, 3), (0, 2), (0,)]),
    ((2, 4, 8, k.ACTIVITIES, 2), [(0, 1, 2), (0, 1), (1,)]),
)
SMOOTHING = 20  # how many symbols a context's parent is worth
WEIGHTS = (100, 40, 40, 150, 200, 250)  # how many symbols of a picture each family's priors are worth


def fit_priors(tally: np.ndarray, priors: np.ndarray) -> None:
    for (start, end, stride), (axes, parents), weight in zip(cdf_families(), CONTEXTS, WEIGHTS, strict=True):
        counts = tally[start:end].reshape(*axes, stride)
        chances = np.ones(stride) / stride
        if start == k.CLASS_SLOTS:
            # Every class keeps a chance, or the search would never bring it blocks to learn from.
            counts = counts + 0.2 * (np.arange(stride) < np.array([s.classes for s in SHAPES])[:, None, None, None])
        if start == k.SPLIT_SLOTS:
            counts = counts + 0.01 * counts.sum(axis=-1, keepdims=True) * (np.arange(stride) < k.SPLITS)
        for pooled in [*parents, ()]:
            chances = counts.sum(axis=pooled, keepdims=True) + SMOOTHING * chances
            chances /= chances.sum(axis=-1, keepdims=True)
        priors[start:end] = np.rint(np.sqrt(chances * weight * 256)).clip(1, 255).ravel()
