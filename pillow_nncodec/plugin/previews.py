"""When a saved file gets a preview for `draft`, and how that is made."""

from typing import Any

from PIL import Image

from pillow_nncodec.codec.encoding import Page, encode_pages
from pillow_nncodec.container.preview import Preview, add_preview
from pillow_nncodec.options import Options, checked
from pillow_nncodec.plugin.conversion import Storable, to_picture

_MODES = ("L", "LA", "RGB", "RGBA", "CMYK")
_LARGE_PIXELS = 6_000_000
_LONG_SIDE = 528  # a 256-pixel thumbnail asks for twice its size, and rounds up
_MAX_FACTOR = 8
_SHARE_OF_BYTES = 0.02
_FRAMING_BYTES = 16


def check_preview(choice: Any, format: str, options: Options) -> bool | None:
    if choice is None:
        return None
    if not checked("preview", choice):
        return False
    if format != "HPCA":
        raise ValueError("preview applies only to HPCA")
    if options.max_bytes is not None:
        raise ValueError("preview and max_bytes contradict each other: give one of them")
    return True


def with_preview(file: bytes, image: Image.Image, choice: bool | None, options: Options) -> bytes:
    """`file` is `image` as HPCA. Left to itself, it gets a preview only where that is useful and nearly free."""
    if choice:
        if image.mode not in _MODES:
            raise ValueError(f"preview needs one of the modes {', '.join(_MODES)}, not {image.mode}")
        return add_preview(file, _make_preview(image, Options(threads=options.threads)))
    promises = (options.psnr, options.max_error, options.max_bytes)
    plain = options.profile == "main" and all(promise is None for promise in promises)
    if choice is False or not plain or image.mode not in _MODES or image.width * image.height < _LARGE_PIXELS:
        return file
    budget = int(len(file) * _SHARE_OF_BYTES) - _FRAMING_BYTES
    try:
        preview = _make_preview(image, Options(max_bytes=budget, threads=options.threads))
    except ValueError:  # nothing fits
        return file
    return add_preview(file, preview)


def _make_preview(image: Image.Image, options: Options) -> Preview:
    factor = max(2, min(max(image.size) // _LONG_SIDE, _MAX_FACTOR))
    picture = to_picture(Storable(image.reduce(factor)), options.threads)
    return Preview(factor, encode_pages([Page(picture)], "HPCA", options))
