import math

import pytest

from pillow_nncodec.measure.trials import Point, frontier
from tools.benchmark.curves import ratio_at_equal_score, sweep


def curve(scores, factor=1.0):
    """Size doubles every 4 dB."""
    return [Point(round(factor * 1000 * 2 ** (score / 4)), score, factor, 1.0) for score in scores]


@pytest.mark.parametrize("cost", ["size", "encode_time"])
def test_ratio_does_not_depend_on_where_the_points_lie(cost):
    ours, peer = curve([28, 33, 41, 47], 0.8), curve([31, 35, 39])
    assert ratio_at_equal_score(ours, peer, cost, (30, 42)) == pytest.approx(0.8, rel=1e-4)


def test_ratio_is_limited_to_the_span():
    ours = [Point(1000, 30, 1, 1), Point(16000, 50, 1, 1)]
    peer = [Point(1000, 30, 1, 1), Point(256000, 50, 1, 1)]
    assert ratio_at_equal_score(ours, peer, "size", (30, 40)) == pytest.approx(0.5)


@pytest.mark.parametrize("scores", [[20, 25], [35], [math.inf]])
def test_no_common_range_gives_no_ratio(scores):
    ours = [Point(100 + number, score, 1, 1) for number, score in enumerate(scores)]
    assert math.isnan(ratio_at_equal_score(ours, curve([30, 40]), "size", (0, 99)))


def test_frontier_drops_exact_and_beaten_points():
    points = [Point(size, score, 1, 1) for size, score in [(30, 35), (10, 30), (20, 29), (10, 28), (40, math.inf)]]
    assert [point[:2] for point in frontier(points)] == [(10, 30), (30, 35)]


@pytest.mark.parametrize(("span", "expected"), [((30, 42), [30, 40, 50]), ((0, 99), [*range(10, 80, 10)])])
def test_sweep_measures_only_what_covers_the_span(span, expected):
    asked = []
    points = sweep(lambda setting: asked.append(setting) or Point(1, setting, 1, 1), range(10, 80, 10), span)
    assert [point.score for point in points] == sorted(asked) == expected
