"""IntraPCA: each class's predictor by ridge regression, and its KLT by PCA of what is left."""

import numpy as np

from pillow_nncodec.hpca.main import constants as k
from pillow_nncodec.hpca.main.search_tables import exact_cosines, mirror_order, swapped_features
from pillow_nncodec.hpca.main.table_views import Shape, ShapeTables

SHRINKAGE_BLOCKS = 20  # each class is drawn toward the mean of all by this many blocks' worth


class ClassTrainer:
    """Keeps weighted second moments of [features, coefficients] for each table of one shape."""

    def __init__(self, shape: Shape, own: ShapeTables, variances: np.ndarray) -> None:
        self.shape, self.own, self.variances = shape, own, variances
        size = shape.features + shape.klt_size
        self.moments = np.zeros((shape.tables, size, size))
        self.weights = np.zeros(shape.tables)
        self.blocks = np.zeros(shape.tables)

    def split(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Block rows as table numbers, features and coefficients."""
        first = 4 + k.MAX_FEATURES
        return (
            rows[:, 1].astype(int),
            rows[:, 4 : 4 + self.shape.features],
            rows[:, first : first + self.shape.klt_size],
        )

    def seed(self, rows: np.ndarray) -> None:
        """Sort blocks into first classes: by the direction of their detail or, if it has none, by its fineness."""
        shape = self.shape
        _, features, values = self.split(rows)
        angles, coherence = _orientation(shape, self.own.scan, values)
        if shape.square:
            turned = (np.cos(2 * angles) < 0)[:, None]
            features = np.where(turned, features[:, swapped_features(shape)], features)
            values = np.where(turned, values[:, mirror_order(shape, self.own.scan)], values)
            angles, _ = _orientation(shape, self.own.scan, values)
        plain = max(1, shape.tables // 4)
        directed = shape.tables - plain
        position = (
            (angles / (np.pi / 2) + 0.5).clip(0, 0.999) if shape.square else (angles / np.pi + 0.5 / directed) % 1
        )
        energies = values[:, 1:] ** 2
        fineness = energies @ np.arange(energies.shape[1]) / (energies.sum(axis=1) + 1)
        by_fineness = np.argsort(np.argsort(fineness)) * plain // len(rows)
        self._add(np.where(coherence > 0.5, plain + (position * directed).astype(int), by_fineness), features, values)
        self.refit()

    def learn(self, rows: np.ndarray, memory: float) -> None:
        self.moments *= memory
        self.weights *= memory
        self.blocks *= memory
        self._add(*self.split(rows))
        self.refit()

    def _add(self, numbers: np.ndarray, features: np.ndarray, values: np.ndarray) -> None:
        for number in range(self.shape.tables):
            chosen = numbers == number
            residuals = values[chosen] - features[chosen] @ (
                self.own.predictors[number] / np.float32(2**self.shape.prediction_shift)
            )
            # Bits grow with the logarithm of energy, so a strong block must not count for more than a weak one.
            weights = 1 / (np.sum(residuals**2, axis=1) + self.shape.klt_size * 0.4)
            joined = np.hstack([features[chosen], values[chosen]]) * np.sqrt(weights)[:, None]
            self.moments[number] += joined.T @ joined
            self.weights[number] += weights.sum()
            self.blocks[number] += len(weights)

    def refit(self) -> None:
        count, scale = self.shape.features, 2**self.shape.prediction_shift
        pooled = self.moments.sum(axis=0) / self.blocks.sum() * SHRINKAGE_BLOCKS
        for number, moments in enumerate(self.moments + pooled):
            if number == 0 and self.shape.number == k.DCT_SHAPE:  # stays as it is in the blank tables
                self._note_variances(number, moments.diagonal()[count:])
                continue
            inputs = moments[:count, :count]
            predictor = np.linalg.solve(inputs + 0.3 / scale**2 * 128 * np.eye(count), moments[:count, count:])
            self.own.predictors[number] = np.rint(predictor * scale).clip(-127, 127)
            to_residual = np.vstack([-(self.own.predictors[number] / scale), np.eye(self.shape.klt_size)])
            variances, vectors = np.linalg.eigh(to_residual.T @ moments @ to_residual)
            self.own.bases[number] = np.rint(vectors.T[::-1] * 128).clip(-127, 127)
            self._note_variances(number, variances[::-1])

    def _note_variances(self, number: int, variances: np.ndarray) -> None:
        self.variances[number] = np.rint(255 + 8 * np.log2(variances.clip(1e-9) / variances.max())).clip(0)


def _orientation(shape: Shape, scan: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The direction of each block's gradients, and how much they agree."""
    width, height = 1 << shape.log_width, 1 << shape.log_height
    cosines, low = exact_cosines(), scan[: shape.klt_size]
    waves = (
        cosines[shape.log_height - 2, low >> 6, :height, None] * cosines[shape.log_width - 2, low & 63, None, :width]
    )
    down, across = (gradient.reshape(len(low), -1) for gradient in np.gradient(waves, axis=(1, 2)))
    xx, yy, xy = (
        np.sum(values @ (a @ b.T) * values, axis=1) for a, b in ((across, across), (down, down), (across, down))
    )
    return np.arctan2(2 * xy, xx - yy) / 2, np.hypot(2 * xy, xx - yy) / (xx + yy + 1e-3)
