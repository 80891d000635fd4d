"""`psnr`: reach it, and overshoot by at most 0.25 dB unless the frame is exact."""

from collections.abc import Callable, Iterator
from itertools import islice

from pillow_nncodec.codec import distortion
from pillow_nncodec.codec.frame_coder import FrameCoder, bound_for
from pillow_nncodec.codec.promises.repair import repair
from pillow_nncodec.codec.promises.search import Trial, trials
from pillow_nncodec.codec.stack import Stack, smallest

# Squared errors, as shares of the most that is allowed.
_MOST = 1 - 1e-9
_AIM = 10**-0.008
_LEAST = 10**-0.0245
_REPAIRABLE = 10**0.015

_TRIES = 8
_SMALL = 1 << 14  # samples; everything is tried, since it takes no time
_FINE = 1.0  # a mean squared error below which the error-bound layer may be the smaller


def reach_psnr(coder: FrameCoder) -> Stack:
    assert coder.options.psnr is not None
    mean = distortion.peak(coder.picture) ** 2 / 10 ** (coder.options.psnr / 10)
    allowed = mean * distortion.counted_samples(coder.picture)
    if coder.is_always_exact or allowed < 1:
        return coder.exact

    def search(code: Callable[[float], Stack]) -> Iterator[Trial[Stack]]:
        def attempt(setting: float) -> tuple[float, Stack]:
            stack = code(setting)
            return coder.error(stack) / allowed, stack

        return islice(trials(attempt, mean * _AIM, (mean / 1000, mean * 1000), _AIM, 1), _TRIES)

    found = _from_base(coder, search(coder.near), allowed)
    is_small = coder.picture.samples.size <= _SMALL
    if not found or mean < _FINE:
        alone = search(lambda setting: coder.alone(bound_for(setting)))
        found += islice((trial.result for trial in alone if _keeps_promise(trial.measure)), 1)
    if not found or mean < _FINE or is_small or coder.is_repetitive:
        found.insert(0, coder.exact)
    return smallest(found)


def _keeps_promise(share: float) -> bool:
    return not share or _LEAST <= share <= _MOST


def _from_base(coder: FrameCoder, attempts: Iterator[Trial[Stack]], allowed: float) -> list[Stack]:
    """A stack that keeps the promise, if there is one. A near miss is repaired, which is quicker than a new attempt."""
    short = []
    for number, trial in enumerate(attempts):
        if trial.measure and _keeps_promise(trial.measure):
            return [trial.result]
        if trial.measure > _MOST:
            short.append(trial)
        if number and _MOST < trial.measure < _REPAIRABLE:
            break
    for trial in sorted(short, key=lambda trial: trial.measure)[:2]:
        repaired = repair(coder, trial.result, 1 - _MOST / trial.measure)
        if _keeps_promise(coder.error(repaired) / allowed):
            return [repaired]
    return []
