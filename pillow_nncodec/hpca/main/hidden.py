"""Replace what transparency hides with something cheap to code."""

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.picture import Samples


def fill_hidden(samples: Samples) -> Samples:
    """Continue the visible colours smoothly under alpha 0, so that no edge rings into the visible side."""
    visible = samples[..., -1] != 0
    if visible.all():
        return samples
    filled = samples.copy()
    weights = visible.astype(np.float32)
    for band in range(samples.shape[2] - 1):
        coarse = _spread(_halve(samples[..., band] * weights), _halve(weights))
        np.copyto(filled[..., band], _double(coarse, visible.shape) + 0.5, "unsafe", ~visible)
    return filled


def _spread(sums: NDArray[np.float32], weights: NDArray[np.float32]) -> NDArray[np.float32]:
    """The mean of the visible samples in each cell, or where there are none, of those nearby."""
    means = np.asarray(sums / np.maximum(weights, 1), np.float32)
    if weights.size > 1 and not weights.all():
        np.copyto(means, _double(_spread(_halve(sums), _halve(weights)), sums.shape), where=weights == 0)
    return means


def _halve(plane: NDArray[np.float32]) -> NDArray[np.float32]:
    for _ in range(2):
        pairs = plane[::2].copy()
        pairs[: len(plane) // 2] += plane[1::2]
        plane = pairs.T
    return plane


def _double(plane: NDArray[np.float32], shape: tuple[int, ...]) -> NDArray[np.float32]:
    for size in shape[::-1]:
        plane = plane.T.repeat(2, axis=0)[:size]
        plane[1:-1] = (plane[:-2] + plane[2:]) / 2
    return plane
