"""A few extreme values must not flatten dim 16-bit data."""

import numpy as np
import pytest
from sample_arrays import photo

from pillow_nncodec import decode, encode
from pillow_nncodec.codec.outliers import without_outliers


def dim(bands):
    return photo(60, 80)[:, :, :bands].astype(np.int16) + 1000


@pytest.mark.parametrize(("format", "bands"), [("hpca", 1), ("hpca", 3), ("cpn", 3)])
@pytest.mark.parametrize(
    ("where", "values"), [(np.s_[3, 3:6, 0], (32767, 20000, 9000)), (np.s_[:, :30], -32768), (np.s_[:20], -9999)]
)
def test_the_rest_is_as_accurate_as_without_them(format, bands, where, values):
    clean, marked = dim(bands), dim(bands)
    marked[where] = values
    errors = [decode(encode(array, format, quality=70)).astype(float) - array for array in (clean, marked)]
    assert 0 < errors[1].std() < 1.5 * errors[0].std()
    assert np.abs(errors[1]).max() <= np.abs(errors[0]).max()


def test_ordinary_and_flat_data_have_none():
    assert without_outliers(dim(3)) is None
    assert without_outliers(np.zeros((1, 1, 2), np.uint16)) is None


def test_small_bright_objects_are_the_subject():
    cells = dim(1)
    cells[5, 10:22, 0] = np.arange(12) * 500 + 9000
    assert without_outliers(cells) is None
