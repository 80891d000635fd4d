"""A still HPCA file with a preview, and what that may cost."""

import math
from collections.abc import Callable
from dataclasses import replace
from itertools import islice

import numpy as np

from pillow_nncodec.codec import distortion
from pillow_nncodec.codec.codings import Codings
from pillow_nncodec.codec.pages import Page, single_frame
from pillow_nncodec.codec.promises.quality import at_quality
from pillow_nncodec.codec.promises.search import trials
from pillow_nncodec.codec.rebuilding import rebuilt
from pillow_nncodec.codec.stack import Stack
from pillow_nncodec.container.preview import Preview, build_preview
from pillow_nncodec.options import Options
from pillow_nncodec.parallel import run_beside
from pillow_nncodec.picture import Picture, Samples

LARGE_PIXELS = 6_000_000  # from which a preview is worth trying
_LONG_SIDE = 528  # a 256-pixel thumbnail asks for twice its size, and rounds up
_MAX_FACTOR = 8
_SHARE_OF_BYTES = 0.02
_FRAMING_BYTES = 56  # of the section, and of the file in it
_FIRST_ERROR = 30  # mean squared
_LEAST_PSNR = 34  # below this, textures in a thumbnail are visibly smeared


def with_preview(
    page: Page, code: Callable[[], Stack], reduce: Callable[[int], Picture], options: Options, *, at_any_cost: bool
) -> bytes:
    """`code` gives the page's frame, and `reduce` its picture made smaller by a factor.

    Unless it is wanted at any cost, the preview is left out where it would not be both nearly free and good.
    """
    factor = max(2, min(max(page.picture.width, page.picture.height) // _LONG_SIDE, _MAX_FACTOR))

    def start() -> tuple[Codings, Stack]:
        """All that does not depend on the size of the frame."""
        small = Codings(reduce(factor), "HPCA", Options(effort=options.effort, threads=options.threads))
        return small, at_quality(small) if at_any_cost else small.near(_FIRST_ERROR)

    stack, started = run_beside(code, start, options.threads)
    small, first = started
    nested = first if at_any_cost else _fit(small, first, stack.size * _SHARE_OF_BYTES - _FRAMING_BYTES)
    if nested and (at_any_cost or _looks_right(small, nested)):
        section = build_preview(Preview(factor, single_frame(Page(small.picture), "HPCA", nested)))
        page = replace(page, metadata=[section, *page.metadata])
    return single_frame(page, "HPCA", stack, options.profile)


def _fit(small: Codings, first: Stack, budget: float) -> Stack | None:
    """A rough `max_bytes`. This runs on one thread after the main work, so it settles for very few attempts."""

    def attempt(error: float) -> tuple[float, Stack]:
        nested = first if math.isclose(error, _FIRST_ERROR) else small.near(error)
        return nested.size / budget, nested

    best = None
    if budget > 0:
        for trial in islice(trials(attempt, start=_FIRST_ERROR, span=(4, 200), goal=0.93, slope=-0.65), 4):
            if trial.measure <= 1:
                best = trial.result
                if trial.measure > 0.85:
                    break
    return best


def _looks_right(small: Codings, nested: Stack) -> bool:
    """Judged at half its size, the largest thumbnail that it serves by default."""
    wanted = replace(small.picture, samples=_halved(small.picture.samples))
    error = distortion.total_error(wanted, wanted.samples, _halved(rebuilt(small, nested)))
    return error <= distortion.counted_samples(wanted) * 255**2 / 10 ** (_LEAST_PSNR / 10)


def _halved(samples: Samples) -> Samples:
    height, width = (side & -2 for side in samples.shape[:2])
    total = sum(samples[y:height:2, x:width:2].astype(np.uint16) for y in (0, 1) for x in (0, 1))
    return np.asarray((total + 2) >> 2, np.uint8)
