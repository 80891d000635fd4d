import io

import numpy as np
import pytest
from PIL import Image
from sample_arrays import DTYPES, KINDS, make, photo

from pillow_nncodec import decode, encode
from pillow_nncodec.cpn.main.encoder import Encoder
from pillow_nncodec.options import Options
from pillow_nncodec.picture import Colour, Picture

PHOTO = photo(200, 260)
HARD_TRADES = [{"quality": 50, "tune": "psnr", "effort": effort} for effort in (1, 5, 7)]


def reopened(image, **options):
    file = io.BytesIO()
    image.save(file, "CPN", **options)
    return Image.open(file)


def squared_error(first, second):
    return np.square(np.asarray(first, float) - np.asarray(second)).mean()


def colours_in(array):
    return len(np.unique(array.reshape(-1, array.shape[2]), axis=0))


@pytest.mark.parametrize("tune", ["visual", "psnr"])
def test_size_and_fidelity_rise_with_quality(tune):
    files = [encode(PHOTO, "CPN", quality=quality, tune=tune) for quality in range(0, 101, 20)]
    sizes, errors = list(map(len, files)), [squared_error(PHOTO, decode(file)) for file in files]
    assert sizes == sorted(set(sizes))
    assert errors == sorted(set(errors), reverse=True)
    assert colours_in(decode(files[0])) == 8
    assert errors[-1] < 1


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("shape", "colors"), [((1, 9, 3), 2), ((40, 1, 1), 1), ((33, 47, 2), 3), ((40, 50, 4), 70)])
@pytest.mark.parametrize("effort", [1, 5, 8])
def test_colors_is_an_upper_limit(shape, colors, kind, dtype, effort):
    array = make(kind, shape, dtype)
    decoded = decode(encode(array, "CPN", colors=colors, effort=effort))
    assert colours_in(decoded) <= colors
    if colors == 70:
        assert squared_error(array, decoded) <= 0.3 * np.var(array, axis=(0, 1)).mean()


def test_smaller_and_closer_than_a_palette_png():
    png = io.BytesIO()
    quantised = Image.fromarray(PHOTO).quantize(128)
    quantised.save(png, "PNG", optimize=True)
    file = encode(PHOTO, "CPN", colors=256, tune="psnr")
    assert len(file) < 0.6 * png.tell()
    assert squared_error(PHOTO, decode(file)) < squared_error(PHOTO, quantised.convert("RGB"))


@pytest.mark.parametrize("options", [{"quality": 0}, {"colors": 3, "effort": 9}, *HARD_TRADES])
@pytest.mark.parametrize("common", [0, 255, 128])
def test_clear_and_opaque_stay_so_however_rare(common, options):
    alpha = np.full((400, 260), common, np.uint8)
    alpha[7, 7], alpha[301, 33], alpha[100, 5:9] = 0, 255, (1, 2, 253, 254)
    result = np.asarray(reopened(Image.fromarray(np.dstack([np.vstack([PHOTO] * 2), alpha])), **options))[..., 3]
    assert np.array_equal(result == 0, alpha == 0)
    assert np.array_equal(result == 255, alpha == 255)


def test_too_few_colours_for_the_transparency_are_refused():
    alpha = np.resize(np.array([0, 99, 255], np.uint8), PHOTO.shape[:2])
    with pytest.raises(ValueError, match="colors must be at least 3"):
        reopened(Image.fromarray(np.dstack([PHOTO, alpha])), colors=2)


@pytest.mark.parametrize("options", [{"quality": 0}, {"colors": 5}, *HARD_TRADES])
def test_flat_areas_keep_their_colour(options):
    array = PHOTO.copy()
    areas = [np.s_[3:43, 5:60], np.s_[43:90, 5:60], np.s_[150:, 200:]]
    for area, colour in zip(areas, [(200, 180, 170), (201, 180, 170), (3, 250, 7)], strict=True):
        array[area] = colour
    decoded = decode(encode(array, "CPN", **options))
    assert all(np.array_equal(decoded[area], array[area]) for area in areas)


@pytest.mark.parametrize("options", [{"quality": 70}, {"quality": 20}, {"colors": 300, "tune": "psnr"}])
def test_opaque_alpha_changes_nothing_and_nor_does_a_second_save(options):
    image = Image.fromarray(PHOTO)
    once = reopened(image, **options)
    assert not once.info["lossless"]
    assert reopened(image.convert("RGBA"), **options).convert("RGB").tobytes() == once.tobytes()
    assert reopened(once, **options).tobytes() == once.tobytes()


@pytest.mark.parametrize("mode", ["P", "PA"])
def test_a_palette_picture_gets_a_smaller_palette(mode):
    image = Image.fromarray(PHOTO).quantize().convert(mode)
    result = reopened(image, colors=16, effort=7)
    assert (result.mode, len(result.getcolors())) == (mode, 16)
    assert squared_error(image.convert("RGBA"), result.convert("RGBA")) < 100
    assert reopened(image, colors=256).tobytes() == image.tobytes()


def test_quality_follows_the_range_of_16_bit_data():
    dim = (PHOTO.astype(np.uint16) * 3 + 1000).sum(axis=2, dtype=np.uint16)
    error = squared_error(dim, decode(encode(dim, "CPN", quality=60)))
    assert 0 < error < (float(np.ptp(dim)) / 100) ** 2


@pytest.mark.parametrize("wanted", [4, 20, 90])
def test_the_first_try_lands_near_the_error_asked_for(wanted):
    coded = Encoder(Picture(PHOTO, Colour.RGB), Options(tune="psnr"), None).encode_near(wanted)
    assert coded.squared_error / PHOTO.size == pytest.approx(wanted, rel=0.04)


def test_bytes_do_not_depend_on_threads():
    array = np.tile(PHOTO, (4, 3, 1))
    assert encode(array, "CPN", quality=20, threads=1) == encode(array, "CPN", quality=20, threads=3)


def test_effort_buys_bytes_at_the_same_error():
    sizes = [len(encode(PHOTO, "CPN", psnr=33, effort=effort)) for effort in (1, 5, 9)]
    assert sizes == sorted(set(sizes), reverse=True)


def test_each_effort_buys_something():
    """Efforts 1, 3 and 4 only sample fewer pixels than the next, and this picture is small enough to take whole."""
    files = [encode(PHOTO, "CPN", quality=80, effort=effort) for effort in (2, 5, 6, 7, 8, 9)]
    costs = [len(file) * squared_error(PHOTO, decode(file)) ** 0.55 for file in files]  # twice the error saves a third
    assert costs == sorted(set(costs), reverse=True)
