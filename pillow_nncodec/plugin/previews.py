"""When a saved image gets a preview for `draft`."""

from typing import Any

from PIL import Image

from pillow_nncodec.codec import preview_encoding
from pillow_nncodec.options import Options, checked
from pillow_nncodec.picture import Picture
from pillow_nncodec.plugin.saved_modes import BAND_MARKS
from pillow_nncodec.survey import Content

_MODES = ("L", "LA", "RGB", "RGBA", "CMYK")


def check_preview(choice: Any, format: str, options: Options) -> bool | None:
    if choice is None:
        return None
    if not checked("preview", choice):
        return False
    if format != "HPCA":
        raise ValueError("preview=True applies only to HPCA")
    if options.max_bytes is not None:
        raise ValueError("preview and max_bytes contradict each other: give one of them")
    return True


def wants_preview(image: Image.Image, picture: Picture, format: str, choice: bool | None, options: Options) -> bool:
    """Left to itself, only a large picture tries for one. A mask's would invent labels, and CPN is for graphics."""
    if image.mode in BAND_MARKS:  # hues and signed samples cannot be averaged
        return False
    if choice and image.mode not in _MODES:
        raise ValueError(f"preview needs one of the modes {', '.join(_MODES)}, not {image.mode}")
    if choice is not None:
        return choice
    is_large = image.width * image.height >= preview_encoding.LARGE_PIXELS
    if not is_large or options.profile != "main" or image.mode not in _MODES or options.colors is not None:
        return False
    if format == "CPN" and picture.survey.content == Content.GRAPHIC:
        return False
    return options.quality is not None or not picture.survey.is_label_mask
