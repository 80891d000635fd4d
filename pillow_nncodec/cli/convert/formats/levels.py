"""Pictures of fewer than 8 bits are stored with white at 255, as viewers show them, and go back to their own levels."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.foreign.items import Items

_WIDENED = "storage/widened"  # the value that was white


def widen(samples: NDArray[Any], items: Items) -> NDArray[Any]:
    """Takes the item "peak", if it applies."""
    if samples.dtype != np.uint8 or not 0 < (peak := int(items.get("peak", 0))) < 255 or samples.max() > peak:
        return samples
    items[_WIDENED] = items.pop("peak")
    return _scaled(samples, peak, 255)


def narrow(samples: NDArray[Any], items: Items) -> tuple[NDArray[Any], int] | None:
    """The old levels and their white. None if there were none, or if lossy coding has left other levels."""
    text = items.get(_WIDENED) or b""
    if samples.dtype != np.uint8 or not text.isdigit() or not 0 < (peak := int(text[:4])) < 255:
        return None
    levels = _scaled(samples, 255, peak)
    return (levels, peak) if np.array_equal(_scaled(levels, peak, 255), samples) else None


def _scaled(samples: NDArray[Any], old: int, new: int) -> NDArray[np.uint8]:
    return np.asarray(np.round(np.arange(old + 1) * new / old).astype(np.uint8)[samples])
