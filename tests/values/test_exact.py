"""Exact splits keep every bit, and each tool pays where it should."""

import numpy as np
import pytest
from reference_decoder import assert_decoders_agree
from value_frames import exact_files, file_of, samples_of

from pillow_nncodec.bound.encoder import encode_bands
from pillow_nncodec.picture import SAMPLE_TYPES, Grid
from pillow_nncodec.values.exact import exact_splits
from pillow_nncodec.values.missing import missing_of

Y, X, BAND = np.indices((96, 128, 2))
SMOOTH = np.sin(X / 31 + (Y / 90) ** 2 + BAND / 5) * np.cos(Y / 47)
NOISE = np.random.default_rng(0).normal(size=X.shape)
COUNTS = np.rint(3000 * SMOOTH + 8 * NOISE)


def bits(samples, marks=()):
    """For each sample, in the smallest file."""
    files = exact_files(samples, marks)
    assert all(samples_of(file).tobytes() == samples.tobytes() for file in files)
    return 8 * min(map(len, files)) / samples.size


def any_bits(dtype, shape, seed=0):
    return np.random.default_rng(seed).integers(0, 256, (*shape, dtype.itemsize), np.uint8).view(dtype)[..., 0]


@pytest.mark.parametrize("dtype", SAMPLE_TYPES.values(), ids=str)
def test_noise_takes_little_more_than_its_bytes(dtype):
    assert bits(any_bits(dtype, X.shape)) < 8 * dtype.itemsize + 0.6


@pytest.mark.parametrize("dtype", SAMPLE_TYPES.values(), ids=str)
@pytest.mark.parametrize("shape", [(1, 1, 1), (1, 40, 1), (40, 1, 2), (9, 3, 1), (2, 2, 30), (13, 24, 2)], ids=str)
def test_mixed_content_is_kept_on_any_tiles_and_the_reference_decoder_agrees(dtype, shape):
    random = np.random.default_rng([*shape, dtype.num])
    smooth = SMOOTH[: shape[0], : shape[1], np.arange(shape[2]) % 2] + 1
    scale = 100 if dtype.kind == "f" else np.iinfo(dtype).max // 3
    odd = np.array([0.0, -0.0, np.inf, -np.inf, np.nan, 6e-8] if dtype.kind == "f" else [0, 1, 7]).astype(dtype)
    samples = np.where(random.random(shape) < 0.1, random.choice(odd, shape), (smooth * scale).astype(dtype))
    samples = np.where(random.random(shape) < 0.05, any_bits(dtype, shape), samples)[::-1]
    height, width, _ = shape
    for grid in (None, Grid(width, height, (width + 1) // 2, (height + 1) // 2)):
        for file in exact_files(samples, [7], effort=9, grid=grid):
            assert samples_of(file).tobytes() == samples.tobytes()
    assert_decoders_agree(file)


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
@pytest.mark.parametrize("pattern", [0, 1, -1])
def test_a_constant_is_kept(dtype, pattern):
    assert bits(np.full(X.shape, pattern, dtype.replace("f", "i")).view(dtype)) < 0.1


def test_subnormals_and_many_nan_payloads_are_kept():
    patterns = np.random.default_rng(1).integers(0, 1 << 23, X.shape, np.uint32)
    assert bits(patterns.view(np.float32)) < 24
    assert bits(np.where(NOISE > 1, patterns | 0x7F800001, patterns | 1 << 31).astype(np.uint32).view(np.float32)) < 28


@pytest.mark.parametrize(
    "wide",
    [
        COUNTS.astype(np.int32),
        COUNTS.astype(np.int64) - (1 << 60),
        (COUNTS + 5000).astype(np.uint64) * 1000 + 7,
        COUNTS.astype(np.float32),
        COUNTS / 100,
        COUNTS * 0.001,
        (COUNTS / 64 + 273.25).astype(np.float32),
    ],
    ids=["int32", "offset", "multiples", "whole floats", "decimals", "products", "binary fractions"],
)
def test_sixteen_bit_counts_cost_the_same_in_any_form(wide):
    narrow = len(encode_bands(COUNTS.astype(np.int16), 5).payload)
    assert bits(wide) < 1.01 * 8 * (narrow + 90) / wide.size


def test_unevenly_rounded_levels_go_in_a_table():
    counts = np.rint(COUNTS / 8)
    assert bits(counts.astype(np.float32) * np.float32(0.0371) + np.float32(259.1)) < bits(counts) + 0.2


def test_unused_precision_is_free():
    single = (SMOOTH + NOISE / 100).astype(np.float32)
    assert bits(single.astype(np.float64)) < bits(single) + 0.1 < 22


def test_smooth_doubles_and_timestamps_are_extrapolated():
    assert bits(SMOOTH) < 16
    assert bits(1_700_000_000 * 10**9 + np.cumsum(10**6 + np.rint(NOISE * 8).astype(np.int64), 1)) < 6


def test_flat_regions_of_a_few_values_cost_little():
    assert bits(np.random.default_rng(3).normal(size=5)[(SMOOTH * 2 + 2.5).astype(int)]) < 0.3


def test_a_common_value_has_no_raw_bits():
    rain = np.where(SMOOTH > 0.5, SMOOTH + NOISE / 20, 0)
    assert bits(rain) < 53 * np.mean(rain != 0)


@pytest.mark.parametrize(
    ("holes", "mask_bits"),
    [(SMOOTH[:, :, :1] > 0.3, 0.15), (SMOOTH > 0.3, 0.2), (NOISE[::-1, :, :1] > 1.28, 0.4), (NOISE[::-1] > 1.28, 0.7)],
    ids=["region", "region by band", "scattered", "scattered by band"],
)
def test_missing_samples_cost_little_but_their_mask(holes, mask_bits):
    samples = np.where(holes, -9999, COUNTS).astype(np.int16)
    assert missing_of(samples, [-9999]).mask.shape == holes.shape
    assert bits(samples, [-9999]) < bits(COUNTS.astype(np.int16)) * (1 - holes.mean()) + mask_bits


def test_padding_is_missing_but_other_samples_of_its_value_are_not():
    samples, padding = np.where(X > 100, 0, COUNTS.clip(0)).astype(np.int32), X > 100
    missing = missing_of(samples, padding=padding)
    assert np.array_equal(missing.mask != 0, padding[:, :, :1])
    assert np.array_equal(samples_of(file_of(exact_splits(samples, missing, 5)[0], np.int32)), samples)
    assert missing_of(SMOOTH, [5.0]) is None
