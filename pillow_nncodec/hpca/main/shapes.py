"""The block shapes, and where each one's tables lie in the table file."""

from typing import NamedTuple

from pillow_nncodec.hpca.main import constants as k


class Shape(NamedTuple):
    """A shape that is at least as wide as tall. Its transpose shares its tables."""

    log_width: int
    log_height: int
    tables: int

    @property
    def coefficients(self) -> int:
        return min(1 << self.log_width, k.FREQUENCIES) * min(1 << self.log_height, k.FREQUENCIES)

    @property
    def eigen_size(self) -> int:
        return min(self.coefficients, k.EIGEN_SIZE)

    @property
    def square(self) -> bool:
        return self.log_width == self.log_height

    @property
    def classes(self) -> int:
        return self.tables * (1 + self.square)

    @property
    def feature_groups(self) -> list[int]:
        """How many features each line gives: three lines of the long side, three of the short, and the corner."""
        beyond = min(1 << self.log_height, k.BEYOND_FEATURES)
        sides = (1 << self.log_width, 1 << self.log_height)
        return [*(n for side in sides for n in (min(side, k.NEAR_FEATURES), min(side, k.SLOPE_FEATURES), beyond)), 1]

    @property
    def features(self) -> int:
        return sum(self.feature_groups)

    @property
    def prediction_shift(self) -> int:
        return 7 - (self.log_width + self.log_height) // 2

    @property
    def part_sizes(self) -> tuple[int, ...]:
        """Bytes of its scan, its spans, its frequency bands and its class tables."""
        table = (self.features + self.eigen_size) * self.eigen_size
        return (
            2 * self.coefficients,
            2 * self.coefficients,
            self.coefficients,
            self.tables * table,
        )


SHAPES = (
    Shape(2, 2, 16),
    Shape(3, 2, 32),
    Shape(3, 3, 16),
    Shape(4, 3, 28),
    Shape(4, 4, 16),
    Shape(5, 4, 16),
    Shape(5, 5, 12),
    Shape(6, 5, 6),
    Shape(6, 6, 4),
)
