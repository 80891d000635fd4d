"""`psnr`: reach it, and overshoot by at most 0.25 dB unless the frame is exact."""

import math
from collections.abc import Callable, Iterator
from itertools import chain, islice, starmap

from pillow_nncodec.bound.survey import REPETITIVE
from pillow_nncodec.codec import distortion
from pillow_nncodec.codec.frame_coder import FrameCoder
from pillow_nncodec.codec.promises.corrections import repair
from pillow_nncodec.codec.promises.search import Trial, trials
from pillow_nncodec.codec.rebuilding import squared_error
from pillow_nncodec.codec.stack import Stack, smallest

# Squared errors, as shares of the most that is allowed.
_MOST = 1 - 1e-9
_AIM = 10**-0.008
_LEAST = 10**-0.0245
_REPAIRABLE = 10**0.012

_CHEAP_REPAIR = 1.06  # of the size before it; corrections to many bands cost more than another attempt
_TRIES = 12
_SMALL = 1 << 12  # samples; headers count for so much that the exact frame may be the smallest


def reach_psnr(coder: FrameCoder) -> Stack:
    assert coder.options.psnr is not None
    samples = coder.picture.samples.size
    mean = distortion.peak(coder.picture) ** 2 / 10 ** (coder.options.psnr / 10)
    allowed = mean * distortion.counted_samples(coder.picture)
    if coder.is_always_exact or allowed < 1:
        return coder.exact

    def search(code: Callable[[float], Stack]) -> Iterator[Trial[Stack]]:
        def attempt(setting: float) -> tuple[float, Stack]:
            stack = code(setting)
            return squared_error(coder, stack) / allowed, stack

        return islice(trials(attempt, mean * _AIM, (mean / 1000, mean * 1000), _AIM, 1), _TRIES)

    def from_alone() -> list[Stack]:
        return list(islice((stack for share, stack in search(coder.bounded.near) if _keeps_promise(share)), 1))

    if coder.is_graphic or samples <= _SMALL:
        return smallest([coder.exact, *_from_base(coder, search(coder.near), allowed, coder.exact.size)])
    if mean < coder.traits.finest_error and coder.repeats <= REPETITIVE:
        found = from_alone() or _from_base(coder, search(coder.near), allowed)
    else:
        found = _from_base(coder, search(coder.near), allowed) or from_alone()
    return found[0] if found else coder.exact


def _keeps_promise(share: float) -> bool:
    return _LEAST <= share <= _MOST


def _from_base(
    coder: FrameCoder, attempts: Iterator[Trial[Stack]], allowed: float, size_to_beat: float = math.inf
) -> list[Stack]:
    """A stack that keeps the promise, if one is found. A near miss is repaired, which is quicker than a new attempt."""

    def repaired(share: float, stack: Stack) -> list[Stack]:
        mended = repair(coder, stack, 1 - _MOST / share)
        return [mended] if _keeps_promise(squared_error(coder, mended) / allowed) else []

    short = []
    costly: list[Stack] = []
    for share, stack in attempts:
        if _keeps_promise(share):
            return [stack]
        if share > _MOST and stack.size >= size_to_beat:
            return costly
        if _MOST < share < _REPAIRABLE and not costly:
            costly = repaired(share, stack)
            if costly and costly[0].size <= _CHEAP_REPAIR * stack.size:
                return costly
        elif share > _MOST:
            short.append((share, stack))
    nearest = sorted(short, key=lambda trial: trial[0])[:2]
    return costly or list(islice(chain.from_iterable(starmap(repaired, nearest)), 1))
