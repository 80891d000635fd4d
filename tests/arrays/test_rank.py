"""Arrays of any rank and type keep their shape, and `info` tells it."""

import io

import numpy as np
import pytest
from PIL import Image
from sample_arrays import largest_error, make, photo

from conformance.reference import container
from conformance.run import load_entries, read_vector
from pillow_nncodec import LimitError, decode, encode, info
from pillow_nncodec.arrays import writing
from pillow_nncodec.codec.layers import Layers
from pillow_nncodec.measure.fidelity import psnr

both_formats = pytest.mark.parametrize("format", ["cpn", "hpca"])
TYPES = ["bool", "i1", "u1", "i2", ">u2", "i4", "u4", "i8", "u8", "f2", ">f4", "f8"]
LAYOUTS = [
    ((9, 11), None),
    ((9, 11), (1, 0)),
    ((9, 11, 7), None),
    ((7, 9, 11), (-2, -1)),
    ((9, 1, 11), (2, 0)),
    ((2, 3, 9, 11), None),
    ((9, 11, 2, 3), (0, 1)),
    ((2, 2, 9, 11, 3), (2, 3)),
]


def any_bits(shape, dtype):
    bits = np.random.default_rng(0).bytes(8 * np.prod(shape))
    return (
        np.frombuffer(bits, "u1")[: np.prod(shape)].reshape(shape) > 99
        if dtype == "bool"
        else np.ndarray(shape, dtype, bits)
    )


@pytest.fixture
def few_slices(monkeypatch):
    monkeypatch.setattr(writing, "_SLICES", 3)
    monkeypatch.setattr(writing, "_SMALL_FRAME_SAMPLES", 1)


@both_formats
@pytest.mark.parametrize("dtype", TYPES)
def test_shape_type_and_bits_come_back(format, dtype):
    for shape, axes in LAYOUTS:
        array = any_bits(shape, dtype)
        file = encode(array, format, image_axes=axes)
        native, decoded = array.astype(array.dtype.newbyteorder("=")), decode(file)
        assert (decoded.shape, decoded.dtype, decoded.tobytes()) == (shape, native.dtype, native.tobytes())
        assert (info(file).shape, info(file).dtype, info(file).n_frames) == (shape, native.dtype, 1)


@both_formats
@pytest.mark.parametrize(("shape", "axes"), LAYOUTS)
def test_a_box_cuts_the_image_axes(format, shape, axes, few_slices):
    array = make("smooth", shape, "int16")
    file = encode(array, format, image_axes=axes)
    cut = [slice(None)] * len(shape)
    rows, columns = info(file).image_axes
    cut[rows], cut[columns] = slice(2, 7), slice(1, 4)
    assert np.array_equal(decode(file, box=(1, 2, 4, 7)), array[tuple(cut)])


@both_formats
def test_a_box_of_a_volume_reads_only_its_tiles(format, monkeypatch):
    volume = make("blocks", (1500, 1500), "uint16")[None].repeat(12, 0)
    file, tiles, decode_tile = encode(volume, format, image_axes=(1, 2), effort=1), [], Layers.decode_tile
    monkeypatch.setattr(Layers, "decode_tile", lambda *given: tiles.append(given[2].size) or decode_tile(*given))
    assert np.array_equal(decode(file, box=(0, 0, 9, 9)), volume[:, :9, :9])
    assert sum(tiles) < volume.size / 3


@both_formats
def test_a_promise_holds_for_an_array_of_several_frames(format, few_slices):
    array = (make("smooth", (8, 40, 50), "uint16") * np.linspace(0.1, 1, 8)[:, None, None]).astype(np.uint16)
    options = {"image_axes": (1, 2)}
    assert 50 <= psnr(array, decode(encode(array, format, psnr=50, **options))) <= 50.25
    assert 0 < largest_error(array, decode(encode(array, format, max_error=70, **options))) <= 70
    assert 0.95 * 9000 <= len(encode(array, format, max_bytes=9000, **options)) <= 9000
    errors = np.abs(decode(encode(array, format, max_error=[0] * 7 + [300], **options)).astype(int) - array)
    assert errors[:7].max() == 0 < errors[7].max() <= 300


@both_formats
def test_neighbouring_slices_help_each_other(format):
    scene = photo(90, 120).astype(np.uint16).sum(axis=2, dtype=np.uint16)
    volume = scene + np.random.default_rng(0).integers(0, 2, (12, 90, 120), np.uint16)
    assert len(encode(volume, format, image_axes=(1, 2))) < 0.5 * sum(len(encode(each, format)) for each in volume)


@pytest.mark.parametrize("options", [{"quality": 0}, {"psnr": 5}, {"max_error": 1}, {"max_bytes": 9999}])
@both_formats
def test_booleans_are_always_exact(format, options):
    array = any_bits((3, 4, 20, 20), "bool")
    assert np.array_equal(decode(encode(array, format, **options)), array)


def test_appended_arrays_are_the_frames(few_slices):
    arrays = [make("noise", (7, 2, 5, 6)), make("noise", (7, 2, 5, 6), seed=1), make("noise", (4, 4))]
    file = encode(arrays[0], "hpca", append_images=arrays[1:], comment="kept")
    assert all(np.array_equal(decode(file, frame=number), array) for number, array in enumerate(arrays))
    assert dict(info(file)) == {
        "shape": (7, 2, 5, 6),
        "dtype": np.uint8,
        "image_axes": (2, 3),
        "n_frames": 3,
        "lossless": True,
        "nodata": None,
        "metadata": {"comment": b"kept"},
    }
    with pytest.raises(IndexError):
        decode(file, frame=3)
    with pytest.raises(ValueError, match="cannot follow"):
        encode(arrays[2], "hpca", append_images=arrays)


def test_info_decodes_nothing_and_max_memory_counts_the_whole_array(monkeypatch, few_slices):
    file = encode(make("smooth", (9, 20, 30), "int16"), "hpca", image_axes=(1, 2), nodata=-9999, max_error=500)
    monkeypatch.setattr(Layers, "read_models", None)
    assert (info(file)["nodata"], info(io.BytesIO(file)).lossless) == (-9999, False)
    with pytest.raises(LimitError, match="10,800 bytes"):
        decode(file, max_memory=10_799)


@pytest.mark.parametrize("axes", [(0, 0), (1, -2), (0, 3), (0,), 1, ("y", "x")])
def test_bad_axes_are_refused(axes):
    with pytest.raises(ValueError, match="image_axes"):
        encode(np.zeros((3, 4, 5)), "hpca", image_axes=axes)


@pytest.mark.parametrize("entry", load_entries(["arrays"]), ids=lambda entry: entry["file"])
def test_the_package_finds_the_arrays_that_the_specification_does(entry):
    file = read_vector(entry)
    frames, found = container.decode(file), info(file)
    if arrays := frames[0].arrays:
        shape, rows, columns, flags, _, _ = arrays[0]
        assert (found.shape, found.image_axes, found.dtype == bool) == (tuple(shape), (rows, columns), flags & 1)
    assert (found.n_frames, bool(arrays)) == (len(arrays or frames), found.image_axes != (0, 1))
    assert found.nodata == (frames[0].nodata and frames[0].nodata[0])
    assert decode(file).shape == found.shape


@both_formats
@pytest.mark.parametrize("dtype", ["f4", "i4"])
def test_modes_f_and_i_reopen_whole(format, dtype):
    for array in (any_bits((20, 30), dtype), make("smooth", (20, 30), "uint16").astype(dtype)):
        Image.fromarray(array).save(file := io.BytesIO(), format)
        assert (Image.open(file).mode, Image.open(file).tobytes()) == (Image.fromarray(array).mode, array.tobytes())


@pytest.mark.parametrize(("dtype", "mode"), [("i1", "I"), ("i2", "I"), ("f2", "F")])
def test_pillow_widens_the_types_that_it_lacks(dtype, mode):
    array = np.arange(-60, 60).reshape(10, 12).astype(dtype)
    image = Image.open(io.BytesIO(encode(array, "hpca")))
    assert (image.mode, np.asarray(image).tolist()) == (mode, array.tolist())


@both_formats
def test_an_image_keeps_its_nodata(format):
    array = photo(60, 80)[:, :, 1].clip(100, 200)
    array[array == 150], array[20:30, 20:40] = 151, 150
    Image.fromarray(array).save(first := io.BytesIO(), format, nodata=150)
    Image.open(first).copy().save(second := io.BytesIO(), format, quality=20)
    assert Image.open(second).info["nodata"] == 150
    assert np.array_equal(np.asarray(Image.open(second)) == 150, array == 150)
