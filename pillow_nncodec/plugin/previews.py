"""When a saved file gets a preview for `draft`, and how that is made."""

import io
import math
from collections.abc import Callable
from itertools import islice
from typing import Any

from PIL import Image

from pillow_nncodec.codec import distortion
from pillow_nncodec.codec.assembly import Page, assemble
from pillow_nncodec.codec.frame_coder import FrameCoder
from pillow_nncodec.codec.promises.quality import at_quality
from pillow_nncodec.codec.promises.search import trials
from pillow_nncodec.codec.stack import Stack
from pillow_nncodec.container.preview import Preview, add_preview
from pillow_nncodec.options import Options, checked
from pillow_nncodec.parallel import run_beside
from pillow_nncodec.picture import Picture
from pillow_nncodec.plugin.conversion import Storable, to_picture

_MODES = ("L", "LA", "RGB", "RGBA", "CMYK")
_LARGE_PIXELS = 6_000_000
_LONG_SIDE = 528  # a 256-pixel thumbnail asks for twice its size, and rounds up
_MAX_FACTOR = 8
_SHARE_OF_BYTES = 0.02
_FRAMING_BYTES = 16
_FIRST_ERROR = 30  # mean squared
_LEAST_PSNR = 34  # below this, textures in a thumbnail are visibly smeared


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


def with_preview(encode: Callable[[], bytes], image: Image.Image, choice: bool | None, options: Options) -> bytes:
    """`encode` gives `image` as HPCA. Left to itself, that gets a preview only where one is useful and nearly free."""
    if choice and image.mode not in _MODES:
        raise ValueError(f"preview needs one of the modes {', '.join(_MODES)}, not {image.mode}")
    if not (_is_worth_trying(image, options) if choice is None else choice):
        return encode()
    factor = max(2, min(max(image.size) // _LONG_SIDE, _MAX_FACTOR))

    def start() -> tuple[Image.Image, FrameCoder, bytes]:
        """All that does not depend on the size of the file."""
        small = image.reduce(factor)
        coder = FrameCoder(_picture(small), "HPCA", Options(effort=options.effort, threads=options.threads), None)
        return small, coder, _write(coder, at_quality(coder) if choice else coder.near(_FIRST_ERROR))

    file, started = run_beside(encode, start, options.threads)
    small, coder, first = started
    if choice:
        return add_preview(file, Preview(factor, first))
    nested = _fit(coder, first, len(file) * _SHARE_OF_BYTES - _FRAMING_BYTES)
    return add_preview(file, Preview(factor, nested)) if nested and _looks_right(nested, small) else file


def _is_worth_trying(image: Image.Image, options: Options) -> bool:
    promised = any(promise is not None for promise in (options.psnr, options.max_error, options.max_bytes))
    large = image.width * image.height >= _LARGE_PIXELS
    return large and not promised and options.profile == "main" and image.mode in _MODES


def _fit(coder: FrameCoder, first: bytes, budget: float) -> bytes | None:
    """A rough `max_bytes`. This runs on one thread after the main work, so it settles for very few attempts."""

    def attempt(error: float) -> tuple[float, bytes]:
        nested = first if math.isclose(error, _FIRST_ERROR) else _write(coder, coder.near(error))
        return len(nested) / budget, nested

    best = None
    if budget > 0:
        for trial in islice(trials(attempt, start=_FIRST_ERROR, span=(4, 200), goal=0.93, slope=-0.65), 4):
            if trial.measure <= 1:
                best = trial.result
                if trial.measure > 0.85:
                    break
    return best


def _looks_right(nested: bytes, small: Image.Image) -> bool:
    """Judged at half its size, the largest thumbnail that it serves by default."""
    wanted, got = _picture(small.reduce(2)), _picture(Image.open(io.BytesIO(nested)).reduce(2))
    error = distortion.total_error(wanted, wanted.samples, got.samples) / distortion.counted_samples(wanted)
    return error <= 255**2 / 10 ** (_LEAST_PSNR / 10)


def _picture(image: Image.Image) -> Picture:
    return to_picture(Storable(image), threads=1)


def _write(coder: FrameCoder, stack: Stack) -> bytes:
    return assemble([Page(coder.picture)], lambda picture, previous: coder, lambda coder: stack)
