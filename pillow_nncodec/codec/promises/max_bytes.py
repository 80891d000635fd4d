"""`max_bytes`: the best file that fits, which fills 95% of the space unless it is exact."""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from itertools import islice
from typing import NamedTuple

from pillow_nncodec.codec import distortion
from pillow_nncodec.codec.assembly import MakeCoder, Page, assemble
from pillow_nncodec.codec.frame_coder import FrameCoder
from pillow_nncodec.codec.promises.corrections import repair
from pillow_nncodec.codec.promises.search import trials
from pillow_nncodec.codec.rebuilding import squared_error
from pillow_nncodec.codec.stack import Stack

# Sizes, as shares of the budget.
_AIM = 0.985
_WELL_FILLED = 0.97
_FILLED = 0.95

_TRIES = 10
_COARSE_RUNGS = 4
_FINEST = 1e-4  # a mean squared error


class _File(NamedTuple):
    data: bytes
    error: float
    code: Callable[[FrameCoder], Stack]


def fit_bytes(pages: Sequence[Page], make_coder: MakeCoder, budget: int) -> bytes:
    """All frames get one setting, so that they look alike."""
    fitter = _Fitter(pages, make_coder, budget)
    exact = fitter.write(lambda coder: coder.exact).data
    if len(exact) <= budget:
        return exact
    samples = sum(page.picture.samples.size for page in pages)
    span = _FINEST, max(1, *(distortion.peak(page.picture) ** 2 for page in pages))
    # Each bit saved quadruples the error, and at low rates it does more than that.
    excess = min(8 * (len(exact) - budget) / samples, 32)  # bits per sample; metadata can make it any number
    start = 4**excess / 12 * (len(exact) / budget) ** 0.5
    slope = -min(0.7 * samples / (8 * budget), 0.6)

    bases = fitter.search(FrameCoder.near, start, span, slope)
    if not fitter.filled(bases):
        for rung in range(_COARSE_RUNGS):
            coarse = fitter.write(partial(FrameCoder.coarse, rung=rung))
            if len(coarse.data) > budget:
                break
            bases.append(coarse)
        if not bases:
            smallest = min(len(exact), len(coarse.data))
            raise ValueError(f"max_bytes={budget} is too few: the smallest file for this image has {smallest} bytes")
    found = list(bases)
    if 8 * budget > fitter.densest * samples or not fitter.filled(bases):
        found += fitter.search(lambda coder, error: coder.bounded.near(error), start, span, slope)
    bases.sort(key=lambda file: file.error)
    for base in bases[:2] + bases[2:][-1:]:
        if min(found, key=lambda file: file.error) in fitter.filled(found):
            break
        found += fitter.search(partial(_repaired, lru_cache(1)(base.code)), 0.1, (1e-6, 1), 0.2)
    return min(fitter.filled(found) or found, key=lambda file: file.error).data


def _repaired(base: Callable[[FrameCoder], Stack], coder: FrameCoder, share: float) -> Stack:
    return repair(coder, base(coder), share)


class _Fitter:
    def __init__(self, pages: Sequence[Page], make_coder: MakeCoder, budget: int) -> None:
        self._pages, self._make_coder, self._budget = pages, make_coder, budget
        coder = make_coder(pages[0].picture, None)
        self.densest = coder.traits.densest
        if len(pages) == 1:  # its analysis can serve every attempt
            self._make_coder = lambda picture, previous: coder

    def write(self, code: Callable[[FrameCoder], Stack]) -> _File:
        errors = []

        def code_frame(coder: FrameCoder) -> Stack:
            stack = coder.exact if coder.is_always_exact else code(coder)
            errors.append(squared_error(coder, stack) if stack.size <= self._budget else 0)
            return stack

        return _File(assemble(self._pages, self._make_coder, code_frame), sum(errors), code)

    def search(
        self, code: Callable[[FrameCoder, float], Stack], start: float, span: tuple[float, float], slope: float
    ) -> list[_File]:
        """The attempts that fit."""

        def attempt(setting: float) -> tuple[float, _File]:
            file = self.write(lambda coder: code(coder, setting))
            return len(file.data) / self._budget, file

        fitting = []
        for number, (share, file) in enumerate(islice(trials(attempt, start, span, _AIM, slope), _TRIES)):
            if share <= 1:
                fitting.append(file)
                if share >= (_WELL_FILLED if number < 2 else _FILLED):
                    break
        return fitting

    def filled(self, files: Sequence[_File]) -> list[_File]:
        return [file for file in files if len(file.data) >= _FILLED * self._budget or not file.error]
