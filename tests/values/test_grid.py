"""Grid splits keep their bound, their missing samples and their marks."""

import numpy as np
import pytest
from sample_fields import errors
from value_frames import file_of, samples_of

from pillow_nncodec.picture import SAMPLE_TYPES, Grid
from pillow_nncodec.values.grid import grid_split
from pillow_nncodec.values.missing import missing_of


def field(shape=(40, 50, 2), noise=0.01):
    y, x, band = np.indices(shape)
    return np.sin(x / 9 + band / 3) * np.cos(y / 7) + np.random.default_rng(0).normal(0, noise, shape)


def round_trip(samples, steps, max_errors, marks=()):
    split = grid_split(samples, missing_of(samples, marks), steps, max_errors, marks=marks)
    return samples_of(file_of(split, samples.dtype))


@pytest.mark.parametrize("dtype", SAMPLE_TYPES.values(), ids=str)
@pytest.mark.parametrize("share", [2**-4, 2**-12, 2**-27, 2**-58])
def test_any_bits_keep_the_bound_and_a_second_split_changes_nothing(dtype, share):
    samples = np.random.default_rng(1).integers(0, 256, (12, 14, 2 * dtype.itemsize), np.uint8).view(dtype)
    if dtype.kind == "f":
        samples[:6] = field((6, 14, 2)) * 100
        limit = 100.1 * share
        step = 2 * limit
    else:
        limit = int(share * 256**dtype.itemsize) + 1
        step = 2 * limit + 1
    decoded, is_finite = round_trip(samples, step, limit), np.isfinite(samples)
    assert max(errors(samples, decoded)) <= limit
    assert decoded[~is_finite].tobytes() == samples[~is_finite].tobytes()
    assert round_trip(decoded, step, limit).tobytes() == decoded.tobytes()


@pytest.mark.parametrize("step", [5e-324, 1e-310, 1e-30, 0.1, 1e300])
def test_a_step_of_any_magnitude_gives_its_nearest_multiples(step):
    counts = np.rint(field() * 1000) + 0.0  # no negative zero
    split = grid_split(counts * step, None, step, step / 2)
    assert not split.sections(Grid(50, 40, 50, 40)).extras
    assert np.array_equal(samples_of(file_of(split, np.float64)), counts * step)


def test_each_band_has_its_own_bound():
    samples, limits = (field() * [1e5, 1e-3]).astype(np.float32), [100, 1e-6]
    found = abs(round_trip(samples, [200, 2e-6], limits).astype(float) - samples).max((0, 1))
    assert (found <= limits).all()
    assert (found > 0.9 * np.array(limits)).all()


@pytest.mark.parametrize(("dtype", "mark"), [("u1", 0), ("u1", 255), ("i2", 0), ("i4", -21), ("f4", 0.0), ("f8", 42.0)])
def test_a_mark_is_where_it_was_and_nowhere_else(dtype, mark):
    samples = (field() * 200).clip(*((0, 255) if dtype == "u1" else (-255, 255))).astype(dtype)
    samples[5:9, 5:30], samples[20, :9] = mark, mark - 1 if mark == 255 else mark + 1
    decoded = round_trip(samples, 21, 10.5 if dtype[0] == "f" else 10, [mark])
    assert np.array_equal(decoded == mark, samples == mark)
    assert max(errors(samples, decoded)) <= 10.5


def test_lossy_stored_samples_are_checked_when_they_are_passed_back():
    samples = field().astype(np.float32)
    samples[10:20, 10:30] = np.nan
    split, grid = grid_split(samples, missing_of(samples), 0.001, 0.0044), Grid(50, 40, 32, 16)
    assert split.may_lose
    noisy = (split.stored + np.random.default_rng(2).integers(-5, 6, samples.shape)).clip(0).astype(np.uint16)
    joined = samples_of(file_of(split, np.float32, grid, noisy))
    assert 0.004 < np.nanmax(abs(joined.astype(float) - samples)) <= 0.0044
    assert np.array_equal(np.isnan(joined), np.isnan(samples))


def test_holes_are_filled_smoothly():
    samples = field(noise=0)
    samples[10:30, 10:30] = np.nan
    stored = grid_split(samples, missing_of(samples), 0.001).stored.astype(int)
    assert abs(np.diff(stored[12:28, 12:28], axis=0)).max() < 250
    assert abs(np.diff(stored[10:30, 27:33], axis=1)).max() < 600


def test_an_outlier_costs_only_itself():
    samples = field((100, 100, 1)).astype(np.float32)
    plain = len(file_of(grid_split(samples, None, 0.002, 0.001), np.float32))
    samples[3, 4], samples[50, 60] = 1e30, -1e6
    assert len(file_of(grid_split(samples, None, 0.002, 0.001), np.float32)) < 1.01 * plain + 40


@pytest.mark.parametrize(("dtype", "step"), [("f4", 0), ("i4", 0.5), ("f8", -1)])
def test_a_step_that_makes_no_grid_is_refused(dtype, step):
    with pytest.raises(ValueError, match="cannot have a step"):
        grid_split(np.ones((2, 2, 1), dtype), None, step)
