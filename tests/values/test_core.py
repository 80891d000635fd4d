"""The value layer's entry points: rounding, strides and work."""

import numpy as np
import pytest

from conformance.generator.files import uvar
from conformance.generator.pages.values import SCALED, Model
from pillow_nncodec.budget import Budget
from pillow_nncodec.container.frames import FrameHeader
from pillow_nncodec.container.sections import Kind, Section
from pillow_nncodec.errors import LimitError
from pillow_nncodec.picture import SAMPLE_TYPES, TYPE_NUMBERS, Colour, Grid
from pillow_nncodec.values.constants import HAS_EXTRAS, STORES_16_BITS
from pillow_nncodec.values.decoder import ValueDecoder

EVERY = np.arange(1 << 16, dtype=np.uint16).reshape(256, 256, 1)


def join(model, stored, out, mask=None, extras=(), work=1 << 60):
    """Returns the work that it took."""
    height, width, bands = stored.shape
    frame = FrameHeader(Grid(width, height, width, height), Colour.BANDS, SAMPLE_TYPES[model.sample_type], bands)
    decoder, budget = ValueDecoder(frame, [Section(Kind.VALUES, model.section()[1])], 0), Budget(work)
    decoder.read_model(Budget())
    decoder.decode_tile([Section(Kind.EXTRAS, payload) for payload in extras], out, None, 0, budget, mask, stored)
    return work - budget.work_left


@pytest.mark.parametrize(
    ("dtype", "factor", "exponent"),
    [
        ("f2", 1, -30),
        ("f2", 3, -1),
        ("f4", 1023, -160),
        ("f4", 12345, 0),
        ("f4", 999, 104),
        ("f8", 3**33, -60),
        ("f8", 3**33, -1000),
    ],
)
def test_a_scaled_map_rounds_as_the_processor_does(dtype, factor, exponent):
    out, largest = np.empty(EVERY.shape, dtype), float(np.finfo(dtype).max)
    one = {"kind": SCALED, "offset": -32768, "factor": factor, "exponent": exponent}
    join(Model(TYPE_NUMBERS[out.dtype], [one]), EVERY, out)
    products = np.ldexp((EVERY - 32768.0) * factor, exponent)
    assert out.tobytes() == products.clip(-largest, largest).astype(dtype).tobytes()


@pytest.mark.parametrize("dtype", ["f2", "f4"])
@pytest.mark.parametrize("number", [1, 3, 7, 77, 251])
@pytest.mark.parametrize("beyond", [-9000, -1, 1, 9000])
def test_a_product_too_near_a_tie_for_a_double_rounds_the_right_way(dtype, number, beyond):
    out, below = np.empty((1, 1, 1), dtype), np.dtype(dtype).type(1.5)
    above = np.nextafter(below, np.inf)
    tie = int((float(below) + float(above)) * 2**62)
    factor = (tie + beyond) // number + (beyond > 0)
    one = {"kind": SCALED, "factor": factor, "exponent": -63}
    join(Model(TYPE_NUMBERS[out.dtype], [one]), np.full(out.shape, number, np.uint16), out)
    assert out.item() == (above if beyond > 0 else below)


@pytest.mark.parametrize("dtype", ["u1", "i2", "u4", "i8"])
def test_any_strides_give_the_same_samples_and_leave_the_gaps(dtype):
    stored = np.random.default_rng(0).integers(0, 250, (7, 9, 3), np.uint16)
    model, mask = Model(TYPE_NUMBERS[np.dtype(dtype)], [{"origin": 2}], classes=[1]), (stored % 5 == 0).view(np.uint8)
    memory = np.zeros((3, 7, 18), dtype)
    out = memory.transpose(1, 2, 0)[::-1, ::2]
    join(model, np.asfortranarray(stored), out, mask)
    assert np.array_equal(out, np.where(mask, 1, stored + 2))
    assert not memory[:, :, 1::2].any()


def test_padded_rgb_is_made_opaque():
    out = np.zeros((2, 5, 4), np.uint8)
    join(Model(0), np.full((2, 5, 3), 9, np.uint16), out)
    assert (out == [9, 9, 9, 255]).all()


def test_exceptions_are_charged_and_decoding_stops_where_the_work_runs_out():
    model, out = Model(6, flags=STORES_16_BITS | HAS_EXTRAS), np.zeros(EVERY.shape, np.int32)
    dense = uvar(1 << 30, 999) + b"\xff" * 999
    work = join(model, EVERY, out, extras=[dense])
    assert work > 5 * join(model, EVERY, out, extras=[bytes(2)])
    out[:] = -7
    with pytest.raises(LimitError):
        join(model, EVERY, out, extras=[dense], work=1000)
    assert (out[1:] == -7).all()
