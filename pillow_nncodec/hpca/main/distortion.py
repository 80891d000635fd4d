"""A quick estimate of which step gives which error."""

import math
from bisect import bisect_left

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.hpca.main.colour_axes import FIRST_AXES, leading_axes
from pillow_nncodec.hpca.main.constants import FEW_BANDS
from pillow_nncodec.hpca.main.search_tables import exact_cosines
from pillow_nncodec.linalg.products import matmul
from pillow_nncodec.picture import Samples
from pillow_nncodec.sampling import scattered_points

_SIDE = 8
_SAMPLED_VALUES = 1 << 18
_KNOTS = range(-8, 49)  # of the curve: twice the log of a step
_ROUNDING = 1 / 12
_LOST_SHARE = 0.95  # prediction and deblocking recover the rest
_KEPT_ERROR = 0.3  # in squared steps
_DCT = np.kron(*[exact_cosines()[1, :_SIDE, :_SIDE]] * 2).astype(np.float32)


class DistortionCurve:
    """From the DCT of blocks that are scattered over the picture."""

    def __init__(self, samples: Samples) -> None:
        self._bands = samples.shape[2]
        blocks = _scattered_blocks(samples)
        self._blocks = len(blocks)
        dct = _DCT[1:]  # borders predict a block's mean
        if self._bands > FEW_BANDS:  # but only in the components that are coded, which here are few
            dct, blocks = _DCT, blocks - blocks.mean(axis=(0, 1))
        details = matmul(dct, blocks.transpose(1, 0, 2).reshape(_SIDE**2, -1)).reshape(-1, self._bands)
        axes = leading_axes(details, FIRST_AXES).astype(np.float32)
        components = matmul(details, axes)
        if axes.shape[1] < min(details.shape):  # what the leading axes leave is noise, which is alike along any axes
            components = np.hstack([components, details - matmul(components, axes.T)])
        self._is_secondary = np.tile(np.arange(components.shape[1]) > 0, self._blocks)
        self._energies = np.square(components).reshape(len(dct), -1)  # [frequency][block and component]
        self._capped: dict[int, NDArray[np.float32]] = {}

    def step_for(self, mean_squared_error: float) -> float:
        # Rounding to whole samples adds to a large error, and removes a small one.
        wanted = math.log(max(mean_squared_error - _ROUNDING, 0.09 * min(mean_squared_error, 1) ** 0.2))
        knot = _KNOTS[bisect_left(_KNOTS, wanted, 1, len(_KNOTS) - 1, key=self._log_error)]
        return float(2 ** (np.interp(wanted, (self._log_error(knot - 1), self._log_error(knot)), (knot - 1, knot)) / 2))

    def _log_error(self, knot: int) -> float:
        errors = self._photo_errors(knot) if self._bands <= FEW_BANDS else self._cube_errors(knot)
        # Past the point where all is lost the real error levels off, but the curve must keep rising to be inverted.
        return math.log(float(errors.sum()) / (self._blocks * self._bands) + 1e-4 * 2.0**knot)

    def _photo_errors(self, knot: int) -> NDArray[np.float32]:
        """Each block's, by reverse water-filling, times a share that was fitted to the training photos.

        Large coefficients hint at structure, which prediction, larger blocks and the KLT code better than a DCT does.
        """
        finer, ideal, coarser = (self._capped_energy(knot + change) for change in (-2, 0, 2))
        shares = (finer / ideal) ** 0.62 * (ideal / coarser) ** 0.81
        shares *= np.exp(0.27 + 0.32 * np.sqrt(ideal / 2.0**knot) - 0.1 * self._is_secondary)
        errors: NDArray[np.float32] = ideal * shares
        return errors

    def _cube_errors(self, knot: int) -> NDArray[np.float32]:
        """Most components are noise. A coefficient below the step is lost, and any other is rounded."""
        is_lost = self._energies < 2.0**knot
        errors: NDArray[np.float32] = np.where(is_lost, _LOST_SHARE * self._energies, _KEPT_ERROR * 2.0**knot).mean(
            axis=0
        )
        return errors

    def _capped_energy(self, log_cap: int) -> NDArray[np.float32]:
        """Each block's mean energy, with none of its coefficients above the cap."""
        if log_cap not in self._capped:
            self._capped[log_cap] = np.minimum(self._energies, 2.0**log_cap).mean(axis=0) + 1e-12
        return self._capped[log_cap]


def _scattered_blocks(samples: Samples) -> NDArray[np.float32]:
    """As [block][pixel][band]. They lie on the coder's grid, where a former JPEG has its zeros."""
    if min(samples.shape[:2]) < _SIDE:
        samples = np.pad(samples, [*((0, max(_SIDE - side, 0)) for side in samples.shape[:2]), (0, 0)], "edge")
    down, across, bands = samples.shape[0] // _SIDE, samples.shape[1] // _SIDE, samples.shape[2]
    rows, columns = scattered_points(down, across, _SAMPLED_VALUES // (_SIDE**2 * min(bands, 64)))
    grid = samples[: down * _SIDE, : across * _SIDE].reshape(down, _SIDE, across, _SIDE, bands)
    return grid[rows, :, columns].reshape(-1, _SIDE**2, bands).astype(np.float32)
