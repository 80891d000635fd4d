import numpy as np
import pytest
from sample_arrays import make, photo

from conformance.reference import container, cpn_labels
from pillow_nncodec import LimitError
from pillow_nncodec.budget import Budget
from pillow_nncodec.container.frames import FrameHeader
from pillow_nncodec.container.sections import Kind, Section
from pillow_nncodec.cpn.main.decoder import Decoder
from pillow_nncodec.cpn.main.encoder import Encoder
from pillow_nncodec.cpn.main.labels import writing
from pillow_nncodec.cpn.main.labels.writing import LABEL_INDICES, code_labels
from pillow_nncodec.cpn.main.writing.streams import size_of
from pillow_nncodec.options import parse_options
from pillow_nncodec.picture import Colour, Picture

TYPES = ["uint8", "int8", "uint16", "int16", "uint32", "int32", "uint64", "int64"]
PLENTY = 1 << 40
# From an array that is twice as large on every axis, a view of this shape.
LAYOUTS = {
    "planar": lambda room, h, w, b: room.reshape(-1, h, w)[:b].transpose(1, 2, 0),
    "flipped on every axis": lambda room, h, w, b: room[:h, :w, :b][::-1, ::-1, ::-1],
    "every second of all": lambda room, h, w, b: room[::2, ::2, ::2],
}


def random_labels(count, dtype, seed=0):
    limits = np.iinfo(dtype)
    labels = np.random.default_rng(seed).integers(limits.min, limits.max, count, dtype, endpoint=True)
    labels[:3] = [0, limits.min, limits.max][:count]
    return labels


def cells(shape, dtype="uint64", count=12):
    """Each voxel has the label of the nearest of some centres."""
    centres = np.random.default_rng(count).random((count, 3)) * shape
    distances = np.square(np.indices(shape)[..., None] - centres.T[:, None, None, None]).sum(axis=0)
    return random_labels(count, dtype)[distances.argmin(axis=-1)]


def decoded(coded, out, work=PLENTY):
    decoder, budget = (
        Decoder(FrameHeader(coded.grid, Colour.BANDS, out.dtype, out.shape[2]), coded.model, 0),
        Budget(work),
    )
    decoder.read_model(budget)
    for box, sections in zip(coded.grid.boxes(), coded.tiles, strict=True):
        decoder.decode_tile(sections, out[box.slices], None, 0, budget)
    return out


def assert_round_trip(samples):
    coded = code_labels(samples, None)
    assert np.array_equal(decoded(coded, np.full_like(samples, 77)), samples)
    return coded


def exact_kinds(samples, colour=Colour.BANDS):
    coded = Encoder(Picture(samples, colour), parse_options("CPN", {}), None).encode_exactly()
    return coded and [section.kind for section in coded.model]


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("shape", [(1, 1, 1), (1, 40, 3), (40, 1, 3), (2, 3, 70), (30, 41, 1), (23, 37, 9)])
def test_labels_come_back(shape, dtype):
    assert_round_trip(cells(shape, dtype))
    assert_round_trip(random_labels(9, dtype)[np.random.default_rng(0).integers(9, size=shape)])


@pytest.mark.parametrize("spacing", [1, 1 << 32, 0x9E3779B97F4A7C15])
def test_every_voxel_may_have_its_own_label(spacing):
    assert_round_trip(np.arange(1, 200_001, dtype="uint64").reshape(50, 40, 100) * np.uint64(spacing))


def test_random_labels_cost_little_more_than_their_bits():
    samples = random_labels(60_000, "uint64").reshape(30, 40, 50)
    assert size_of(assert_round_trip(samples)) < 1.02 * samples.nbytes


def test_the_spec_decodes_what_the_encoder_writes():
    samples = cells((14, 19, 5), "uint64")
    samples[::5, ::7, ::2] = random_labels(3, "uint64", 1)
    ((section,),) = code_labels(samples, 1).tiles
    volume = cpn_labels.Volume(container.Section("I", section.payload, 0), 19, 14, 5)
    for volume.z, volume.y, volume.x in np.ndindex(5, 14, 1):
        cpn_labels.read_row(volume)
    assert np.array_equal(np.array(volume.labels, "uint64")[volume.slices], samples.transpose(2, 0, 1))


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("dtype", ["int8", "uint16", "int32", "uint64"])
def test_strides_change_nothing(layout, dtype):
    samples = cells((12, 21, 5), dtype)
    coded, room = code_labels(samples, 1), np.full((24, 42, 10), 77, dtype)
    view = decoded(coded, LAYOUTS[layout](room, *samples.shape))
    assert np.array_equal(view, samples)
    assert code_labels(view, 1) == coded
    view[...] = 77
    assert (room == 77).all()


def test_padding_is_set():
    samples = cells((12, 21, 3), "uint8")
    coded, out = code_labels(samples, 1), np.zeros((12, 21, 4), "uint8")
    decoder, budget = Decoder(FrameHeader(coded.grid, Colour.BANDS, out.dtype, 3), coded.model, 0), Budget(PLENTY)
    decoder.read_model(budget)
    decoder.decode_tile(coded.tiles[0], out, None, 0, budget)
    assert np.array_equal(out, np.dstack([samples, np.full((12, 21), 255)]))


def test_tiles_are_independent(monkeypatch):
    monkeypatch.setattr(writing, "_MOST_AREA", 400)
    samples = cells((50, 70, 4))
    coded = assert_round_trip(samples)
    assert coded.grid.tiles > 6
    assert coded.tiles[5] == code_labels(samples[coded.grid.box(5).slices], 1).tiles[0]


def test_long_sides_are_cut_into_tiles():
    assert assert_round_trip(np.arange(9000, dtype="int32").reshape(1, -1, 1) // 100).grid.tiles == 3


def test_the_slice_before_helps():
    samples = cells((64, 64, 32), "uint8", 20)
    shuffled = samples[:, :, np.random.default_rng(0).permutation(32)]
    assert size_of(code_labels(samples, 1)) < 0.7 * size_of(code_labels(shuffled, 1))


def test_work_follows_the_edges():
    flat = np.zeros((200, 200, 50), "uint8")
    coded = code_labels(flat, 1)
    assert not decoded(coded, np.ones_like(flat), 3 * flat.size).any()
    noise = LABEL_INDICES.build({"count": flat.size, "stream": np.random.default_rng(0).bytes(1 << 20)})
    coded.tiles[0][0] = Section(Kind.INDICES, noise)
    with pytest.raises(LimitError):
        decoded(coded, flat, 3 * flat.size)


def test_labels_are_for_what_a_table_cannot_hold_or_holds_worse():
    volume = cells((60, 70, 12), "uint16", 30)
    points = np.where(make("noise", volume.shape, "uint8") < 3, make("noise", volume.shape, "uint16"), 0)
    for samples in (volume, volume[:, :, :4], volume[:, :, :1].astype("int64"), volume % 2, volume * 0, points):
        assert exact_kinds(samples) == [Kind.LABELS]
    assert exact_kinds(volume[:, :, :1]) == [Kind.TABLE]
    assert exact_kinds(volume[:, :, :3], Colour.RGB) == [Kind.TABLE]


def test_measurements_are_not_taken_for_labels():
    noise = make("noise", (60, 70, 12), "uint16")
    masked = np.where(cells(noise.shape, "uint8") == 0, noise, 0)
    column = noise.reshape(-1, 1, 12)
    for samples in (
        noise,
        masked,
        column,
        photo(60, 70).astype("int32"),
        cells(noise.shape, "uint8").astype("float32"),
    ):
        assert exact_kinds(samples) is None
