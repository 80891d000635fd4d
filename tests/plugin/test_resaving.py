"""An unchanged HPCA image keeps its coded sections, and a changed one never does."""

import copy
import io
import pickle

import numpy as np
import pytest
from PIL import Image, ImageFile, ImageSequence
from pillow_images import noise, opened, photo, psnr, reopened, saved
from sample_arrays import page

import pillow_nncodec
from pillow_nncodec.container.reader import Reader
from pillow_nncodec.container.sections import Kind
from pillow_nncodec.plugin import image_file


@pytest.mark.parametrize("mode", ["1", "L", "LA", "RGB", "RGBA", "CMYK", "I;16"])
@pytest.mark.parametrize("options", [{"quality": 40}, {"max_error": 2}, {"lossless": True}])
def test_an_unchanged_image_gives_the_same_file(mode, options):
    file = saved(noise(mode), "HPCA", dpi=300, **options)
    assert saved(opened(file), "HPCA", threads=1) == file


def test_a_transparent_colour_stays_one():
    file = saved(photo(), "HPCA", lossless=True, transparency=(1, 2, 3))
    assert saved(opened(file), "HPCA") == file


def test_metadata_follows_the_usual_rules():
    first = reopened(photo(), "HPCA", quality=40, xmp=b"private", dpi=72)
    second = reopened(first, "HPCA", comment=b"new", dpi=300)
    assert second.info == {"comment": b"new", "dpi": (300, 300), "lossless": False}
    assert second.tobytes() == first.tobytes()


def test_saving_over_its_own_file(tmp_path):
    photo().save(path := tmp_path / "x.hpca", quality=40)
    before = path.read_bytes()
    with Image.open(path) as image:
        image.save(path)
        image.save(path)
    assert path.read_bytes() == before


@pytest.mark.parametrize("corner", [(0, 0), (-1, -1)])
def test_one_changed_sample_in_any_tile_is_noticed(corner):
    image = reopened(photo(4500, 64).convert("L"), "HPCA", quality=20, effort=1)
    image.load()[corner] ^= 1
    assert saved(image, "HPCA") == saved(image.copy(), "HPCA")


@pytest.mark.parametrize(
    "edit",
    [
        lambda image: image.thumbnail((30, 30)),
        lambda image: image.putalpha(128),
        lambda image: image.draft(None, (8, 8)),
    ],
)
def test_a_new_size_or_mode_is_coded_afresh(edit):
    image = reopened(photo(), "HPCA", quality=40, preview=True)
    edit(image)
    assert saved(image, "HPCA") == saved(image.copy(), "HPCA")


@pytest.mark.parametrize("options", [{"quality": 80}, {"effort": 5}, {"lossless": True}, {"profile": "paper"}])
def test_a_coding_option_is_obeyed(options):
    image = reopened(photo(), "HPCA", quality=40)
    assert saved(image, "HPCA", **options) == saved(image.copy(), "HPCA", **options)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda image: pickle.loads(pickle.dumps(image))])
def test_duplicates_can_be_saved(duplicate):
    image = reopened(photo(), "HPCA")
    assert psnr(reopened(duplicate(image), "HPCA"), image) > 35


def test_a_truncated_file_is_saved_whole(monkeypatch):
    monkeypatch.setattr(ImageFile, "LOAD_TRUNCATED_IMAGES", True)
    file = saved(opened(saved(photo(), "HPCA")[:-9]), "HPCA")
    monkeypatch.undo()
    assert not np.asarray(opened(file)).any()


def test_a_truncated_file_is_not_lossless_and_loses_no_more(monkeypatch):
    whole = saved(photo(), "HPCA", lossless=True, append_images=[photo().rotate(3)])
    monkeypatch.setattr(ImageFile, "LOAD_TRUNCATED_IMAGES", True)
    assert [frame.info["lossless"] for frame in ImageSequence.Iterator(opened(whole[:-9]))] == [True, False]
    assert not pillow_nncodec.info(whole[:-9]).lossless
    (cut := opened(whole[:-9])).seek(1)
    cut.paste(photo())
    assert reopened(cut, "HPCA").tobytes() == photo().tobytes()


def clip(format="HPCA"):
    """Its second frame is a patch, and the third stands alone."""
    frames = [photo(120, 90), photo(120, 90), photo(120, 90).rotate(180)]
    frames[1].paste(photo(30, 30), (8, 8))
    return saved(frames[0], format, append_images=frames[1:], duration=[10, 20, 30], loop=2, quality=50)


def pixels(image):
    return [frame.tobytes() for frame in ImageSequence.Iterator(image)]


@pytest.mark.parametrize("format", ["CPN", "HPCA"])
@pytest.mark.parametrize("position", [0, 1])
def test_an_unchanged_animation_gives_the_same_file(format, position):
    (image := opened(file := clip(format))).seek(position)
    assert saved(image, format, save_all=True) == file


def test_new_timing_and_new_frames_cost_the_old_frames_nothing(tmp_path):
    (path := tmp_path / "x.hpca").write_bytes(file := clip())
    with Image.open(path) as image:
        image.save(path, append_images=[photo(40, 30), opened(file)], duration=70, comment="new")
    with Image.open(path) as image:
        found = pixels(image)
        assert found[:3] == found[4:] == pixels(opened(file))
        image.seek(3)
        assert (image.size, image.info["duration"], image.info["comment"]) == ((40, 30), 70, b"new")
        assert psnr(image, photo(40, 30)) > 28


def test_an_edited_frame_and_those_after_it_are_coded_afresh():
    (image := opened(file := clip())).seek(1)
    image.paste("red", (60, 60, 100, 80))
    result = reopened(image, "HPCA", save_all=True)
    assert result.tobytes() == opened(file).tobytes()
    result.seek(1)
    assert result.getpixel((80, 70)) == pytest.approx((255, 0, 0), abs=12)
    assert len(saved(opened(file), "HPCA", save_all=True, quality=10)) < len(file)


@pytest.mark.parametrize("edited", [3, 5])
def test_no_sheet_keeps_what_was_painted_out_of_a_later_frame(edited):
    frames = [Image.fromarray(page(200, 160)[12 * step :][:130]) for step in range(5)]
    for frame in frames:
        frame.info["lossless"] = True
    file = saved(frames[0], "HPCA", append_images=[*frames[1:], photo(160, 130)], duration=list(range(6)))
    assert saved(opened(file), "HPCA", save_all=True) == file
    (image := opened(file)).seek(edited)
    image.paste("black", (0, 118, 160, 130))
    result = saved(image, "HPCA", save_all=True)
    reader = Reader(io.BytesIO(file))
    (sheet,) = (each.payload for each in reader.head(reader.frame(1)) if each.kind == Kind.SHEET)
    assert (bytes(sheet) in result) == (edited == 5)
    assert pixels(opened(result))[:edited] == pixels(opened(file))[:edited]
    assert [frame.info["duration"] for frame in ImageSequence.Iterator(opened(result))] == list(range(6))


def test_a_bulky_file_is_not_held_in_memory(monkeypatch):
    monkeypatch.setattr(image_file, "_SMALL_FILE_BYTES", 100)
    image = reopened(noise("RGB"), "HPCA", lossless=True)
    image.load()
    assert image.coded_file is None


@pytest.mark.parametrize(("mode", "psnr", "step"), [("RGB", 36, "copy"), ("RGB", 44, "load"), ("F", 36, "load")])
def test_cpn_loses_nothing_more_at_the_same_psnr(mode, psnr, step):
    image = first = reopened(photo(120, 90).convert(mode), "CPN", psnr=psnr)
    for _ in range(3):
        image = reopened(image.copy() if step == "copy" else image, "CPN", psnr=psnr)
    assert image.tobytes() == first.tobytes()
    assert len(saved(first, "CPN", psnr=psnr - 10)) < 0.7 * len(saved(first, "CPN", psnr=psnr))
