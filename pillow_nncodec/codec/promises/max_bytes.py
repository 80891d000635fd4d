"""`max_bytes`: the best file that fits, which fills 95% of the space unless it is exact."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice

from pillow_nncodec.codec import distortion
from pillow_nncodec.codec.assembly import Page, assemble
from pillow_nncodec.codec.frame_coder import FrameCoder, bound_for
from pillow_nncodec.codec.promises.repair import repair
from pillow_nncodec.codec.promises.search import Trial, trials
from pillow_nncodec.codec.stack import Stack
from pillow_nncodec.picture import Picture, Samples

# Sizes, as shares of the budget.
_AIM = 0.985
_WELL_FILLED = 0.97
_FILLED = 0.95

_TRIES = 12
_FINEST = 1e-4  # mean squared errors
_NEAR_EXACT = 0.5  # of the exact file's size; above this the error-bound layer may be the better


def fit_bytes(pages: Sequence[Page], make_coder: Callable[[Picture, Samples | None], FrameCoder], budget: int) -> bytes:
    """All frames get one setting, so that they look alike."""
    files = _Files(pages, make_coder)
    exact = files.write(lambda coder: coder.exact)
    if len(exact) <= budget:
        return exact
    span = _FINEST, max(_FINEST, *(distortion.peak(page.picture) ** 2 for page in pages))
    saved_bits = 8 * (len(exact) - budget) / sum(page.picture.samples.size for page in pages)
    start = 4**saved_bits / 12 * (len(exact) / budget) ** 0.5

    def search(
        code: Callable[[FrameCoder, float], Stack], start: float, span: tuple[float, float], slope: float
    ) -> list[Trial[bytes]]:
        """The attempts that fit, fullest first."""

        def attempt(setting: float) -> tuple[float, bytes]:
            data = files.write(lambda coder: code(coder, setting))
            return len(data) / budget, data

        fitting = []
        for number, trial in enumerate(islice(trials(attempt, start, span, _AIM, slope), _TRIES)):
            if trial.measure <= 1:
                fitting.append(trial)
                if trial.measure >= (_WELL_FILLED if number < 2 else _FILLED):
                    break
        return sorted(fitting, key=lambda trial: -trial.measure)

    slope = -min(0.7 * sum(page.picture.samples.size for page in pages) / (8 * budget), 0.6)
    lossy = search(FrameCoder.near, start, span, slope)
    found = lossy[:1]
    if not _any_filled(found):
        found += search(lambda coder, setting: coder.alone(bound_for(setting)), start, span, slope)[:1]
    for base in lossy[:3]:
        if not _any_filled(found):
            found += search(partial(_repaired, base.setting), 0.05, (1e-6, 1), 0.1)[:1]
    if found:
        return max(found, key=lambda trial: trial.measure).result
    least = min(exact, _Files(pages, make_coder).write(lambda coder: coder.near(span[1])), key=len)
    if len(least) > budget:
        raise ValueError(f"max_bytes={budget} is too few: the smallest file for this image has {len(least)} bytes")
    return least


def _any_filled(found: Sequence[Trial[bytes]]) -> bool:
    return any(trial.measure >= _FILLED for trial in found)


def _repaired(setting: float, coder: FrameCoder, share: float) -> Stack:
    return repair(coder, coder.near(setting), share)


class _Files:
    """Writes the same pages again and again. A single page keeps its coder, and with it the encoder's analysis."""

    def __init__(self, pages: Sequence[Page], make_coder: Callable[[Picture, Samples | None], FrameCoder]) -> None:
        self._pages, self._make_coder = pages, make_coder
        if len(pages) == 1:
            coder = make_coder(pages[0].picture, None)
            self._make_coder = lambda picture, previous: coder

    def write(self, code: Callable[[FrameCoder], Stack]) -> bytes:
        return assemble(
            self._pages, self._make_coder, lambda coder: coder.exact if coder.is_always_exact else code(coder)
        )
