"""`encode` and `decode`."""

import io
import os

import numpy as np
import pytest
from PIL import Image
from sample_arrays import DTYPES, largest_error, make, photo

from pillow_nncodec import ChecksumError, TruncatedError, decode, encode

FORMATS = ("cpn", "hpca")


@pytest.fixture(scope="module")
def tiled():
    array = np.tile(make("smooth", (100, 110), "uint16"), (9, 12))
    return array, encode(array, "hpca", lossless=True, effort=1)


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("bands", [(), (1,), (2,), (3,), (4,)])
def test_shape_and_dtype_come_back(format, dtype, bands):
    array = make("smooth", (9, 14, *bands), dtype)
    decoded = decode(encode(array, format))
    assert (decoded.shape, decoded.dtype, decoded.flags.writeable) == (array.shape, array.dtype, True)


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("options", [{"quality": 60}, {"lossless": True}, {"psnr": 40}])
def test_memory_layout_does_not_change_the_bytes(format, options):
    array = make("smooth", (24, 30, 3), "uint16")
    unaligned = np.frombuffer(b"\0" + array.tobytes(), np.uint16, offset=1).reshape(array.shape)
    layouts = [
        np.asfortranarray(array),
        array[::-1, ::-1, ::-1].copy()[::-1, ::-1, ::-1],
        array.repeat(2, 1)[:, ::2],
        array.astype(array.dtype.newbyteorder()),
        unaligned,
    ]
    assert {encode(layout, format, **options) for layout in layouts} == {encode(array, format, **options)}


@pytest.mark.parametrize("format", FORMATS)
def test_booleans_are_bilevel(format):
    mask = make("blocks", (20, 30)) > 100
    data = encode(mask, format)
    assert decode(data).dtype == bool
    assert np.array_equal(decode(data), mask)
    assert Image.open(io.BytesIO(data)).mode == "1"


def test_a_palette_file_gives_its_indices():
    image, file = Image.fromarray(photo(20, 30)).quantize(9), io.BytesIO()
    image.save(file, "CPN")
    assert np.array_equal(decode(file), np.asarray(image))


@pytest.mark.parametrize("format", FORMATS)
def test_a_fourth_band_does_not_hide_the_others(format):
    array = np.dstack([photo(40, 40), np.zeros((40, 40), np.uint8)])
    assert np.abs(decode(encode(array, format, quality=90)).astype(int) - array).mean() < 4


@pytest.mark.parametrize(
    ("array", "format", "options", "message"),
    [
        (np.array([["a"]]), "cpn", {}, "cannot store"),
        (np.zeros(4, "uint8"), "hpca", {}, "shape"),
        (np.zeros((0, 2), "uint8"), "hpca", {}, "empty"),
        (np.zeros((2, 2, 0), "uint8"), "hpca", {"max_bytes": 100}, "empty"),
        (np.zeros((2, 2, 5), "uint8"), "cpn", {"colors": 4}, "bands"),
        (np.ma.masked_equal(np.zeros((2, 2), "uint8"), 0), "hpca", {}, "mask"),
        ([np.zeros((2, 2)), np.ma.masked_equal(np.eye(2), 0)], "hpca", {}, "mask"),
        (np.zeros((2, 2), "complex64"), "hpca", {}, "complex64 data"),
        (np.zeros((2, 2), "uint8"), "hpca", {"nodata": 256}, "nodata"),
        (np.zeros((2, 2), "uint8"), "png", {}, "format"),
        (np.zeros((2, 2), "uint8"), "hpca", {"qualty": 3}, "qualty"),
        (np.zeros((2, 2), "uint8"), "hpca", {"quality": float("nan")}, "quality"),
        (np.zeros((2, 2), "uint8"), "hpca", {"max_error": 1.5}, "max_error"),
        (np.zeros((2, 2), "uint8"), "hpca", {"effort": True}, "effort"),
        (np.zeros((2, 2), "uint8"), "hpca", {"lossless": "no"}, "lossless"),
        (np.zeros((2, 2), "uint8"), "hpca", {"lossless": True, "psnr": 40}, "psnr and lossless"),
        (np.zeros((2, 2), "uint8"), "hpca", {"psnr": 40, "tune": "visual"}, "tune"),
        (np.zeros((2, 2), "uint8"), "cpn", {"colors": 8, "max_bytes": 99}, "colors and max_bytes"),
        (np.zeros((2, 2), "uint8"), "hpca", {"colors": 8}, "colors applies only to CPN"),
        (np.zeros((2, 2), "uint8"), "cpn", {"profile": "paper", "max_bytes": 900}, "max_bytes applies only"),
        (np.zeros((2, 2), "uint8"), "cpn", {"save_all": False, "append_images": []}, "save_all"),
    ],
)
def test_bad_arguments_are_named(array, format, options, message):
    with pytest.raises(ValueError, match=message):
        encode(array, format, **options)


def test_metadata_and_frames():
    frames = [make("blocks", (10, 12, 3), seed=seed) for seed in range(3)]
    data = encode(
        frames[0], "cpn", append_images=iter(frames[1:]), duration=[10, 20, 30], loop=2, comment="note", dpi=300
    )
    assert [decode(data, frame=number).tolist() for number in range(3)] == [frame.tolist() for frame in frames]
    image = Image.open(io.BytesIO(data))
    assert (image.info["comment"], image.info["dpi"], image.info["loop"]) == (b"note", (300, 300), 2)
    with pytest.raises(IndexError, match="no frame 3"):
        decode(data, frame=3)
    with pytest.raises(ValueError, match="frame"):
        decode(data, frame=-1)


def test_frames_may_share_a_buffer():
    buffer = np.zeros((4, 5), np.uint8)

    def later_frames():
        for value in (1, 2, 3):
            buffer[0] = value
            yield buffer

    data = encode(buffer, "cpn", append_images=later_frames())
    assert [decode(data, frame=number).max() for number in range(4)] == [0, 1, 2, 3]


def test_every_kind_of_source(tmp_path):
    array, path = make("noise", (5, 6)), tmp_path / "x.hpca"
    data = encode(array, "hpca", lossless=True)
    path.write_bytes(data)
    read_end, write_end = os.pipe()
    os.write(write_end, data)
    os.close(write_end)
    with open(path, "rb") as file, open(read_end, "rb") as pipe:
        for source in (bytearray(data), memoryview(data), np.frombuffer(data, np.uint8), path, str(path), file, pipe):
            assert np.array_equal(decode(source), array)
        assert not file.closed
    with open(path) as text, pytest.raises(TypeError, match="binary"):
        decode(text)
    with pytest.raises(TypeError):
        decode(7)
    with pytest.raises(TruncatedError):
        decode(data[:-1])


@pytest.mark.parametrize("box", [(0, 0, 1, 1), (600, 400, 700, 500), (1319, 0, 1320, 900), (0, 0, 1320, 900)])
def test_a_box_is_a_slice(tiled, box):
    array, data = tiled
    assert largest_error(array[box[1] : box[3], box[0] : box[2]], decode(data, box=np.array(box))) == 0


def test_a_box_reads_only_its_tiles(tiled):
    array, data = tiled
    damaged = data[:-9] + bytes([data[-9] ^ 1]) + data[-8:]
    assert np.array_equal(decode(damaged, box=(0, 0, 99, 99)), array[:99, :99])
    with pytest.raises(ChecksumError):
        decode(damaged)


@pytest.mark.parametrize(
    "box", [(0, 0, 0, 5), (-1, 0, 5, 5), (0, 0, 1321, 5), (5, 5, 1, 9), (0, 0, 5), (0, 0, 5.5, 5), 4]
)
def test_a_bad_box_is_named(tiled, box):
    with pytest.raises(ValueError, match="box"):
        decode(tiled[1], box=box)


def test_threads_do_not_change_the_bytes(tiled):
    array, data = tiled
    assert {encode(array, "hpca", lossless=True, effort=1, threads=threads) for threads in (1, 3)} == {data}


@pytest.mark.parametrize("mode", ["P", "CMYK", "YCbCr"])
@pytest.mark.parametrize("options", [{}, {"append_images": []}])
def test_an_image_whose_array_means_something_else_is_refused(mode, options):
    with pytest.raises(ValueError, match=f"mode {mode} image"):
        encode(Image.new(mode, (4, 4)), "hpca", **options)


def test_other_libraries_arrays():
    import dask.array
    import xarray

    values = np.eye(4)
    for array in (xarray.DataArray(values, dims=("mode", "x")), dask.array.from_array(values), values.tolist()):
        assert np.array_equal(decode(encode(array, "hpca")), values)
    with pytest.raises(ValueError, match="mask"):
        encode(dask.array.ma.masked_equal(dask.array.from_array(values), 0), "hpca")
