"""How the encoder weighs errors across bands."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.linalg.factors import inverse
from pillow_nncodec.linalg.products import matmul
from pillow_nncodec.picture import Colour, Samples

Matrix = NDArray[np.float64]

# Brightness, red against green, and blue against yellow, each as much as the eye minds an error in it.
_OPPONENTS = np.array([[0.30, 0.59, 0.11], [0.5, -0.5, 0], [-0.25, -0.25, 0.5]])
GREY_WEIGHT = 3**0.5  # what a level of grey weighs in plain RGB
_VISIBILITY = GREY_WEIGHT * np.array([1, 0.78, 0.6])


@dataclass(frozen=True)
class Metric:
    """Error is the squared length of a pixel's difference after `apply`. Methods take a pixel in each row."""

    lows: Matrix
    highs: Matrix
    weights: Matrix  # one for each band, or a matrix that mixes them

    @property
    def band_units(self) -> Matrix:
        """How far each band can move for one unit of error."""
        units: Matrix = (
            1 / self.weights if self.weights.ndim == 1 else np.sqrt(np.sum(inverse(self.weights) ** 2, axis=1))
        )
        return units

    @property
    def is_plain(self) -> bool:
        return bool(np.all(self.weights == 1))

    @property
    def span(self) -> float:
        return max(float(self.highs.max() - self.lows.min()), 1)

    def apply(self, rows: Matrix) -> Matrix:
        return rows * self.weights if self.weights.ndim == 1 else matmul(rows, self.weights.T)

    def apply_transposed(self, rows: Matrix) -> Matrix:
        return rows * self.weights if self.weights.ndim == 1 else matmul(rows, self.weights)

    def undo(self, rows: Matrix) -> Matrix:
        return rows / self.weights if self.weights.ndim == 1 else matmul(rows, inverse(self.weights).T)


def choose_metric(samples: Samples, colour: Colour, tune: str) -> Metric:
    """8-bit pictures span 0 to 255; other data spans its own range."""
    bands = samples.shape[2]
    if samples.dtype == np.uint8 and colour != Colour.BANDS:
        lows, highs = np.zeros(bands), np.full(bands, 255.0)
    else:
        lows, highs = (extreme(extreme(samples, axis=0), axis=0).astype(np.float64) for extreme in (np.min, np.max))
    plain = Metric(lows, highs, np.ones(bands))
    if tune == "psnr":
        return plain
    if colour in (Colour.RGB, Colour.RGB_ALPHA) and samples.dtype == np.uint8:
        return Metric(lows, highs, _VISIBILITY[:, None] * _OPPONENTS)
    if colour == Colour.BANDS:
        # Each band is held to its own range, but never to much less than one level.
        return Metric(lows, highs, GREY_WEIGHT * plain.span / np.maximum(highs - lows, min(plain.span, 32)))
    return Metric(lows, highs, plain.weights * GREY_WEIGHT)
