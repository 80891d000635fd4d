"""Each promise, for every sample type and magnitude, with missing samples and without."""

import math
import re
from dataclasses import replace
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from sample_arrays import photo
from sample_fields import FORMATS, TYPES, assert_keeps_missing, bits, cases, errors, field

from pillow_nncodec import decode, encode
from pillow_nncodec.codec.distortion import peak_of
from pillow_nncodec.codec.encoding import encode_pages
from pillow_nncodec.codec.marks import marks_of
from pillow_nncodec.codec.pages import Page
from pillow_nncodec.measure.fidelity import psnr
from pillow_nncodec.options import parse_options
from pillow_nncodec.picture import Colour, Picture

SECTIONS = 64  # bytes: the least that corrections add, which matters only to a tiny file
each_case = pytest.mark.parametrize(("format", "dtype"), list(product(FORMATS, TYPES)))
each_format = pytest.mark.parametrize("format", FORMATS)


def round_trip(array, format, nodata=None, **options):
    data = encode(array, format, nodata=nodata, **options)
    assert_keeps_missing(array, decoded := decode(data), nodata)
    assert len(data) <= len(encode(array, format, nodata=nodata))
    return len(data), decoded


def bound_for(array, share):
    bound = Fraction(peak_of(array) or 1) * Fraction(share)
    return max(float(min(bound, 10**308)), math.ulp(0)) if array.dtype.kind == "f" else math.ceil(bound)


def coded(picture, format, *, is_stable=False, **keywords):
    options = replace(parse_options(format.upper(), keywords), is_stable=is_stable)
    return decode(encode_pages([Page(picture)], format.upper(), options))


@each_case
def test_exact(format, dtype):
    for array, nodata, _ in cases(dtype, format):
        assert np.array_equal(bits(decode(encode(array, format, nodata=nodata))), bits(array))


@each_case
def test_max_error(format, dtype):
    for array, nodata, random in cases(dtype, format, "max_error"):
        for share in random.sample((1e-17, 1e-7, 1e-5, 1e-3, 0.02, 0.3, 4), 2):
            bound = bound_for(array, share)
            assert max(errors(array, round_trip(array, format, nodata, max_error=bound)[1]), default=0) <= bound


@each_case
def test_max_error_by_band(format, dtype):
    for array, nodata, random in cases(dtype, format, "by band"):
        bounds = [random.choice((0, bound_for(array, 1e-3), bound_for(array, 0.05))) for _ in array[0, 0]]
        decoded = round_trip(array, format, nodata, max_error=bounds)[1]
        for band, bound in enumerate(bounds):
            assert max(errors(array[..., band], decoded[..., band]), default=0) <= bound
            assert bound or np.array_equal(bits(array)[..., band], bits(decoded)[..., band])


@each_case
def test_a_stable_bound_holds_through_any_rewriting(format, dtype):
    for array, nodata, random in cases(dtype, format, "stable"):
        bound, stored = bound_for(array, random.choice((1e-6, 1e-3, 0.05))), np.zeros_like(array)
        for rows in np.array_split(np.arange(len(array)), 3):
            stored[rows] = array[rows]
            stored = coded(Picture(stored, Colour.BANDS), format, is_stable=True, max_error=bound, nodata=nodata)
        assert_keeps_missing(array, stored, nodata)
        assert max(errors(array, stored), default=0) <= bound


@each_case
def test_psnr(format, dtype):
    for array, nodata, random in cases(dtype, format, "psnr"):
        target = random.choice((120, random.uniform(15, 60), random.uniform(60, 110)))
        reached = psnr(array, round_trip(array, format, nodata, psnr=target)[1], nodata=nodata)
        assert target <= reached <= target + 0.25 or reached == math.inf


@each_format
@pytest.mark.parametrize(
    ("dtype", "low", "high"), [("f4", -1, 1), ("f8", 0, 1e-300), ("f8", -1.7e308, 1.7e308), ("u4", 0, 3 * 10**6)]
)
@pytest.mark.parametrize("target", [35, 70, 100, 120])
def test_psnr_is_met_with_loss(format, dtype, low, high, target):
    array = field(low, high, dtype)
    found = errors(array, round_trip(array, format, psnr=target)[1])
    share = sum(error**2 for error in found) / len(found) / (Fraction(high) - Fraction(low)) ** 2
    assert target <= -10 * math.log10(share) <= target + 0.25


@each_case
def test_quality(format, dtype):
    for array, nodata, random in cases(dtype, format, "quality"):
        decoded = round_trip(array, format, nodata, quality=random.randint(70, 100))[1]
        assert psnr(array, decoded, nodata=nodata) > 28


@each_format
@pytest.mark.parametrize(("dtype", "top"), [("u8", 2**64 - 1), ("i8", 2**63 - 1), ("f8", float(np.finfo("f8").max))])
@pytest.mark.parametrize("part", [3, 7, 300])
def test_quality_keeps_a_peak_at_the_end_of_the_type(format, dtype, top, part):
    array = field(top - top // part, top - top // part // 2, dtype, (17, 31, 1))
    array[8, 8], array[3, 3] = top, top - top // part // 20
    assert max(errors(array, round_trip(array, format, quality=90)[1])) < top // part // 10


@each_case
def test_max_bytes(format, dtype):
    for array, nodata, random in cases(dtype, format, "max_bytes"):
        with pytest.raises(ValueError, match="too few") as refusal:
            encode(array, format, nodata=nodata, max_bytes=1)
        least = int(re.search(r"has (\d+) bytes", str(refusal.value))[1])
        budget = round(least + (len(encode(array, format, nodata=nodata)) - least) * random.random())
        size, decoded = round_trip(array, format, nodata, max_bytes=budget)
        assert size <= budget
        assert size >= min(0.95 * budget, budget - SECTIONS) or np.array_equal(bits(decoded), bits(array))


@each_format
@pytest.mark.parametrize("share", [0.1, 0.6, 0.99])
@pytest.mark.parametrize(("dtype", "high"), [("i4", 3 * 10**6), ("f8", 1)])
def test_max_bytes_is_filled_up_to_the_exact_size(format, dtype, high, share):
    array = field(0, high, dtype)
    budget = int(share * len(encode(array, format)))
    assert 0.95 * budget <= len(encode(array, format, max_bytes=budget)) <= budget


@each_format
def test_a_band_with_a_loose_bound_costs_little_beside_an_exact_one(format):
    array = field(271, 305, "f4", (60, 80, 2))
    alone = len(encode(array[:, :, 0], format))
    assert len(encode(array, format, max_error=[0, 5])) < 1.1 * alone


@each_format
def test_a_bound_far_above_sixteen_bits_is_used(format):
    array = field(0, 2**60, "u8")
    assert 2**54 < max(errors(array, round_trip(array, format, max_error=2**55)[1])) <= 2**55


@each_format
@pytest.mark.parametrize("step", [1, 0.25])
def test_floats_that_were_rounded_before_take_no_more_than_exactly(format, step):
    array = np.rint(field(0, 3000, "f4") / step) * step
    for bound in (step / 10, step / 2.1, step):
        round_trip(array, format, max_error=bound)


@pytest.mark.parametrize("bound", [0.003, 0.2])
def test_a_bound_finer_than_the_type_takes_no_more_than_exactly(bound):
    generator = np.random.default_rng(0)
    light = photo(480, 390)[::4, ::3, 1:2] * generator.uniform(1, 4, 6)
    array = np.abs(light + generator.normal(0, 1, light.shape)).astype("f2")
    assert len(encode(array, "hpca", max_error=bound)) <= len(encode(array, "hpca"))


@pytest.mark.parametrize(
    ("bounds", "complaint"), [([1, 2], "2 values"), ([1, 2, 0.5], "integer"), ([1, -1, 1], "least")]
)
def test_wrong_bounds_by_band(bounds, complaint):
    with pytest.raises(ValueError, match=complaint):
        encode(field(0, 99, "i4", (5, 5, 3)), "hpca", max_error=bounds)


@each_format
@pytest.mark.parametrize("dtype", ["u1", "u2", "f4"])
def test_padding_is_kept_and_not_counted(format, dtype):
    array, padding = field(100, 200, dtype), np.zeros((60, 80, 1), bool)
    array[6:], padding[6:] = 0, True
    decoded = coded(Picture(array, Colour.BANDS, padding=padding), format, psnr=35)
    assert not decoded[6:].any()
    assert 35 <= psnr(array[:6], decoded[:6]) <= 35.25


@each_format
def test_a_part_takes_the_peak_and_the_marks_of_the_whole(format):
    array = field(0, 1, "f4")
    array[:9] = 0.5
    decoded = coded(Picture(array, Colour.BANDS, peak=10, marks=(0.5,)), format, psnr=55)
    assert marks_of(array) == ()
    assert_keeps_missing(array, decoded, 0.5)
    assert 35 <= psnr(array, decoded, nodata=0.5) + 20 * math.log10(1 / np.ptp(array[9:])) <= 35.25
