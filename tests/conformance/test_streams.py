import pytest

from conformance.generator.streams import Steered, likely, number, pack_integers, uniform, write_streams
from conformance.reference import entropy
from pillow_nncodec.entropy.packing import unpack_integers


def test_the_package_reads_what_the_generator_packs():
    values = [0, 1, -1, 2, 3, -77, 1 << 17, 5 << 16, (1 << 30) - 1, 0, 0, 1 - (1 << 30)]
    assert unpack_integers(pack_integers(values), len(values)).tolist() == values


@pytest.mark.parametrize("choose", [likely, uniform])
def test_a_steered_stream_decodes_as_it_was_steered(choose):
    steered, seen = Steered(choose), []
    write_streams([steered], lambda: seen.extend(entropy.unpack_integers(steered.stream, 200)))
    assert len(set(seen)) > 2
    assert entropy.unpack_integers(steered.stream, 200) == seen


def test_a_choice_can_depend_on_the_decoders_state():
    steered = Steered(lambda asked: number(len(asked.variable("values"))) if asked.inside("NumberModel.read") else 1)
    write_streams([steered], lambda: entropy.unpack_integers(steered.stream, 5))
    assert entropy.unpack_integers(steered.stream, 5) == [0, -1, -2, -3, -4]
