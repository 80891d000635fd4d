"""Two image formats for Pillow: CPN for graphics, HPCA for photos and multi-band data."""

from importlib import import_module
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
    from pillow_nncodec.arrays.reading import decode, info
    from pillow_nncodec.arrays.writing import encode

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
    """Every process that uses Pillow imports this package, so NumPy and the encoders wait until they are needed."""
    if name not in ("encode", "decode", "info"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = import_module(f"{__name__}.arrays.{'writing' if name == 'encode' else 'reading'}")
    return globals().setdefault(name, getattr(module, name))


register_with_pillow()
