"""The networks that tell the encoder which splits to try, fitted to what a full search finds."""

from collections.abc import Iterable

import numpy as np

from pillow_nncodec.hpca.main import constants as k
from pillow_nncodec.hpca.main.search_tables import Hints
from pillow_nncodec.hpca.main.tile_encoder import TileEncoder

from .photos import SIDE

BATCH = 256


def fit_advisers(jobs: Iterable[TileEncoder], hints: Hints, random: np.random.Generator, updates: int) -> None:
    room = np.zeros((SIDE * SIDE // 15, k.LESSON_WORDS), np.float32)
    lessons = np.concatenate([room[: job.encode(lessons=room)[1]].copy() for job in jobs])
    for number in range(len(hints.advisers)):
        rows = lessons[lessons[:, 0] == number]
        hints.advisers[number] = fit_network(rows[:, 1 : -k.SPLITS], rows[:, -k.SPLITS :], random, updates)


def fit_network(inputs: np.ndarray, costs: np.ndarray, random: np.random.Generator, updates: int) -> np.ndarray:
    """One hidden layer, by Adam on cross-entropy. A node counts for as much as a wrong choice there would cost."""
    best = costs.min(axis=1, keepdims=True)
    regrets = np.minimum(costs - best, 1e4)
    targets = np.exp(-regrets / (0.3 + 0.004 * best))
    targets /= targets.sum(axis=1, keepdims=True)
    stakes = np.sort(regrets, axis=1)[:, 2].clip(0.5, 0.15 * best[:, 0] + 2).astype(np.float64) ** 0.7
    batches = random.choice(len(inputs), (updates, BATCH), p=stakes / stakes.sum())

    weights = (random.normal(size=k.ADVISER_WORDS) * 0.1).astype(np.float32)
    gradient, mean, square = np.zeros((3, len(weights)), np.float32)
    (first, second, bias), (first_change, second_change, bias_change) = layers(weights), layers(gradient)
    for update, batch in enumerate(batches):
        given = inputs[batch]
        hidden = np.maximum(given @ first, 0)
        odds = hidden @ second + bias
        chances = np.exp(odds - odds.max(axis=1, keepdims=True))
        errors = chances / chances.sum(axis=1, keepdims=True) - targets[batch]
        first_change[:] = given.T @ (errors @ second.T * (hidden > 0))
        second_change[:] = hidden.T @ errors
        bias_change[:] = errors.sum(axis=0)
        mean += 0.1 * (gradient - mean)
        square += max(0.01, 1 / (update + 1)) * (gradient**2 - square)
        weights -= (
            0.006 * (1 - update / updates) * (mean / np.sqrt(square + 1e-6) + 2000 / len(inputs) ** 0.9 * weights)
        )
    return weights


def layers(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    first, second, bias = np.split(weights, [k.ADVICE_INPUTS * k.ADVICE_HIDDEN, -k.SPLITS])
    return first.reshape(k.ADVICE_INPUTS, -1), second.reshape(k.ADVICE_HIDDEN, -1), bias
