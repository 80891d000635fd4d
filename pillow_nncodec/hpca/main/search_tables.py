"""What the encoder derives from the trained tables, once per process."""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.core.trained import trained
from pillow_nncodec.hpca.main import constants as k
from pillow_nncodec.hpca.main.search.constants import (
    RANKED,
    RANKER_WORDS,
    RANKING_FEATURES,
    SPLIT_PREDICTOR_WORDS,
    SPLIT_PREDICTORS,
)
from pillow_nncodec.hpca.main.table_views import SHAPES, Shape, ShapeTables, TableViews
from pillow_nncodec.linalg.factors import eigh, inverse
from pillow_nncodec.linalg.products import gram, matmul

_TINY = 2.0**-40
HINTS_FILE = Path(__file__).with_name("hints.bin")
HINT_SIZES = (2 * SPLIT_PREDICTORS * SPLIT_PREDICTOR_WORDS, *(shape.tables * shape.klt_size for shape in SHAPES))


def exact_cosines() -> NDArray[np.float64]:
    """The orthonormal DCT-II of each side, as [log side - 2][frequency][sample], padded with zeros."""
    cosines = np.zeros((k.SIDES, k.FREQUENCIES, k.SB_SIZE))
    for log_side in range(2, 7):
        side = 1 << log_side
        frequencies = np.arange(min(side, k.FREQUENCIES))[:, None]
        waves = np.cos(np.pi * frequencies * (np.arange(side) + 0.5) / side)
        cosines[log_side - 2, : len(waves), :side] = waves * np.sqrt(np.where(frequencies, 2, 1) / side)
    return cosines


def mirror_order(shape: Shape, scan: NDArray[np.uint16]) -> NDArray[np.intp]:
    """For a square, where each low coefficient lies once the block is transposed."""
    low = scan[: shape.klt_size]
    found: NDArray[np.intp] = np.argmax(((low & 63) << 6 | low >> 6)[:, None] == low, axis=1)
    return found


def swapped_features(shape: Shape) -> NDArray[np.intp]:
    """For a square, where each feature lies once the block is transposed."""
    return np.append(np.roll(np.arange(shape.features - 1), shape.features // 2), shape.features - 1)


class Hints:
    """Views of `hints.bin`: what training learned that only the encoder needs, and so is not part of the format."""

    def __init__(self, data: NDArray[np.uint8]) -> None:
        self.data = data
        split_predictors, *variances = np.split(data, np.cumsum(HINT_SIZES[:-1]))
        self.split_predictors = split_predictors.view("<f2").reshape(SPLIT_PREDICTORS, SPLIT_PREDICTOR_WORDS)
        # Per shape, [table][eigenvector], in eighths of an octave.
        self.variances = [part.reshape(shape.tables, -1) for shape, part in zip(SHAPES, variances, strict=True)]


class SearchTables:
    """The arrays that `search.state.Search` points at."""

    def __init__(self, tables: TableViews, hints: Hints) -> None:
        self.trained = tables
        self.cosines = exact_cosines().astype(np.float32)
        self.transposed_cosines = self.cosines.transpose(0, 2, 1).copy()
        self.forward_klts = np.zeros((sum(shape.tables for shape in SHAPES), k.KLT_SIZE**2), np.int16)
        self.rankers = np.zeros((len(SHAPES), RANKER_WORDS), np.uint32)
        self.ranking_features = np.array([_ranking_features(shape) for shape in SHAPES], np.int32)
        self.mirrors = np.zeros((k.SIDES, k.KLT_SIZE), np.int32)
        for shape, own, variances in zip(SHAPES, tables.shapes, hints.variances, strict=True):
            # Rounding leaves a basis not quite orthogonal, so its transpose would not do.
            klts = inverse(own.bases / 128).reshape(shape.tables, -1)
            self.forward_klts[shape.first_table :][: shape.tables, : klts.shape[1]] = np.rint(klts * 16384)
            ranker = _ranker(shape, own, variances, self.ranking_features[shape.number])
            self.rankers[shape.number, : ranker.size] = ranker.ravel()
            if shape.square:
                self.mirrors[shape.log_width - k.CELL_LOG, : shape.klt_size] = mirror_order(shape, own.scan)
        self.split_predictors = hints.split_predictors.astype(np.float32)
        self.rates = _starting_rates(tables.priors)


@cache
def trained_search_tables() -> SearchTables:
    tables = TableViews(np.frombuffer(trained("hpca-tables.bin"), np.uint8))
    return SearchTables(tables, Hints(np.frombuffer(HINTS_FILE.read_bytes(), np.uint8)))


def _ranking_features(shape: Shape) -> NDArray[np.intp]:
    """The lowest frequencies of each line, with twice as many from the near lines as from the others."""
    width, height = 1 << shape.log_width, 1 << shape.log_height
    priority = []
    for side in (width, height):
        near, slope, beyond = min(side, k.NEAR_FEATURES), min(side, k.SLOPE_FEATURES), min(height, k.BEYOND_FEATURES)
        priority += [np.arange(near), 2.1 * np.arange(slope), 2.1 * np.arange(beyond)]
    return np.argsort(np.concatenate([*priority, [0]]), kind="stable")[:RANKING_FEATURES]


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
    predictors = predictors.reshape(shape.classes, -1, shape.klt_size)[:, features, :RANKED]
    spread = spread.reshape(shape.classes, -1, shape.klt_size)[:, :, :RANKED]
    _, axes = eigh(gram(spread))
    lanes = np.zeros((32 if shape.classes > 16 else 16, RANKED + RANKING_FEATURES, RANKED))
    lanes[: shape.classes] = np.concatenate([axes, -matmul(predictors, axes)], axis=1)
    # The tables do not fit the processor's cache as whole floats, so two top halves share a word.
    # The kernel reads such a word as one float. With a top half of 0 that would be subnormal, and very slow.
    lanes[np.abs(lanes) < _TINY] = _TINY
    halves = (lanes.astype(np.float32).view(np.uint32) + 0x8000 >> 16).reshape(len(lanes), -1, RANKED // 8, 2, 4)
    return np.asarray(halves[..., 0, :] << 16 | halves[..., 1, :], np.uint32).transpose(2, 1, 3, 0)


def _starting_rates(priors: NDArray[np.uint8]) -> NDArray[np.uint16]:
    """Each symbol's rate, in 256ths of a bit, before its CDF is first built."""
    rates = []
    for start, end, stride in cdf_families():
        counts = priors[start:end].reshape(-1, stride).astype(np.float32) ** 2 + 1
        rates.append(np.minimum(np.log2(counts.sum(axis=1, keepdims=True) / counts), 15).ravel())
    return np.asarray(256 * np.concatenate(rates), np.uint16)


def cdf_families() -> list[tuple[int, int, int]]:
    """The first slot, the end and the slots per CDF of each family."""
    starts = (k.SPLIT_SLOTS, k.CCP_MODE_SLOTS, k.CCP_FACTOR_SLOTS, k.COUNT_SLOTS, k.CLASS_SLOTS, k.INDEX_SLOTS, k.SLOTS)
    return list(zip(starts[:-1], starts[1:], (k.NARROW, k.NARROW, k.NARROW, k.WIDE, k.WIDE, k.NARROW), strict=True))
