import io
from functools import cache

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFile, ImageOps
from pillow_images import add_preview, noise, opened, photo, psnr, reopened, saved

from pillow_nncodec.arrays.writing import picture_of
from pillow_nncodec.codec import preview_encoding
from pillow_nncodec.codec.validation import validate
from pillow_nncodec.container.reader import Reader
from pillow_nncodec.options import Options


@cache
def with_preview(mode="RGB"):
    return saved(photo(201, 151).convert(mode), "HPCA", preview=True)


@pytest.mark.parametrize("mode", ["L", "RGB", "RGBA", "CMYK", "P"])
def test_draft_switches_to_the_preview(mode):
    image, full = opened(with_preview(mode)), opened(with_preview(mode))
    assert image.draft(None, (100, 70)) == (full.mode, (0, 0, 100.5, 75.5))
    assert image.size == (101, 76)
    assert image.draft(None, (10, 10)) is None
    assert psnr(image, full.reduce(2)) > 28


def test_a_preview_changes_no_pixel_of_the_full_image():
    validate(io.BytesIO(with_preview()))
    assert opened(with_preview()).tobytes() == opened(saved(photo(201, 151), "HPCA")).tobytes()


def has_preview(file):
    return opened(file).draft(None, (1, 1)) is not None


@pytest.fixture
def large_photo(monkeypatch):
    """Grain makes the full image costly and the reduced one cheap, as in a camera's photo."""
    monkeypatch.setattr(preview_encoding, "LARGE_PIXELS", 400 * 400)
    monkeypatch.setattr(preview_encoding, "_LONG_SIDE", 50)
    grain = np.random.default_rng(0).normal(0, 14, (400, 400, 3))
    return Image.fromarray((photo(16, 16).resize((400, 400)) + grain).clip(0, 255).astype(np.uint8))


@pytest.mark.parametrize(
    ("format", "options"),
    [
        *(("HPCA", options) for options in ({"quality": 90}, {"lossless": True}, {"psnr": 38}, {"max_error": 3})),
        ("CPN", {}),
    ],
)
def test_large_photos_get_a_preview_within_five_percent(large_photo, format, options):
    default, without = (saved(large_photo, format, **options, **more) for more in ({}, {"preview": False}))
    assert (has_preview(default), has_preview(without)) == (True, False)
    assert len(default) <= 1.05 * len(without)
    assert validate(io.BytesIO(default))


def test_a_smaller_photo_gets_none(large_photo):
    assert not has_preview(saved(large_photo.crop((0, 0, 399, 400)), "HPCA", quality=90))


def test_an_exact_photo_has_small_tiles_to_check_its_preview_against(large_photo):
    file = saved(large_photo, "HPCA", lossless=True)
    assert Reader(io.BytesIO(file)).frame(0).header.grid.tiles == 4
    assert opened(file).tobytes() == large_photo.tobytes()


def test_a_preview_counts_toward_max_bytes_and_gives_way_to_the_exact_picture(large_photo):
    file = saved(large_photo, "HPCA", max_bytes=60_000)
    assert has_preview(file)
    assert 57_000 <= len(file) <= 60_000
    exact = saved(large_photo, "HPCA", lossless=True, preview=False)
    assert saved(large_photo, "HPCA", max_bytes=len(exact)) == exact
    assert saved(large_photo, "HPCA", max_bytes=10**7) == saved(large_photo, "HPCA", lossless=True)


def test_few_bytes_give_a_smaller_preview_and_then_none(large_photo):
    previews = preview_encoding._Previews(
        picture_of(np.asarray(large_photo)),
        lambda factor: picture_of(np.asarray(large_photo.reduce(factor))),
        Options(),
    )
    found = {budget: previews.within(budget) for budget in range(600, 60, -20)}
    assert all(section.size <= budget for budget, section in found.items() if section)
    assert list(dict.fromkeys(section and section.payload[0] for section in found.values())) == [8, 16, None]


@pytest.mark.parametrize("format", ["CPN", "HPCA"])
def test_a_mask_gets_no_preview_to_invent_labels(large_photo, format):
    mask = noise("L", (100, 100)).resize(large_photo.size, Image.Resampling.NEAREST)
    assert not has_preview(saved(mask, format))


def test_no_preview_where_nothing_fits(large_photo):
    assert not has_preview(saved(Image.new("L", large_photo.size), "HPCA"))


def test_draft_declines_when_the_preview_is_too_small_or_too_late():
    image = opened(with_preview())
    assert image.draft(None, (101, 77)) is None
    image.load()
    assert image.draft(None, (10, 10)) is None
    assert image.size == (201, 151)


def test_thumbnail_needs_only_the_preview():
    cut = opened(with_preview()[:-10])
    cut.thumbnail((50, 50))
    full = opened(with_preview()).copy()
    full.thumbnail((50, 50))
    assert psnr(cut, full) > 32


@pytest.mark.parametrize(
    ("gap", "is_from_preview"), [({}, True), ({"reducing_gap": 3}, False), ({"reducing_gap": None}, False)]
)
def test_a_preview_serves_up_to_its_own_size_unless_more_is_asked(gap, is_from_preview):
    image, full = opened(with_preview()), opened(with_preview()).copy()
    image.thumbnail((100, 100), **gap)
    full.thumbnail((100, 100), **gap)
    assert (image.tobytes() != full.tobytes()) == is_from_preview
    assert psnr(image, full) > 28


@pytest.mark.parametrize("mode", ["L", "RGB", "RGBA"])
def test_a_file_that_is_still_arriving_shows_its_preview(large_photo, monkeypatch, mode):
    monkeypatch.setattr(ImageFile, "LOAD_TRUNCATED_IMAGES", True)
    real = large_photo.convert(mode)
    file = saved(real, "HPCA", lossless=True)
    shown, top, bottom = opened(file[: len(file) * 2 // 3]), (0, 0, 400, 200), (0, 200, 400, 400)
    assert shown.crop(top).tobytes() == real.crop(top).tobytes()
    assert psnr(shown.crop(bottom).reduce(8), real.crop(bottom).reduce(8)) > 27


@pytest.mark.parametrize(
    "size", [(7, 9), (50, 500), (500, 50), (200, 151), (201, 150), (33.7, 25.2), (1, 1), (999, 999)]
)
def test_thumbnails_have_the_size_that_pillow_gives(size):
    image, expected = opened(with_preview()), photo(201, 151)
    image.thumbnail(size)
    expected.thumbnail(size)
    assert image.size == expected.size


@pytest.mark.parametrize("small", [noise("RGB", (9, 9)), noise("L", (10, 10))])
def test_a_preview_that_does_not_fit_is_ignored(small):
    file = add_preview(saved(photo(20, 20), "HPCA"), 2, saved(small, "HPCA"))
    assert opened(file).draft(None, (1, 1)) is None


@pytest.mark.parametrize(
    ("format", "image", "options"),
    [
        ("CPN", photo(), {}),
        ("HPCA", photo(), {"max_bytes": 9999}),
        ("HPCA", photo(), {"append_images": [photo()]}),
        ("HPCA", noise("I;16"), {}),
    ],
)
def test_a_preview_that_cannot_be_given_is_refused(format, image, options):
    with pytest.raises(ValueError, match="preview"):
        saved(image, format, preview=True, **options)


def with_a_mark(image):
    ImageDraw.Draw(image).rectangle((40, 30, 52, 42), "#00ff00")
    return image


@pytest.mark.parametrize(
    "other",
    [
        ImageOps.mirror,
        ImageOps.invert,
        with_a_mark,
        lambda image: Image.new("RGB", image.size, "grey"),
        lambda image: image.point(lambda value: value // 2),
    ],
)
def test_a_preview_of_another_picture_is_ignored_and_reported(other):
    real = photo(201, 151)
    file = add_preview(saved(real, "HPCA"), 2, saved(other(real.reduce(2)), "HPCA"))
    (image := opened(file)).thumbnail((40, 40))
    real.thumbnail((40, 40))
    assert psnr(image, real) > 35
    assert not validate(io.BytesIO(file))


def test_no_tile_can_count_on_being_left_unchecked():
    real = photo(1500, 700).convert("L")
    for left in (50, 650):
        (small := real.reduce(2)).paste(ImageOps.invert(small.crop((left, 0, left + 50, 350))), (left, 0))
        file = add_preview(saved(real, "HPCA", effort=1), 2, saved(small, "HPCA", effort=1))
        assert not all(has_preview(file) for _ in range(60))


def test_a_glance_at_one_small_tile_settles_only_a_close_match(large_photo):
    real = large_photo.resize((512, 512), Image.Resampling.NEAREST).convert("L")
    (small := real.reduce(2).point(lambda value: value + 8)).paste(0, (0, 0, 128, 128))
    file = saved(real, "HPCA", lossless=True)
    assert Reader(io.BytesIO(file)).frame(0).header.grid.tiles == 4
    forged = add_preview(file, 2, saved(small, "HPCA"))
    assert not any(has_preview(forged) for _ in range(20))


@pytest.mark.parametrize("mode", ["L", "RGB", "RGBA", "CMYK"])
@pytest.mark.parametrize("options", [{"quality": 0}, {"lossless": True}, {"max_error": 30}, {"psnr": 28}])
def test_a_true_preview_is_trusted(mode, options):
    image = photo(403, 301).convert(mode)
    if mode == "RGBA":
        image.putalpha(Image.radial_gradient("L").resize(image.size).point(lambda radius: 700 - 5 * radius))
    file = saved(image, "HPCA", preview=True, **options)
    assert has_preview(file)
    assert validate(io.BytesIO(file))


def test_a_transparent_colour_survives_a_thumbnail():
    image = photo(1200, 800)
    image.paste((0, 177, 64), (0, 0, 600, 800))
    result = reopened(image, "HPCA", lossless=True, preview=True, transparency=(0, 177, 64), effort=1)
    result.thumbnail((60, 60))
    assert result.convert("RGBA").getchannel("A").crop((0, 0, 25, 40)).getextrema() == (0, 0)
