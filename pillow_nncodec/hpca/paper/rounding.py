"""Real values to one byte each."""

from math import ceil
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.hpca.paper.constants import PLANE_BITS

Floats: TypeAlias = NDArray[np.floating[Any]]  # float32, which NumPy's stubs lose track of


def signed_bytes(values: Floats) -> NDArray[np.int8]:
    nearest: Floats = np.rint(values)
    return nearest.clip(-128, 127, out=nearest).astype(np.int8)


def stepped_bytes(values: Floats) -> tuple[int, NDArray[np.int8]]:
    """The finest step, in a plane's units, at which `values` fit; and the values in steps."""
    unit = 1 << PLANE_BITS
    step = max(ceil(unit * max(float(values.max()) / 127.5, float(values.min()) / -128.5)), 1)
    if step < unit:
        step = 1 << (step - 1).bit_length()  # divides the unit, so flat grey stays exact
    return step, signed_bytes(values * np.float32(unit / step))


def peaks(vectors: Floats, axis: int) -> Floats:
    """The largest magnitude along `axis`, kept above zero so that it can divide."""
    largest: Floats = np.maximum(vectors.max(axis, keepdims=True), -vectors.min(axis, keepdims=True))
    return largest.clip(min=1e-12)
