"""The package never harms the program that hosts it."""

import os
import subprocess
import sys
import threading

import pytest
from PIL import ExifTags, Image
from pillow_images import both_formats, opened, photo, reopened, saved

from pillow_nncodec import parallel

PRELUDE = """
import atexit, io, sys, threading, numpy as np
from PIL import Image
import pillow_nncodec

def there_and_back(sizes=((1500, 800),), choices=({}, {"quality": 50})):
    for size in sizes:
        image = Image.merge("RGB", [Image.effect_noise(size, 9), *[Image.linear_gradient("L").resize(size)] * 2])
        for format in ("CPN", "HPCA"):
            for options in choices:
                image.save(file := io.BytesIO(), format, threads=2, **options)
                again = Image.open(file)
                again.threads = 2
                assert np.abs(np.asarray(again, int) - image).mean() < 20
    print("done")
"""


def run(code):
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.strip()


@pytest.mark.parametrize(
    "start",
    [
        "atexit.register(there_and_back)",
        "threading.Thread(target=lambda: (threading.main_thread().join(), there_and_back())).start()",
    ],
)
def test_saving_and_loading_work_while_the_interpreter_exits(start):
    assert run(PRELUDE + start) == "done"


def test_work_is_done_where_no_thread_can_start(monkeypatch):
    def refuse(thread):
        raise RuntimeError("can't create new thread at interpreter shutdown")

    monkeypatch.setattr(threading.Thread, "start", refuse)
    assert parallel.map_threads(abs, [-1, -2, -3], 3) == [1, 2, 3]


def test_the_first_job_to_fail_gives_the_error_and_no_thread_is_left():
    before = threading.active_count()
    with pytest.raises(KeyError, match="3"):
        parallel.map_threads({0: 0, 1: 1, 2: 2}.__getitem__, range(40), 4)
    assert threading.active_count() == before


def test_everything_works_in_a_stack_of_128_kib():
    choices = [
        {},
        {"psnr": 40},
        {"max_error": 4},
        {"max_bytes": 9000},
        {"profile": "paper"},
        {"quality": 70, "effort": 9},
    ]
    start = f"threading.stack_size(128 << 10); threading.Thread(target=there_and_back, args=([(300, 200)], {choices}))"
    assert run(f"{PRELUDE}{start}.start()") == "done"


@pytest.mark.parametrize(
    "imports", ["PIL.Image, pillow_nncodec", "pillow_nncodec", "pillow_nncodec as n; n.register()"]
)
def test_an_empty_table_of_extensions_still_means_that_pillow_needs_init(imports):
    idiom = "from PIL import Image; Image.EXTENSION or Image.init()"
    code = f"import {imports}; {idiom}; print(*(Image.EXTENSION[key] for key in ('.png', '.tif', '.cpn', '.hpca')))"
    assert run(code) == "PNG TIFF CPN HPCA"


@both_formats
def test_thumbnail_libraries_find_the_orientation(format):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.ISOSpeedRatings] = 200
    assert reopened(photo(), format, exif=exif)._getexif() == reopened(photo(), "JPEG", exif=exif)._getexif()
    assert reopened(photo(), format)._getexif() is None


@pytest.fixture(params=["x.cpn", "x.hpca"])
def own_file(request, tmp_path):
    photo().save(path := tmp_path / request.param, append_images=[photo().rotate(9)] * (request.param == "x.cpn"))
    path.chmod(0o640)
    return path


@pytest.mark.parametrize("options", [{"quality": 101}, {"max_bytes": 5}, {"append_images": [None]}, {"format": "XBM"}])
@pytest.mark.parametrize("is_loaded", [False, True])
def test_a_refused_save_leaves_the_images_own_file(own_file, options, is_loaded):
    before = own_file.read_bytes()
    with Image.open(own_file) as image:
        if is_loaded:
            image.load()
        with pytest.raises((ValueError, OSError)):
            image.save(own_file, **options)
    assert own_file.read_bytes() == before
    assert os.listdir(own_file.parent) == [own_file.name]


@pytest.mark.skipif(os.name != "posix", reason="limits the size of files with setrlimit")
def test_a_full_disk_leaves_the_images_own_file(own_file):
    before = own_file.read_bytes()
    code = f"""
import resource, pillow_nncodec, PIL.Image
image = PIL.Image.open({str(own_file)!r})
resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))
try:
    image.save(image.filename, lossless=True)
except OSError:
    print("failed")
"""
    assert run(code) == "failed"
    assert own_file.read_bytes() == before
    assert os.listdir(own_file.parent) == [own_file.name]


@pytest.mark.skipif(os.name != "posix", reason="needs links and permissions")
def test_saving_over_the_own_file_keeps_links_and_permissions(own_file):
    (link := own_file.with_stem("link")).symlink_to(own_file)
    with Image.open(own_file.open("rb")) as image, image.fp:
        image.save(link, comment="new", save_all=True)
    assert link.is_symlink()
    assert own_file.stat().st_mode & 0o777 == 0o640
    assert opened(own_file.read_bytes()).info["comment"] == b"new"


def test_saving_over_the_own_file_gives_the_usual_bytes(own_file):
    with Image.open(own_file) as image:
        expected = saved(image, image.format, quality=30)
        image.save(own_file, quality=30)
    assert own_file.read_bytes() == expected
