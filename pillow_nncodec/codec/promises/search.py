"""Find the setting at which an encoder gives a wanted size or error."""

import math
from collections.abc import Callable, Iterator
from typing import Generic, NamedTuple, TypeVar

Result = TypeVar("Result")

_LONGEST_STRIDE = 5.0  # this and the next are natural logarithms of the setting
_SHORTEST_STRIDE = 1e-4


class Trial(NamedTuple, Generic[Result]):
    measure: float
    result: Result


def trials(
    attempt: Callable[[float], tuple[float, Result]],
    start: float,
    span: tuple[float, float],
    goal: float,
    slope: float,
) -> Iterator[Trial[Result]]:
    """Attempts that close in on `goal`, until the span or a jump in the measure stops them.

    The measure should go roughly as `setting ** slope`. It need not be smooth or strictly monotonic.
    """
    low, high = map(math.log, span)
    position = min(max(math.log(start), low), high)
    sides: dict[bool, tuple[float, float]] = {}  # the latest (position, miss) below the goal, and above it
    was_above = None
    while True:
        measure, result = attempt(math.exp(position))
        yield Trial(measure, result)
        miss = math.log(max(measure / goal, 1e-3))
        before = sides.get(miss > 0)
        sides[miss > 0] = position, miss
        if was_above == (miss > 0):  # encoders reuse their analysis, so the other side may no longer be where it was
            sides.pop(miss <= 0, None)
        was_above = miss > 0
        if len(sides) == 2:
            other, other_miss = sides[miss <= 0]
            stride = (other - position) * min(max(miss / (miss - other_miss), 0.1), 0.9)
        else:
            if before:
                slope *= min(max((miss - before[1]) / (position - before[0]) / slope, 0.25), 4)
            stride = min(max(-miss / slope, -_LONGEST_STRIDE, low - position), _LONGEST_STRIDE, high - position)
        if abs(stride) < _SHORTEST_STRIDE:
            return
        position += stride
