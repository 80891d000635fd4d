import numpy as np
import pytest

from pillow_nncodec.cpn.network import grossberg_means, learn, winners


@pytest.mark.parametrize(("neurons", "axes", "count"), [(1, 1, 1), (7, 3, 65), (512, 4, 20000)])
def test_the_nearest_neuron_wins(neurons, axes, count):
    rng = np.random.default_rng(neurons)
    weights, inputs = rng.integers(0, 30, (neurons, axes)), rng.integers(0, 30, (count, axes))
    distances = (weights**2).sum(axis=1) - 2 * inputs @ weights.T
    assert (winners(weights, inputs) == distances.argmin(axis=1)).all()


def test_only_the_winner_learns():
    learned = learn(np.array([[0, 0], [10, 10]]), np.array([[2, 4], [3, 2]]), [0.5, 0.25])
    assert learned.tolist() == [[1.5, 2], [10, 10]]


def test_unit_vectors_stay_unit():
    learned = learn(np.eye(3), np.array([[0.8, 0.6, 0]]), 0.5, unit=True)
    assert learned[0] == pytest.approx(np.array([3, 1, 0]) / 10**0.5)


def test_grossberg_layer_holds_weighted_means():
    means, wins = grossberg_means(np.array([0, 2, 2]), np.array([[9], [1], [5]], np.uint8), 3, np.array([100, 3, 1]))
    assert (means.tolist(), wins.tolist()) == ([[9], [0], [2]], [100, 0, 4])
