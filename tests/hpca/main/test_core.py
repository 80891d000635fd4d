"""The entry points, called as the package's binding calls them."""

import numpy as np
import pytest
import sample_arrays

from pillow_nncodec.arrays.writing import picture_of
from pillow_nncodec.budget import Budget
from pillow_nncodec.container.frames import FrameHeader
from pillow_nncodec.container.sections import Kind, Section
from pillow_nncodec.core import binding_kernels, faults
from pillow_nncodec.core.trained import trained
from pillow_nncodec.entropy.packing import pack_integers
from pillow_nncodec.errors import MalformedError
from pillow_nncodec.hpca.main.decoder import Decoder
from pillow_nncodec.hpca.main.encoder import Encoder
from pillow_nncodec.options import Options
from pillow_nncodec.picture import Colour, Grid

TABLES = trained("hpca-tables.bin")
SWAPPED_TABLES = np.frombuffer(TABLES, np.uint16).byteswap().tobytes()
GAP = 77
PLENTY = 1 << 50
VIEWS = {
    "planar": lambda room, h, w, b: room.reshape(room.shape[::-1]).T[:h, :w, :b],
    "flipped": lambda room, h, w, b: room[:h, :w, :b][::-1, ::-1, ::-1],
    "every second column": lambda room, h, w, b: room[:h, : 2 * w : 2, :b],
    "a spare band": lambda room, h, w, b: room[:h, :w, :b],
    "wider rows": lambda room, h, w, b: room.reshape(len(room), -1)[:h, b : b + w * b].reshape(h, w, b)[::-1],
}


class Frame:
    def __init__(self, array, **options):
        picture = picture_of(array)
        coded = Encoder(picture, Options(**options), None).encode()
        self.header = FrameHeader(coded.grid, picture.colour, array.dtype, picture.bands)
        self.model, (self.sections,) = coded.model, coded.tiles
        self.decoder = Decoder(self.header, self.model, 0)
        self.decoder.read_model(Budget(PLENTY))

    def decode(self, out):
        self.decoder.decode_tile(self.sections, out, None, 0, Budget(PLENTY))
        return out


def read_model(header, sections, *, tables=TABLES, work=PLENTY):
    """The state, the memory that it points into, and the fault."""
    state = binding_kernels.new_model(header, tables)
    _, size, _ = binding_kernels.read_model(Decoder.entry_points, state, sections, np.empty(64, np.uint8), 0)
    memory = np.empty(size, np.uint8)
    return state, memory, binding_kernels.read_model(Decoder.entry_points, state, sections, memory, work)[0]


def decode_tile(frame, sections, work=PLENTY):
    """The fault and the work done."""
    state, _model_memory, _ = read_model(frame.header, frame.model)
    out = np.empty((frame.header.grid.height, frame.header.grid.width, frame.header.bands), frame.header.dtype)
    memory = np.empty(1 << 23, np.uint8)
    fault, _, left = binding_kernels.decode_tile(Decoder.entry_points, state, sections, out, None, memory, work)
    return fault, work - left


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize(
    ("dtype", "bands", "stored"),
    [
        ("uint8", 1, 1),
        ("uint8", 2, 2),
        ("uint8", 3, 3),
        ("uint8", 3, 4),
        ("uint8", 4, 4),
        ("uint16", 1, 1),
        ("int16", 5, 5),
        ("uint8", 39, 39),
    ],
)
def test_any_strides_give_the_same_samples_and_leave_the_gaps(view, dtype, bands, stored):
    frame = Frame(sample_arrays.make("noise", (9, 70, bands), dtype))
    expected = np.full((9, 70, stored), 255, dtype)
    expected[..., :bands] = frame.decode(np.empty((9, 70, bands), dtype))
    room = np.full((11, 150, stored + 1), GAP, dtype)
    if stored != bands and view in ("planar", "flipped"):  # padding follows three adjacent bytes
        out = room[:9, :70, :4][::-1, ::-1]
    else:
        out = VIEWS[view](room, 9, 70, stored)
    assert np.array_equal(frame.decode(out), expected)
    out[...] = GAP
    assert (room == GAP).all()


@pytest.mark.parametrize("kinds", [[], [Kind.BOUND], [Kind.PARAMETERS] * 2, [Kind.COEFFICIENTS] * 2])
def test_other_sections_are_refused(kinds):
    frame, sections = Frame(sample_arrays.photo(8, 8)), [Section(kind, b"") for kind in kinds]
    assert read_model(frame.header, sections)[2] == faults.WRONG_SECTIONS
    assert decode_tile(frame, sections)[0] == faults.WRONG_SECTIONS


@pytest.mark.parametrize("tables", [b"", TABLES[:-1], TABLES + b"0", SWAPPED_TABLES], ids=len)
def test_a_table_file_of_another_size_or_byte_order_is_refused(tables):
    frame = Frame(sample_arrays.photo(8, 8))
    assert read_model(frame.header, frame.model, tables=tables)[2] == faults.WRONG_TRAINED_TABLE


def test_a_small_model_is_checked_without_memory():
    frame = Frame(sample_arrays.photo(8, 8))
    with pytest.raises(MalformedError, match="a shift is out of range"):
        Decoder(frame.header, [Section(Kind.PARAMETERS, pack_integers([1, 25]))], 0)


def test_millions_of_integers_in_a_few_bytes_wait_for_a_budget():
    header = FrameHeader(Grid(64, 64, 64, 64), Colour.BANDS, np.dtype(np.uint8), 4096)
    sections = [Section(Kind.PARAMETERS, pack_integers([4096, *[0] * (3 * 4096 + 2), 1, *[0] * 100_000]))]
    Decoder(header, sections, 0)
    assert read_model(header, sections, work=10**8)[2] == faults.OUT_OF_WORK


def test_work_follows_the_stream_and_stops_at_the_budget():
    frame = Frame(np.zeros((256, 256, 1), np.uint8))
    noise = Frame(sample_arrays.make("noise", (256, 256, 1))).sections
    (_, flat_work), (fault, work) = decode_tile(frame, frame.sections), decode_tile(frame, noise)
    assert fault == faults.OK
    assert work > 5 * flat_work
    assert decode_tile(frame, noise, work)[0] == faults.OK
    fault, done = decode_tile(frame, noise, work // 4)
    assert fault == faults.OUT_OF_WORK
    assert done < work // 2
