"""Rate-distortion curves: finding their points, and comparing two at equal quality."""

import math
from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.interpolate import PchipInterpolator

from pillow_nncodec.measure.trials import Point, frontier

Floats: TypeAlias = NDArray[np.float64]
Span: TypeAlias = tuple[float, float]


def sweep(measure: Callable[[int], Point], ladder: Sequence[int], span: Span) -> list[Point]:
    """Points in rising order, from the middle of a rising ladder of settings outward until they cover `span`."""
    low = high = len(ladder) // 2
    points = [measure(ladder[low])]
    while points[0].score > span[0] and low > 0:
        low -= 1
        points.insert(0, measure(ladder[low]))
    while points[-1].score < span[1] and high < len(ladder) - 1:
        high += 1
        points.append(measure(ladder[high]))
    return points


def cost_at(points: Sequence[Point], cost: str, scores: ArrayLike) -> Floats:
    """The field `cost` of a curve at these scores, by interpolating its logarithm. NaN outside the curve."""
    curve = frontier(points)
    if len(curve) < 2:
        return np.full(np.shape(scores), math.nan)
    logarithms = np.log([getattr(point, cost) for point in curve])
    return np.exp(PchipInterpolator([point.score for point in curve], logarithms, extrapolate=False)(scores))


def ratio_at_equal_score(ours: Sequence[Point], peer: Sequence[Point], cost: str, span: Span) -> float:
    """Our cost over the peer's, averaged in logarithms over the part of `span` that both cover; NaN if none."""
    low, high = span
    for curve in map(frontier, (ours, peer)):
        if not curve:
            return math.nan
        low, high = max(low, curve[0].score), min(high, curve[-1].score)
    if low >= high:
        return math.nan
    scores = low + (high - low) * (np.arange(100) + 0.5) / 100
    return math.exp(np.log(cost_at(ours, cost, scores) / cost_at(peer, cost, scores)).mean())
