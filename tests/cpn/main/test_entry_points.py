import numpy as np
import pytest
from sample_arrays import make

from pillow_nncodec import LimitError, MalformedError
from pillow_nncodec.budget import Budget
from pillow_nncodec.container.fields import Uvar
from pillow_nncodec.container.frames import FrameHeader
from pillow_nncodec.container.sections import Kind, Section
from pillow_nncodec.core import binding
from pillow_nncodec.cpn.main.decoder import Decoder
from pillow_nncodec.cpn.main.layout import INHERITING, MATCHING, SHARP, SMOOTH, TWO_TONE, UNIFORM
from pillow_nncodec.cpn.main.tables.table import ColourSpace, Table
from pillow_nncodec.cpn.main.writing.sections import model_sections
from pillow_nncodec.cpn.main.writing.streams import modelled_section
from pillow_nncodec.picture import Colour, Grid

SPACE = ColourSpace(Colour.BANDS, None)
PLENTY = 1 << 40
GAP = 77
# From an array that is twice as large on every axis, a view of this shape.
LAYOUTS = {
    "rows of a wider image": lambda room, h, w, b: room.reshape(-1, 2 * w, b)[:h, 3 : 3 + w],
    "upside down": lambda room, h, w, b: room.reshape(-1, w, b)[:h][::-1],
    "mirrored": lambda room, h, w, b: room.reshape(-1, w, b)[:h, ::-1],
    "bands reversed": lambda room, h, w, b: room.reshape(-1, w, b)[:h, :, ::-1],
    "planar": lambda room, h, w, b: room.reshape(-1, h, w)[:b].transpose(1, 2, 0),
    "every second of all": lambda room, h, w, b: room[::2, ::2, ::2],
}


def decoder_for(like, head, uses_previous=False):
    height, width, bands = like.shape
    frame = FrameHeader(
        Grid(width, height, width, height), Colour.BANDS, like.dtype, bands, uses_previous=uses_previous
    )
    return Decoder(frame, head, 0)


def work_to_decode(decoder, stream, out, previous=None, work=PLENTY):
    budget = Budget(work)
    decoder.read_model(budget)
    decoder.decode_tile([Section(Kind.INDICES, stream)] * len(decoder.tile_kinds), out, previous, 0, budget)
    return work - budget.work_left


def random_case(dtype, bands, count, settings, uses_previous):
    """A decoder, a stream, the frame before, and what they give in a dense array. Rows are longer than a piece."""
    rng = np.random.default_rng([bands, count, settings])
    colours = make("noise", (1, 40, bands), dtype)[0]
    previous = colours[rng.integers(0, 40, (6, 110)).repeat(10, axis=1)]
    decoder = decoder_for(previous, model_sections(colours[:count], SPACE, settings), uses_previous)
    stream, dense = rng.bytes(2000), np.empty_like(previous)
    work = work_to_decode(decoder, stream, dense, previous)
    return decoder, stream, previous, dense, work


CODINGS = [
    (1, SHARP, False),
    (2, TWO_TONE, False),
    (30, SMOOTH, False),
    (30, UNIFORM, False),
    (30, MATCHING, True),
    (5, MATCHING | INHERITING, True),
    (5, UNIFORM | INHERITING, True),
]


@pytest.mark.parametrize("coding", CODINGS)
@pytest.mark.parametrize("bands", [1, 2, 3, 4])
@pytest.mark.parametrize("dtype", ["uint8", "int16"])
def test_any_strides_give_the_same_samples_and_work_and_leave_the_gaps(dtype, bands, coding):
    decoder, stream, previous, dense, work = random_case(dtype, bands, *coding)
    for view_of in LAYOUTS.values():
        room = np.full(2 * np.array(dense.shape), GAP, dtype)
        out = view_of(room, *dense.shape)
        out[...] = previous
        assert work_to_decode(decoder, stream, out, out) == work
        assert np.array_equal(out, dense)
        out[...] = GAP
        assert (room == GAP).all()


@pytest.mark.parametrize("coding", CODINGS)
@pytest.mark.parametrize("step", [1, 2, -1])
def test_padding_is_ignored_in_the_frame_before_and_set_in_the_result(step, coding):
    decoder, stream, previous, dense, _ = random_case("uint8", 3, *coding)
    height, width, _ = dense.shape
    out = make("noise", (height, 2 * width, 4))[:, ::step][:, :width]
    out[..., :3] = previous
    work_to_decode(decoder, stream, out, out)
    assert np.array_equal(out, np.dstack([dense, np.full((height, width), 255)]))


def test_checking_a_head_does_not_read_its_list():
    head = [Section(Kind.TABLE, bytes([SHARP]) + Uvar.build(65536))]
    decoder = decoder_for(np.empty((128, 128, 4), np.uint16), head)  # with no work at all
    with pytest.raises(LimitError):
        decoder.read_model(Budget(10**6))


@pytest.mark.parametrize("method", [SMOOTH, SHARP, MATCHING, TWO_TONE])
def test_a_sparse_mask_is_charged_little_and_noise_much(method):
    entries = np.array([[0], [9]], np.uint8)
    table = Table.of(entries, SPACE)
    sparse = np.zeros((500, 1000), np.uint16)
    sparse[100:200, 300:400] = 1
    out = np.empty((*sparse.shape, 1), np.uint8)
    decoder = decoder_for(out, model_sections(entries, SPACE, method))
    assert work_to_decode(decoder, modelled_section(sparse, table, method).payload, out) < 3 * out.size
    noise = modelled_section(make("noise", sparse.shape, "uint16") & 1, table, method).payload
    with pytest.raises(LimitError):
        work_to_decode(decoder, noise, out, work=10 * out.size)


def test_work_runs_out_inside_a_row_of_short_runs_with_long_spans():
    entries = np.array([[0], [9]], np.uint8)
    dots = (np.arange(40_000) % 20 == 19).astype(np.uint16)[None]
    stream = modelled_section(dots, Table.of(entries, SPACE), SHARP).payload
    out = np.full((*dots.shape, 1), GAP, np.uint8)
    decoder, budget = decoder_for(out, model_sections(entries, SPACE, SHARP)), Budget(10**6)
    decoder.read_model(budget)
    with pytest.raises(LimitError):
        decoder.decode_tile([Section(Kind.INDICES, stream)], out, None, 0, budget)
    assert (out == GAP).all()
    assert work_to_decode(decoder, stream, out) > 10 * 10**6


def test_colours_that_collide_in_the_hash_table_are_charged():
    inverse = pow(0x61C8864680B583EB, -1, 1 << 64)
    mixed = [number * inverse % (1 << 64) for number in range(4096)]  # their hashes are all 0
    colliding = np.array([key ^ key >> 29 ^ key >> 58 for key in mixed], "<u8").view(np.uint16).reshape(64, 64, 4)
    ordinary = make("noise", colliding.shape, "uint16")
    decoder = decoder_for(ordinary, model_sections(ordinary[0, :2], SPACE, UNIFORM), uses_previous=True)
    usual = work_to_decode(decoder, b"", np.empty_like(ordinary), ordinary)
    with pytest.raises(LimitError):
        work_to_decode(decoder, b"", np.empty_like(ordinary), colliding, 5 * usual)


@pytest.mark.parametrize("kinds", ["", "P", "I", "PT", "TT", "TTT"])
def test_a_head_of_other_sections_is_refused(kinds):
    with pytest.raises(MalformedError) as raised:
        decoder_for(np.empty((4, 4, 1), np.uint8), [Section(ord(kind), b"\0\2") for kind in kinds])
    assert raised.value.rule == "C10"


@pytest.mark.parametrize("kinds", ["", "T", "II"])
def test_a_tile_of_other_sections_is_refused(kinds):
    out = np.empty((4, 4, 1), np.uint8)
    decoder = decoder_for(out, [Section(Kind.TABLE, b"\0\2")])
    decoder.read_model(Budget(PLENTY))
    with pytest.raises(MalformedError) as raised:
        decoder.decode_tile([Section(ord(kind), b"") for kind in kinds], out, None, 0, Budget(PLENTY))
    assert raised.value.rule == "C10"


def test_a_trained_table_of_another_size_is_refused(monkeypatch):
    monkeypatch.setattr(binding, "trained", lambda _name: bytes(64))
    with pytest.raises(RuntimeError, match="install"):
        decoder_for(np.empty((4, 4, 1), np.uint8), [Section(Kind.TABLE, b"\0\2")])
