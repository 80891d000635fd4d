"""A still picture's file with a preview, and what that may cost."""

import io
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from itertools import islice

from pillow_nncodec.codec.codings import Codings
from pillow_nncodec.codec.distortion import error_at
from pillow_nncodec.codec.encoding import code_still, encode_pages
from pillow_nncodec.codec.pages import Page, single_frame
from pillow_nncodec.codec.preview_tiles import quick_to_check, tiles_share
from pillow_nncodec.codec.promises.quality import at_quality
from pillow_nncodec.codec.promises.search import trials
from pillow_nncodec.codec.rebuilding import squared_error
from pillow_nncodec.codec.stack import Stack
from pillow_nncodec.container.preview import Preview, build_preview
from pillow_nncodec.container.reader import Reader
from pillow_nncodec.container.sections import Kind, Section
from pillow_nncodec.options import Options
from pillow_nncodec.parallel import run_beside
from pillow_nncodec.picture import Picture

LARGE_PIXELS = 6_000_000  # from which a preview is worth trying
_LONG_SIDE = 512  # of the largest thumbnail that a preview should serve
_USUAL_FACTOR, _MAX_FACTOR = 8, 255  # at most: where the bytes allow it, and in the format
_SHARE_OF_BYTES = 0.0495
_FRAMING_BYTES = 64  # of the section, and of the file in it
_ASKED_QUALITY = 80  # where the preview is wanted at any cost
_FIRST_QUALITY, _BEST_QUALITY = 72, 80  # a better preview would take too long to decode
_LEAST_QUALITY, _WORST_QUALITY, _LEAST_PSNR = 20, 10, 33  # below the first, only a smooth picture still looks right


class _Previews:
    """The ways to store one picture's preview. `reduce` makes the picture smaller by a factor."""

    def __init__(self, picture: Picture, reduce: Callable[[int], Picture], options: Options) -> None:
        self._reduced, self._options = cache(reduce), options
        self._made: dict[tuple[int, float], tuple[Codings, Stack]] = {}
        side = max(picture.width, picture.height)
        factors = min(side // _LONG_SIDE, _USUAL_FACTOR), side // _LONG_SIDE, 2 * side // _LONG_SIDE
        self._factors = sorted({min(max(factor, 2), _MAX_FACTOR) for factor in factors})

    def at(self, quality: float) -> Section:
        return self._section(self._factors[0], quality)

    def within(self, budget: float, start: float = _FIRST_QUALITY) -> Section | None:
        """The largest that looks right at its own size. A thumbnail that it cannot serve comes from the frame."""
        for factor in self._factors if budget > _FRAMING_BYTES else ():
            quality = self._fit(factor, budget - _FRAMING_BYTES, start)
            if quality and self._looks_right(factor, quality):
                return self._section(factor, quality)
        return None

    def _fit(self, factor: int, budget: float, start: float) -> float | None:
        """A rough `max_bytes`. This runs on one thread after the main work, so it settles for very few attempts."""

        def attempt(setting: float) -> tuple[float, float]:
            quality = round(setting, 1)
            return self._code(factor, quality)[1].size / budget, quality

        span, best = (_WORST_QUALITY, _BEST_QUALITY), None
        for share, quality in islice(trials(attempt, start, span, goal=0.95, slope=1.1), 5):
            if share <= 1:
                best = max(quality, best or 0)
                if share > (0.85 if quality < _FIRST_QUALITY else 0.7):
                    break
        return best

    def _looks_right(self, factor: int, quality: float) -> bool:
        if quality >= _LEAST_QUALITY:
            return True
        small, stack = self._code(factor, quality)
        return squared_error(small, stack) <= small.counted_samples * error_at(small.picture, _LEAST_PSNR)

    def _code(self, factor: int, quality: float) -> tuple[Codings, Stack]:
        if (factor, quality) not in self._made:
            small = Codings(self._reduced(factor), "HPCA", replace(self._options, quality=quality))
            self._made[factor, quality] = small, at_quality(small)
        return self._made[factor, quality]

    def _section(self, factor: int, quality: float) -> Section:
        small, stack = self._code(factor, quality)
        return build_preview(Preview(factor, single_frame(Page(small.picture), "HPCA", stack)))


def with_preview(
    page: Page,
    format: str,
    options: Options,
    reduce: Callable[[int], Picture],
    coded: Stack | None,
    *,
    at_any_cost: bool,
) -> bytes:
    """`coded` is the page's frame, if that is at hand.

    Unless it is wanted at any cost, the preview is left out where it would not be both nearly free and good.
    """
    tune = "visual" if at_any_cost else "psnr"  # in so few bytes that looks as good, and keeps colours truer
    previews = _Previews(page.picture, reduce, Options(tune=tune, effort=options.effort, threads=options.threads))
    if at_any_cost:
        _, stack, section = _beside(page, format, options, coded, lambda: previews.at(_ASKED_QUALITY))
        return single_frame(_holding(page, section), format, stack, options.profile)
    if options.max_bytes is not None and coded is None:
        return _within_bytes(page, format, options, previews)
    return _within_share(page, format, options, previews, coded)


def _beside(
    page: Page, format: str, options: Options, coded: Stack | None, preview: Callable[[], Section]
) -> tuple[Picture, Stack, Section]:
    """The picture as it was tiled, its frame, and a preview that was made meanwhile."""
    tiled = page if coded else _quick_to_check(page, format, options)
    return tiled.picture, *run_beside(lambda: coded or code_still(tiled, format, options), preview, options.threads)


def _within_share(page: Page, format: str, options: Options, previews: _Previews, coded: Stack | None = None) -> bytes:
    likely = _BEST_QUALITY if options.max_error == 0 else _FIRST_QUALITY
    tiled, stack, _ = _beside(page, format, options, coded, lambda: previews.at(likely))
    budget = stack.size * ((1 + _SHARE_OF_BYTES) / (1 + tiles_share(tiled, stack)) - 1)
    if options.max_bytes is not None:
        budget = min(budget, options.max_bytes - len(single_frame(page, format, stack)))
    # An exact frame gets the same preview whichever option led to it, so that none gives more bytes.
    section = previews.within(budget, _BEST_QUALITY if stack.exact else _FIRST_QUALITY)
    return single_frame(_holding(page, section), format, stack)


def _within_bytes(page: Page, format: str, options: Options, previews: _Previews) -> bytes:
    """The preview takes its share of the bytes first, but gives way to an exact frame."""
    assert options.max_bytes is not None
    room = options.max_bytes - sum(section.size for section in page.metadata)
    if not (section := previews.within(room * _SHARE_OF_BYTES / (1 + _SHARE_OF_BYTES))):
        return encode_pages([page], format, options)
    file = encode_pages([_holding(_quick_to_check(page, format, options), section)], format, options)
    reader = Reader(io.BytesIO(file))
    if not reader.first.header.exact and all(each.kind != Kind.BOUND for each in reader.head(reader.first)):
        return file  # only the error-bound layer comes near to the exact frame's size
    exact = _within_share(page, format, options.made_exact(), previews)
    if options.max_bytes < len(exact) <= options.max_bytes * (1 + _SHARE_OF_BYTES):
        exact = encode_pages([page], format, options.made_exact())
    return exact if len(exact) <= options.max_bytes else file


def _quick_to_check(page: Page, format: str, options: Options) -> Page:
    is_large = page.picture.width * page.picture.height >= LARGE_PIXELS and options.profile == "main"
    return quick_to_check(page, format, options) if is_large else page


def _holding(page: Page, preview: Section | None) -> Page:
    return replace(page, metadata=[preview, *page.metadata]) if preview else page
