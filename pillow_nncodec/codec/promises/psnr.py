"""`psnr`: reach it, and overshoot by at most 0.25 dB unless the frame is exact."""

import math
from collections.abc import Callable, Iterator
from itertools import chain, islice, starmap

from pillow_nncodec.bound.survey import REPETITIVE
from pillow_nncodec.codec import distortion
from pillow_nncodec.codec.frame_coder import FrameCoder
from pillow_nncodec.codec.promises.corrections import repair
from pillow_nncodec.codec.promises.quality import exact_if_smaller
from pillow_nncodec.codec.promises.search import Trial, trials
from pillow_nncodec.codec.rebuilding import squared_error
from pillow_nncodec.codec.stack import Stack, smallest

# Squared errors, as shares of the most that is allowed.
_MOST = 1 - 1e-9
_AIM = 10**-0.011
_LEAST = 10**-0.0245
_REPAIRABLE = 10**0.012
_HOPELESS = 0.1

_CHEAP_REPAIR = 1.06  # of the size before it; corrections to many bands cost more than another attempt
_TRIES = 12
_STALLED = 0.005  # a change in the error from one attempt to the next
_STEEPEST = 0.4  # size falls no faster than this power of the error rises
_GRAPHIC_LEAD = 2.4  # on graphics, a profile made for photographs gives this much less error than it is asked for
# The error goes as these powers of the one asked for, as measured.
_PHOTO_SLOPE, _GRAPHIC_SLOPE, _TABLE_SLOPE = 0.9, 1.2, 1.15
_SMALL = 1 << 12  # samples; headers count for so much that the exact frame may be the smallest


def reach_psnr(coder: FrameCoder) -> Stack:
    assert coder.options.psnr is not None
    samples = coder.picture.samples.size
    mean = distortion.peak(coder.picture) ** 2 / 10 ** (coder.options.psnr / 10)
    allowed = mean * distortion.counted_samples(coder.picture)
    if coder.is_always_exact or allowed < 1:
        return coder.exact

    def search(code: Callable[[float], Stack], lead: float = 1, slope: float = 1) -> Iterator[Trial[Stack]]:
        def attempt(setting: float) -> tuple[float, Stack]:
            stack = code(setting)
            return squared_error(coder, stack) / allowed, stack

        return islice(trials(attempt, lead * mean * _AIM, (mean / 1000, mean * 1000), _AIM, slope), _TRIES)

    def from_alone() -> list[Stack]:
        return list(islice((stack for share, stack in search(coder.bounded.near) if _keeps_promise(share)), 1))

    if samples <= _SMALL:
        return smallest([coder.exact, *_from_base(coder, search(coder.near), allowed, coder.exact.size)])
    if coder.is_graphic and coder.traits.has_exact_mode:
        found = _from_base(coder, search(coder.near, slope=_TABLE_SLOPE), allowed)
        # The profile has weighed its own layer against the exact one, but not with corrections.
        return found[0] if found and not found[0].is_corrected else smallest([coder.exact, *found])
    if coder.is_graphic:
        matched = coder.bounded.matched()
        found = _from_base(coder, search(coder.near, _GRAPHIC_LEAD, _GRAPHIC_SLOPE), allowed, matched.size)
        return exact_if_smaller(coder, matched, found[0]) if found else coder.exact
    attempts = search(coder.near, slope=_PHOTO_SLOPE)
    if mean < coder.traits.finest_error and coder.repeats <= REPETITIVE:
        found = from_alone() or _from_base(coder, attempts, allowed)
    else:
        found = _from_base(coder, attempts, allowed) or from_alone()
    return found[0] if found else coder.exact


def _keeps_promise(share: float) -> bool:
    return _LEAST <= share <= _MOST


def _from_base(
    coder: FrameCoder, attempts: Iterator[Trial[Stack]], allowed: float, size_to_beat: float = math.inf
) -> list[Stack]:
    """A stack that keeps the promise, if one is found.

    A second attempt is as quick as a repair and mostly right, so only later near misses are repaired.
    """

    def repaired(share: float, stack: Stack) -> list[Stack]:
        stack = repair(coder, stack, 1 - _MOST / share)
        return [stack] if _keeps_promise(squared_error(coder, stack) / allowed) else []

    short: list[Trial[Stack]] = []  # the nearest first
    mended: list[Stack] = []
    share_before = math.inf
    for number, (share, stack) in enumerate(attempts):
        if _keeps_promise(share) or stack.exact:
            return [smallest([stack, *mended])]
        if stack.size * min(share, 1) ** _STEEPEST >= size_to_beat:
            return mended
        if _MOST < share < _REPAIRABLE and number and not mended:
            mended = repaired(share, stack)
            if mended and mended[0].size <= _CHEAP_REPAIR * stack.size:
                return mended
        elif share > _MOST:
            short = sorted([*short, Trial(share, stack)], key=lambda trial: trial.measure)
        if math.isclose(share, share_before, rel_tol=_STALLED) and (short or mended or share < _HOPELESS):
            break
        share_before = share
    return mended or list(islice(chain.from_iterable(starmap(repaired, short[:2])), 1))
