"""A quick estimate of which step gives which error."""

import numpy as np

from pillow_nncodec.hpca.main.constants import FEW_BANDS
from pillow_nncodec.hpca.main.search_tables import exact_cosines
from pillow_nncodec.linalg.factors import right_singular_vectors
from pillow_nncodec.linalg.products import matmul
from pillow_nncodec.picture import Samples
from pillow_nncodec.sampling import scattered_points

_SIDE = 8
_MAX_VALUES = 1 << 17
_ROUNDING = 1 / 12
_LOST_SHARE = 0.66  # prediction and deblocking recover the rest, except in the noise of many bands
_KEPT_ERROR = 0.3  # in squared steps


class DistortionCurve:
    """Small coefficients of a plain DCT are lost and the others are rounded, as in the real coder."""

    def __init__(self, samples: Samples) -> None:
        height, width, bands = samples.shape
        count = max(min(height * width // _SIDE**2, _MAX_VALUES // (_SIDE**2 * min(bands, 32))), 1)
        tops, lefts = scattered_points(max(height - _SIDE, 0) + 1, max(width - _SIDE, 0) + 1, count)
        rows = np.minimum(tops[:, None, None] + np.arange(_SIDE)[:, None], height - 1)
        columns = np.minimum(lefts[:, None, None] + np.arange(_SIDE), width - 1)
        pixels = samples[rows, columns].reshape(-1, bands).astype(np.float64)
        pixels -= pixels.mean(axis=0)
        patches = matmul(right_singular_vectors(pixels).T, pixels.T).reshape(-1, _SIDE, _SIDE)
        cosines = exact_cosines()[1, :_SIDE, :_SIDE]
        energies = np.sort(matmul(cosines, matmul(patches, cosines.T)).astype(np.float32).ravel() ** 2)
        self._steps = 2.0 ** np.arange(-4, 24, 0.25)
        lost = np.searchsorted(energies, (self._steps**2).astype(np.float32))
        lost_energy = np.append(0, energies.cumsum(dtype=np.float64))[lost]
        share = _LOST_SHARE if bands <= FEW_BANDS else 0.95
        errors = share * lost_energy + (len(energies) - lost) * _KEPT_ERROR * self._steps**2
        # Past the point where all is lost the real error levels off, but the curve must keep rising to be inverted.
        self._errors = np.maximum.accumulate(errors / pixels.size) + 1e-4 * self._steps**2

    def step_for(self, mean_squared_error: float) -> float:
        # Rounding to whole samples adds to a large error, and removes a small one.
        before_rounding = max(mean_squared_error - _ROUNDING, 0.09 * min(mean_squared_error, 1) ** 0.2)
        return float(np.exp(np.interp(np.log(before_rounding), np.log(self._errors), np.log(self._steps))))
