"""NumPy arrays to bytes and back."""

from typing import TYPE_CHECKING, Any

from pillow_nncodec.arrays.reading import decode, info

if TYPE_CHECKING:
    from pillow_nncodec.arrays.writing import array_pages, encode, picture_of

__all__ = ["array_pages", "decode", "encode", "info", "picture_of"]


def __getattr__(name: str) -> Any:
    """Decoding has no use for the encoders."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from pillow_nncodec.arrays import writing

    return getattr(writing, name)
