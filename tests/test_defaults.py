"""Nothing is lost unless an option asks for it, or an ordinary 8-bit picture is saved as HPCA."""

import copy
import pickle

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps, ImageSequence
from pillow_images import both_formats, noise, opened, photo, reopened, saved
from sample_arrays import DTYPES, make
from skimage import data

from pillow_nncodec import decode, encode


def regions(classes, size=(320, 240), count=60):
    """Ids in overlapping ellipses and thin lines. Exact coding is not the smallest here."""
    random, mask = np.random.default_rng(classes), Image.new("I", size)
    pen = ImageDraw.Draw(mask)
    for number in range(count):
        x, y, across, down = random.integers(0, [*size, 60, 60]).tolist()
        draw = pen.line if number % 5 == 0 else pen.ellipse
        draw((x, y, x + across, y + down), fill=number % classes)
    return np.asarray(mask)


def painted(ids):
    return np.random.default_rng(0).integers(0, 256, (ids.max() + 1, 3), np.uint8)[ids]


def speckled(ids):
    random = np.random.default_rng(0)
    return np.where(random.random(ids.shape) < 0.4, random.integers(0, ids.max() + 1, ids.shape), ids)


MASKS = {
    "grey": regions(21).astype(np.uint8),
    "instances": regions(250, count=250).astype(np.uint8),
    "colours": painted(regions(32)),
    "panoptic": painted(regions(400, (640, 480), 400)),
    "close colours": np.dstack([regions(200, count=200), regions(3), regions(2)]).astype(np.uint8),
    "land cover": speckled(regions(17)).astype(np.uint8),
    "one column": (np.arange(300) // 9).astype(np.uint8)[:, None],
}


def test_cpn_is_exact_whatever_the_number_of_colours():
    screenshot = Image.new("RGB", (500, 400), "white")
    screenshot.paste(photo(400, 300), (37, 21))
    for image in (screenshot, noise("RGB", (300, 300)), noise("RGBA", (300, 300)), noise("CMYK", (200, 200))):
        file = saved(image, "CPN")
        assert opened(file).tobytes() == image.tobytes()
        assert file == saved(image, "CPN", lossless=True)


@pytest.mark.parametrize("format", ["cpn", "hpca"])
@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("shape", [(150, 160), (150, 160, 3), (150, 160, 4)])
def test_arrays_are_exact(format, dtype, shape):
    array = make("smooth", shape, dtype)
    assert np.array_equal(decode(encode(array, format)), array)
    assert np.array_equal(decode(encode(array, format, effort=2, append_images=[array[::-1]]), frame=1), array[::-1])


@pytest.mark.parametrize("dtype", ["uint16", "int32"])
def test_deep_images_are_exact_in_hpca(dtype):
    image = Image.fromarray(make("smooth", (90, 120), "uint16").astype(dtype))
    assert np.array_equal(reopened(image, "HPCA"), image)


def test_palette_images_and_gifs_are_exact_in_hpca():
    first, second = (photo(200, 150).rotate(angle).quantize() for angle in (0, 30))
    assert reopened(first, "HPCA").tobytes() == first.convert("RGB").tobytes()
    animation = reopened(reopened(first, "GIF", append_images=[second], save_all=True), "HPCA", save_all=True)
    shown = [frame.tobytes() for frame in ImageSequence.Iterator(animation)]
    assert shown == [frame.convert("RGB").tobytes() for frame in (first, second)]


@pytest.mark.parametrize("name", MASKS)
def test_label_masks_are_exact_in_hpca(name):
    assert np.array_equal(reopened(Image.fromarray(MASKS[name]), "HPCA"), MASKS[name])


def test_a_mask_keeps_its_transparent_id():
    mask = reopened(Image.fromarray(MASKS["grey"]), "HPCA", transparency=0)
    assert (mask.mode, mask.info["transparency"]) == ("L", 0)


@pytest.mark.parametrize("name", ["astronaut", "camera", "cell", "clock", "moon", "page", "hubble_deep_field"])
def test_photographs_get_the_default_quality_in_hpca(name):
    picture = Image.fromarray(getattr(data, name)())
    for image in (picture, ImageOps.expand(picture, 200, "white")):
        assert saved(image, "HPCA") == saved(image, "HPCA", quality=80)
        assert not reopened(image, "HPCA").info["lossless"]


def drawn_on(image):
    ImageDraw.Draw(image).line((0, 0, 50, 40), "red")
    return image


def stripped(image):
    image.info = {}
    return image


@pytest.mark.parametrize(
    "change",
    [
        drawn_on,
        stripped,
        Image.Image.copy,
        copy.deepcopy,
        ImageOps.mirror,
        lambda image: image.crop((3, 3, 80, 70)),
        lambda image: image.convert("L"),
        lambda image: pickle.loads(pickle.dumps(image)),
    ],
)
@pytest.mark.parametrize("options", [{}, {"effort": 2}, {"comment": "new", "dpi": 300}, {"tune": "psnr"}])
@both_formats
def test_exact_stays_exact(format, change, options):
    image = change(reopened(photo(96, 80), format, lossless=True))
    again = reopened(image, "HPCA", **options)
    assert again.info["lossless"]
    assert again.tobytes() == image.tobytes()


def test_each_page_is_as_exact_as_it_was():
    pages = [reopened(photo(96, 80).rotate(angle), "HPCA", lossless=True) for angle in (90, 9)]
    book = reopened(photo(96, 80), "HPCA", append_images=pages)
    book.seek(1)
    again = reopened(book, "HPCA", save_all=True)
    assert [page.info["lossless"] for page in ImageSequence.Iterator(again)] == [False, True, True]
    again.seek(2)
    assert again.tobytes() == pages[1].tobytes()


def test_loss_can_still_be_asked_of_an_exact_image():
    image = reopened(photo(96, 80), "HPCA", lossless=True)
    assert saved(image, "HPCA", lossless=False) == saved(image, "HPCA", quality=80) == saved(photo(96, 80), "HPCA")


@pytest.mark.parametrize("options", [{"quality": 10}, {"quality": 50}, {"quality": 85}, {"colors": 40}, {"psnr": 36}])
@pytest.mark.parametrize("mode", ["L", "RGB", "RGBA", "CMYK", "P"])
def test_saving_a_cpn_picture_again_loses_nothing_more(mode, options):
    image = photo(200, 160).convert(mode)
    if mode == "RGBA":
        image.putalpha(Image.radial_gradient("L").resize(image.size))
    first = reopened(image, "CPN", **options)
    assert reopened(first.copy(), "CPN", **options).convert("RGBA").tobytes() == first.convert("RGBA").tobytes()


def test_an_array_from_cpn_loses_nothing_more_at_the_same_quality():
    first = decode(encode(data.coffee(), "cpn", quality=50))
    assert np.array_equal(decode(encode(first, "cpn", quality=50)), first)
    assert len(encode(first, "cpn", quality=20)) < 0.7 * len(encode(first, "cpn"))


@pytest.mark.parametrize("options", [{"max_error": 3}, {"max_bytes": 4000}])
@both_formats
def test_an_unchanged_image_keeps_its_file_under_the_same_promise(format, options):
    file = saved(photo(120, 100), format, **options)
    assert saved(opened(file), format, **options) == file
