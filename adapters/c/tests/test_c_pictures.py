"""Boxes, frames and RGBA."""

import io

import numpy as np
import pytest
from PIL import Image, ImageOps
from pillow_images import noise, photo, saved

from conformance.reference import container
from conformance.run import load_entries, read_vector
from pillow_nncodec import encode
from pillow_nncodec.codec.encoding import Page, encode_pages
from pillow_nncodec.options import parse_options
from pillow_nncodec.picture import Colour, Picture
from tools.c.binding import LibraryError


@pytest.mark.parametrize("group", ["container", "regions", "values", "release-*"])
def test_boxes_of_frames_in_any_order_match_the_whole(opened, group):
    random = np.random.default_rng(0)
    for entry in load_entries([group], ["*.gz", "*/invalid-*"]):
        data = read_vector(entry)
        frames = container.read_frames(data)[:8]
        if max(frame.form[0] * frame.form[1] for frame in frames) > 20_000:
            continue
        stepping, seeking = opened(data), opened(data)
        wholes = [[stepping.decode(number, rgba) for rgba in (False, True)] for number in range(len(frames))]
        for number in random.integers(len(frames), size=len(frames) + 1).tolist():
            rgba = int(random.integers(2))
            whole = wholes[number][rgba]
            (top, bottom), (left, right) = (
                sorted(random.choice(side + 1, 2, False).tolist()) for side in whole.shape[:2]
            )
            box = seeking.decode(number, rgba, left=left, top=top, width=right - left, height=bottom - top)
            assert box.tobytes() == whole[top:bottom, left:right].tobytes(), entry["file"]


@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "PA", "RGB", "RGBA", "CMYK"])
@pytest.mark.parametrize("format", ["CPN", "HPCA"])
def test_rgba_is_pillows(opened, mode, format):
    image = photo().quantize(50).convert(mode) if mode in ("1", "P", "PA") else noise(mode)
    data = saved(image, format, lossless=True)
    difference = opened(data).decode(rgba=True) - np.asarray(Image.open(io.BytesIO(data)).convert("RGBA"), int)
    assert np.abs(difference).max() <= (mode == "CMYK")  # Pillow rounds its product another way


@pytest.mark.parametrize("mode", ["YCbCr", "LAB", "HSV"])
def test_a_colour_model_is_shown_as_by_pillow_unless_a_band_is_chosen(opened, mode):
    bands = np.random.default_rng(0).integers(256, size=(200, 200, 3), dtype=np.uint8)
    bands[0, :125] = np.array([0, 1, 127, 128, 255])[np.indices((5, 5, 5)).reshape(3, -1).T]
    image = Image.frombytes(mode, (200, 200), bands.tobytes())
    decoder = opened(saved(image, "CPN", lossless=True))
    assert np.abs(decoder.decode(rgba=True) - np.asarray(image.convert("RGB").convert("RGBA"), int)).max() <= 1
    assert np.array_equal(decoder.decode(), bands)
    assert np.array_equal(decoder.decode(rgba=True, high=255)[..., :3], bands[..., [0, 0, 0]])
    assert np.array_equal(decoder.decode(rgba=True, band=2)[..., :3], bands[..., [2, 2, 2]])


@pytest.mark.parametrize(
    ("bands", "dtype", "blob", "is_coloured"),
    [
        (3, "uint8", b"\0\3hsv\0", True),
        (3, "uint8", b"\0\3hsv\0\7", False),
        (3, "uint8", b"\5not deflated", False),
        (3, "uint8", b"\0\3hsv\1x", False),
        (3, "uint8", b"\0\12tiff/bands\0019", False),
        (3, "uint8", b"\0\12tiff/bands\0036 0", False),
        (2, "uint8", b"\0\3hsv\0", False),
        (3, "uint16", b"\0\3hsv\0", False),
    ],
)
def test_only_a_sound_mark_on_three_bytes_is_a_colour_model(opened, with_sections, bands, dtype, blob, is_coloured):
    page = Page(Picture(np.full((2, 2, bands), 200, dtype), Colour.BANDS))
    plain = encode_pages([page], "HPCA", parse_options("HPCA", {"lossless": True}))
    red, green, blue, _ = opened(with_sections(("t", blob), to=plain)).decode(rgba=True)[0, 0]
    assert (not red == green == blue) == is_coloured


@pytest.mark.parametrize("mode", ["L", "RGB", "P"])
def test_a_transparent_colour_is_transparent(opened, mode):
    image = photo().convert(mode)
    data = saved(image, "CPN", transparency=image.getpixel((3, 4)))
    rgba = opened(data).decode(rgba=True)
    assert np.array_equal(rgba, Image.open(io.BytesIO(data)).convert("RGBA"))
    assert rgba[4, 3, 3] == 0


def test_sixteen_bits_are_scaled_to_their_peak(opened):
    samples = np.array([[0, 128, 129, 2048, 4095, 65535]], np.uint16)
    plain, peaked = (saved(Image.fromarray(samples), "HPCA", properties=each) for each in ({}, {"peak": b"4095"}))
    assert opened(plain).decode(rgba=True)[0, :, 0].tolist() == [0, 0, 1, 8, 16, 255]
    assert opened(peaked).decode(rgba=True)[0, :, 0].tolist() == [0, 8, 8, 128, 255, 255]


@pytest.mark.parametrize(
    "dtype", ["int8", "int16", "int32", "int64", "uint32", "uint64", "float16", "float32", "float64"]
)
def test_other_types_are_stretched_over_their_own_range(opened, dtype):
    low = 0 if dtype[0] == "u" else -50
    decoder = opened(encode((np.array([[0, 20, 100, 127]]) + low).astype(dtype), "hpca", nodata=low + 127))
    assert decoder.decode(rgba=True)[0, :3].tolist() == [[level] * 3 + [255] for level in (0, 51, 255)]
    assert decoder.decode(rgba=True, left=3)[0, 0, 3] == 0
    picture = decoder.picture(output=1, left=1, width=1)
    assert (picture.low, picture.high) == (low, low + 100)


def test_a_band_and_a_range_can_be_chosen(opened):
    bands = np.zeros((1, 4, 5), np.float64)
    bands[0, :, 3] = np.nan, np.inf, -1e308, 1e308
    bands[0, :, 4] = 1, 2, 3, 4
    decoder = opened(encode(bands, "hpca"))
    assert decoder.decode(rgba=True, band=3)[0, :, ::3].tolist() == [[0, 0], [255, 255], [0, 255], [255, 255]]
    assert decoder.decode(rgba=True, band=4, low=3, high=1)[0, :, 0].tolist() == [255, 128, 0, 0]


@pytest.mark.parametrize("endian", "<>")
@pytest.mark.parametrize("orientation", [0, 1, 6, 8, 9])
def test_the_orientation_is_read_from_exif(opened, endian, orientation):
    exif = Image.Exif()
    exif.endian, exif[0x10F], exif[ImageOps.ExifTags.Base.Orientation] = endian, "A maker " * 20, orientation
    for block in (exif.tobytes(), exif.tobytes()[6:]):
        found = opened(saved(photo(), "CPN", exif=block)).get("describe_frame", "frame", 0).orientation
        assert found == (orientation if 1 <= orientation <= 8 else 1)


def test_the_callers_rows_keep_their_gaps(opened):
    decoder, memory = opened(saved(photo(), "HPCA")), np.full((47, 70, 4), 7, np.uint8)
    request = {"output": 1, "pixels": memory.ctypes.data, "stride": 280}
    size = decoder.picture("measure", output=1, stride=280).size
    assert size == 46 * 280 + 61 * 4
    with pytest.raises(LibraryError, match="bad_argument"):
        decoder.picture(size=size - 1, **request)
    decoder.picture(size=size, **request)
    assert np.array_equal(memory[:, :61], decoder.decode(rgba=True))
    assert (memory[:, 61:] == 7).all()


@pytest.mark.parametrize(
    "asked",
    [
        {"frame": 1},
        {"left": 61},
        {"top": 1, "height": 47},
        {"left": 2, "width": 2**32 - 1},
        {"band": 1},
        {"preview": 1},
        {"output": 2},
        {"stride": 182},
        {"stride": 2**63},
        {"high": np.inf},
    ],
)
def test_a_bad_request_is_refused_and_does_no_harm(opened, asked):
    decoder = opened(saved(photo(), "CPN"))
    with pytest.raises(LibraryError, match="bad_argument"):
        decoder.picture(**asked)
    assert np.array_equal(decoder.decode(), photo())
