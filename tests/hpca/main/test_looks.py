"""What the default tune does for the eye."""

import numpy as np
import pytest
import sample_arrays
import skimage.data
from hpca_files import lossy
from PIL import Image
from scipy.ndimage import laplace

from pillow_nncodec import decode
from pillow_nncodec.hpca.main import encoder
from pillow_nncodec.measure import codecs
from pillow_nncodec.picture import Grid
from tools.faint_detail import faint_detail


def test_faint_detail_counts_what_is_kept_and_not_what_is_added():
    one, other = np.random.default_rng(0).normal(0, 2, (2, 128, 128)).astype(np.float32)
    original = Image.fromarray(100 + one)
    assert faint_detail(original, Image.fromarray(90 + one / 2 + other)) == pytest.approx(0.5, abs=0.03)
    assert np.isnan(faint_detail(Image.fromarray(10 * one), original))


@pytest.mark.parametrize("quality", [30, 50, 80])
def test_a_quality_keeps_as_much_faint_detail_as_jpeg_in_fewer_bytes(quality):
    photo = Image.fromarray(skimage.data.astronaut())
    ours, jpeg = (codec.using(quality=quality).encode(photo) for codec in (codecs.HPCA, codecs.JPEG))
    assert faint_detail(photo, codecs.decode(ours)) > 0.95 * faint_detail(photo, codecs.decode(jpeg))
    assert len(ours) < 0.7 * len(jpeg)


def test_saving_again_and_again_does_not_sharpen():
    array = original = skimage.data.chelsea()[40:168, 150:278, 1]
    for _ in range(10):
        array = decode(lossy(np.ascontiguousarray(np.rot90(array))))
    assert laplace(array.astype(float)).std() < laplace(original.astype(float)).std()


@pytest.mark.parametrize(("quality", "dtype"), [(0, "u1"), (10, "u1"), (50, "u1"), (80, "u1"), (20, "u2")])
def test_a_seam_between_tiles_jumps_little_more_than_the_edges_of_blocks(monkeypatch, quality, dtype):
    monkeypatch.setattr(encoder, "tile_grid", lambda width, height, *_: Grid(width, height, 128, 128))
    photo = sample_arrays.photo(384, 384)
    if dtype == "u2":
        photo = photo[..., 1] * np.uint16(200)
    errors = np.atleast_3d(decode(lossy(photo, quality=quality)) - photo.astype(float))

    def jump(places):
        lines = [side[at] - side[at - 1] for side in (errors, errors.swapaxes(0, 1)) for at in places]
        return np.abs(np.reshape(lines, (-1, 16, errors.shape[2])).mean(axis=1)).mean()

    assert jump((128, 256)) < 1.4 * jump((64, 192, 320))
