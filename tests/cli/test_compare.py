import io
import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from skimage.metrics import peak_signal_noise_ratio

from pillow_nncodec.cli.compare.picture import telling_boxes


def table(text):
    rows = [re.split(r"\s{2,}", line.strip()) for line in text.splitlines()[2:] if "Picture" not in line]
    return {row[0]: row[1:] for row in rows}


def test_table_tells_what_the_formats_really_give(nncodec, photo):
    photo.save("a.png")
    outcome = nncodec("compare a.png --bytes 1500 -j 2")
    rows = table(outcome.out)
    assert (outcome.status, outcome.err) == (0, "")
    for name in ("HPCA", "CPN", "AVIF", "WebP", "JPEG"):
        quality, size, _, psnr, *_ = rows[name]
        file = io.BytesIO()
        photo.save(file, name, quality=int(quality), max_threads=1)
        assert 1300 < int(size.replace(",", "")) == file.tell() <= 1500
        real = peak_signal_noise_ratio(np.asarray(photo), np.asarray(Image.open(file)))
        assert float(psnr) == pytest.approx(real, abs=0.006)
    assert [name for name in rows if "exact" in rows[name]] == ["HPCA lossless", "CPN lossless", "WebP lossless", "PNG"]
    with Image.open("a.png.compare.png") as picture:
        assert picture.getpixel((8, 46)) == photo.getpixel((0, 0))
    assert "exists" in nncodec("compare a.png").err


def test_transparent_flat_pixel(nncodec):
    Image.new("RGBA", (1, 1), (9, 9, 9, 9)).save("a.png")
    outcome = nncodec("compare a.png -j 1 -o pictures")
    assert (outcome.status, Path("pictures/a.png.compare.png").exists()) == (0, True)
    assert "JPEG" not in outcome.out
    assert int(table(outcome.out)["HPCA"][0]) >= 80
    assert "AVIF (does not fit)" in outcome.out


def test_first_crop_is_the_busiest_part():
    pixels = np.zeros((240, 400), np.uint8)
    pixels[80:160:2, 240:320] = 255
    pixels[10, 10] = 40
    assert telling_boxes(Image.fromarray(pixels)) == [(240, 80, 320, 160), (0, 0, 80, 80)]
