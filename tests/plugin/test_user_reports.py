"""Faults that users have met in other Pillow plugins and in palette quantisers. Those on frames are in test_frames."""

import sys
import threading

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageOps
from pillow_images import SRGB, both_formats, opened, photo, psnr, reopened, saved

from pillow_nncodec.codec.layers import Layers


@both_formats
def test_a_rotated_image_has_the_same_size_before_and_after_load(format):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    result = reopened(reopened(photo(60, 40), "JPEG", exif=exif), format)
    assert result.size == (60, 40)
    assert np.asarray(result).shape == (40, 60, 3)
    assert ImageOps.exif_transpose(result).size == (40, 60)


@both_formats
def test_the_icc_profile_is_there_before_load(format):
    assert reopened(photo(), format, icc_profile=SRGB).info["icc_profile"] == SRGB


@both_formats
def test_grey_is_not_stored_as_rgb(format):
    grey = photo().convert("L")
    assert reopened(grey, format).mode == "L"
    assert len(saved(grey, format)) <= len(saved(grey.convert("RGB"), format))


@both_formats
@pytest.mark.parametrize("options", [{}, {"quality": 30}])
def test_alpha_0_and_255_stay_exact(format, options):
    image = photo(200, 200)
    image.putalpha(Image.linear_gradient("L").resize(image.size).point(lambda value: 2 * value - 128))
    before, after = np.asarray(image)[..., 3], np.asarray(reopened(image, format, **options))[..., 3]
    extreme = (before == 0) | (before == 255)
    assert np.array_equal(after[extreme], before[extreme])


@both_formats
@pytest.mark.parametrize("colour", ["white", "black"])
def test_white_stays_white_and_black_stays_black(format, colour):
    page = ImageOps.expand(photo(200, 200), 90, colour)
    margin = (0, 0, page.width, 48)
    assert reopened(page, format, quality=80).crop(margin).tobytes() == page.crop(margin).tobytes()


@both_formats
def test_opaque_rgba_comes_out_as_rgb_does(format):
    image = photo(96, 96)
    with_alpha = reopened(image.convert("RGBA"), format, quality=60)
    assert with_alpha.tobytes() == reopened(image, format, quality=60).convert("RGBA").tobytes()


SHARED_OPTIONS = [
    ({"quality": 30}, {"quality": 70}),
    ({"psnr": 30}, {"psnr": 36}),
    ({"max_error": 9}, {"max_error": 3}),
    ({"max_bytes": 1500}, {"max_bytes": 3000}),
    ({"quality": 50}, {"lossless": True}),
    ({"quality": 50}, {"quality": 50, "tune": "psnr"}),
    ({"quality": 50, "effort": 1}, {"quality": 50, "effort": 9}),
    ({}, {"profile": "paper"}),
]
PAPER = {"profile": "paper", "block_size": 8, "components": 1, "eigenvectors": 8}


@pytest.mark.parametrize(
    ("format", "first", "second"),
    [
        *((format, *pair) for format in ("CPN", "HPCA") for pair in SHARED_OPTIONS),
        ("CPN", {"colors": 8}, {"colors": 32}),
        ("CPN", {"profile": "paper"}, {"profile": "paper", "winner": "distance"}),
        ("HPCA", {}, {"preview": True}),
        *(
            ("HPCA", PAPER, PAPER | {name: 2})
            for name in ("block_size", "color_block_size", "components", "eigenvectors")
        ),
    ],
)
def test_every_option_has_an_effect(format, first, second):
    assert saved(photo(96, 96), format, **first) != saved(photo(96, 96), format, **second)


@pytest.mark.parametrize(("format", "most_lost"), [("CPN", 0), ("HPCA", 2)])
def test_coding_again_and_again_does_not_wear_a_picture_down(format, most_lost):
    original = photo(200, 200)
    first = latest = reopened(original, format, quality=80)
    for _ in range(6):
        latest = reopened(latest.copy(), format, quality=80)  # a copy has no sections to keep
    assert not first.info["lossless"]
    assert psnr(latest, original) >= psnr(first, original) - most_lost


@both_formats
def test_decoding_lets_other_threads_run(format, monkeypatch):
    """With switching on a timer turned off, the other thread gets a turn only where the GIL is given up."""
    file = saved(photo(400, 400), format, effort=1)
    decoding, done, seen, decode_tile = threading.Event(), threading.Event(), [], Layers.decode_tile

    def marked(*arguments):
        decoding.set()
        decode_tile(*arguments)
        decoding.clear()

    def watch():
        while not done.wait(0.0001):
            seen.append(decoding.is_set())

    monkeypatch.setattr(Layers, "decode_tile", marked)
    interval, watcher = sys.getswitchinterval(), threading.Thread(target=watch)
    sys.setswitchinterval(60)
    watcher.start()
    try:
        for _ in range(100):
            if not any(seen):
                image = opened(file)
                image.threads = 1
                image.load()
    finally:
        done.set()
        watcher.join()
        sys.setswitchinterval(interval)
    assert any(seen)


@both_formats
def test_edited_pixels_are_what_is_saved(format, tmp_path):
    photo().save(path := tmp_path / f"x.{format}")
    with Image.open(path) as image:
        image.paste("red", (0, 0, 9, 9))
        image.save(path, lossless=True)
    with Image.open(path) as image:
        assert image.getpixel((4, 4)) == (255, 0, 0)
