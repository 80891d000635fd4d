"""The colour KLT (InterPCA): the picture's own axes and means, and how many components are worth coding."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.hpca.main.colour_axes import FIRST_AXES, leading_axes
from pillow_nncodec.hpca.main.constants import FEW_BANDS, MAX_DROP, MAX_ROW_SUM, MAX_SHIFT
from pillow_nncodec.hpca.main.metric import Matrix, Metric
from pillow_nncodec.hpca.main.parameter_writer import Axes
from pillow_nncodec.linalg.factors import eigh, solve
from pillow_nncodec.linalg.products import gram, matmul
from pillow_nncodec.parallel import map_threads
from pillow_nncodec.picture import Box, Grid, Samples
from pillow_nncodec.sampling import scattered_points

_SAMPLED_PIXELS = 1 << 12
_DAMPING = 8  # in steps: a longer difference is an edge
_NO_DAMPING = 1000  # among many bands, length says little about whether a difference is an edge
_LONE_COST = 5  # of a coefficient among zeros: about 16 bits, at lambda
_BAND_OVERSHOOT = 0.24  # in steps. Further, the edge of a clipped area costs more than its inside saves
_SPAN = 13800  # of a plane. With the overshoot at both ends, a jump across it stays below the peak.


class ColourFit(NamedTuple):
    axes: Axes
    matrix: NDArray[np.float32]  # [component][band]: the inverse of the eigenvectors as they are stored
    scale: float  # a plane's units in one unit of the metric
    overshoot: tuple[float, float] = 0, 0  # the fields of `search.colour.Overshoot`


def fit_colours(samples: Samples, metric: Metric, step: float, threads: int | None = None) -> ColourFit:
    """`step` is in the metric's units. With few bands, every component is kept unless they are all alike."""
    height, width, bands = samples.shape
    pixels, differences = _sample_pairs(samples)
    means = np.rint(pixels.mean(axis=0))
    if bands > FEW_BANDS:
        centred = metric.apply(pixels - means)
        kept = _paying_axes(samples, metric, means, centred, step, threads)
        along_kept = matmul(differences, metric.apply_transposed(kept.T).T)
        vectors = matmul(kept, _detail_axes(along_kept, _NO_DAMPING * step))
        # Rounding an eigenvector loses a share of its component's energy; this balances that against its bits.
        energies = np.mean(matmul(centred, vectors) ** 2, axis=0) * height * width
        precisions = np.minimum(2.2 * step / np.sqrt(energies + 1e-9), 0.5 / np.sqrt(bands))
    elif (pixels != pixels[:, :1]).any() or not all(
        np.array_equal(samples[..., 0], samples[..., b]) for b in range(1, bands)
    ):
        vectors = _detail_axes(metric.apply(differences), _DAMPING * step)
        precisions = np.full(bands, 1 / 32)
    else:
        grey = metric.apply(np.ones((1, bands))).T
        vectors, precisions = grey / np.sqrt(np.sum(grey**2)), np.zeros(1)
    return _quantise(vectors, precisions, metric, means)._replace(overshoot=_overshoot(pixels, metric, step))


def _overshoot(pixels: Matrix, metric: Metric, step: float) -> tuple[float, float]:
    """Far for paper and ink. Less for clipped highlights, where it would make edges between white and near-white.

    In one band alone it shifts the hue nearby, which only the plain metric does not mind.
    """
    levels = pixels.mean(axis=1)
    distances = np.minimum(levels - metric.lows.min(), metric.highs.max() - levels)
    pure, close = int(np.sum(distances == 0)), int(np.sum(distances < metric.span / 32))
    of_pure = min(step * float(np.interp(pure / max(close, 1), (0.6, 0.95), (0.4, 1.5))), metric.span / 12)
    return of_pure, min(_BAND_OVERSHOOT * step, of_pure) if metric.is_plain else 0


def _sample_pairs(samples: Samples) -> tuple[Matrix, Matrix]:
    """Pixels spread over the picture, and each one's difference from a neighbour."""
    height, width, bands = samples.shape
    rows, columns = scattered_points(height, width, _SAMPLED_PIXELS if bands <= FEW_BANDS else 4 * _SAMPLED_PIXELS)
    pixels = samples[rows, columns].astype(np.float64)
    down = np.arange(len(rows)) & 1
    return pixels, samples[np.minimum(rows + down, height - 1), np.minimum(columns + 1 - down, width - 1)] - pixels


def _detail_axes(differences: Matrix, step: float) -> Matrix:
    """The axes of local differences, which are what costs bits. Damping keeps a few hard edges from deciding them."""
    damped = differences / np.sqrt(np.einsum("ij,ij->i", differences, differences)[:, None] + step**2)
    vectors = eigh(gram(damped))[1][:, ::-1]
    signed: Matrix = vectors * np.where(vectors.sum(axis=0) < 0, -1, 1)
    return signed


def _paying_axes(
    samples: Samples, metric: Metric, means: Matrix, centred: Matrix, step: float, threads: int | None
) -> Matrix:
    """The principal axes along which coding would remove more error than it costs."""
    count = FIRST_AXES
    while True:
        vectors = leading_axes(centred, count)
        saved = _savings(samples, means, metric.apply_transposed(vectors.T).T / step, threads)
        pays = saved > samples.shape[2] + 10  # about what its eigenvector and its other fields cost
        pays[0] = True
        if len(pays) == min(centred.shape) or 2 * pays.sum() <= count:
            return vectors[:, pays]
        count *= 4


def _savings(samples: Samples, means: Matrix, to_steps: Matrix, threads: int | None) -> Matrix:
    """For each column of `to_steps`: the squared error, in steps, that coding it would remove, less the cost of bits.

    Every pixel is looked at, and at three scales: a rare spectrum or a faint wide pattern has little variance.
    """
    height, width, bands = samples.shape
    origin, matrix = means.astype(np.float32), to_steps.astype(np.float32)

    def savings(box: Box) -> NDArray[np.float64]:
        amounts = matmul(samples[box.slices] - origin, matrix)
        total: NDArray[np.float64] = np.zeros(amounts.shape[2])
        for _ in range(3):
            excess = np.square(amounts)
            excess -= _LONE_COST
            total += np.maximum(excess, 0, out=excess).sum(axis=(0, 1))
            amounts = _sums_of_four(_sums_of_four(amounts).swapaxes(0, 1)) / 4
        return total

    side = 16 * max(1, round(64 / bands**0.5))
    saved: Matrix = np.sum(map_threads(savings, Grid(width, height, side, side).boxes(), threads), axis=0)
    return saved


def _sums_of_four(rows: NDArray[np.float32]) -> NDArray[np.float32]:
    sums = rows[::4].copy()
    for others in (rows[1::4], rows[2::4], rows[3::4]):
        sums[: len(others)] += others
    return sums


def _quantise(vectors: Matrix, precisions: Matrix, metric: Metric, means: Matrix) -> ColourFit:
    """Round `vectors`, which are orthonormal in the metric, each to about its precision."""
    scale = _SPAN / matmul(np.abs(metric.apply_transposed(vectors.T)), metric.highs - metric.lows + 1).max()
    ideal = metric.undo(vectors.T).T / scale
    row_lengths = metric.band_units / scale
    row_sums = np.maximum(np.abs(ideal).sum(axis=1), row_lengths)
    shifts = np.floor(np.log2(0.7 * MAX_ROW_SUM / row_sums)).clip(0, MAX_SHIFT)
    if np.ptp(shifts) <= 1 or np.ptp(row_lengths) == 0:
        shifts[:] = shifts.min()
    finest = np.min(row_lengths * 2**shifts)
    drops = np.floor(np.log2(np.maximum(precisions * finest, 1))).clip(0, MAX_DROP).astype(np.int32)
    stored = np.rint(ideal * 2 ** shifts[:, None] / 2.0**drops).astype(np.int32) << drops
    rounded = metric.apply((stored / 2 ** shifts[:, None]).T)
    matrix = metric.apply_transposed(solve(gram(rounded.T), rounded))
    extremes = int(metric.lows.min()), int(metric.highs.max())
    axes = Axes(np.ascontiguousarray(stored), drops, shifts.astype(np.int32), means.astype(np.int32), *extremes)
    return ColourFit(axes, np.ascontiguousarray(matrix, np.float32), scale)
