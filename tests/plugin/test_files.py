"""Opening and saving with every kind of file object, whole or damaged."""

import copy
import io
import multiprocessing
import os
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np
import pytest
from PIL import Image, ImageFile
from pillow_images import both_formats, noise, opened, photo, reopened, saved

import pillow_nncodec
from pillow_nncodec.codec.layers import Layers
from pillow_nncodec.container.reader import Reader


@cache
def tiled_file():
    file = saved(photo().resize((2100, 2100)).convert("L"), "HPCA", effort=1)
    assert Reader(io.BytesIO(file)).frame(0).header.grid.tiles > 1
    return file


def pixels(file):
    return opened(file).tobytes()


def flipped(file, position):
    damaged = bytearray(file)
    damaged[position] ^= 1
    return bytes(damaged)


@pytest.mark.parametrize(
    ("name", "format", "mime"), [("é x.CPN", "CPN", "image/x-cpn"), ("x.hpca", "HPCA", "image/x-hpca")]
)
def test_the_extension_picks_the_format(tmp_path, name, format, mime):
    photo().save(tmp_path / name, some_unknown_keyword=1)
    with Image.open(tmp_path / name) as image:
        assert (image.format, image.get_format_mimetype()) == (format, mime)


def test_registering_again_is_harmless():
    pillow_nncodec.register()
    assert Image.ID.count("CPN") == 1


def test_open_reads_no_pixels():
    file = io.BytesIO(tiled_file())
    assert Image.open(file).size == (2100, 2100)
    assert file.tell() <= Reader(io.BytesIO(tiled_file())).frame(0).bounds[1]


@both_formats
def test_pickle_and_deepcopy(format):
    file = saved(photo(), format, dpi=(50, 50))
    for result in (pickle.loads(pickle.dumps(opened(file))), copy.deepcopy(opened(file))):
        assert (result.tobytes(), result.info["dpi"], result.format) == (pixels(file), (50, 50), format)
        result.thumbnail((8, 8))
        assert reopened(result, format, save_all=True).size == (8, 6)


@both_formats
def test_the_incremental_parser(format):
    file = saved(photo(16, 16), format)
    parser = ImageFile.Parser()
    for start in range(0, len(file), 7):
        parser.feed(file[start : start + 7])
    assert parser.close().tobytes() == pixels(file)


@both_formats
def test_pipes_at_both_ends(format):
    reading, writing = os.pipe()
    with open(writing, "wb") as sink:
        photo(16, 16).save(sink, format, append_images=[photo(8, 8)])
    with open(reading, "rb") as pipe, Image.open(pipe) as image:
        image.seek(1)
        assert image.tobytes() == pixels(saved(photo(8, 8), format))


@both_formats
def test_a_sink_that_can_only_write(format):
    class Sink(bytearray):
        write = bytearray.extend

    photo().save(sink := Sink(), format)
    assert sink == saved(photo(), format)


@both_formats
def test_a_refused_save_writes_nothing(format):
    sink = io.BytesIO()
    with pytest.raises(ValueError, match="empty"):
        photo().save(sink, format, append_images=[photo(), Image.new("L", (0, 2))])
    assert not sink.getvalue()


@both_formats
def test_every_truncation_raises_our_error(format):
    file = saved(photo(8, 8), format, comment=b"x", append_images=[photo(4, 4)])
    for length in range(4, len(file)):
        with pytest.raises(pillow_nncodec.TruncatedError, match="truncated"):
            opened(file[:length]).verify()


@both_formats
def test_verify_notices_every_changed_byte(format):
    file = saved(photo(8, 8), format, comment=b"x", append_images=[photo(4, 4)])
    opened(file).verify()
    for position in range(4, len(file)):
        with pytest.raises(pillow_nncodec.FormatError):
            opened(flipped(file, position)).verify()


def test_a_failed_load_fails_again_and_closes_the_file(tmp_path):
    (tmp_path / "x.hpca").write_bytes(flipped(saved(photo(), "HPCA"), -9))
    image = Image.open(tmp_path / "x.hpca")
    handle = image.fp
    for _ in range(2):
        with pytest.raises(pillow_nncodec.ChecksumError, match="damaged"):
            image.load()
        assert handle.closed


def test_truncated_files_show_the_tiles_that_arrived_if_allowed(monkeypatch):
    cut = tiled_file()[:-20]
    with pytest.raises(pillow_nncodec.TruncatedError):
        opened(cut).load()
    grid = Reader(io.BytesIO(cut)).frame(0).header.grid
    expected = np.array(opened(tiled_file()))
    expected[grid.box(grid.tiles - 1).slices] = 0
    monkeypatch.setattr(ImageFile, "LOAD_TRUNCATED_IMAGES", True)
    assert np.array_equal(opened(cut), expected)


def test_a_truncated_animation_ends_early_if_allowed(monkeypatch):
    file = saved(noise("L"), "CPN", append_images=[noise("L", seed=1), noise("L", seed=2)])
    third = Reader(io.BytesIO(file)).frame(2)
    with pytest.raises(pillow_nncodec.TruncatedError):
        opened(file[: third.section.offset]).seek(2)
    with pytest.raises(pillow_nncodec.TruncatedError):
        _ = opened(file[: third.bounds[1] - 1]).n_frames
    monkeypatch.setattr(ImageFile, "LOAD_TRUNCATED_IMAGES", True)
    for length in (third.section.offset, third.bounds[1] - 1):
        image = opened(file[:length])
        image.seek(1)
        assert (image.n_frames, image.tobytes()) == (2, noise("L", seed=1).tobytes())
        with pytest.raises(EOFError):
            image.seek(2)


def test_pillows_pixel_limit_holds(monkeypatch):
    file = saved(Image.new("L", (100, 100)), "CPN")
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 1000)
    with pytest.raises(Image.DecompressionBombError):
        opened(file)


@pytest.mark.parametrize(
    ("frames", "finish"),
    [(1, "load"), (1, "verify"), (1, "close"), (1, "__exit__"), (2, "verify"), (2, "close"), (2, "__exit__")],
)
def test_files_we_opened_are_closed_and_others_are_not(tmp_path, frames, finish):
    photo().save(path := tmp_path / "x.cpn", append_images=[photo()] * (frames - 1))
    image = Image.open(path)
    handle = image.fp
    if frames > 1 and finish != "verify":
        image.load()
    getattr(image, finish)()
    assert handle.closed
    if finish != "close":  # which closes any file, in all of Pillow
        with path.open("rb") as lent:
            getattr(Image.open(lent), finish)()
            assert not lent.closed


def test_a_closed_image_says_so():
    with opened(saved(photo(), "CPN")) as image:
        pass
    with pytest.raises(ValueError, match="closed"):
        image.load()


def test_the_threads_attribute_sets_the_decoding_threads(monkeypatch):
    file, used, decode_tile = tiled_file(), set(), Layers.decode_tile
    monkeypatch.setattr(Layers, "decode_tile", lambda *given: used.add(threading.get_ident()) or decode_tile(*given))
    alone, shared, wrong = opened(file), opened(file), opened(file)
    alone.threads, shared.threads, wrong.threads = 1, 2, 0
    alone.load()
    assert used == {threading.get_ident()}
    assert shared.tobytes() == alone.tobytes()
    assert len(used) > 1
    with pytest.raises(ValueError, match="threads"):
        wrong.load()


@both_formats
def test_many_threads_at_once(format):
    def job(seed):
        return pixels(saved(photo(40 + seed, 40), format))

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(job, range(8))) == list(map(job, range(8)))


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*multi-threaded.*:DeprecationWarning")
def test_workers_forked_after_threaded_decoding():
    expected = pixels(tiled_file())
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map_async(pixels, [tiled_file()] * 2).get(60) == [expected] * 2


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "CMYK"])
def test_a_large_image_behaves_like_any_other(mode):
    """Its pixels lie in memory that is not Pillow's own."""
    original = Image.new(mode, (2048, 2048), (1, 2, 3, 4)[: len(mode)])
    original.paste(noise(mode), (2000, 2010))
    image = opened(saved(original, "CPN"))
    assert image.tobytes() == original.tobytes()
    for picture in (image, original):
        picture.load()[5, 6] = (9,) * len(mode)
        picture.paste(noise(mode), (1, 1))
    assert not image.readonly
    assert image.reduce(3).tobytes() == original.reduce(3).tobytes()
    if mode == "RGB":
        image.putalpha(4)
    assert image.getpixel((900, 900)) == (1, 2, 3, 4)
    assert len(image.__arrow_c_array__()) == 2
