"""Perceptual quantisation, for `tune="visual"`: weights by frequency, and adaptive steps by place.

The constants were fitted to SSIMULACRA2 on the training photos.
"""

from itertools import compress

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.hpca.main import constants as k

_OCTAVES = (np.arange(k.SUBBANDS) - 6) / 2
_BRIGHTNESS_WEIGHTS = np.rint(k.EVEN_WEIGHT * 2 ** (0.22 * _OCTAVES + 0.04 * _OCTAVES**2))
_COLOUR_WEIGHTS = np.rint(k.EVEN_WEIGHT * 2 ** (0.30 * _OCTAVES + 0.04 * _OCTAVES**2))
_MIN_STEP = 32  # two units of a plane; below that its rounding would show
_FLAT_VARIANCE = 3.0  # in 8-bit levels, squared
_USUAL_VARIANCE = 30.0
_TILE_EDGE_OFFSET = -2
_MASKING = 0.18  # the step grows as this power of the variance


def step_table(components: int, step: float, visual: bool) -> NDArray[np.int32]:
    """`step` is in a plane's units."""
    steps = np.full((components, k.STEP_FIELDS), k.EVEN_WEIGHT, np.int32)
    steps[:, 0] = min(max(round(16 * step), _MIN_STEP), k.MAX_STEP)
    if visual:
        steps[0, 1:], steps[1:, 1:] = _BRIGHTNESS_WEIGHTS, _COLOUR_WEIGHTS
    # Only a picture that is to be nearly blank needs more than the largest step.
    steps[:, 1:] = np.minimum(steps[:, 1:] * max(16 * step / k.MAX_STEP, 1), k.MAX_WEIGHT)
    return steps


def masking_offsets(variances: NDArray[np.float32], tile_edges: tuple[bool, ...]) -> NDArray[np.int8]:
    """Each quantisation group's step offset, from its cells' variances in 8-bit levels.

    Texture hides errors. Taking the mean of logarithms keeps an edge beside a flat area from passing for texture.
    `tile_edges` says if another tile lies to the left, above, to the right and below: deblocking stops there.
    """
    logs = np.log2((variances + np.float32(_FLAT_VARIANCE)) / np.float32(_USUAL_VARIANCE))
    rows = logs[0::4] + logs[1::4] + logs[2::4] + logs[3::4]
    means = (rows[:, 0::4] + rows[:, 1::4] + rows[:, 2::4] + rows[:, 3::4]) / 16
    offsets = np.rint(4 * _MASKING * means)
    for edge in compress((offsets[:, 0], offsets[0], offsets[:, -1], offsets[-1]), tile_edges):
        edge += _TILE_EDGE_OFFSET
    return np.asarray(offsets.clip(-k.OFFSET_LIMIT, k.OFFSET_LIMIT), np.int8)
