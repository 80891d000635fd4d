"""Exact CPN has a table and the error-bound layer to choose from, and codes only what may win."""

import io

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter
from sample_arrays import make, photo

from pillow_nncodec import decode, encode
from pillow_nncodec.codec.bound_coder import BoundCoder
from pillow_nncodec.cpn.main import encoder


def stretched(size, resample=Image.Resampling.BICUBIC):
    return Image.fromarray(photo(280, 280)).reduce(4).resize(size, resample)


def shaded_icon(side=16, blur=4):
    image = Image.new("RGBA", (128, 128))
    ImageDraw.Draw(image).ellipse((2, 2, 126, 126), "orange", "maroon", 9)
    ImageDraw.Draw(image).polygon([(20, 90), (64, 10), (110, 100)], "teal", "white", 7)
    return image.filter(ImageFilter.GaussianBlur(blur)).resize((side, side))


PICTURES = {
    "wide strip": lambda: stretched((3000, 24)),
    "tall strip": lambda: stretched((24, 3000)),
    "enlarged pixels": lambda: stretched((280, 280), Image.Resampling.NEAREST),
    "dither": lambda: stretched((320, 320)).convert("P").convert("RGB"),
    "shaded icon": shaded_icon,
}


@pytest.mark.parametrize("name", PICTURES)
def test_the_default_effort_finds_the_smaller_coding(name):
    array = np.asarray(PICTURES[name]())
    file = encode(array, "CPN")
    assert np.array_equal(decode(file), array)
    assert len(file) <= len(encode(array, "HPCA", lossless=True))
    assert len(file) <= 1.05 * len(encode(array, "CPN", effort=7))


def test_a_stretched_photograph_gets_no_table(monkeypatch):
    monkeypatch.delattr(encoder, "code_exactly")
    assert encode(np.asarray(stretched((3000, 24))), "CPN")


@pytest.mark.parametrize("bands", [1, 3])
def test_a_small_graphic_gets_nothing_else(bands, monkeypatch):
    monkeypatch.delattr(BoundCoder, "alone")
    assert encode(make("blocks", (32, 32, bands)), "CPN")


@pytest.mark.parametrize("max_error", [0, 2])
@pytest.mark.parametrize("black", [0, 9])
def test_cmyk_with_one_black_pixel_or_none(black, max_error):
    image = Image.fromarray(photo(140, 140)).convert("CMYK")
    image.putpixel((139, 139), (1, 2, 3, black))
    file = io.BytesIO()
    image.save(file, "HPCA", max_error=max_error)
    assert np.abs(np.asarray(Image.open(file), int) - np.asarray(image)).max() <= max_error


def test_a_cut_out_icon_gets_only_a_table(monkeypatch):
    monkeypatch.delattr(BoundCoder, "alone")
    assert encode(np.asarray(shaded_icon(64, blur=0)), "CPN")
