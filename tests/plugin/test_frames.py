import pickle
import tracemalloc
from itertools import product

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageSequence
from pillow_images import both_formats, noise, opened, photo, reopened, rgba, saved

from pillow_nncodec.codec.layers import Layers


def moving_square(count, size=(48, 40)):
    background = noise("P", size).convert("RGB").quantize(60).convert("RGB")
    frames = [background.copy() for _ in range(count)]
    for number, frame in enumerate(frames):
        frame.paste((255, 0, 0), (number, 5, number + 8, 13))
    return frames


def animation(format, count=5, size=(48, 40), **options):
    first, *rest = moving_square(count, size)
    return saved(first, format, append_images=rest, **options)


def each(image, read):
    return [read(frame) for frame in ImageSequence.Iterator(image)]


@both_formats
def test_frames_in_any_order(format):
    result = opened(animation(format, lossless=True))
    assert (result.n_frames, result.is_animated) == (5, True)
    for number in (3, 4, 0, 1, 1, 4, 2):
        result.seek(number)
        assert (result.tell(), result.tobytes()) == (number, moving_square(5)[number].tobytes())
    for number in (5, -1):
        with pytest.raises(EOFError):
            result.seek(number)
    assert result.tell() == 2


@both_formats
def test_a_still_image_has_one_frame(format):
    result = reopened(opened(animation("GIF", duration=50, loop=0)), format)
    assert (result.n_frames, result.is_animated, len(each(result, Image.Image.tobytes))) == (1, False, 1)
    assert not {"duration", "loop"} & result.info.keys()


@both_formats
def test_pages_of_differing_size_mode_and_metadata(format):
    pages = [noise("RGB"), noise("1", (70, 9)), noise("I;16", (3, 3)), noise("RGBA"), noise("L"), noise("CMYK", (1, 1))]
    pages[1].info["dpi"] = pages[2].info["dpi"] = (200, 100)

    def describe(page):
        return page.mode, page.size, page.info.get("dpi"), page.tobytes()

    result = reopened(pages[0], format, append_images=iter(pages[1:]), lossless=True)
    assert each(result, describe) == list(map(describe, pages))
    for number in (2, 5, 1):
        result.seek(number)
        assert describe(result) == describe(pages[number])


def test_each_page_has_its_own_palette_and_transparency():
    pages = [noise("P", seed=1), noise("RGB"), noise("P", seed=2)]
    pages[0].info["transparency"] = pages[0].getpixel((0, 0))
    result = reopened(pages[0], "CPN", append_images=pages[1:])
    assert each(result, lambda page: page.mode) == ["P", "RGB", "P"]
    assert np.array_equal(each(result, rgba), [rgba(page) for page in pages])


@both_formats
@pytest.mark.parametrize("source_format", ["GIF", "PNG", "WEBP"])
def test_an_animation_keeps_its_pictures_durations_and_loop(format, source_format):
    source = opened(animation(source_format, duration=[10, 20, 500, 40, 70], loop=3 - (source_format == "GIF")))
    source.seek(4)
    result = reopened(source, format, save_all=True, lossless=True)
    assert source.tell() == 4
    assert each(result, lambda frame: (frame.info["duration"], frame.info["loop"])) == [
        (duration, 3) for duration in (10, 20, 500, 40, 70)
    ]
    assert np.array_equal(each(result, rgba), each(source, rgba))


@pytest.mark.parametrize(("duration", "expected"), [(40, [40] * 3), (np.array([0, 33.333, 1e6]), [0, 33.333, 1e6])])
def test_passed_durations(duration, expected):
    assert each(opened(animation("CPN", 3, duration=duration)), lambda frame: frame.info["duration"]) == expected


def test_too_few_durations_are_refused():
    with pytest.raises(ValueError, match="duration"):
        animation("CPN", duration=[1, 2])


def test_appended_animations_bring_all_their_frames():
    result = reopened(opened(animation("GIF", 2)), "CPN", append_images=[opened(animation("CPN", 3))])
    assert result.n_frames == 5


def test_a_gif_costs_little_more_than_its_first_frame():
    gif = opened(animation("GIF", 4, (128, 128)))
    assert len(saved(gif, "CPN", save_all=True)) < 1.3 * len(saved(gif.convert("RGB"), "CPN"))


def test_drawing_on_a_frame_does_not_reach_the_next():
    result = opened(animation("CPN"))
    result.paste("white", (0, 0, 30, 30))
    result.thumbnail((9, 9))
    result.seek(1)
    assert result.tobytes() == moving_square(2)[1].tobytes()


def test_a_still_gif_keeps_its_palette():
    assert reopened(reopened(noise("P"), "GIF"), "CPN", save_all=True).mode == "P"


def test_edits_to_a_gifs_first_frame_are_saved():
    gif = opened(animation("GIF"))
    gif.paste(gif.getpixel((2, 8)), (0, 0, *gif.size))
    assert reopened(gif, "CPN", save_all=True).getcolors() == [(48 * 40, (255, 0, 0))]


def test_stepping_through_decodes_each_frame_once(monkeypatch):
    result = opened(animation("CPN", 20))
    calls, decode_tile = [], Layers.decode_tile
    monkeypatch.setattr(Layers, "decode_tile", lambda *arguments: calls.append(1) or decode_tile(*arguments))
    each(result, Image.Image.tobytes)
    assert len(calls) == 20


def test_memory_does_not_grow_with_frames_read():
    result = opened(animation("CPN", 12, (160, 160), effort=1))
    result.load()
    tracemalloc.start()
    try:
        held = each(result, lambda frame: frame.load() and tracemalloc.get_traced_memory()[0])
    finally:
        tracemalloc.stop()
    assert held[-2] - held[2] < 2 * 160 * 160 * 3


def test_a_pickled_frame_is_a_still_image():
    result = opened(animation("CPN"))
    result.seek(3)
    still = pickle.loads(pickle.dumps(result))
    assert each(still, Image.Image.tobytes) == [moving_square(5)[3].tobytes()]
    assert still.n_frames == 1


def test_an_animation_can_be_saved_over_its_own_file(tmp_path):
    path = tmp_path / "a.cpn"
    path.write_bytes(animation("CPN", size=(200, 200), effort=1))
    with Image.open(path) as image:
        image.save(path, save_all=True, loop=7)
    with Image.open(path) as image:
        assert each(image, Image.Image.tobytes) == [frame.tobytes() for frame in moving_square(5, (200, 200))]
        assert image.info["loop"] == 7


def test_a_later_page_is_held_to_pillows_pixel_limit(monkeypatch):
    result = reopened(noise("L"), "CPN", append_images=[Image.new("L", (100, 100))])
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 1000)
    with pytest.raises(Image.DecompressionBombError):
        result.seek(1)


def test_append_is_refused_and_harms_nothing(tmp_path):
    path = tmp_path / "a.cpn"
    path.write_bytes(before := animation("CPN"))
    with pytest.raises(ValueError, match="append_images"):
        noise("L").save(path, append=True)
    assert path.read_bytes() == before


@pytest.mark.parametrize("source", ["CPN", "GIF", "TIFF"])
def test_edits_to_the_current_frame_are_saved(source):
    first, *others = moving_square(3)
    image = reopened(first, source, append_images=others)
    image.seek(1)
    image.paste((1, 2, 3), (30, 30, 32, 32))
    result = reopened(image, "CPN", save_all=True)
    result.seek(1)
    assert (result.n_frames, result.getpixel((30, 30))) == (3, (1, 2, 3))


@pytest.mark.parametrize("appended", [noise("L"), [np.zeros((4, 4), np.uint8)], ["b.png"]])
def test_append_images_takes_a_list_of_images(appended):
    with pytest.raises(ValueError, match="append_images"):
        saved(noise("L"), "CPN", append_images=appended)


@pytest.mark.parametrize(("plays", "repeats"), [(0, 0), (1, None), (3, 2)])
def test_a_gif_plays_as_often_as_our_file(tmp_path, plays, repeats):
    image = opened(animation("CPN", duration=50, loop=plays))
    image.save(tmp_path / "a.GIF", save_all=True)
    assert opened((tmp_path / "a.GIF").read_bytes()).info.get("loop") == repeats
    assert reopened(image, "GIF", save_all=True).info.get("loop") == repeats
    assert reopened(image, "GIF", save_all=True, loop=7).info["loop"] == 7


# Pillow 11.3 cannot rewind an APNG from its middle.
@pytest.mark.parametrize(("source_format", "position"), [("PNG", 0), *product(["CPN", "GIF", "TIFF"], [0, 2])])
def test_an_edit_outlasts_a_save_and_a_refusal(source_format, position):
    image = opened(animation(source_format, duration=50))
    image.seek(position)
    image.paste(image.crop((0, 0, 9, 9)).rotate(90), (1, 1))
    edited = image.convert("RGB").tobytes()
    with pytest.raises(ValueError, match="max_bytes"):
        saved(image, "CPN", save_all=True, max_bytes=20)
    for _ in range(2):
        result = reopened(image, "CPN", save_all=True)
        result.seek(position)
        assert result.convert("RGB").tobytes() == image.convert("RGB").tobytes() == edited


@pytest.mark.parametrize("options", [{}, {"max_error": 9}, {"quality": 10}])
def test_each_page_keeps_its_own_nodata(options):
    pages = [photo().convert("F"), photo().convert("F"), photo()]
    for page, nodata in zip(pages, (100.5, 50.5), strict=False):
        page.paste(nodata, (3, 3, 9, 9))
        page.info["nodata"] = nodata
    result = reopened(pages[0], "HPCA", append_images=pages[1:], **options)
    assert each(result, lambda page: page.info.get("nodata")) == [100.5, 50.5, None]
    assert each(result, lambda page: page.getpixel((4, 4)))[:2] == [100.5, 50.5]
    with pytest.raises(ValueError, match="differ in nodata"):
        saved(pages[0], "HPCA", append_images=pages[1:], max_bytes=9000)


@pytest.mark.parametrize("source_format", ["CPN", "GIF", "TIFF", "WEBP"])
def test_drawing_goes_on_after_a_save(source_format):
    image = opened(animation(source_format, duration=50))
    draw = ImageDraw.Draw(image)
    saved(image, "CPN", save_all=True)
    draw.rectangle((0, 0, *image.size), 1)
    assert len(reopened(image, "CPN", save_all=True).getcolors()) == 1
