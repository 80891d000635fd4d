"""Files that the script tag and the viewer must both show as Python does."""

from functools import cache

import numpy as np
from PIL import Image
from pillow_images import noise, photo, saved

from adapters.web.tests import profiles
from conformance.generator.files import Frame, build
from conformance.reference import container

COLOURS = [(255, 0, 0), (0, 255, 0), (0, 0, 255)]
BLENDING = 1  # levels; a browser premultiplies
COLOUR_MANAGEMENT = 3  # levels between Chromium's engine, or ours, and Little CMS


def turned(orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    return exif


@cache
def stills():
    """Each with the difference that is allowed."""
    keyed, palette = photo().quantize(8).convert("RGB"), noise("P")
    palette.info["transparency"] = bytes(range(256))
    files = {
        "photo.hpca": (saved(photo(200, 150), "HPCA", quality=60), 0),
        "paper.hpca": (saved(photo(), "HPCA", profile="paper"), 0),
        "chart.cpn": (saved(photo().quantize(40).convert("RGB"), "CPN"), 0),
        "bilevel.cpn": (saved(photo().convert("1"), "CPN"), 0),
        "key.cpn": (saved(keyed, "CPN", transparency=keyed.getpixel((0, 0))), 0),
        "alpha.hpca": (saved(noise("RGBA"), "HPCA"), BLENDING),
        "grey-alpha.cpn": (saved(noise("LA"), "CPN"), BLENDING),
        "palette.cpn": (saved(palette, "CPN"), BLENDING),
        "ink.cpn": (saved(noise("CMYK"), "CPN"), 1),
        "wide.hpca": (saved(photo(), "HPCA", icc_profile=profiles.wide_rgb()), COLOUR_MANAGEMENT),
        "grey.hpca": (saved(photo().convert("L"), "HPCA", icc_profile=profiles.light_grey()), COLOUR_MANAGEMENT),
    }
    for kind in ("mft1", "mft2", "mAB "):
        file = saved(noise("CMYK"), "CPN", icc_profile=profiles.press(kind))
        files[f"{kind.strip()}.cpn"] = (file, COLOUR_MANAGEMENT)
    for mode in ("YCbCr", "LAB", "HSV"):
        files[f"{mode}.cpn"] = (saved(photo().convert(mode), "CPN", lossless=True), 1)
    for orientation in range(2, 9):
        files[f"turned{orientation}.cpn"] = (saved(noise("RGB"), "CPN", exif=turned(orientation)), 0)
    return files


def animation(duration, loop):
    """Only a box changes colour."""
    frames = np.stack([np.asarray(photo(40, 30))] * len(COLOURS))
    frames[:, 10:20, 15:25] = np.reshape(COLOURS, (-1, 1, 1, 3))
    first, *rest = map(Image.fromarray, frames)
    return saved(first, "CPN", save_all=True, append_images=rest, duration=duration, loop=loop)


def damaged():
    """By the word that names the cause."""
    file = stills()["photo.hpca"][0]
    flat = Frame(9000, 9000, container.RGB, [("T", b"\0\1")], [[]] * 9, tile_size=(3000, 3000))
    return {
        "truncated": file[:-20],
        "checksum": file[:-20] + bytes([file[-20] ^ 1]) + file[-19:],
        "malformed": saved(photo(), "PNG")[1:],
        "unsupported": file[:4] + b"\2" + file[5:],
        "limit": build("cpn", flat),
    }
