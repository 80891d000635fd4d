"""The arrays that the encoder finds, and the sections that hold them."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.container.sections import Kind, Section
from pillow_nncodec.hpca.paper.layout import PARAMETERS

NO_VALUES = np.empty(0, np.int8)


class Plane(NamedTuple):
    """One component. With no scales, IntraPCA is off and `coefficients` are its samples."""

    step: int  # the unit of the means, or of the samples
    means: NDArray[np.int8]  # (blocks,)
    eigenvectors: NDArray[np.int8]  # (blocks, k)
    scales: NDArray[Any]  # (k,)
    coefficients: NDArray[np.int8]  # (k, area)


class Tile(NamedTuple):
    """With as many planes as bands, InterPCA is off."""

    block_size: int
    colour_block_size: int
    colour_means: NDArray[np.int8]  # (colour blocks, 3)
    colour_eigenvectors: NDArray[np.int8]  # (colour blocks, q, 3)
    planes: Sequence[Plane]


def build_tile(tile: Tile) -> list[Section]:
    steps, means, eigenvectors, scales, coefficients = zip(*tile.planes, strict=True)
    parameters = {"components": len(steps), "steps": bytes(steps), "ranks": list(map(len, scales))}
    return [
        Section(Kind.PARAMETERS, PARAMETERS.build(tile._asdict() | parameters)),
        Section(Kind.EIGENVECTORS, _joined([tile.colour_eigenvectors, *eigenvectors])),
        Section(Kind.MEANS, _joined([tile.colour_means, *means])),
        Section(Kind.COEFFICIENTS, _joined([*(part.astype(">u2") for part in scales), *coefficients])),
    ]


def _joined(arrays: Iterable[NDArray[Any]]) -> bytes:
    return b"".join(array.tobytes() for array in arrays)
