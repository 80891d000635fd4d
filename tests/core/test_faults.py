"""The core's faults, against their messages and the specification."""

import pytest

from conformance.audit import requirements
from pillow_nncodec.core import faults
from pillow_nncodec.core.messages import error_for
from spec.extract import SPEC

STATED = {requirement for page in SPEC.glob("*.md") for requirement in requirements(page.stem)}
OF_FILES = {
    name: fault for name, fault in vars(faults).items() if name.isupper() and fault & 0xFF and fault < faults.CALLER
}


@pytest.mark.parametrize("name", OF_FILES)
def test_a_fault_is_the_error_that_its_requirement_states(name):
    error = error_for(OF_FILES[name], [], 12)
    assert (error.rule, error.name) in STATED
    assert error.offset == 12


def test_no_two_faults_share_a_number():
    assert len(set(OF_FILES.values())) == len(OF_FILES) > 0
