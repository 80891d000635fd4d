import io

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageSequence
from sample_arrays import DTYPES, KINDS, make, photo

from pillow_nncodec import decode, encode
from pillow_nncodec.container.reader import Reader
from pillow_nncodec.cpn.main.layout import INHERITING, MATCHING, METHOD_BITS, SHARP, SMOOTH, TWO_TONE, UNIFORM
from pillow_nncodec.cpn.main.writing.tiling import choose_grid


def saved(image, format="CPN", **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


def settings_of(file):
    reader = Reader(io.BytesIO(file))
    return [reader.head(frame)[-1].payload[0] for frame in reader.frames()]


def page(lines=24):
    image = Image.new("RGB", (420, 12 * lines), "white")
    for line in range(lines):
        words = " ".join(str(7919 * (line + 3) ** power % 100003) for power in range(1, 13))
        ImageDraw.Draw(image).text((2, 12 * line), words, fill=("black", "navy", "maroon")[line % 3])
    return image


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("shape", [(1, 1, 3), (1, 90, 1), (70, 1, 2), (37, 53, 3), (40, 67, 4)])
def test_few_colours_come_back_exactly(shape, kind, dtype):
    array = make(kind, shape, dtype)
    assert np.array_equal(decode(encode(array, "CPN")), array)


@pytest.mark.parametrize("effort", range(1, 10))
def test_every_effort_is_exact(effort):
    array = np.asarray(page())
    assert np.array_equal(decode(encode(array, "CPN", effort=effort)), array)


def test_effort_buys_size():
    array = np.array(Image.fromarray(photo(90, 300)).quantize(method=Image.Quantize.MEDIANCUT).convert("RGB"))
    array[:, 200:] = array[:, :100]
    sizes = [len(encode(array, "CPN", effort=effort)) for effort in (1, 5, 9)]
    assert sizes[0] > sizes[1] >= sizes[2]


def test_a_table_holds_every_16_bit_value():
    array = np.repeat(np.arange(65536, dtype=np.uint16), 2).reshape(256, 512)
    assert np.array_equal(decode(encode(array, "CPN", colors=65536)), array)


def test_palette_keeps_its_order_duplicates_and_unused_entries():
    image = Image.fromarray(make("blocks", (30, 40)) % 4).convert("P")
    image.putpalette([9, 9, 9, 255, 0, 0, 9, 9, 9, 0, 0, 0, 1, 2, 3, 255, 0, 0])
    again = Image.open(io.BytesIO(saved(image)))
    assert (again.mode, again.tobytes(), again.getpalette()) == ("P", image.tobytes(), image.getpalette())


def test_one_colour_costs_under_40_bytes():
    assert len(saved(Image.new("RGBA", (64, 64), (200, 30, 90, 255)))) <= 40


def test_text_is_under_half_of_lossless_webp():
    assert len(saved(page())) < 0.5 * len(saved(page(), "WEBP", lossless=True, method=6))


def test_the_method_suits_the_picture():
    shapes = Image.fromarray(photo(300, 300)[..., 0] // 86)
    images = {
        MATCHING: page(),
        SHARP: shapes,
        TWO_TONE: shapes.point(lambda level: level > 0),
        SMOOTH: Image.fromarray(photo(100, 100)).quantize(method=Image.Quantize.MEDIANCUT).convert("RGB"),
        UNIFORM: Image.fromarray(make("noise", (100, 100))).convert("P"),
    }
    assert [settings_of(saved(image))[0] & METHOD_BITS for image in images.values()] == list(images)


def test_a_small_change_costs_little_and_a_cut_inherits_nothing():
    first = page()
    second = first.copy()
    ImageDraw.Draw(second).ellipse((50, 50, 60, 60), fill="orange")
    third = Image.fromarray(make("blocks", (288, 420, 3)))
    assert len(saved(first, save_all=True, append_images=[second])) < len(saved(first)) + 100
    file = saved(first, save_all=True, append_images=[second, third])
    assert [bool(settings & INHERITING) for settings in settings_of(file)] == [False, True, False]
    frames = [frame.tobytes() for frame in ImageSequence.Iterator(Image.open(io.BytesIO(file)))]
    assert frames == [first.tobytes(), second.tobytes(), third.tobytes()]


def test_tiles_give_the_same_bytes_on_any_number_of_threads():
    array = np.tile(np.asarray(page(4).convert("L")), (3, 80))
    file = encode(array, "CPN", threads=1)
    assert Reader(io.BytesIO(file)).frame(0).header.grid.tiles > 1
    assert encode(array, "CPN", threads=3) == file
    assert np.array_equal(decode(file), array)


@pytest.mark.parametrize("method", [SMOOTH, MATCHING])
@pytest.mark.parametrize("size", [(1, 1), (1, 1 << 24), (1 << 24, 16), (32769, 1), (2048, 2048), (16384, 16384)])
def test_tiles_keep_within_the_limits(size, method):
    grid = choose_grid(*size, method)
    assert max(grid[2:]) <= 32768
    assert grid.tile_width * grid.tile_height <= 1 << 22
    assert grid.tiles == 1 or 4 * grid.tile_width * grid.tile_height >= 65536
