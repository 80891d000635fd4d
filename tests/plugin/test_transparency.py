import copy
import pickle

import numpy as np
import pytest
from PIL import Image
from pillow_images import both_formats, noise, photo, reopened, rgba, saved


def keyed(mode):
    image = noise(mode)
    image.info["transparency"] = image.getpixel((0, 0))
    return image


def palette_images():
    by_index, by_table, in_palette = noise("P"), noise("P"), noise("P")
    by_index.info["transparency"] = by_index.getpixel((0, 0))
    by_table.info["transparency"] = bytes(range(200))
    in_palette.putpalette(np.random.default_rng(1).bytes(1024), "RGBA")
    return [by_index, by_table, in_palette]


@both_formats
@pytest.mark.parametrize("image", palette_images())
def test_palette_transparency_is_kept(format, image):
    assert np.array_equal(rgba(reopened(image, format, lossless=True)), rgba(image.copy()))
    assert np.array_equal(rgba(reopened(image, "HPCA", quality=50))[..., 3], rgba(image.copy())[..., 3])


@pytest.mark.parametrize("image", palette_images())
def test_palette_transparency_survives_copies_and_png(image):
    file = reopened(image, "CPN")
    for result in (pickle.loads(pickle.dumps(file)), copy.deepcopy(file), file.copy(), reopened(file, "PNG")):
        assert np.array_equal(rgba(result), rgba(image.copy()))


def test_a_transparent_index_goes_back_to_gif():
    image = palette_images()[0]
    result = reopened(image, "CPN")
    assert result.info["transparency"] == image.info["transparency"]
    assert np.array_equal(rgba(reopened(result, "GIF")), rgba(image))


@both_formats
@pytest.mark.parametrize("mode", ["1", "L", "RGB", "I;16"])
def test_a_colour_key_stays_a_key_when_coding_is_exact(format, mode):
    image = keyed(mode)
    result = reopened(image, format, **({} if format == "CPN" else {"lossless": True}))
    assert (result.mode, result.info["transparency"]) == (mode, image.info["transparency"])
    assert result.tobytes() == image.tobytes()


@both_formats
@pytest.mark.parametrize(("mode", "stored"), [("1", "LA"), ("L", "LA"), ("RGB", "RGBA")])
def test_a_colour_key_becomes_alpha_when_coding_is_lossy(format, mode, stored):
    image = keyed(mode)
    result = reopened(image, format, quality=20)
    assert result.mode == stored
    assert "transparency" not in result.info
    assert np.array_equal(rgba(result)[..., 3], rgba(image)[..., 3])


@pytest.mark.parametrize(("format", "options"), [("CPN", {"colors": 16}), ("HPCA", {})])
def test_a_colour_key_becomes_alpha_when_coding_is_lossy_with_no_quality_given(format, options):
    image = photo()
    image.info["transparency"] = image.getpixel((0, 0))
    result = reopened(image, format, **options)
    assert result.mode == "RGBA"
    assert np.array_equal(rgba(result)[..., 3], rgba(image)[..., 3])


@both_formats
def test_a_sixteen_bit_key_makes_coding_exact(format):
    image = Image.fromarray(np.arange(-60, 60, dtype=np.int32).reshape(10, 12) * 99)
    result = reopened(image, format, transparency=-99, quality=10)
    assert (result.info["transparency"], result.tobytes()) == (-99, image.tobytes())
    with pytest.raises(ValueError, match="transparent colour"):
        saved(image, format, transparency=-99, max_bytes=100)


@both_formats
def test_saving_leaves_the_image_alone(format):
    image = palette_images()[1]
    before = (image.mode, dict(image.info), image.getpalette(None))
    saved(image, format, transparency=3)
    assert (image.mode, image.info, image.getpalette(None)) == before


@both_formats
@pytest.mark.parametrize("image", [keyed("RGB"), palette_images()[0]])
def test_paper_profiles_never_drop_transparency(format, image):
    with pytest.raises(ValueError, match="paper"):
        saved(image, format, profile="paper")


def test_hpca_shows_no_fringes_of_the_hidden_colour():
    inside = np.hypot(*np.ogrid[-32:32, -32:32]) < 21
    disc = Image.fromarray(np.where(inside[..., None], (250, 240, 40, 255), (0, 0, 255, 0)).astype(np.uint8))
    result = rgba(reopened(disc, "HPCA", quality=50))
    assert np.abs(result[inside].astype(int) - (250, 240, 40, 255)).max() <= 6


def test_hpca_keeps_alpha_exact():
    image = photo()
    image.putalpha(noise("L", image.size))
    assert np.array_equal(reopened(image, "HPCA", quality=10).getchannel("A"), image.getchannel("A"))


@pytest.mark.parametrize(("target", "transparency"), [("GIF", 3), ("TIFF", 3), ("BMP", 3), ("PNG", b"\0\x80")])
@pytest.mark.parametrize("box", [None, (2, 2, 12, 12)])
def test_a_transparent_palette_goes_to_other_formats_as_from_png(target, transparency, box):
    images = [reopened(photo().quantize(16), via, transparency=transparency) for via in ("CPN", "PNG")]
    ours, theirs = (reopened(image.crop(box) if box else image, target).convert("RGBA") for image in images)
    assert ours.tobytes() == theirs.tobytes()


def test_a_palette_takes_a_new_colour_before_it_is_loaded():
    image = photo().quantize(16)
    turned = reopened(image, "CPN").rotate(30, fillcolor="red")
    assert turned.convert("RGB").tobytes() == image.rotate(30, fillcolor="red").convert("RGB").tobytes()
