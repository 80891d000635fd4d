"""`psnr`: reach it, and overshoot by at most 0.25 dB unless the frame is exact."""

import math
from collections.abc import Callable, Iterator
from itertools import islice, starmap
from operator import attrgetter

from pillow_nncodec.codec import distortion
from pillow_nncodec.codec.codings import Codings
from pillow_nncodec.codec.promises.corrections import repair
from pillow_nncodec.codec.promises.search import Trial, trials
from pillow_nncodec.codec.rebuilding import squared_error
from pillow_nncodec.codec.stack import Stack, smallest
from pillow_nncodec.profile import Response
from pillow_nncodec.survey import Content

# Squared errors, as shares of the most that is allowed.
_MOST = 1 - 1e-9
_AIM = 10**-0.011  # the middle of the window
_LEAST = 10**-0.0245
_REPAIRABLE = 10**0.012  # a few corrections make up for this much
_HOPELESS = 0.1  # a coding that cannot lose more than this will never reach the window

_CHEAP_REPAIR = 1.06  # of the size before it; corrections to many bands cost more than another attempt
_TRIES = 12
_STALLED = 0.005  # a change in the error from one attempt to the next
_STEEPEST = 0.4  # size falls no faster than this power of the error rises


def reach_psnr(codings: Codings, psnr: float) -> Stack:
    target = _Target(codings, psnr)
    if codings.is_always_exact or target.allowed < 1:
        return codings.exact
    content, is_fine = codings.correctable.survey.content, target.mean < codings.traits.finest_error * codings.level**2
    if not codings.has_lossy_layer or (codings.level > 1 and is_fine):
        found = target.bounded_alone()
    elif codings.level > 1:  # on fields, the one overtakes the other anywhere from 40 to 75 dB
        found = min(filter(None, [target.over_base(), target.bounded_alone()]), key=attrgetter("size"), default=None)
    elif content == Content.PHOTO and is_fine:
        found = target.bounded_alone() or target.over_base()
    else:
        found = target.over_base() or (None if content == Content.GRAPHIC else target.bounded_alone())
    return codings.or_exact(found) if found else codings.exact


class _Target:
    """The ways to reach one PSNR. Each gives None if it cannot, or if the exact frame is sure to be smaller."""

    def __init__(self, codings: Codings, psnr: float) -> None:
        self._codings = codings
        self.mean = distortion.error_at(codings.picture, psnr)
        self.allowed = self.mean * codings.counted_samples

    def bounded_alone(self) -> Stack | None:
        attempts = self._attempts(self._codings.alone_near, Response())
        return next((stack for share, stack in attempts if _keeps_promise(share)), None)

    def over_base(self) -> Stack | None:
        """A second attempt is as quick as a repair and mostly right, so only later near misses are repaired."""
        codings = self._codings
        short: list[Trial[Stack]] = []  # the attempts with too much error
        mended: Stack | None = None
        share_before = math.inf
        response = codings.traits.responses[codings.correctable.survey.content]
        for number, (share, stack) in enumerate(self._attempts(codings.near, response)):
            if _keeps_promise(share) or stack.exact:
                return smallest([stack, mended or stack])
            if not codings.exact_floor and stack.size * min(share, 1) ** _STEEPEST >= codings.exact.size:
                return mended or codings.exact
            if number and not mended and _MOST < share < _REPAIRABLE:
                mended = self._repaired(share, stack)
                if mended and mended.size <= _CHEAP_REPAIR * stack.size:
                    break
            elif share > _MOST:
                short.append(Trial(share, stack))
            if math.isclose(share, share_before, rel_tol=_STALLED) and (short or mended or share < _HOPELESS):
                break
            share_before = share
        nearest = sorted(short, key=lambda trial: trial.measure)[:2]
        return mended or next(filter(None, starmap(self._repaired, nearest)), None)

    def _attempts(self, code: Callable[[float], Stack], response: Response) -> Iterator[Trial[Stack]]:
        def attempt(setting: float) -> tuple[float, Stack]:
            stack = code(setting)
            return self._share(stack), stack

        start, span = response.lead * self.mean * _AIM, (self.mean / 1000, self.mean * 1000)
        return islice(trials(attempt, start, span, _AIM, response.slope), _TRIES)

    def _repaired(self, share: float, stack: Stack) -> Stack | None:
        stack = repair(self._codings, stack, 1 - _MOST / share)
        return stack if _keeps_promise(self._share(stack)) else None

    def _share(self, stack: Stack) -> float:
        return squared_error(self._codings, stack) / self.allowed


def _keeps_promise(share: float) -> bool:
    return _LEAST <= share <= _MOST
