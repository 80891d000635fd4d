"""Steps by component, frequency and place, for `tune="visual"`."""

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.hpca.main import constants as k
from pillow_nncodec.hpca.main.model import EVEN_WEIGHT, MAX_STEP


def step_table(components: int, step: float, visual: bool) -> NDArray[np.int32]:
    """`step` is in a plane's units."""
    steps = np.full((components, 1 + k.BANDS), EVEN_WEIGHT, np.int32)
    steps[:, 0] = min(max(round(16 * step), 32), MAX_STEP)
    return steps
