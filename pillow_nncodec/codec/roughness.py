"""How a picture's values vary from one sample to the next, for any type, judged from a few short stretches."""

import math

import numpy as np

from pillow_nncodec.picture import Samples
from pillow_nncodec.sampling import scattered

_STRETCHES, _LENGTH = 512, 9  # differences of the order 8 hide any polynomial that the value layer can predict
_FEWEST = 16  # stretches, to judge from
_NOISE = 1024  # the type's spacings in such a difference: about ten in each sample
_COARSE = 2  # spacings. Under a finer bound, a grid has about as many points as the type has values


class Roughness:
    def __init__(self, samples: Samples, mask: Samples | None) -> None:
        height, width, bands = samples.shape
        self._dtype = samples.dtype
        places = max(height - 1, 1), max(width - _LENGTH + 1, 1), max(bands - 1, 1)
        top, left, first = np.unravel_index(scattered(int(np.prod(places)), _STRETCHES), places)
        # By stretch, band, row and column.
        rows = np.minimum(top[:, None, None, None] + np.arange(2)[:, None], height - 1)
        columns = np.minimum(left[:, None, None, None] + np.arange(_LENGTH), width - 1)
        layers = first[:, None, None, None] + np.arange(min(bands, 2))[:, None, None]
        values = samples[rows, columns, layers]
        if mask is not None:
            values = values[~mask[rows, columns, layers % mask.shape[2]].any(axis=(1, 2, 3))]
        self._values = values.astype(np.float64)

    def at(self, bound: float) -> float:
        """The bits by which errors of prediction exceed this bound, on average."""
        if not bound or not len(self._values):
            return math.inf
        with np.errstate(all="ignore"):
            plane = np.diff(np.diff(self._values / float(min(bound, 1e300)), axis=3), axis=2)
            tried = [plane, np.diff(plane, axis=3), *[np.diff(plane, axis=1)] * (plane.shape[1] > 1)]
            return min(float(np.log2(1 + errors**2).mean()) / 2 for errors in tried)

    def is_finer_than(self, bound: float) -> bool:
        """Whether the values hold noise that is lost at this bound, and that any exact coding must pay for."""
        rows = self._values[:, 0, 0]
        changes = np.count_nonzero(rows[:, 1:] != rows[:, :-1], axis=1)
        busy = rows[changes == _LENGTH - 1]
        if len(busy) < max(_FEWEST, np.count_nonzero(changes) / 4):
            return False
        with np.errstate(all="ignore"):
            is_float = self._dtype.kind == "f"
            spacings = np.spacing(np.abs(busy).max(axis=1).astype(self._dtype if is_float else np.float64))
            if is_float and bound < _COARSE * spacings.max():
                return False
            noise = np.abs(np.diff(busy, _LENGTH - 1)[:, 0]) / np.maximum(spacings, not is_float)
            gaps = np.diff(np.sort(self._values.reshape(-1, 2 * _LENGTH))) / float(min(bound, 1e300))
        # Values that were rounded before have no small gaps between them. Any others have at least an eighth.
        small, near = (np.count_nonzero((gaps > 0) & (gaps < most)) for most in (0.5, 4))
        return bool(np.mean(noise > _NOISE) > 0.5 and small >= max(near / 16, 4))
