"""No profile, mode or promise loses 1% against tests/baselines.json."""

import pytest

from tools.baselines import Point, cases, loss, measure, recorded

CASES = cases()


@pytest.mark.parametrize("name", CASES)
def test_rate_and_distortion_hold(name):
    assert loss(recorded()[name], measure(*CASES[name])) < 0.01


@pytest.mark.parametrize("worse", [Point(10_110, 40), Point(10_000, 39.9), Point(10_110, None)])
def test_a_loss_of_one_percent_counts(worse):
    assert loss(Point(10_000, 40), worse) > 0.01
