"""Valid files of under 1 KB that hold gigabytes or minutes are refused on every route, and real ones never."""

import io
import math
import struct
import subprocess
import sys
import zlib

import imagecodecs
import numpy as np
import pytest
import zarr
from PIL import Image, ImageDraw, ImageSequence
from pillow_images import both_formats, opened, photo, saved

from conformance.generator.files import Frame, build, uvar
from conformance.reference import container
from pillow_nncodec import LimitError, budget, decode, encode
from pillow_nncodec.cli.convert.reading import read
from pillow_nncodec.cli.convert.settings import Log, Settings
from pillow_nncodec.core.binding import Layer
from pillow_nncodec.foreign import png
from pillow_nncodec.foreign.ifd import EMPTY, LONG, Field, Structure
from pillow_nncodec.zarr import CPNCodec

FLAT = [("T", b"\0\1")]
ZERO_BANDS = [("B", b"\1\1" + uvar(4096) + b"\0")]
MANY_ENTRIES = [("T", b"\0" + uvar(65536))]


def frames(count, *fields, **named):
    return [Frame(*fields, **named) for _ in range(count)]


def tiled(side, tile, colour, model, sections, **named):
    return Frame(side, side, colour, model, [sections] * math.ceil(side / tile) ** 2, tile_size=(tile, tile), **named)


COSTLY = {
    "cube": build("hpca", tiled(720, 120, container.BANDS, ZERO_BANDS, [("R", b"\0\0\0")], bands=4096, sample_type=1)),
    "slow": build("cpn", tiled(8000, 4000, container.RGB, MANY_ENTRIES, [("I", b"\x55\xaa" * 9)])),
    "frames": build("cpn", *[tiled(9000, 3000, container.RGB, FLAT, []) for _ in range(24)]),
}
ROUTES = """
import contextlib, io, resource, sys
from PIL import Image, ImageSequence
import pillow_nncodec
from pillow_nncodec.cli.main import main

resource.setrlimit(resource.RLIMIT_CPU, (60, 60))  # each file would take minutes
Image.MAX_IMAGE_PIXELS = None
path, route, *arguments = sys.argv[1:]
try:
    if route == "decode":
        pillow_nncodec.decode(path)
    elif route == "pillow":
        for frame in ImageSequence.Iterator(Image.open(path)):
            frame.load()
    else:
        main([route, path, *arguments])
except pillow_nncodec.LimitError as error:
    sys.exit(str(error))
finally:
    print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak of memory from /proc")
@pytest.mark.parametrize(
    ("name", "route"),
    [
        *[("cube", route) for route in ("decode", "validate", "convert x.npy")],
        *[("slow", route) for route in ("decode", "pillow", "convert x.png")],
        *[("frames", route) for route in ("pillow", "validate", "convert x.gif", "convert x.hpca", "compare")],
    ],
)
def test_a_costly_small_file_is_refused_within_a_gibibyte(tmp_path, name, route):
    assert len(COSTLY[name]) < 1000
    (tmp_path / name).write_bytes(COSTLY[name])
    done = subprocess.run(
        [sys.executable, "-c", ROUTES, name, *route.split()], capture_output=True, text=True, cwd=tmp_path
    )
    assert done.returncode == 1
    assert "--max-memory" in done.stdout + done.stderr
    assert int(done.stdout.split()[-1]) < 1 << 20


def test_a_chunk_is_held_to_the_limit(monkeypatch):
    array = zarr.create_array({}, shape=(300, 300), chunks=(300, 300), dtype="uint8", serializer=CPNCodec())
    array[...] = 7
    monkeypatch.setenv(budget.VARIABLE, "89999")
    with pytest.raises(LimitError, match="max_memory"):
        array[...]
    monkeypatch.setenv(budget.VARIABLE, "90000")
    assert array[299, 299] == 7


def test_verify_decodes_no_table(monkeypatch):
    file = build("cpn", *frames(200, 256, 256, container.RGB, MANY_ENTRIES, [[("I", b"")]]))
    monkeypatch.setattr(Layer, "read_model", None)
    opened(file).verify()
    with pytest.raises(OSError, match="checksum"):
        opened(file[:-1] + b"?").verify()


def test_max_memory_limits_the_result():
    file = encode(np.zeros((100, 200, 3), np.uint16), "hpca")
    assert decode(file, max_memory=120_000).nbytes == 120_000
    assert decode(file, box=(0, 0, 10, 10), max_memory=600).nbytes == 600
    with pytest.raises(LimitError, match="120,000 bytes, and max_memory is 119,999"):
        decode(file, max_memory=119_999)
    with pytest.raises(ValueError, match="max_memory"):
        decode(file, max_memory="much")


@pytest.fixture
def small_budget(monkeypatch):
    monkeypatch.setattr(budget, "_SMALL_FILE_MEMORY", 4 << 20)
    monkeypatch.setattr(budget, "_SMALL_FILE_WORK", 8_000_000)


def test_the_limit_can_be_lifted_in_each_way(small_budget, monkeypatch):
    file = saved(Image.new("L", (3000, 3000), 5), "CPN")
    with pytest.raises(LimitError, match=r"9,000,000 bytes of memory.*max_memory"):
        decode(file)
    assert decode(file, max_memory=40_000_000)[-1, -1] == 5
    image = opened(file)
    with pytest.raises(LimitError):
        image.load()
    image.max_memory = math.inf
    assert image.getpixel((2999, 2999)) == 5
    monkeypatch.setenv(budget.VARIABLE, "inf")
    assert opened(file).getextrema() == (5, 5)


def test_an_animation_can_loop_for_ever(small_budget):
    image = opened(saved(Image.new("L", (300, 300)), "CPN", append_images=[Image.new("L", (300, 300), 1)]))
    assert [frame.getpixel((0, 0)) for _ in range(20) for frame in ImageSequence.Iterator(image)] == [0, 1] * 20


@both_formats
@pytest.mark.parametrize("options", [{}, {"quality": 50, "effort": 1}])
def test_a_large_and_nearly_blank_picture_opens(format, options):
    mask = Image.new("L", (7000, 6000))
    ImageDraw.Draw(mask).ellipse((3000, 3000, 3200, 3100), 3)
    file = saved(mask, format, **options)
    assert len(file) < 3000
    assert opened(file).getpixel((3100, 3050)) == pytest.approx(3, abs=2)


def test_a_preview_shares_its_files_budget(small_budget):
    image = Image.open(io.BytesIO(saved(photo(200, 200), "HPCA", preview=True)))
    image.max_memory = 100
    assert image.draft(None, (10, 10)) is None


def sparse_tiff(side, description=b"", **tags):
    """Its one strip or tile is not stored, which reads as zeros."""
    numbers = {256: side, 257: side, 258: 16, 259: 8, 262: 1, 273: 0, 278: side, 279: 0}
    numbers |= {int(name[1:]): value for name, value in tags.items()}
    fields = {tag: Field.of(LONG, value) for tag, value in numbers.items()}
    return Structure(EMPTY).edited([fields | ({270: Field.text(description)} if description else {})])


def wide_apng(side, frames):
    chunks = [(b"IHDR", struct.pack(">IIBB3x", side, side, 8, 6)), (b"acTL", struct.pack(">II", frames, 0))]
    for _ in range(frames):
        chunks += [
            (b"fcTL", struct.pack(">5I2H2B", 0, 1, 1, 0, 0, 1, 1, 0, 1)),
            (b"fdAT", bytes(4) + zlib.compress(bytes(5))),
        ]
    return png.file_of([*chunks, (b"IEND", b"")])


FOREIGN = {
    "tiff": sparse_tiff(60_000),
    "tiff bands": sparse_tiff(1000, t277=60_000),
    "tiff tile": sparse_tiff(16, t322=1 << 16, t323=1 << 16, t324=0, t325=0),
    "tiff of jpeg xl": sparse_tiff(16, t259=50002, t273=8, t279=8),
    "apng": wide_apng(16_000, 12),
    "apng frames": wide_apng(3500, 14),
    "deep png": png.file_of(
        [(b"IHDR", struct.pack(">IIBB3x", 16_000, 16_000, 16, 6)), (b"IDAT", b"x"), (b"IEND", b"")]
    ),
    "gif": b"GIF89a\x80\x3e\x80\x3e\0\0\0" + b",\0\0\0\0\1\0\1\0\0\2\2D\1\0" * 50 + b";",
    "deep jpeg 2000": imagecodecs.jpeg2k_encode(np.zeros((8, 8, 3), np.uint16), codecformat="j2k").replace(
        struct.pack(">II", 8, 8), struct.pack(">II", 15_000, 15_000)
    ),
}


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak of memory from /proc")
@pytest.mark.parametrize("name", FOREIGN)
def test_a_costly_small_file_of_another_format_is_refused(tmp_path, name):
    assert len(FOREIGN[name]) < 1000
    (tmp_path / name).write_bytes(FOREIGN[name])
    command = [sys.executable, "-c", ROUTES, name, "convert", "x.hpca"]
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    assert (done.returncode, "--max-memory" in done.stderr) == (1, True), done.stderr
    assert int(done.stdout.split()[-1]) < 1 << 20


@pytest.mark.parametrize(
    "description",
    [
        b"ImageJ=1\nimages=999999999\n",
        b'{"shape": [999999999, 999999999, 4, 4]}',
        b'<OME><Image><Pixels DimensionOrder="XYZCT" SizeZ="999999999" SizeC="1" SizeT="999999999"/></Image></OME>',
    ],
)
def test_sizes_that_only_a_description_states_cost_nothing(description):
    (frame,) = read(io.BytesIO(sparse_tiff(4, description)), Settings("HPCA", ".hpca"), Log())
    assert frame.samples.shape == (4, 4)
