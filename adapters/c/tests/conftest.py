"""A quick build of the library, for one instruction set. NNCODEC_C_BUILD names a folder with another to test."""

import os
import subprocess
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from conformance.generator import files
from pillow_nncodec import encode
from tools.c import ROOT
from tools.c.binding import Decoder, load
from tools.c.building import SHARED_LIBRARY
from tools.fuzz.files.mutation import take_apart

QUICK = "-Og -Werror -DNNCODEC_NO_AVX2"


@pytest.fixture(scope="session")
def build(tmp_path_factory):
    if folder := os.environ.get("NNCODEC_C_BUILD"):
        return Path(folder).resolve()
    fcntl = pytest.importorskip("fcntl", reason="needs a compiler with GCC's options")
    own = tmp_path_factory.getbasetemp()
    folder = (own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / "c"  # the workers share it
    with folder.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "nncodec-decode").exists():
            command = [sys.executable, "-m", "tools.c", "--folder", folder]
            subprocess.run(command, cwd=ROOT, env=os.environ | {"CFLAGS": QUICK}, check=True)
    return folder


@pytest.fixture(scope="session")
def library(build):
    return load(build / SHARED_LIBRARY)


@pytest.fixture
def opened(library):
    return partial(Decoder, library)


@pytest.fixture(scope="session")
def with_sections():
    """A file's first frame, with more sections in its head."""
    smallest = encode(np.zeros((1, 1), np.uint8), "cpn")

    def add(*sections, to=smallest):
        parts = take_apart(to)
        head, *tiles = parts.rows[0]
        return files.build(parts.page, replace(parts.frames[0], head=[*sections, *head], tiles=tiles))

    return add
