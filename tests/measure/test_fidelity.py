import math

import numpy as np
import pytest
from PIL import Image
from skimage import data, metrics

from pillow_nncodec.measure.fidelity import image_psnr, psnr


def test_psnr_agrees_with_scikit_image():
    photo = data.astronaut()
    coarse = photo & 0xF0
    assert psnr(photo, coarse) == pytest.approx(metrics.peak_signal_noise_ratio(photo, coarse))
    assert psnr(photo, photo) == math.inf


@pytest.mark.parametrize(("dtype", "low", "high"), [(np.uint16, 5000, 6000), (np.int16, -30000, 30000)])
def test_peak_of_deep_data_is_its_own_range(dtype, low, high):
    original = np.array([[low, high]], dtype)
    assert psnr(original, original + 1) == pytest.approx(20 * math.log10(high - low))


def test_shapes_are_not_broadcast():
    with pytest.raises(ValueError, match="shapes"):
        psnr(np.zeros((4, 4, 1), np.uint8), np.zeros((4, 4, 3), np.uint8))


def test_hidden_colours_do_not_count_but_alpha_does():
    clear = Image.new("RGBA", (4, 4), (255, 0, 0, 0))
    assert image_psnr(clear, Image.new("RGBA", (4, 4), (0, 9, 9, 0))) == math.inf
    assert image_psnr(clear, Image.new("RGB", (4, 4))) == pytest.approx(10 * math.log10(4))
