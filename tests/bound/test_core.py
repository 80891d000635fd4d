"""The layer's entry points: strides, memory, work and stack."""

import subprocess
import sys

import numpy as np
import pytest
from bound_tiles import decode_into, decoder_for
from dirty_memory import soil_fresh_memory
from sample_arrays import DTYPES, make

from conformance.generator.bound_sections import Bands, Filters
from pillow_nncodec.bound.encoder import encode_bands
from pillow_nncodec.bound.layout import Group, Method, Role
from pillow_nncodec.container.sections import Kind, Section
from pillow_nncodec.errors import LimitError, MalformedError

JUNK = 77
SHAPES = [(45, 70, 1), (45, 70, 3), (45, 70, 4), (30, 21, 9), (1500, 1, 3)]
VIEWS = {
    "dense": lambda memory, h, w, b: memory[: h * w * b].reshape(h, w, b),
    "planar": lambda memory, h, w, b: memory[: h * w * b].reshape(b, h, w).transpose(1, 2, 0),
    "flipped": lambda memory, h, w, b: memory[: h * w * b].reshape(h, w, b)[::-1, ::-1, ::-1],
    "every second column": lambda memory, h, w, b: memory[: 2 * h * w * b].reshape(h, 2 * w, b)[:, ::2],
    "beside another band": lambda memory, h, w, b: memory[: h * w * (b + 1)].reshape(h, w, b + 1)[:, :, :b],
}


def coded(kind, shape, dtype):
    samples = make(kind, shape, dtype)
    return samples, encode_bands(samples, 3)


def section_of(generated):
    return Section(Kind.RESIDUALS, generated[1])


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("kind", ["smooth", "sparse", "blocks", "flat"])
def test_any_strides_get_the_samples_and_keep_their_gaps(monkeypatch, kind, dtype):
    soil_fresh_memory(monkeypatch)
    for shape in SHAPES:
        samples, section = coded(kind, shape, dtype)
        works = set()
        for name, view in VIEWS.items():
            memory, expected = np.full((2, 2 * samples.size + 9), JUNK, dtype)
            view(expected, *shape)[...] = samples
            works.add(decode_into(view(memory, *shape), [Group(Role.ALONE, shape[2])], [section]))
            assert np.array_equal(memory, expected), (shape, name)
        assert len(works) == 1


@pytest.mark.parametrize("cuts", [[3], [1, 2], [2, 1]])
@pytest.mark.parametrize("kind", ["smooth", "blocks", "flat"])
@pytest.mark.parametrize(("height", "width", "stride"), [(45, 70, 1), (45, 70, 2), (1500, 1, 1)])
def test_padded_pixels_end_in_255(kind, cuts, height, width, stride):
    samples = make(kind, (height, width, 3))
    sections = [encode_bands(part, 3) for part in np.split(samples, np.cumsum(cuts)[:-1], 2)]
    image, expected = np.full((2, height, stride * width + 5, 4), JUNK, np.uint8)
    place = np.s_[:, 2 : 2 + stride * width : stride]
    expected[place] = np.dstack([samples, np.full((height, width), 255)])
    decode_into(image[place], [Group(Role.ALONE, bands) for bands in cuts], sections, bands=3)
    assert np.array_equal(image, expected)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("view", VIEWS)
def test_corrections_are_added_to_the_base_within_its_range(view, dtype):
    shape, limits = (20, 50, 3), np.iinfo(dtype)
    base, random = make("noise", shape, dtype), np.random.default_rng(0)
    corrections = random.integers(-99, 100, (20, 50, 2), np.int16) * (random.random((20, 50, 2)) < 0.05)
    out = VIEWS[view](np.zeros(2 * base.size, dtype), *shape)
    out[...] = base
    decode_into(out, [Group(Role.BASE, 1), Group(Role.CORRECTED, 2, 70)], [encode_bands(corrections, 3)])
    assert np.array_equal(out[:, :, 0], base[:, :, 0])
    assert np.array_equal(out[:, :, 1:], (base[:, :, 1:] + 141 * corrections.astype(int)).clip(limits.min, limits.max))


def test_the_groups_say_what_a_tile_holds():
    alone = decoder_for((4, 4, 3), "uint8", [Group(Role.ALONE, 2), Group(Role.ALONE, 1)])
    mixed = decoder_for((4, 4, 3), "uint8", [Group(Role.BASE, 2), Group(Role.ALONE, 1)])
    assert (alone.has_base, alone.tile_kinds, mixed.has_base, mixed.tile_kinds) == (False, b"RR", True, b"R")


@pytest.mark.parametrize("kinds", [[], [Kind.INDICES], [Kind.RESIDUALS] * 2])
def test_other_sections_are_refused(kinds):
    with pytest.raises(MalformedError) as caught:
        decode_into(np.zeros((4, 4, 1), np.uint8), [Group(Role.ALONE, 1)], [Section(kind, b"\0\0\0") for kind in kinds])
    assert caught.value.rule == "C10"


def test_levels_with_no_stream_are_refused():
    section = section_of(Bands(4, 4, [0], [3], [1]).section(Method.MATCHED, b""))
    with pytest.raises(MalformedError) as caught:
        decode_into(np.zeros((4, 4, 1), np.uint8), [Group(Role.ALONE, 1)], [section])
    assert caught.value.rule == "B10"


@pytest.mark.parametrize("method", [Method.MATCHED, Method.PREDICTED])
def test_decoding_stops_where_the_work_runs_out(method):
    body = Filters(bias=1600).start(1) + bytes(7) if method == Method.PREDICTED else b""
    sections = [section_of(Bands(300, 200, [0], [50]).section(method, body))]
    groups, out = [Group(Role.ALONE, 1)], np.zeros((200, 300, 1), np.uint8)
    work = decode_into(out, groups, sections)
    assert work > out.size
    assert decode_into(out, groups, sections, work=work) == work
    out[...] = JUNK
    with pytest.raises(LimitError):
        decode_into(out, groups, sections, work=work // 2)
    assert (out[-1] == JUNK).all()


@pytest.mark.parametrize(
    ("shape", "dtype"), [((724, 724, 1), "uint8"), ((724, 724, 4), "uint8"), ((200, 200, 200), "uint16")]
)
@pytest.mark.parametrize("marks", [0, 1])
def test_a_blank_tile_pays_for_its_work_with_its_bytes(shape, dtype, marks):
    samples = np.zeros(shape, dtype)
    samples[50, 50] = marks
    section = encode_bands(samples, 5)
    assert decode_into(samples, [Group(Role.ALONE, shape[2])], [section]) < 2e6 * (len(section.payload) + 6)


def test_everything_runs_on_a_small_stack():
    script = """
import threading
import numpy as np
from pillow_nncodec.bound.encoder import encode_bands, may_gain_from_levels
from pillow_nncodec.bound.layout import Group, Role
from bound_tiles import decode_into

def run():
    random = np.random.default_rng(0)
    cube = random.integers(0, 200, (40, 40, 40), np.uint16)
    for samples in (cube, cube[:, :, :3] * 300, np.tile(cube[:9, :9, :3], (9, 9, 1))):
        may_gain_from_levels(samples)
        for bound in (0, 2):
            out = np.zeros_like(samples)
            decode_into(out, [Group(Role.ALONE, out.shape[2], bound)], [encode_bands(samples, 9, 2 * bound + 1)])
            print(np.abs(out.astype(int) - samples).max() <= bound)

threading.stack_size(128 << 10)
threading.Thread(target=run).start()
"""
    start = f"import sys; sys.path[:0] = {sys.path!r}\n"
    assert subprocess.check_output([sys.executable, "-c", start + script], text=True).split() == ["True"] * 6
