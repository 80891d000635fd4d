"""Which values are taken to mark missing samples."""

import numpy as np
import pytest
from sample_arrays import photo

from pillow_nncodec.codec.distortion import peak_of
from pillow_nncodec.codec.marks import marks_of


def field(low, high, dtype, bands=1):
    shades = photo(60, 80)[:, :, :bands] + np.random.default_rng(0).random((60, 80, bands))
    return np.interp(shades, (shades.min(), shades.max()), (low, high)).astype(dtype)


@pytest.mark.parametrize("where", [np.s_[:20], np.s_[:55], np.s_[7, 9]])
@pytest.mark.parametrize(
    ("low", "high", "dtype", "mark"),
    [
        (-8500, 8500, "int16", -32768),
        (0, 4000, "uint16", 65535),
        (271, 305, "float32", 1e20),
        (0, 8000, "float32", -9999),
        (-1e-300, 1e-300, "float64", np.finfo("float64").min),
        (0, 1e6, "uint64", 2**64 - 1),
    ],
)
def test_an_extreme_that_stands_apart(low, high, dtype, mark, where):
    array = field(low, high, dtype)
    assert marks_of(array) == ()
    array[where] = mark
    assert marks_of(array) == (np.dtype(dtype).type(mark).item(),)
    assert 0 < peak_of(array, marks_of(array)) <= 1.001 * (high - low)


def test_the_zeros_of_a_depth_map():
    ramp = np.linspace(400, 5400, 64).astype(np.uint16)[None].repeat(64, axis=0)
    for depths in (field(400, 5400, "uint16"), ramp):
        depths[10:20, 30:40] = 0
        assert marks_of(depths) == (0,)


def test_data_that_fills_its_type():
    packed = field(-32767, 32767, "int16")
    packed[:9] = -32768
    assert marks_of(packed) == (-32768,)


def test_several_marks_beside_nans():
    array = field(271, 305, "float32", 3)
    array[:9], array[9:12, :, 1], array[12], array[13], array[14] = np.nan, -9999, -8888, 2.0**70, -np.inf
    assert sorted(marks_of(array)) == [-9999, -8888, 2.0**70]


def test_a_mark_inside_the_range_of_another_band():
    array = np.dstack([field(0, 1, "float32"), field(-20000, 20000, "float32")])
    array[:9, :, 0] = -9999
    assert marks_of(array) == (-9999,)


def test_a_few_hot_pixels():
    array = field(1000, 1255, "int16")
    array[3, 3:6, 0] = 32767, 20000, 9000
    assert sorted(marks_of(array)) == [9000, 20000, 32767]


@pytest.mark.parametrize("tail", ["normal", "exponential", "lognormal", "laplace", "uniform"])
@pytest.mark.parametrize("dtype", ["float32", "int16"])
def test_the_sparse_tail_of_ordinary_data_is_no_mark(tail, dtype):
    draw = getattr(np.random.default_rng(0), tail)
    assert sum(bool(marks_of((100 * draw(size=(100, 100))).astype(dtype))) for _ in range(50)) <= 1


def test_every_part_of_a_large_array_counts():
    array = np.random.default_rng(0).normal(size=(2, 3, 700, 600)).astype(np.float32)
    array[1, 2, 699, 599], array[0, 0, 0, 0] = 1024, -9999
    assert marks_of(array.T) == (-9999, 1024)
    assert peak_of(array) == 1024 + 9999


def test_eight_bits_have_only_the_mark_that_is_named():
    array = field(100, 200, "uint8")
    array[:9] = 0
    assert (marks_of(array), marks_of(array, 0.0)) == ((), (0,))


@pytest.mark.parametrize(("dtype", "nodata"), [("uint8", -1), ("int16", 0.5), ("int32", np.nan), ("float16", 1e20)])
def test_nodata_must_be_a_value_of_the_type(dtype, nodata):
    with pytest.raises(ValueError, match="nodata"):
        marks_of(np.zeros((2, 2), dtype), nodata)
