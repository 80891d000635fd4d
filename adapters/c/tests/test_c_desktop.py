"""The gdk-pixbuf loader, the thumbnailer entry and the ImageMagick delegate, in those programs themselves."""

import configparser
import os
import shlex
import shutil
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image, ImageCms, ImageOps, ImageSequence
from pillow_images import noise, opened, photo, saved

from pillow_nncodec import encode
from tools.c import ADAPTERS, ROOT
from tools.c.building import build_loader

PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
TURNED = Image.Exif()
TURNED[ImageOps.ExifTags.Base.Orientation] = 6
MAGICK = shutil.which("magick") or shutil.which("convert-im6")


@pytest.fixture(scope="module")
def thumbnail(build, tmp_path_factory):
    """Runs the entry's command as a file manager does, with the loader and the types installed in a scratch folder."""
    tools = ("pkg-config", "gdk-pixbuf-thumbnailer", "update-mime-database")
    if not all(map(shutil.which, tools)) or subprocess.run(["pkg-config", "--exists", "gdk-pixbuf-2.0"]).returncode:
        pytest.skip("needs gdk-pixbuf with its headers, and shared-mime-info")
    folder = tmp_path_factory.mktemp("desktop")
    query = subprocess.check_output(["pkg-config", "--variable=gdk_pixbuf_query_loaders", "gdk-pixbuf-2.0"], text=True)
    loader = build_loader(build / "parts" / "nncodec.o", folder)
    (folder / "loaders.cache").write_bytes(subprocess.check_output([query.strip(), loader]))
    (folder / "mime" / "packages").mkdir(parents=True)
    shutil.copy(ROOT / "spec" / "nncodec-mime.xml", folder / "mime" / "packages")
    environment = os.environ | {"GDK_PIXBUF_MODULE_FILE": str(folder / "loaders.cache"), "XDG_DATA_HOME": str(folder)}
    subprocess.run(["update-mime-database", folder / "mime"], env=environment, check=True)
    entry = configparser.ConfigParser(interpolation=None)
    entry.read(ADAPTERS / "gdk-pixbuf" / "nncodec.thumbnailer")

    def run(data, size=256):
        (source := folder / "a picture").write_bytes(data)
        codes = {"%s": str(size), "%u": source.as_uri(), "%o": folder / "thumbnail.png"}
        command = [codes.get(word, word) for word in shlex.split(entry["Thumbnailer Entry"]["Exec"])]
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
        return done.stderr if done.returncode else Image.open(codes["%o"]).copy()

    return run


@pytest.mark.parametrize(("format", "image"), [("HPCA", photo()), ("CPN", noise("RGBA"))], ids=["opaque", "alpha"])
def test_a_thumbnail_has_the_pixels(thumbnail, format, image):
    found = thumbnail(saved(image, format, lossless=True), image.width)
    assert (found.mode, found.tobytes()) == (image.mode, image.tobytes())


def test_a_thumbnail_is_reduced_and_upright(thumbnail):
    found = thumbnail(saved(photo(120, 80), "HPCA", exif=TURNED, icc_profile=PROFILE), 60)
    assert np.abs(np.asarray(found, int) - photo(120, 80).reduce(2).rotate(-90, expand=True)).mean() < 6


def test_the_thumbnailer_is_told_of_damage(thumbnail):
    assert "truncated: the file ends early" in thumbnail(saved(photo(), "HPCA")[:-1])


@pytest.fixture
def magick(build, tmp_path):
    if not MAGICK:
        pytest.skip("needs ImageMagick")
    (command := tmp_path / "bin" / "nncodec").parent.mkdir()
    command.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -m pillow_nncodec "$@"\n')
    command.chmod(0o755)
    environment = os.environ | {
        "MAGICK_CONFIGURE_PATH": str(ADAPTERS / "imagemagick"),
        "PATH": os.pathsep.join([str(build), str(command.parent), os.environ["PATH"]]),
    }

    def run(*arguments):
        return subprocess.run([MAGICK, *arguments], cwd=tmp_path, env=environment, capture_output=True, text=True)

    return run


@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "RGB", "RGBA", "CMYK", "I;16"])
def test_imagemagick_reads_each_mode(magick, tmp_path, mode):
    image = photo().convert(mode) if mode in ("1", "P") else noise(mode)
    image.save(tmp_path / "it's $here.cpn")
    assert not magick("it's $here.cpn", "x.tif").stderr
    wide = mode if mode in ("CMYK", "I;16") else "RGBA"
    assert np.array_equal(Image.open(tmp_path / "x.tif").convert(wide), image.convert(wide))


@pytest.mark.parametrize("mode", ["YCbCr", "LAB", "HSV"])
def test_the_desktop_shows_a_colour_model(magick, thumbnail, tmp_path, mode):
    image = photo().convert(mode)
    (tmp_path / "x.cpn").write_bytes(data := saved(image, "CPN", lossless=True, icc_profile=PROFILE))
    assert not magick("x.cpn", "x.png").stderr
    with Image.open(tmp_path / "x.png") as converted:
        assert ("icc_profile" in converted.info) == (mode != "LAB")
        for found in (converted, thumbnail(data, image.width)):
            assert np.abs(np.asarray(found.convert("RGB"), int) - image.convert("RGB")).max() <= 1


def test_imagemagick_gets_the_metadata_and_the_transparent_colour(magick, tmp_path):
    image, comment = photo(), "a {b} \\ c}\ncolumns=1 {{d}} rows=1 }\\"
    keywords = {"exif": TURNED, "icc_profile": PROFILE, "dpi": (300, 150), "comment": comment}
    image.save(tmp_path / "x.hpca", lossless=True, transparency=image.getpixel((0, 0)), **keywords)
    assert magick("x.hpca", "-format", "%[orientation] %x %y %c", "info:").stdout == f"RightTop 300 150 {comment}"
    magick("x.hpca", "-auto-orient", "x.png")
    with Image.open(tmp_path / "x.png") as found:
        assert found.info["icc_profile"] == PROFILE
        expected = ImageOps.exif_transpose(Image.open(tmp_path / "x.hpca")).convert("RGBA")
        assert np.array_equal(found.convert("RGBA"), expected)


def test_imagemagick_reads_an_animation(magick, tmp_path):
    frames = [photo().quantize(16).convert("RGB").rotate(turn) for turn in (0, 9, 18)]
    frames[0].save(tmp_path / "x.cpn", append_images=frames[1:], duration=[40, 70, 100], loop=0)
    magick("x.cpn", "x.gif")
    played = [
        (each.info["duration"], each.convert("RGB").tobytes())
        for each in ImageSequence.Iterator(Image.open(tmp_path / "x.gif"))
    ]
    assert played == [(time, frame.tobytes()) for time, frame in zip((40, 70, 100), frames, strict=True)]


@pytest.mark.parametrize("extension", ["cpn", "hpca"])
def test_imagemagick_writes_through_the_command(magick, tmp_path, extension):
    image = noise("RGBA") if extension == "cpn" else photo()
    image.save(tmp_path / "x.png", icc_profile=PROFILE)
    assert not magick("x.png", f"x.{extension}").returncode
    with Image.open(tmp_path / f"x.{extension}") as found:
        assert (found.format, found.size, found.info["icc_profile"]) == (extension.upper(), image.size, PROFILE)
        assert extension == "hpca" or found.tobytes() == image.tobytes()


@pytest.mark.parametrize(
    ("data", "cause"),
    [(encode(np.ones((3, 3), np.float32), "hpca"), "cannot hold floats"), (saved(photo(), "HPCA")[:-1], "ends early")],
    ids=["floats", "truncated"],
)
def test_imagemagick_fails_with_the_cause(magick, tmp_path, data, cause):
    (tmp_path / "x.hpca").write_bytes(data)
    done = magick("x.hpca", "x.png")
    assert done.returncode
    assert cause in done.stderr
    assert not list(tmp_path.glob("*.png"))


@pytest.mark.parametrize(("frames", "writer"), [(2, None), (1, "#!/bin/sh\nexit 1\n")])
def test_a_write_that_imagemagick_cannot_make_loses_nothing(magick, tmp_path, frames, writer):
    if writer:
        (tmp_path / "bin" / "nncodec").write_text(writer)
    (tmp_path / "x.cpn").write_bytes(saved(photo(), "CPN", append_images=[photo().rotate(9)] * (frames - 1)))
    assert magick("x.cpn", "-flip", "x.cpn").returncode == 1
    assert magick("miff:x.cpn", "-format", "%w ", "info:").stdout.split() == [str(photo().width)] * frames


def test_imagemagick_gets_gamma_and_chromaticities(magick, tmp_path):
    points = (0.3127, 0.329, 0.708, 0.292, 0.17, 0.797, 0.131, 0.046)
    Image.new("RGB", (8, 8), (100, 100, 100)).save(tmp_path / "wide.cpn", gamma=0.45455, chromaticity=points)
    Image.new("RGB", (8, 8), (100, 100, 100)).save(tmp_path / "linear.cpn", gamma=1)
    assert magick("wide.cpn", "x.png").returncode == magick("linear.cpn", "x.jpg").returncode == 0
    assert opened((tmp_path / "x.png").read_bytes()).info["chromaticity"] == pytest.approx(points, abs=1e-4)
    assert opened((tmp_path / "x.jpg").read_bytes()).convert("L").getpixel((0, 0)) == pytest.approx(168, abs=1)
