import numpy as np
import pytest

from conformance.reference import entropy
from pillow_nncodec.entropy.packing import pack_integers, unpack_integers

LARGEST = (1 << 30) - 1


@pytest.mark.parametrize("bits", [0, 1, 2, 5, 17, 18, 19, 30])
def test_sequences_come_back_from_both_decoders(bits):
    values = np.random.default_rng(bits).integers(1 - (1 << bits), 1 << bits, 300).tolist()
    stream = pack_integers(values)
    assert unpack_integers(stream, 300).tolist() == entropy.unpack_integers(stream, 300) == values


def test_short_streams_end_correctly():
    random = np.random.default_rng(1)
    for _ in range(5000):
        values = random.integers(-LARGEST, LARGEST, random.integers(6)) >> random.integers(31)
        stream = pack_integers(values)
        assert not stream.endswith(b"\0")
        assert unpack_integers(stream, len(values)).tolist() == values.tolist()


def test_the_most_surprising_values_fit_the_buffer():
    values = ([0] * 2000 + [LARGEST, -LARGEST]) * 3
    assert unpack_integers(pack_integers(values), len(values)).tolist() == values


def test_a_constant_sequence_costs_almost_nothing():
    assert len(pack_integers([0] * 10_000)) < 10


def test_every_stream_is_legal_and_read_alike():
    random = np.random.default_rng(2)
    streams = [random.bytes(length) for length in range(40)] + [b"\xff" * length for length in (7, 8, 9, 100)]
    for stream in streams:
        assert unpack_integers(stream, 40).tolist() == entropy.unpack_integers(stream, 40)
