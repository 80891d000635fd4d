from random import Random

import pytest
from reference_decoder import assert_decoders_agree

from conformance.run import Outcome
from tools.fuzz.files import checks
from tools.fuzz.seeds import FINDINGS, GROUPS, encoder_seeds, vector_seeds


@pytest.mark.parametrize("group", GROUPS)
def test_a_seeded_slice_finds_nothing(group):
    seeds = [*vector_seeds(group), *encoder_seeds(group, 10, 0)]
    tally = checks.fuzz(seeds, 600, Random(group), 15, lambda data: None)
    assert tally["valid"] > 60
    assert tally["compared"] > 10


def test_a_disagreement_is_a_finding(monkeypatch):
    monkeypatch.setattr(checks, "reference_decoder", lambda data: Outcome("other pixels"))
    with pytest.raises(AssertionError, match="the package gives"):
        checks.fuzz(vector_seeds("container"), 10, Random(0), 1, lambda data: None)


@pytest.mark.parametrize("path", sorted(FINDINGS.glob("*.bin")), ids=lambda path: path.stem)
def test_what_fuzzing_once_found_stays_fixed(path):
    assert_decoders_agree(path.read_bytes())
