"""Missing samples stay in place under every option, and spoil nothing around them."""

import io

import numpy as np
import pytest
from PIL import Image
from sample_arrays import photo
from sample_fields import FORMATS, assert_keeps_missing, bits, field

from pillow_nncodec import decode, encode
from pillow_nncodec.measure.fidelity import psnr

LOSSY = [{"quality": 30}, {"psnr": 30}, {"max_error": 9}, {"max_bytes": 3000}]
each_format = pytest.mark.parametrize("format", FORMATS)
each_promise = pytest.mark.parametrize("options", LOSSY, ids=str)


@each_format
@each_promise
@pytest.mark.parametrize(
    ("dtype", "low", "high", "mark"),
    [("i2", -8500, 8500, -32768), ("u2", 400, 5400, 0), ("f4", 0, 900, 1e20), ("f8", 0, 900, -9999)],
)
def test_a_mark_that_stands_apart_needs_no_option(format, options, dtype, low, high, mark):
    array = field(low, high, dtype, (60, 80, 2))
    array[20:45, 10:50, 1] = mark
    if array.dtype.kind == "f":
        array[50:] = np.nan
    decoded = decode(encode(array, format, **options))
    assert_keeps_missing(array, decoded, mark)
    assert 25 < psnr(array, decoded, nodata=mark) < 80


@pytest.mark.parametrize(("format", "options"), [*((f, o) for f in FORMATS for o in LOSSY), ("cpn", {"colors": 9})])
@pytest.mark.parametrize("mode", ["L", "RGB", "RGBA"])
@pytest.mark.parametrize("nodata", [0, 120, 255])
def test_nodata_in_an_8_bit_image(format, options, mode, nodata):
    array = np.array(Image.fromarray(photo(60, 100)).convert(mode))
    array[:9, :30] = nodata
    Image.fromarray(array).save(file := io.BytesIO(), format, nodata=nodata, **options)
    assert_keeps_missing(array, decoded := np.asarray(Image.open(file)), nodata)
    assert 18 < psnr(array, decoded) < 70


def test_missing_values_count_among_the_colors():
    array = field(0, 1, "f4")
    array[:9] = np.nan
    assert len(np.unique(bits(decode(encode(array, "cpn", colors=8))))) == 8


@each_format
@each_promise
@pytest.mark.parametrize(("dtype", "nodata"), [("u1", 120), ("f4", None)])
def test_animations(format, options, dtype, nodata):
    frames = [field(0, 250, dtype, (40, 50, 1)) for _ in range(4)]
    for number, frame in enumerate(frames):
        frame[:4, :7] = frame[8:14, 5 * number : 5 * number + 6] = nodata or np.nan
    data = encode(frames[0], format, append_images=frames[1:], nodata=nodata, **options)
    for number, frame in enumerate(frames):
        assert_keeps_missing(frame, decode(data, frame=number), nodata)


@each_format
def test_a_patch_sees_a_change_of_sign_in_zero_and_none_in_a_nan(format):
    first = field(0, 1, "f4")
    first[:9], first[-1, -1], first[30, 30] = np.nan, np.nan, 0
    second = first.copy()
    second[30, 30] = -0.0
    data = encode(first, format, append_images=[second])
    assert np.array_equal(bits(decode(data, frame=1)), bits(second))
    assert len(data) < len(encode(first, format)) + 100


@each_format
def test_a_value_that_comes_to_stand_apart_is_not_left_to_the_frame_before(format):
    second = field(3000, 5000, "u2")
    second[:3, :30] = 1003
    first = second.copy()
    first[50:, :20] = np.linspace(0, 3000, 200).reshape(10, 20, 1)
    assert_keeps_missing(second, decode(encode(first, format, append_images=[second], max_error=20), frame=1), 1003)


@pytest.mark.parametrize(("format", "bands"), [("hpca", 1), ("hpca", 3), ("cpn", 3)])
@pytest.mark.parametrize(
    ("where", "values"),
    [
        (np.s_[3, 3:6, 0], (32767, 20000, 9000)),
        (np.s_[3, 3:63, 0], np.arange(60) * 300 + 9000),
        (np.s_[:, :30], -32768),
        (np.s_[:20], -9999),
    ],
)
def test_hot_pixels_and_marks_leave_the_rest_as_accurate(format, bands, where, values):
    clean = photo(60, 80)[:, :, :bands].astype(np.int16) + 1000
    marked = clean.copy()
    marked[where] = values
    errors = [decode(encode(array, format, quality=70)).astype(float) - array for array in (clean, marked)]
    assert 0 < errors[1].std() < 1.2 * errors[0].std()
    assert not errors[1][where].any()


@each_format
@pytest.mark.parametrize("dtype", ["u2", "f4"])
def test_hundreds_of_hot_pixels_do_not_flatten_the_rest(format, dtype):
    array = np.tile(photo(400, 380)[:, :, 1], (2, 2)).astype(dtype) + 1000
    random = np.random.default_rng(0)
    array += random.integers(0, 3, array.shape).astype(dtype)
    array.flat[random.choice(array.size, 250)] = random.integers(5000, 60_000, 250)
    assert 0 < np.std(decode(encode(array, format, quality=60)).astype(float) - array) < 3


def test_a_palette_keeps_its_nodata_index():
    image = Image.fromarray(photo(40, 50)).quantize(60)
    image.save(file := io.BytesIO(), "cpn", quality=5, nodata=3)
    assert np.array_equal(Image.open(file), image)
    with pytest.raises(ValueError, match="nodata"):
        image.save(io.BytesIO(), "cpn", colors=5, nodata=3)


@each_format
def test_a_paper_profile_refuses_nodata(format):
    with pytest.raises(ValueError, match="nodata"):
        encode(photo(16, 16), format, profile="paper", nodata=0)
