"""One trial of a codec: encode, decode and score, in this process's CPU time."""

import math
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

Result = TypeVar("Result")

_MOST_REPEATS = 15
_REPEAT_SECONDS = 0.03


class Point(NamedTuple):
    size: int  # bytes
    score: float
    encode_time: float  # seconds
    decode_time: float


def timed(work: Callable[[], Result]) -> tuple[Result, float]:
    """The result of `work` and its time. Short work is repeated, and the best time counts."""
    times: list[float] = []
    while True:
        start = time.process_time()
        result = work()
        times.append(time.process_time() - start)
        spent = sum(times)
        if spent > _REPEAT_SECONDS or (spent and len(times) >= _MOST_REPEATS):
            # A coarse clock, as on Windows, shows no time at all for some runs.
            return result, min(times) or spent / len(times)


def trial(encode: Callable[[], bytes], decode: Callable[[bytes], Result], score: Callable[[Result], float]) -> Point:
    data, encode_time = timed(encode)
    return assess(data, decode, score)._replace(encode_time=encode_time)


def assess(data: bytes, decode: Callable[[bytes], Result], score: Callable[[Result], float]) -> Point:
    """The point of a file that was encoded earlier, and so has no encode time."""
    decoded, decode_time = timed(lambda: decode(data))
    return Point(len(data), score(decoded), math.nan, decode_time)


def frontier(points: Sequence[Point]) -> list[Point]:
    """The inexact points that no smaller file matches in score, in rising order."""
    kept: list[Point] = []
    for point in sorted(points, key=lambda point: (point.size, -point.score)):
        if math.isfinite(point.score) and (not kept or point.score > kept[-1].score):
            kept.append(point)
    return kept
