"""The trained tables, read from `tables.bin` when they are first needed."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.core.trained import trained
from pillow_nncodec.hpca.main import constants as k
from pillow_nncodec.hpca.main.shapes import SHAPES


class ShapeTables(NamedTuple):
    scan: NDArray[np.uint16]  # 64 * row + column of each coefficient
    spans: NDArray[np.uint8]  # the columns and rows that the scan covers up to each coefficient
    bands: NDArray[np.uint8]
    predictors: NDArray[np.int8]  # [table][feature][coefficient]
    bases: NDArray[np.int8]  # [table][eigenvector][coefficient], in 128ths


class Tables:
    """Views of the table file's bytes, and the forms in which the kernels want some of them."""

    def __init__(self, data: NDArray[np.uint8]) -> None:
        self.data = data
        words = data[: 2 * k.FIXED_WORDS].view("<i2")
        self.cosines = words[k.COSINES_AT : k.RAMPS_AT].reshape(5, k.FREQUENCIES, k.ROOT)
        self.ramps = words[k.RAMPS_AT :].reshape(4, 5, 2, k.SEAM_FEATURES, k.ROOT)
        at = 2 * k.FIXED_WORDS + k.SLOTS
        self.priors = data[2 * k.FIXED_WORDS : at]
        self.wide_cosines = self.cosines.astype(np.int32)
        self.line_cosines = self.wide_cosines[:, :16].transpose(0, 2, 1).copy()

        self.shapes: list[ShapeTables] = []
        self.directory = np.zeros((5, 5, 11), np.int32)  # rows of blocks.state.Shape
        first_table = first_coefficient = 0
        for index, shape in enumerate(SHAPES):
            starts = []
            parts = []
            for size in shape.part_sizes:
                starts.append(at)
                parts.append(data[at : at + size])
                at += size
            rows = parts[3].view(np.int8).reshape(shape.tables, -1, shape.eigen_size)
            predictors, bases = rows[:, : shape.features], rows[:, shape.features :]
            self.shapes.append(ShapeTables(parts[0].view("<u2"), parts[1].reshape(-1, 2), parts[2], predictors, bases))
            sizes = (shape.coefficients, shape.eigen_size, shape.features, shape.classes)
            wide, tall = shape.log_width - 2, shape.log_height - 2
            row = (index, *sizes, *starts[:4], first_table, first_coefficient)
            self.directory[wide, tall] = self.directory[tall, wide] = row
            first_table += shape.tables
            first_coefficient += shape.coefficients


@cache
def trained_tables() -> Tables:
    return Tables(np.frombuffer(trained("hpca-tables.bin"), np.uint8))
