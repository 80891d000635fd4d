"""What the encoder derives from the trained tables, once per process."""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.blas import single_threaded_blas
from pillow_nncodec.hpca.main import constants as k
from pillow_nncodec.hpca.main.shapes import SHAPES, Shape
from pillow_nncodec.hpca.main.tables import ShapeTables, Tables, trained_tables

HINT_SIZES = (16 * k.ADVISER_WORDS, *(shape.tables * shape.eigen_size for shape in SHAPES))


def exact_cosines() -> NDArray[np.float64]:
    """The orthonormal DCT-II of each side, as [log side - 2][frequency][sample], padded with zeros."""
    cosines = np.zeros((5, k.FREQUENCIES, k.ROOT))
    for log_side in range(2, 7):
        side = 1 << log_side
        frequencies = np.arange(min(side, k.FREQUENCIES))[:, None]
        waves = np.cos(np.pi * frequencies * (np.arange(side) + 0.5) / side)
        cosines[log_side - 2, : len(waves), :side] = waves * np.sqrt(np.where(frequencies, 2, 1) / side)
    return cosines


def mirror_order(shape: Shape, scan: NDArray[np.uint16]) -> NDArray[np.intp]:
    """For a square, where each low coefficient lies once the block is transposed."""
    low = scan[: shape.eigen_size]
    found: NDArray[np.intp] = np.argmax(((low & 63) << 6 | low >> 6)[:, None] == low, axis=1)
    return found


def swapped_features(shape: Shape) -> NDArray[np.intp]:
    """For a square, where each feature lies once the block is transposed."""
    return np.append(np.roll(np.arange(shape.features - 1), shape.features // 2), shape.features - 1)


class Hints:
    """Views of `hints.bin`: what training learned that only the encoder needs, and so is not part of the format."""

    def __init__(self, data: NDArray[np.uint8]) -> None:
        self.data = data
        advisers, *variances = np.split(data, np.cumsum(HINT_SIZES[:-1]))
        self.advisers = advisers.view("<f2").reshape(8, k.ADVISER_WORDS)
        # Per shape, [table][eigenvector], in eighths of an octave.
        self.variances = [part.reshape(shape.tables, -1) for shape, part in zip(SHAPES, variances, strict=True)]


class SearchTables:
    """The arrays that `search.state.Search` points at."""

    def __init__(self, tables: Tables, hints: Hints) -> None:
        self.cosines = exact_cosines().astype(np.float32)
        self.transposed_cosines = self.cosines.transpose(0, 2, 1).copy()
        self.inverses = np.zeros((sum(shape.tables for shape in SHAPES), k.EIGEN_SIZE**2), np.int16)
        self.rankers = np.zeros(
            (len(SHAPES), k.RANKED * (k.RANKED + k.RANKING_FEATURES) * k.MAX_CLASSES // 2), np.uint32
        )
        self.ranking_features = np.array([_ranking_features(shape) for shape in SHAPES], np.int32)
        self.mirrors = np.zeros((5, k.EIGEN_SIZE), np.int32)
        first = 0
        with single_threaded_blas():
            for index, (shape, own) in enumerate(zip(SHAPES, tables.shapes, strict=True)):
                # Rounding leaves a basis not quite orthogonal, so its transpose would not do.
                inverses = np.linalg.inv(own.bases / np.float32(128)).reshape(shape.tables, -1)
                self.inverses[first : first + shape.tables, : inverses.shape[1]] = np.rint(inverses * 16384)
                first += shape.tables
                ranker = _ranker(shape, own, hints.variances[index], self.ranking_features[index])
                self.rankers[index, : ranker.size] = ranker.ravel()
                if shape.square:
                    self.mirrors[shape.log_width - 2, : shape.eigen_size] = mirror_order(shape, own.scan)
        self.advisers = hints.advisers.astype(np.float32)
        self.costs = _starting_costs(tables.priors)


@cache
def trained_search_tables() -> SearchTables:
    hints = Hints(np.frombuffer(Path(__file__).with_name("hints.bin").read_bytes(), np.uint8))
    return SearchTables(trained_tables(), hints)


def _ranking_features(shape: Shape) -> NDArray[np.intp]:
    """The lowest frequencies of each line, with most from the lines that adjoin the block."""
    priority = [np.arange(count) * (1 if line % 3 == 0 else 2.1) for line, count in enumerate(shape.feature_groups)]
    return np.argsort(np.concatenate(priority), kind="stable")[: k.RANKING_FEATURES]


def _ranker(
    shape: Shape, own: ShapeTables, variances: NDArray[np.uint8], features: NDArray[np.int32]
) -> NDArray[np.uint32]:
    """Each class cut down to the first coefficients, as [group of 8 outputs][input][pair of outputs][class]."""
    predictors = own.predictors / 2.0**shape.prediction_shift
    spread = own.bases * 2.0 ** (variances[:, :, None] / 16)
    if shape.square:
        order = mirror_order(shape, own.scan)
        predictors = np.stack([predictors, predictors[:, swapped_features(shape)][:, :, order]], axis=1)
        spread = np.stack([spread, spread[:, :, order]], axis=1)
    predictors = predictors.reshape(shape.classes, -1, shape.eigen_size)[:, features, : k.RANKED]
    spread = spread.reshape(shape.classes, -1, shape.eigen_size)[:, :, : k.RANKED]
    _, axes = np.linalg.eigh(spread.transpose(0, 2, 1) @ spread)
    lanes = np.zeros((32 if shape.classes > 16 else 16, k.RANKED + k.RANKING_FEATURES, k.RANKED))
    lanes[: shape.classes] = np.concatenate([axes, -predictors @ axes], axis=1)
    # The tables do not fit the processor's cache as whole floats, so two top halves share a word.
    halves = (lanes.astype(np.float32).view(np.uint32) + 0x8000 >> 16).reshape(len(lanes), -1, k.RANKED // 8, 2, 4)
    return np.asarray(halves[..., 0, :] << 16 | halves[..., 1, :], np.uint32).transpose(2, 1, 3, 0)


def _starting_costs(priors: NDArray[np.uint8]) -> NDArray[np.uint16]:
    """What each symbol costs, in 256ths of a bit, before its distribution is first built."""
    costs = []
    for start, end, stride in distribution_families():
        counts = priors[start:end].reshape(-1, stride).astype(np.float32) ** 2 + 1
        costs.append(np.minimum(np.log2(counts.sum(axis=1, keepdims=True) / counts), 15).ravel())
    return np.asarray(256 * np.concatenate(costs), np.uint16)


def distribution_families() -> list[tuple[int, int, int]]:
    """The first slot, the end and the slots per distribution of each family."""
    starts = (k.SPLIT_SLOTS, k.GAIN_MODE_SLOTS, k.GAIN_SLOTS, k.COUNT_SLOTS, k.CLASS_SLOTS, k.RANK_SLOTS, k.SLOTS)
    return list(zip(starts[:-1], starts[1:], (16, 16, 16, 32, 32, 16), strict=True))
