"""What is on the screen, and what Python says should be."""

import io
from pathlib import Path

import numpy as np
from PIL import Image, ImageCms, ImageOps
from pillow_images import opened

BUILD = Path(__file__).parents[3] / "build" / "web"


def screenshot(target):
    return np.asarray(opened(target.screenshot()).convert("RGB"))


def as_python_shows(file, background, frame=0):
    image = opened(file)
    image.seek(frame)
    icc, image = image.info.get("icc_profile"), ImageOps.exif_transpose(image)
    if icc:
        flags = ImageCms.Flags.NOOPTIMIZE
        image = ImageCms.profileToProfile(image, io.BytesIO(icc), ImageCms.createProfile("sRGB"), 0, "RGB", flags=flags)
    return np.asarray(Image.alpha_composite(Image.new("RGBA", image.size, background), image.convert("RGBA")))[..., :3]


def difference(found, expected):
    assert found.shape == expected.shape
    return np.abs(found.astype(int) - expected).max()
