"""A copy of spec/ is a whole decoder, with nothing from the package or from site-packages."""

import shutil
import subprocess
import sys
from ast import literal_eval
from types import SimpleNamespace

import pytest

from conformance.reference_decoder import output_bytes
from conformance.run import load_entries, read_vector, sha256
from spec.extract import SPEC

DECODE = """
import sys
sys.path.append(".")
from reference.container import decode
print([{name: getattr(frame, name) for name in sys.argv[1:]} for frame in decode(sys.stdin.buffer.read())])
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("alone")
    shutil.copytree(SPEC, folder / "copy")
    subprocess.run([sys.executable, "-I", "-S", "copy/extract.py", "reference"], cwd=folder, check=True)
    shutil.rmtree(folder / "copy")
    return folder


@pytest.mark.parametrize(
    "group", ["cpn", "cpn-copying", "cpn-labels", "hpca", "cpn-paper", "hpca-paper", "bound", "values"]
)
def test_a_copy_of_the_specification_decodes(folder, group):
    entry = load_entries([f"{group}/valid-*"])[0]
    command = [sys.executable, "-I", "-S", "-c", DECODE, "samples", "palette", "sample_type", "lowest"]
    said = subprocess.check_output(command, input=read_vector(entry), cwd=folder)
    frames = [SimpleNamespace(**frame) for frame in literal_eval(said.decode())]
    assert sha256(output_bytes(frames)) == entry["pixels"]
