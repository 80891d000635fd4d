"""The table file before training: the fixed parts, plain DCT bases, no prediction and no deblocking."""

import numpy as np

from pillow_nncodec.hpca.main import constants as k
from pillow_nncodec.hpca.main.search_tables import HINT_SIZES, Hints, exact_cosines
from pillow_nncodec.hpca.main.table_views import SHAPES, TABLE_BYTES, Shape, TableViews


def scan_and_subbands(shape: Shape) -> tuple[np.ndarray, np.ndarray]:
    """Coefficients by rising frequency, and the subband of each."""
    width, height = 1 << shape.log_width, 1 << shape.log_height
    rows, columns = np.divmod(np.arange(shape.coefficients), min(width, k.FREQUENCIES))
    across, down = columns / width, rows / height
    order = np.lexsort((rows, np.abs(across - down), across + down))
    if shape.square and shape.coefficients > k.KLT_SIZE:
        low = set(zip(rows[order[: k.KLT_SIZE]], columns[order[: k.KLT_SIZE]], strict=True))
        assert all(pair[::-1] in low for pair in low), "a square's KLT must survive transposition"
    # A block's lowest coefficients stand for a wide span of frequencies, hence the half.
    radius = np.hypot(across + 0.25 / width, down + 0.25 / height)
    subbands = np.floor(2 * np.log2(radius) + k.SUBBANDS - 0.5).clip(0, k.SUBBANDS - 1)
    return (64 * rows + columns)[order], subbands[order]


def blank_tables() -> TableViews:
    data = np.zeros(TABLE_BYTES, np.uint8)
    tables = TableViews(data)
    tables.cosines[:] = np.rint(exact_cosines() * 2.0 ** (10 + np.arange(2, 7) // 2)[:, None, None])
    tables.priors[:] = 8
    for shape, own in zip(SHAPES, tables.shapes, strict=True):
        own.scan[:], own.subbands[:] = scan_and_subbands(shape)
        own.spans[:] = np.maximum.accumulate(np.stack([own.scan & 63, own.scan >> 6], axis=1)) + 1
        own.bases[:] = 127 * np.eye(shape.klt_size)
    return tables


def blank_hints() -> Hints:
    """Split predictors with no weights find every split equally likely."""
    return Hints(np.zeros(sum(HINT_SIZES), np.uint8))
