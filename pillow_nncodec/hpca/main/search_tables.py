"""What the encoder derives from the trained tables, once per process."""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.core.trained import trained
from pillow_nncodec.hpca.main import constants as k
from pillow_nncodec.hpca.main.search.constants import (
    FOLDED_WIDTH,
    KLT_UNIT,
    RANKED,
    RANKER_INPUTS,
    RANKER_UNIT,
    RANKER_WORDS,
    RANKING_FEATURES,
    SPLIT_PREDICTOR_WORDS,
    SPLIT_PREDICTORS,
    STRIP,
)
from pillow_nncodec.hpca.main.table_views import SHAPES, Shape, ShapeTables, TableViews
from pillow_nncodec.linalg.factors import eigh, inverse
from pillow_nncodec.linalg.products import gram, matmul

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
        self.transposed_cosines = np.zeros((k.SIDES, k.SB_SIZE, k.FREQUENCIES), np.float32)
        for number, cosines in enumerate(self.cosines):
            places = _column_places(4 << number)
            self.transposed_cosines[number][:, places] = cosines[: len(places)].T
        gathers = [_gathers(shape, own.scan) for shape, own in zip(SHAPES, tables.shapes, strict=True)]
        self.gathers = np.concatenate(gathers).astype(np.uint16)
        self.forward_klts = np.zeros((sum(shape.tables for shape in SHAPES), k.KLT_SIZE**2), np.int16)
        self.rankers = np.zeros((len(SHAPES), RANKER_WORDS), np.int16)
        self.ranking_features = np.array([_ranking_features(shape) for shape in SHAPES], np.int32)
        self.mirrors = np.zeros((k.SIDES, k.KLT_SIZE), np.int32)
        for shape, own, variances in zip(SHAPES, tables.shapes, hints.variances, strict=True):
            # Rounding leaves a basis not quite orthogonal, so its transpose would not do.
            klts = _in_strips(inverse(own.bases / 128) * KLT_UNIT)
            self.forward_klts[shape.first_table :][: shape.tables, : klts.shape[1]] = klts
            ranker = _ranker(shape, own, variances, self.ranking_features[shape.number])
            self.rankers[shape.number, : ranker.size] = ranker.ravel()
            if shape.square:
                self.mirrors[shape.log_width - k.CELL_LOG, : shape.klt_size] = mirror_order(shape, own.scan)
        self.templates = np.concatenate([_templates(own.scan) for own in tables.shapes])
        self.split_predictors = hints.split_predictors.astype(np.float32)
        self.rates = _starting_rates(tables.priors)


@cache
def trained_search_tables() -> SearchTables:
    tables = TableViews(np.frombuffer(trained("hpca-tables.bin"), np.uint8))
    return SearchTables(tables, Hints(np.frombuffer(HINTS_FILE.read_bytes(), np.uint8)))


def _templates(scan: NDArray[np.uint16]) -> NDArray[np.uint16]:
    """As `TEMPLATE_WORDS` says. A position stands for any neighbour that it lacks, as its own magnitude is still 0."""
    own = np.arange(len(scan))
    positions = np.zeros(64 * (k.FREQUENCIES + 2), np.intp)
    positions[scan] = own
    neighbours = np.maximum(positions[scan[:, None] + np.array([1, 64, 2, 65, 128])], own[:, None])
    return np.column_stack([neighbours, np.maximum.accumulate(neighbours.max(axis=1))]).astype(np.uint16)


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
) -> NDArray[np.int16]:
    """Each class cut down to the first coefficients, as a matrix for each 8 classes."""
    predictors = own.predictors / 2.0**shape.prediction_shift
    spread = own.bases * 2.0 ** (variances[:, :, None] / 16)
    if shape.square:
        order = mirror_order(shape, own.scan)
        predictors = np.stack([predictors, predictors[:, swapped_features(shape)][:, :, order]], axis=1)
        spread = np.stack([spread, spread[:, :, order]], axis=1)
    predictors = predictors.reshape(shape.classes, -1, shape.klt_size)[:, features, :RANKED]
    spread = spread.reshape(shape.classes, -1, shape.klt_size)[:, :, :RANKED]
    _, axes = eigh(gram(spread))
    lanes = np.zeros((k.MAX_CLASSES, RANKER_INPUTS, RANKED))
    lanes[: shape.classes, :-1] = np.concatenate([axes, -matmul(predictors, axes)], axis=1)
    groups = lanes.reshape(-1, 8, RANKER_INPUTS, RANKED).transpose(0, 2, 3, 1)
    return _in_strips(groups.reshape(-1, RANKER_INPUTS, 8 * RANKED) * RANKER_UNIT)


def _in_strips(matrices: NDArray[np.float64]) -> NDArray[np.int16]:
    """From [matrix][input][output] to a row for each matrix, as `mix_strips` takes it."""
    count, inputs, outputs = matrices.shape
    words = np.zeros((count, inputs, max(outputs, STRIP)), np.int16)
    words[..., :outputs] = np.rint(matrices)
    return words.reshape(count, inputs // 2, 2, -1, STRIP).transpose(0, 3, 1, 4, 2).reshape(count, -1)


def _column_places(side: int) -> NDArray[np.intp]:
    """Where the forward DCT leaves each horizontal frequency. Of a side that it folds, the even ones come first."""
    frequencies = np.arange(min(side, k.FREQUENCIES))
    return frequencies if side < FOLDED_WIDTH else frequencies // 2 + frequencies % 2 * (len(frequencies) // 2)


def _gathers(shape: Shape, scan: NDArray[np.uint16]) -> NDArray[np.intp]:
    """Where the forward DCT leaves each coefficient: of a wide block, and of a tall one."""
    rows, columns = np.divmod(scan, 64)
    wide, tall = _column_places(1 << shape.log_width)[columns], _column_places(1 << shape.log_height)[rows]
    return np.concatenate([k.FREQUENCIES * rows + wide, k.FREQUENCIES * columns + tall])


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
