"""Write the `H` section, which `parameters` reads."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.container.sections import Kind, Section
from pillow_nncodec.entropy.packing import pack_integers
from pillow_nncodec.hpca.main.constants import EVEN_WEIGHT, SUBBANDS

_STEP_ORIGIN = np.array([0] + [EVEN_WEIGHT] * SUBBANDS)


@dataclass(frozen=True)
class Axes:
    """The colour transform, as `parameters.Parameters` describes it."""

    eigenvectors: NDArray[np.int32]  # [band][component]
    drops: NDArray[np.int32]  # per component: low bits of its eigenvector that are zero, and not stored
    shifts: NDArray[np.int32]
    means: NDArray[np.int32]
    lowest: int
    highest: int


def build_parameters(axes: Axes, steps: NDArray[np.int32]) -> Section:
    """`steps` has a row for each component: its step, then a weight for each subband."""
    range_and_means = np.concatenate([[axes.lowest, axes.highest], axes.means])
    parts = [np.array([len(steps)]), *map(_differences, (axes.shifts, axes.drops, range_and_means))]
    parts += [_differences(steps - _STEP_ORIGIN).ravel(), _differences(axes.eigenvectors >> axes.drops).T.ravel()]
    return Section(Kind.PARAMETERS, pack_integers(np.concatenate(parts)))


def _differences(series: NDArray[np.integer]) -> NDArray[np.integer]:
    """Along the first axis, with the first value as it is."""
    changes = series.copy()
    changes[1:] -= series[:-1]
    return changes
