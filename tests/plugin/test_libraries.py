"""Libraries that read and write images through Pillow."""

import django
import imageio.v3 as iio
import numpy as np
import pytest
import skimage.io
from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.files.images import get_image_dimensions
from django.core.files.uploadedfile import SimpleUploadedFile
from django.forms import ImageField
from matplotlib import image as mpimage
from pillow_images import both_formats, noise, photo, psnr, rgba, saved


@pytest.fixture(params=["cpn", "hpca"])
def path(request, tmp_path):
    return tmp_path / f"x.{request.param}"


@pytest.fixture(scope="module")
def image_field():
    if not settings.configured:
        settings.configure(USE_I18N=False)
        django.setup()
    return ImageField()


@pytest.mark.parametrize("mode", ["L", "RGB", "RGBA", "I;16"])
def test_imageio(path, mode):
    array = np.asarray(noise(mode))
    iio.imwrite(path, array, lossless=True)
    assert np.array_equal(iio.imread(path), array)
    assert iio.improps(path).shape == array.shape


def test_imageio_in_memory_with_frames(path):
    frames = np.stack([np.asarray(noise("RGB", seed=seed)) for seed in range(3)])
    file = iio.imwrite("<bytes>", frames, plugin="pillow", extension=path.suffix, lossless=True, duration=40)
    assert np.array_equal(iio.imread(file, index=...), frames)
    assert iio.immeta(file)["duration"] == 40


def test_imageio_keeps_palette_alpha():
    image = noise("P")
    image.info["transparency"] = bytes(range(256))
    assert np.array_equal(iio.imread(saved(image, "CPN")), rgba(image))


def test_scikit_image(path):
    skimage.io.imsave(path, np.asarray(photo()))
    assert psnr(skimage.io.imread(path), photo()) > 27


def test_matplotlib(path):
    mpimage.imsave(path, np.asarray(photo()), pil_kwargs={"lossless": True})
    assert np.array_equal(mpimage.imread(path), rgba(photo()))


@both_formats
def test_django_accepts_an_upload(image_field, format):
    upload = image_field.clean(SimpleUploadedFile(f"x.{format.lower()}", saved(photo(), format)))
    assert upload.content_type == f"image/x-{format.lower()}"


@both_formats
def test_django_refuses_a_damaged_upload(image_field, format):
    with pytest.raises(ValidationError):
        image_field.clean(SimpleUploadedFile(f"x.{format.lower()}", saved(photo(), format)[:-1] + b"\0\0"))


@both_formats
def test_django_finds_the_size_past_a_long_head(format):
    file = saved(photo(), format, comment=np.random.default_rng(0).bytes(5000))
    assert get_image_dimensions(SimpleUploadedFile("x", file)) == photo().size
