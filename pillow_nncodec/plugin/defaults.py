"""Which images are stored exactly when no option says how much may be lost."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
from PIL import Image

from pillow_nncodec.options import nodata_in
from pillow_nncodec.plugin.storage import MODES, WIDE_MODES

_EXACT_MODES = frozenset(("1", "P", "PA", *WIDE_MODES))


def is_precious(image: Image.Image, format: str, keywords: Mapping[str, Any]) -> bool:
    """Only an ordinary 8-bit picture in HPCA may lose anything unasked. The survey then exempts label masks."""
    if format == "CPN" or image.mode in _EXACT_MODES:
        return True
    return has_exact_source(image) and keywords.get("lossless") is None


def has_exact_source(image: Image.Image) -> bool:
    if image.format == "GIF":  # palette images, although Pillow reads the later frames as RGB
        return True
    # Our own images remember it even if `info` has been cleared, which is a common way to strip metadata,
    # and if the file was cut short.
    return bool(image.info.get("lossless") or getattr(image, "was_exact", False))


def own_nodata(image: Image.Image, keywords: Mapping[str, Any]) -> Any:
    """That of the file which the image came from, unless a conversion has left it no value of the samples."""
    nodata = image.info.get("nodata")
    if not isinstance(nodata, int | float) or image.mode not in MODES or keywords.get("profile") == "paper":
        return None
    with suppress(ValueError):
        return nodata_in(np.dtype(MODES[image.mode].dtype), nodata)
    return None
