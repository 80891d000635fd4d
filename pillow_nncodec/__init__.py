"""Two image formats for Pillow: CPN for graphics, HPCA for photos and multi-band data."""

from typing import TYPE_CHECKING, Any

from pillow_nncodec.autoload import register_with_pillow
from pillow_nncodec.errors import (
    ChecksumError,
    FormatError,
    LimitError,
    MalformedError,
    TruncatedError,
    UnsupportedError,
)
from pillow_nncodec.plugin import register

if TYPE_CHECKING:
    from pillow_nncodec.arrays import decode, encode, info

__all__ = [
    "register",
    "encode",
    "decode",
    "info",
    "FormatError",
    "TruncatedError",
    "ChecksumError",
    "MalformedError",
    "UnsupportedError",
    "LimitError",
]


def __getattr__(name: str) -> Any:
    """Every process that uses Pillow imports this package, so NumPy waits until it is needed."""
    if name not in ("encode", "decode", "info"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from pillow_nncodec import arrays

    return getattr(arrays, name)


register_with_pillow()
