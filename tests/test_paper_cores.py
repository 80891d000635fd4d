"""The decoding cores of the two paper profiles, below the codec."""

import io
import struct
import subprocess
import sys

import numpy as np
import pytest
from dirty_memory import soil_fresh_memory
from paper_files import GREY, PHOTO

from pillow_nncodec import decode, encode
from pillow_nncodec.budget import Budget
from pillow_nncodec.codec.profiles import decoder_class
from pillow_nncodec.container.metadata import model_of
from pillow_nncodec.container.reader import Reader
from pillow_nncodec.errors import LimitError, MalformedError

# Wider than a span, higher than a strip, and a multiple of no block size.
RGB, GREYS = np.tile(PHOTO, (1, 2, 1))[:37, :301], np.tile(GREY, (1, 2))[:37, :301]
CASES = {
    "cpn-rgb": (RGB, "cpn", {"colors": 4096}),
    "cpn-grey": (GREYS, "cpn", {"colors": 16}),
    "hpca-one": (RGB, "hpca", {"block_size": 8, "components": 1, "eigenvectors": 5, "color_block_size": 5}),
    "hpca-two": (RGB, "hpca", {"block_size": 20, "components": 2, "eigenvectors": 0}),
    "hpca-three": (RGB, "hpca", {"block_size": 11, "components": 3, "eigenvectors": 3}),
    "hpca-grey": (GREYS, "hpca", {"block_size": 16, "eigenvectors": 4}),
}
# Each makes a view of at least the tile's size from an array of (80, 620, 4).
VIEWS = {
    "wider rows": lambda memory, bands: memory.reshape(-1)[: 80 * 620 * bands].reshape(80, 620, bands)[1:, 1:],
    "planar": lambda memory, bands: memory.reshape(4, 80, 620)[:bands].transpose(1, 2, 0),
    "flipped": lambda memory, bands: memory[::-1, ::-1, ::-1][..., :bands],
    "four bytes apart": lambda memory, bands: memory[..., :bands],
    "padded": lambda memory, bands: memory[1:, 1:, : 4 if bands == 3 else 1],
    "padded, every second column": lambda memory, bands: memory[::-2, ::2, : 4 if bands == 3 else 1],
}


class Coded:
    """A file of one tile."""

    def __init__(self, samples, format, options):
        file = encode(samples, format, profile="paper", **options)
        self.expected, reader = np.atleast_3d(decode(file)), Reader(io.BytesIO(file))
        frame = reader.frame(0)
        self.header, self.head, self.tile = frame.header, model_of(reader.head(frame)), reader.tile(frame, 0)
        self.decoder = decoder_class(reader.header.format, reader.header.profile)

    def decode(self, out, budget=None, decoder=None):
        layer = (decoder or self.decoder)(self.header, self.head, 0)
        layer.read_model(Budget())
        layer.decode_tile(self.tile, out, None, 0, budget or Budget())


@pytest.fixture(params=CASES, scope="module")
def coded(request):
    return Coded(*CASES[request.param])


@pytest.mark.parametrize("view", VIEWS)
def test_only_the_samples_are_written_whatever_the_strides(coded, view, monkeypatch):
    height, width, bands = coded.expected.shape
    memory, expected = np.full((2, 80, 620, 4), 77, np.uint8)
    target = VIEWS[view](expected, bands)[:height, :width]
    target[..., :bands], target[..., bands:] = coded.expected, 255
    soil_fresh_memory(monkeypatch)
    coded.decode(VIEWS[view](memory, bands)[:height, :width])
    assert (memory == expected).all()


def test_work_is_charged_before_it_is_done(coded):
    out, ample = np.zeros_like(coded.expected), Budget(10**9)
    coded.decode(out, ample)
    spent = 10**9 - ample.work_left
    assert 1 < spent / (out.size // out.shape[2]) < 30
    out[:] = 0
    with pytest.raises(LimitError):
        coded.decode(out, Budget(spent - 1))
    assert not out.any()


def misfits(fields):
    """Lists of fields that no parser would give."""
    yield [*fields, fields[-1]]
    for at, field in enumerate(fields):
        changes = [field._replace(kind=ord("R")), field._replace(payload=field.payload + b"\x7f")]
        changes += [field._replace(payload=field.payload[:size]) for size in (0, -1) if field.payload]
        if len(field.payload) == 8:
            changes += [field._replace(payload=struct.pack("=q", value)) for value in (-1, -(1 << 63), 1 << 61)]
        yield from ([*fields[:at], *change, *fields[at + 1 :]] for change in [[], *zip(changes)])


@pytest.mark.parametrize(("case", "stage"), [("cpn-rgb", "model"), ("cpn-grey", "tile"), ("hpca-one", "tile")])
def test_the_core_does_not_trust_the_parser(case, stage):
    coded = Coded(*CASES[case])
    layer = coded.decoder(coded.header, coded.head, 0)
    sound = layer.model_fields(coded.head, 0) if stage == "model" else layer.tile_fields(coded.tile, RGB.shape)
    for fields in misfits(sound):
        decoder = type("Decoder", (coded.decoder,), {f"{stage}_fields": lambda *_, fields=fields: fields})
        with pytest.raises(MalformedError):
            coded.decode(np.empty_like(coded.expected), decoder=decoder)


SMALL_STACK = """
import threading
import numpy as np
from pillow_nncodec import decode, encode

def work():
    samples = np.random.default_rng(0).integers(0, 256, (400, 420, 3), np.uint8)
    for format, options in [
        ("cpn", {"colors": 4096}),
        ("cpn", {"winner": "distance"}),
        ("hpca", {}),
        ("hpca", {"block_size": 20, "eigenvectors": 8}),
        ("hpca", {"block_size": 20, "eigenvectors": 200, "components": 2}),
    ]:
        decode(encode(samples, format, profile="paper", threads=1, **options), threads=1)
    print("done")

threading.stack_size(128 << 10)
threading.Thread(target=work).start()
"""


def test_a_thread_with_128_kib_of_stack_is_enough():
    assert subprocess.check_output([sys.executable, "-c", SMALL_STACK], text=True).strip() == "done"
