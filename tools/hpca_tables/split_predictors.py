"""The networks that tell the encoder which splits to try, fitted to what a full search finds."""

from collections.abc import Iterable

import numpy as np

from pillow_nncodec.hpca.main import constants as k
from pillow_nncodec.hpca.main.search.constants import SPLIT_HIDDEN, SPLIT_INPUTS, SPLIT_PREDICTOR_WORDS
from pillow_nncodec.hpca.main.search_tables import Hints
from pillow_nncodec.hpca.main.tile_encoder import TileEncoder

from .watching import watched

BATCH = 256


def fit_split_predictors(jobs: Iterable[TileEncoder], hints: Hints, random: np.random.Generator, updates: int) -> None:
    _, split_rows, _ = watched(jobs, splits=True)
    for number in range(len(hints.split_predictors)):
        rows = split_rows[split_rows[:, 0] == number]
        hints.split_predictors[number] = fit_network(rows[:, 1 : -k.SPLITS], rows[:, -k.SPLITS :], random, updates)


def fit_network(inputs: np.ndarray, costs: np.ndarray, random: np.random.Generator, updates: int) -> np.ndarray:
    """One hidden layer, by Adam on cross-entropy. A node counts for as much as a wrong split there would cost."""
    best = costs.min(axis=1, keepdims=True)
    regrets = np.minimum(costs - best, 1e4)
    targets = np.exp(-regrets / (0.3 + 0.004 * best))
    targets /= targets.sum(axis=1, keepdims=True)
    stakes = np.sort(regrets, axis=1)[:, 2].clip(0.5, 0.15 * best[:, 0] + 2).astype(np.float64) ** 0.7
    batches = random.choice(len(inputs), (updates, BATCH), p=stakes / stakes.sum())

    weights = (random.normal(size=SPLIT_PREDICTOR_WORDS) * 0.1).astype(np.float32)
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
    first, second, bias = np.split(weights, [SPLIT_INPUTS * SPLIT_HIDDEN, -k.SPLITS])
    return first.reshape(SPLIT_INPUTS, -1), second.reshape(SPLIT_HIDDEN, -1), bias
