"""Rate-distortion curves: finding their points, and comparing two at equal quality."""

import math
from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pillow_nncodec.measure.trials import Point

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


def frontier(points: Sequence[Point]) -> list[Point]:
    """The inexact points that no smaller file matches in score, in rising order."""
    kept: list[Point] = []
    for point in sorted(points, key=lambda point: (point.size, -point.score)):
        if math.isfinite(point.score) and (not kept or point.score > kept[-1].score):
            kept.append(point)
    return kept


def cost_at(points: Sequence[Point], cost: str, scores: ArrayLike) -> Floats:
    """The field `cost` of a curve at these scores, by interpolating its logarithm. NaN outside the curve."""
    curve = frontier(points)
    if len(curve) < 2:
        return np.full(np.shape(scores), math.nan)
    logarithms = np.log([getattr(point, cost) for point in curve])
    return np.exp(pchip(np.array([point.score for point in curve]), logarithms, np.asarray(scores, np.float64)))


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


def pchip(x: Floats, y: Floats, at: Floats) -> Floats:
    """Fritsch and Carlson's shape-preserving cubic through two or more points with rising `x`. NaN outside them."""
    widths = np.diff(x)
    slopes = _pchip_slopes(widths, np.diff(y) / widths)
    piece = np.clip(np.searchsorted(x, at) - 1, 0, len(widths) - 1)
    t = (at - x[piece]) / widths[piece]
    blend = y[piece] + (y[piece + 1] - y[piece]) * t * t * (3 - 2 * t)
    bend = widths[piece] * t * (1 - t) * (slopes[piece] * (1 - t) - slopes[piece + 1] * t)
    return np.where((x[0] <= at) & (at <= x[-1]), blend + bend, math.nan)


def _pchip_slopes(widths: Floats, secants: Floats) -> Floats:
    if len(secants) == 1:
        return np.repeat(secants, 2)
    slopes = np.zeros(len(secants) + 1)
    for point in np.flatnonzero(secants[:-1] * secants[1:] > 0) + 1:
        before, after = 2 * widths[point] + widths[point - 1], widths[point] + 2 * widths[point - 1]
        slopes[point] = (before + after) / (before / secants[point - 1] + after / secants[point])
    for end, inner in ((0, 1), (-1, -2)):
        slope = secants[end] + (secants[end] - secants[inner]) * widths[end] / (widths[end] + widths[inner])
        slopes[end] = np.median([0, slope, 3 * secants[end]])
    return slopes
