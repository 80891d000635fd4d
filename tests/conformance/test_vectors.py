import json
import os
import subprocess
import sys

import pytest

from conformance.generator.__main__ import vectors_of
from conformance.run import HERE, MANIFEST, VECTORS, load_entries, sha256
from pillow_nncodec.native.cpu_kernels import instruction_sets

GROUPS = json.loads(MANIFEST.read_text(encoding="utf-8"))


def run(*arguments, **environment):
    command = [sys.executable, *arguments]
    done = subprocess.run(command, cwd=HERE.parent, env=os.environ | environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_reference_decoder_passes_and_the_vectors_cover_it():
    run("-m", "conformance.audit")


@pytest.mark.parametrize("instruction_set", instruction_sets())
def test_the_package_passes(instruction_set):
    # The long files are refused before any kernel runs, so once is enough for them.
    skip = [] if instruction_set == "baseline" else ["--skip", "container/*.gz"]
    run("conformance/run.py", *skip, PILLOW_NNCODEC_ISA=instruction_set)


@pytest.mark.parametrize("page", [page for page, entries in GROUPS.items() if entries])
def test_the_generator_writes_the_same_files(page):
    written = [(sha256(vector.data), vector.purpose, vector.requirements) for vector in vectors_of(page)]
    assert written == [(entry["sha256"], entry["purpose"], entry["requirements"]) for entry in GROUPS[page]]


def test_the_folder_holds_the_manifests_files_and_is_small():
    files = [path for path in VECTORS.rglob("*") if path.is_file()]
    assert set(files) == {VECTORS / entry["file"] for entry in load_entries()}
    assert sum(path.stat().st_size for path in files) < 3_000_000
