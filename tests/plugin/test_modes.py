import numpy as np
import pytest
from PIL import Image
from pillow_images import both_formats, noise, opened, photo, psnr, reopened, rgba, saved

import pillow_nncodec


@both_formats
@pytest.mark.parametrize("mode", ["1", "L", "LA", "RGB", "RGBA", "CMYK", "I;16"])
def test_modes_reopen_as_themselves(format, mode):
    image = noise(mode)
    assert reopened(image, format).mode == mode
    exact = reopened(image, format, lossless=True)
    assert (exact.format, exact.mode, exact.info["lossless"]) == (format, mode, True)
    assert exact.tobytes() == image.tobytes()


@pytest.mark.parametrize("mode", ["P", "PA"])
def test_cpn_keeps_indices_and_palette_order(mode):
    image = noise(mode)
    image.putpalette([9, 9, 9] * 2 + image.getpalette()[6:])
    result = reopened(image, "CPN")
    assert (result.mode, result.tobytes(), result.getpalette()) == (mode, image.tobytes(), image.getpalette())


def test_the_palette_is_there_before_load():
    image = noise("P")
    assert reopened(image, "CPN").palette.getdata()[1] == bytes(image.getpalette())


@pytest.mark.parametrize(("mode", "stored"), [("P", "RGB"), ("PA", "RGBA")])
def test_hpca_applies_the_palette(mode, stored):
    image = noise(mode)
    result = reopened(image, "HPCA", lossless=True)
    assert result.mode == stored
    assert np.array_equal(rgba(result), rgba(image))


@pytest.mark.parametrize("mode", ["P", "PA"])
@pytest.mark.parametrize("palette", ["distinct", "repeating", "transparent", "none"])
def test_hpca_gives_a_palette_image_back(mode, palette):
    image = Image.frombytes(mode, (23, 17), noise(mode).tobytes()) if palette == "none" else noise(mode)
    if palette == "repeating":
        image.putpalette(image.getpalette()[:384] * 2)
    options = {"transparency": bytes(range(200))} if (mode, palette) == ("P", "transparent") else {}
    first = reopened(image, "HPCA", **options)
    for result in (first, reopened(first, "HPCA")):
        back = result.as_saved()
        assert (back.mode, back.tobytes()) == (mode, image.tobytes())
        assert np.array_equal(rgba(back), rgba(first))
    stored = pillow_nncodec.info(saved(image, "HPCA", **options)).metadata["properties"]
    assert ("indices" in stored, "properties" in first.info) == (palette in ("repeating", "none"), False)
    assert reopened(first, "CPN").mode == first.mode


@both_formats
@pytest.mark.parametrize("mode", ["YCbCr", "HSV", "LAB"])
def test_an_exact_file_keeps_the_samples_of_other_colour_spaces(format, mode):
    image = noise(mode)
    file = saved(image, format, **({"lossless": True, "preview": True} if format == "HPCA" else {}))
    assert np.array_equal(pillow_nncodec.decode(file), image)
    for result in (opened(file), reopened(opened(file), "CPN"), reopened(opened(file), "HPCA")):
        assert (result.mode, result.tobytes()) == ("RGB", image.convert("RGB").tobytes())
        assert (result.as_saved().mode, result.as_saved().tobytes()) == (mode, image.tobytes())
    assert pillow_nncodec.info(saved(photo().convert(mode), "HPCA")).metadata == {}  # with loss it is plain RGB


@pytest.mark.parametrize("mode", ["P", "LAB"])
def test_an_edit_is_never_undone_by_the_saved_mode(mode):
    image = reopened(noise(mode), "HPCA", lossless=True)
    image.putpixel((3, 3), (1, 2, 3))
    assert image.as_saved() is image
    assert reopened(image, "HPCA").tobytes() == image.tobytes()


def test_premultiplied_samples_come_back():
    pairs = bytes(sample for alpha in range(256) for value in range(alpha + 1) for sample in (value, alpha))
    assert reopened(Image.frombytes("La", (257, 128), pairs), "CPN").convert("La").tobytes() == pairs


@pytest.mark.parametrize("palette", [None, [1, 2, 3]])
def test_a_label_mask_may_use_indices_past_its_palette(palette):
    mask = Image.frombytes("P", (3, 1), bytes([0, 7, 200]))
    if palette:
        mask.putpalette(palette)
    assert reopened(mask, "CPN").tobytes() == bytes([0, 7, 200])


@both_formats
def test_a_palette_of_inks_becomes_cmyk(format):
    image = Image.frombytes("P", (2, 1), bytes([1, 0]))
    image.putpalette([1, 2, 3, 4, 5, 6, 7, 8], "CMYK")
    if image.palette.mode != "CMYK":
        pytest.skip("this Pillow has no CMYK palettes")
    result = reopened(image, format, lossless=True)
    assert (result.mode, result.tobytes()) == ("CMYK", bytes([5, 6, 7, 8, 1, 2, 3, 4]))


@both_formats
@pytest.mark.parametrize(
    ("mode", "stored"),
    [("YCbCr", "RGB"), ("HSV", "RGB"), ("LAB", "RGB"), ("RGBX", "RGB"), ("RGBa", "RGBA"), ("La", "LA")],
)
def test_other_modes_are_converted(format, mode, stored):
    original = photo().convert(stored)
    result = reopened(original.convert(mode), format, lossless=True)
    assert result.mode == stored
    assert psnr(result, original) > 38


@both_formats
@pytest.mark.parametrize(("mode", "order"), [("I;16", "<"), ("I;16L", "<"), ("I;16B", ">"), ("I;16N", "=")])
def test_sixteen_bits_in_either_byte_order(format, mode, order):
    values = np.arange(0, 65536, 257).reshape(16, 16) // 3
    image = Image.frombytes(mode, (16, 16), values.astype(f"{order}u2").tobytes())
    result = reopened(image, format, lossless=True)
    assert result.mode == "I;16"
    assert np.array_equal(result, values)


@both_formats
@pytest.mark.parametrize(("low", "high"), [(-32768, 32767), (0, 4095), (0, 65535), (-1, 32768), (-(2**31), 2**31 - 1)])
def test_mode_i_keeps_any_values(format, low, high):
    values = np.linspace(low, high, 120).astype(np.int32).reshape(10, 12)
    result = reopened(Image.fromarray(values), format)
    assert result.mode == "I"
    assert np.array_equal(result, values)


@both_formats
def test_an_empty_image_is_refused(format):
    with pytest.raises(ValueError, match="empty"):
        saved(Image.new("RGB", (0, 5)), format)


@pytest.mark.parametrize("array", [np.zeros((4, 4, 5), np.uint8), np.zeros((4, 4, 3), np.uint16)])
def test_a_file_with_no_pillow_mode_names_decode(array):
    with pytest.raises(OSError, match=r"pillow_nncodec\.decode"):
        opened(pillow_nncodec.encode(array, "hpca"))


def test_three_slices_are_not_reported_as_if_pillow_lacked_rgb():
    with pytest.raises(OSError, match="an array of 3 bands or slices of uint8"):
        opened(pillow_nncodec.encode(np.zeros((3, 4, 4), np.uint8), "hpca", image_axes=(1, 2)))


def test_a_single_band_array_opens_as_grey():
    array = np.arange(12, dtype=np.uint8).reshape(3, 4, 1)
    assert np.array_equal(opened(pillow_nncodec.encode(array, "hpca", lossless=True)), array[:, :, 0])


@both_formats
@pytest.mark.parametrize(("mode", "stored"), [("1", "L"), ("P", "RGB"), ("LA", "L"), ("RGBA", "RGB")])
def test_paper_profiles_take_what_converts_without_loss(format, mode, stored):
    assert reopened(photo().convert(mode), format, profile="paper").mode == stored


@both_formats
@pytest.mark.parametrize("mode", ["LA", "RGBA", "CMYK", "I;16"])
def test_paper_profiles_refuse_the_rest(format, mode):
    with pytest.raises(ValueError, match="paper"):
        saved(noise(mode), format, profile="paper")


@pytest.mark.parametrize(("mode", "size"), [("1", (701, 3100)), ("RGB", (70001, 2)), ("I;16B", (301, 500))])
def test_images_larger_than_one_strip(mode, size):
    values = np.add.outer(np.arange(size[1]), np.arange(size[0]) // 50) % 251
    image = Image.fromarray(values.astype(np.uint8)).convert(mode, dither=Image.Dither.NONE)
    assert np.array_equal(reopened(image, "CPN", threads=2), image)


@pytest.mark.parametrize("mode", ["P", "YCbCr"])
def test_the_frame_that_is_showing_keeps_its_saved_mode(mode):
    file = saved(noise(mode), "HPCA", append_images=[noise(mode, seed=1)], save_all=True, lossless=True)
    (image := opened(file)).seek(1)
    assert saved(image, "HPCA", save_all=True) == file


def test_a_transparent_colour_is_no_index_of_the_saved_palette():
    image = reopened(noise("P"), "HPCA")
    assert saved(image, "HPCA", transparency=5) == saved(image.copy(), "HPCA", transparency=5)


def test_another_pictures_properties_change_no_mode_and_bring_no_pixels():
    image = noise("HSV")
    result = reopened(image, "CPN", properties={"tiff/bands": b"6", "note": b"x"})
    assert (result.as_saved().mode, result.info["properties"]) == ("HSV", {"note": b"x"})
    for name in ("palette", "indices"):
        with pytest.raises(ValueError, match=name):
            saved(photo(), "HPCA", properties={name: b"warm"})


def test_indices_that_hpca_has_no_room_for_are_refused(monkeypatch):
    monkeypatch.setattr("pillow_nncodec.plugin.saved_modes._MOST_INDEX_BYTES", 100)
    (image := noise("P")).putpalette(bytes(768))
    with pytest.raises(ValueError, match="use CPN"):
        saved(image, "HPCA")
