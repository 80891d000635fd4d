"""`max_bytes`: the best file that fits, which fills 95% of the space unless it is exact."""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from itertools import islice
from typing import NamedTuple

from pillow_nncodec.codec import distortion
from pillow_nncodec.codec.assembly import MakeCoder, Page, assemble
from pillow_nncodec.codec.frame_coder import FrameCoder
from pillow_nncodec.codec.promises.repair import repair
from pillow_nncodec.codec.promises.search import trials
from pillow_nncodec.codec.stack import Stack

# Sizes, as shares of the budget.
_AIM = 0.985
_WELL_FILLED = 0.97
_FILLED = 0.95

_TRIES = 10
_FINEST = 1e-4  # a mean squared error


class _File(NamedTuple):
    data: bytes
    error: float
    setting: float


def fit_bytes(pages: Sequence[Page], make_coder: MakeCoder, budget: int) -> bytes:
    """All frames get one setting, so that they look alike."""
    fitter = _Fitter(pages, make_coder, budget)
    exact = fitter.write(lambda coder, _: coder.exact, 0).data
    if len(exact) <= budget:
        return exact
    samples = sum(page.picture.samples.size for page in pages)
    span = _FINEST, max(1, *(distortion.peak(page.picture) ** 2 for page in pages))
    # Each bit saved quadruples the error, and at low rates it does more than that.
    start = 4 ** (8 * (len(exact) - budget) / samples) / 12 * (len(exact) / budget) ** 0.5
    slope = -min(0.7 * samples / (8 * budget), 0.6)

    lossy = fitter.search(FrameCoder.near, start, span, slope)
    found = list(lossy)
    if 8 * budget > fitter.densest * samples or not fitter.filled(lossy):
        found += fitter.search(FrameCoder.alone_near, start, span, slope)
    least = fitter.write(FrameCoder.near, span[1]) if not fitter.filled(lossy) else None
    if least and len(least.data) <= budget:
        lossy.append(least)
        found.append(least)
    if not found:
        assert least
        smallest = min(len(exact), len(least.data))
        raise ValueError(f"max_bytes={budget} is too few: the smallest file for this image has {smallest} bytes")
    for base in lossy[:2] + lossy[2:][-1:]:
        if min(found, key=lambda file: file.error) in fitter.filled(found):
            break
        found += fitter.search(partial(_repaired, lru_cache(1)(partial(_near, base.setting))), 0.1, (1e-6, 1), 0.2)
    return min(fitter.filled(found) or found, key=lambda file: file.error).data


def _near(setting: float, coder: FrameCoder) -> Stack:
    return coder.near(setting)


def _repaired(base: Callable[[FrameCoder], Stack], coder: FrameCoder, share: float) -> Stack:
    return repair(coder, base(coder), share)


class _Fitter:
    def __init__(self, pages: Sequence[Page], make_coder: MakeCoder, budget: int) -> None:
        self._pages, self._make_coder, self._budget = pages, make_coder, budget
        coder = make_coder(pages[0].picture, None)
        self.densest = coder.reach.densest
        if len(pages) == 1:  # its analysis can serve every attempt
            self._make_coder = lambda picture, previous: coder

    def write(self, code: Callable[[FrameCoder, float], Stack], setting: float) -> _File:
        errors = []

        def code_frame(coder: FrameCoder) -> Stack:
            stack = coder.exact if coder.is_always_exact else code(coder, setting)
            errors.append(coder.error(stack) if stack.size <= self._budget else 0)
            return stack

        return _File(assemble(self._pages, self._make_coder, code_frame), sum(errors), setting)

    def search(
        self, code: Callable[[FrameCoder, float], Stack], start: float, span: tuple[float, float], slope: float
    ) -> list[_File]:
        """The attempts that fit, best first."""

        def attempt(setting: float) -> tuple[float, _File]:
            file = self.write(code, setting)
            return len(file.data) / self._budget, file

        fitting = []
        for number, (share, file) in enumerate(islice(trials(attempt, start, span, _AIM, slope), _TRIES)):
            if share <= 1:
                fitting.append(file)
                if share >= (_WELL_FILLED if number < 2 else _FILLED):
                    break
        return sorted(fitting, key=lambda file: file.error)

    def filled(self, files: Sequence[_File]) -> list[_File]:
        return [file for file in files if len(file.data) >= _FILLED * self._budget or not file.error]
