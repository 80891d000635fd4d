"""When a saved image gets a preview for `draft`."""

from typing import Any

from PIL import Image

from pillow_nncodec.codec import preview_encoding
from pillow_nncodec.options import Options, checked

_MODES = ("L", "LA", "RGB", "RGBA", "CMYK")


def check_preview(choice: Any, format: str, options: Options) -> bool | None:
    if choice is None:
        return None if format == "HPCA" else False
    if not checked("preview", choice):
        return False
    if format != "HPCA":
        raise ValueError("preview applies only to HPCA")
    if options.max_bytes is not None:
        raise ValueError("preview and max_bytes contradict each other: give one of them")
    return True


def wants_preview(image: Image.Image, choice: bool | None, options: Options) -> bool:
    """Left to itself, only a large picture that is saved by `quality` tries for one."""
    if choice and image.mode not in _MODES:
        raise ValueError(f"preview needs one of the modes {', '.join(_MODES)}, not {image.mode}")
    if choice is not None:
        return choice
    promised = any(promise is not None for promise in (options.psnr, options.max_error, options.max_bytes))
    is_large = image.width * image.height >= preview_encoding.LARGE_PIXELS
    return is_large and not promised and options.profile == "main" and image.mode in _MODES
