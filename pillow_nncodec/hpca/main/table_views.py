"""The table file as arrays, for the encoder and for training. The kernels say where each part lies."""

from types import SimpleNamespace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.hpca.main import constants as k
from pillow_nncodec.hpca.main import encode_vector_kernels
from pillow_nncodec.native.dispatch import fastest


class Shape(SimpleNamespace):
    """The fields of a `tables.Shape`."""

    @property
    def square(self) -> bool:
        return bool(self.log_width == self.log_height)


_directory, TABLE_BYTES = fastest(encode_vector_kernels.shape_directory)()
SHAPES = tuple(Shape(**fields) for fields in _directory)


class ShapeTables(NamedTuple):
    scan: NDArray[np.uint16]  # 64 * row + column of each coefficient
    spans: NDArray[np.uint8]  # the columns and rows that the scan covers up to each coefficient
    subbands: NDArray[np.uint8]
    predictors: NDArray[np.int8]  # [table][feature][coefficient]
    bases: NDArray[np.int8]  # of the KLTs: [table][eigenvector][coefficient], in 128ths


class TableViews:
    def __init__(self, data: NDArray[np.uint8]) -> None:
        self.data = data
        self.cosines = data[k.COSINES_AT : k.RAMPS_AT].view("<i2").reshape(k.SIDES, k.FREQUENCIES, k.SB_SIZE)
        self.ramps = data[k.RAMPS_AT : k.PRIORS_AT].view("<i2").reshape(-1, k.SIDES, 2, k.EDGE_FEATURES, k.SB_SIZE)
        self.priors = data[k.PRIORS_AT : k.SHAPES_AT]
        ends = [*(shape.scan_at for shape in SHAPES[1:]), TABLE_BYTES]
        self.shapes = [_shape_tables(data[:end], shape) for shape, end in zip(SHAPES, ends, strict=True)]


def _shape_tables(data: NDArray[np.uint8], shape: Shape) -> ShapeTables:
    _, scan, spans, subbands, tables = np.split(
        data, [shape.scan_at, shape.spans_at, shape.subbands_at, shape.tables_at]
    )
    rows = tables.view(np.int8).reshape(shape.tables, -1, shape.klt_size)
    return ShapeTables(
        scan.view("<u2"), spans.reshape(-1, 2), subbands, rows[:, : shape.features], rows[:, shape.features :]
    )
