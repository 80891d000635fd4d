import io

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageSequence
from pillow_images import saved
from sample_arrays import DTYPES, KINDS, make, photo

from pillow_nncodec import decode, encode
from pillow_nncodec.container.reader import Reader
from pillow_nncodec.cpn.main.layout import COPYING, INHERITING, MATCHING, METHOD_BITS, SHARP, SMOOTH, TWO_TONE, UNIFORM
from pillow_nncodec.cpn.main.writing import exact
from pillow_nncodec.cpn.main.writing.tiling import choose_grid

IN_A_TABLE = {"colors": 65536}  # otherwise the error-bound layer may take the picture


def settings_of(file):
    reader = Reader(io.BytesIO(file))
    return [reader.head(frame)[-1].payload[0] for frame in reader.frames()]


def page(lines=24):
    image = Image.new("RGB", (420, 12 * lines), "white")
    for line in range(lines):
        words = " ".join(str(7919 * (line + 3) ** power % 100003) for power in range(1, 13))
        ImageDraw.Draw(image).text((2, 12 * line), words, fill=("black", "navy", "maroon")[line % 3])
    return image


def sprite_sheet(colours, shared_rows=0):
    """Four sprites, strewn about."""
    random = np.random.default_rng(colours)
    sprites = random.integers(colours, size=(4, 12, 15), dtype=np.uint8)
    sprites[:, :shared_rows] = sprites[0, :shared_rows]
    array = np.zeros((400, 600), np.uint8)
    for top, left in np.ndindex(16, 20):
        y, x = 25 * top + random.integers(1, 12), 30 * left + random.integers(1, 14)
        array[y : y + 12, x : x + 15] = sprites[random.integers(4)]
    return array


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("shape", [(1, 1, 3), (1, 90, 1), (70, 1, 2), (37, 53, 3), (40, 67, 4)])
def test_few_colours_come_back_exactly(shape, kind, dtype):
    array = make(kind, shape, dtype)
    for options in ({}, IN_A_TABLE):
        assert np.array_equal(decode(encode(array, "CPN", **options)), array)


@pytest.mark.parametrize("effort", range(1, 10))
def test_every_effort_is_exact(effort):
    array = np.asarray(page())
    assert np.array_equal(decode(encode(array, "CPN", effort=effort)), array)


def test_effort_buys_size():
    array = sprite_sheet(4, shared_rows=4)
    sizes = [len(encode(array, "CPN", effort=effort)) for effort in (1, 6, 9)]
    assert sizes[0] > sizes[1] >= sizes[2]


def test_a_table_holds_every_16_bit_value():
    array = np.repeat(np.arange(65536, dtype=np.uint16), 2).reshape(256, 512)
    assert np.array_equal(decode(encode(array, "CPN", **IN_A_TABLE)), array)


def test_palette_keeps_its_order_duplicates_and_unused_entries():
    image = Image.fromarray(make("blocks", (30, 40)) % 4).convert("P")
    image.putpalette([9, 9, 9, 255, 0, 0, 9, 9, 9, 0, 0, 0, 1, 2, 3, 255, 0, 0])
    again = Image.open(io.BytesIO(saved(image, "CPN")))
    assert (again.mode, again.tobytes(), again.getpalette()) == ("P", image.tobytes(), image.getpalette())


def test_one_colour_costs_under_40_bytes():
    assert len(saved(Image.new("RGBA", (64, 64), (200, 30, 90, 255)), "CPN")) <= 40


def test_text_is_under_half_of_lossless_webp():
    assert len(saved(page(), "CPN")) < 0.5 * len(saved(page(), "WEBP", lossless=True, method=6))


def test_the_method_suits_the_picture():
    grey = photo(300, 300)[..., 0]
    thresholds = np.tile([[0, 16], [24, 8]], (150, 150))
    images = {
        COPYING: Image.fromarray(sprite_sheet(256)),
        MATCHING: page(),
        SHARP: Image.fromarray(((grey // 2 + thresholds) // 64).astype(np.uint8)),
        TWO_TONE: Image.fromarray(grey).convert("1"),
        SMOOTH: Image.fromarray(photo(100, 100)).quantize(method=Image.Quantize.MEDIANCUT).convert("RGB"),
        UNIFORM: Image.fromarray(make("noise", (100, 100))).convert("P"),
    }
    assert [settings_of(saved(image, "CPN"))[0] & METHOD_BITS for image in images.values()] == list(images)


@pytest.mark.parametrize("colours", [2, 9, 256])
def test_what_repeats_costs_next_to_nothing(colours):
    array = sprite_sheet(colours)
    file = encode(array, "CPN")
    assert np.array_equal(decode(file), array)
    assert len(file) < 4 * 12 * 15 + 8 * 16 * 20


@pytest.mark.parametrize("shape", [(4, 5), (5, 300), (600, 7), (300, 700)])
@pytest.mark.parametrize("period", [(1, 3), (2, 17), (7, 16), (290, 280)])
def test_copies_may_overlap_and_meet_the_edges(shape, period, monkeypatch):
    monkeypatch.setattr(exact, "exact_methods", lambda *_: [COPYING])
    monkeypatch.setattr(exact, "gains_nothing", lambda *_: False)
    monkeypatch.setattr(exact, "_SMALL_PRINT", 0)
    array = np.pad(make("noise", period), [(0, side) for side in shape], "wrap")[: shape[0], : shape[1]].copy()
    array[::97, ::89] += 1
    file = encode(array, "CPN", **IN_A_TABLE)
    assert settings_of(file) == [COPYING]
    assert np.array_equal(decode(file), array)


def test_a_small_change_costs_little_and_a_cut_inherits_nothing():
    first = page()
    second = first.copy()
    ImageDraw.Draw(second).ellipse((50, 50, 60, 60), fill="orange")
    third = Image.fromarray(make("blocks", (288, 420, 3)))
    assert len(saved(first, "CPN", save_all=True, append_images=[second])) < len(saved(first, "CPN")) + 100
    file = saved(first, "CPN", save_all=True, append_images=[second, third])
    assert [bool(settings & INHERITING) for settings in settings_of(file)] == [False, True, False]
    frames = [frame.tobytes() for frame in ImageSequence.Iterator(Image.open(io.BytesIO(file)))]
    assert frames == [first.tobytes(), second.tobytes(), third.tobytes()]


def test_tiles_give_the_same_bytes_on_any_number_of_threads():
    array = np.tile(np.asarray(page(4).convert("L")), (3, 80))
    file = encode(array, "CPN", threads=1)
    assert Reader(io.BytesIO(file)).frame(0).header.grid.tiles > 1
    assert encode(array, "CPN", threads=3) == file
    assert np.array_equal(decode(file), array)


@pytest.mark.parametrize("method", [SMOOTH, COPYING])
@pytest.mark.parametrize("size", [(1, 1), (1, 1 << 24), (1 << 24, 16), (32769, 1), (2048, 2048), (16384, 16384)])
def test_tiles_keep_within_the_limits(size, method):
    grid = choose_grid(*size, method)
    assert max(grid[2:]) <= 32768
    assert grid.tile_width * grid.tile_height <= 1 << 22
    assert grid.tiles == 1 or 4 * grid.tile_width * grid.tile_height >= 65536
