"""Perceptual quantisation, for `tune="visual"`: weights by frequency, adaptive steps by place, and pre-emphasis.

The constants were fitted to faint detail, SSIMULACRA2 and Butteraugli together, on the training photos. Amounts are
in 8-bit levels. A cell's *detail* is the mean square of its Laplacian.
"""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.hpca.main import constants as k

Cells = NDArray[np.float32]

_OCTAVES = (np.arange(k.SUBBANDS) - 6) / 2
_BRIGHTNESS_WEIGHTS = np.rint(k.EVEN_WEIGHT * 2 ** (0.18 * _OCTAVES + 0.03 * _OCTAVES**2))
_COLOUR_WEIGHTS = np.rint(k.EVEN_WEIGHT * 2 ** (0.26 * _OCTAVES + 0.04 * _OCTAVES**2))
_MIN_STEP = 32  # two units of a plane; below that its rounding would show
_FLAT_VARIANCE = 3.0
_USUAL_VARIANCE = 30.0
_MASKING = 0.18  # the step grows as this power of the variance
# Skin, cloth and clouds look waxy once their texture is gone. The step dips around their detail, in octaves.
_FAINT_DETAIL, _FAINT_WIDTH, _FAINT_DIP = 5.7, 2.0, 0.08
# Lambda dips too. Otherwise a block keeps much of its texture or none, and skin is patchy.
_FAINT_DISCOUNT = 0.4
_EMPHASIS = 0.45 / 8  # a gain of 1.45 at the highest frequency, where the Laplacian's is 8
_NOISE_DETAIL = 20  # of white noise whose variance is 1
_BOLD_DETAIL = 800  # beyond this it is an edge, which would get a halo


def step_table(components: int, step: float, visual: bool) -> NDArray[np.int32]:
    """`step` is in a plane's units."""
    steps = np.full((components, k.STEP_FIELDS), k.EVEN_WEIGHT, np.int32)
    steps[:, 0] = min(max(round(16 * step), _MIN_STEP), k.MAX_STEP)
    if visual:
        steps[0, 1:], steps[1:, 1:] = _BRIGHTNESS_WEIGHTS, _COLOUR_WEIGHTS
    # Only a picture that is to be nearly blank needs more than the largest step.
    steps[:, 1:] = np.minimum(steps[:, 1:] * max(16 * step / k.MAX_STEP, 1), k.MAX_WEIGHT)
    return steps


def visual_effort(effort: Mapping[str, float]) -> dict[str, float]:
    """The same lambdas at every effort, so that a `quality` keeps its look. Bits buy less in colour."""
    return dict(effort, rd_lambda=0.357, secondary_lambda=0.38)


def masking(variances: Cells, details: Cells) -> tuple[NDArray[np.int8], Cells]:
    """Each quantisation group's step offset, and its share of lambda.

    Texture hides errors. Taking the mean of logarithms keeps an edge beside a flat area from passing for texture.
    """
    octaves = _MASKING * _group_means(np.log2((variances + _FLAT_VARIANCE) / _USUAL_VARIANCE))
    faintness = np.exp(-(((np.log2(_group_means(details) + 1) - _FAINT_DETAIL) / _FAINT_WIDTH) ** 2))
    offsets = np.rint(4 * (octaves - _FAINT_DIP * faintness)).clip(-k.OFFSET_LIMIT, k.OFFSET_LIMIT)
    return offsets.astype(np.int8), np.asarray(1 - _FAINT_DISCOUNT * faintness, np.float32)


def emphasis(details: Cells, offsets: NDArray[np.int8], step: float) -> Cells:
    """The share of its Laplacian to take off each cell before it is coded.

    Quantising drops the small coefficients of a texture that is weaker than the step, and much of its contrast with
    them. This gives some of that back, and fades where the texture is strong enough to survive.
    """
    nearby = details
    for _ in range(2):
        padded = np.concatenate([nearby[:1], nearby, nearby[-1:]])
        nearby = np.asarray((padded[:-2] + padded[1:-1] + padded[2:]).T / 3, np.float32)
    fading = 1 / (_NOISE_DETAIL * step**2 * np.exp2(offsets / np.float32(2))) + 1 / _BOLD_DETAIL
    return np.ascontiguousarray(_EMPHASIS / (1 + nearby * fading.repeat(4, axis=1).repeat(4, axis=0)), np.float32)


def _group_means(cells: Cells) -> Cells:
    rows = cells[0::4] + cells[1::4] + cells[2::4] + cells[3::4]
    return np.asarray((rows[:, 0::4] + rows[:, 1::4] + rows[:, 2::4] + rows[:, 3::4]) / 16, np.float32)
