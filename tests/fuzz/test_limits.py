"""Small files that claim too much are refused on every route, with little memory."""

import subprocess
import sys
from dataclasses import replace

import pytest

from conformance.generator.files import STARTS, Frame, build, uvar
from conformance.reference import container

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="caps the address space through /proc and setrlimit")

SMALL = Frame(1, 1, container.GREY, [], [[]])
CLAIMS = {
    "side": replace(SMALL, width=(1 << 32) - 1),
    "pixels": replace(SMALL, width=100_000, height=100_000),
    "bands": replace(SMALL, colour=container.BANDS, bands=4097),
    "samples": replace(SMALL, width=4096, height=4096, colour=container.BANDS, bands=4096),
    "tiles": replace(SMALL, width=4096, height=4096, tile_size=(1, 1)),
    "tile": replace(SMALL, width=16384, height=16384),
    "sections": replace(SMALL, head=[("z", b"")] * 65),
    "metadata": replace(SMALL, head=[("i", uvar(1 << 34) + b"\3\0")]),
}
CAPPED = """
import contextlib, io, resource, sys
from pathlib import Path
from PIL import Image
import pillow_nncodec
from pillow_nncodec.cli.main import main
from pillow_nncodec.errors import LimitError

def refusals(path):
    for route in (lambda: pillow_nncodec.decode(path.read_bytes()), lambda: Image.open(path).load()):
        try:
            route()
        except LimitError as error:
            yield str(error)
    for command in (["info", str(path)], ["validate", str(path)], ["convert", str(path), f"{path}.png"]):
        said = io.StringIO()
        try:
            with contextlib.redirect_stdout(said), contextlib.redirect_stderr(said):
                main(command)
        except SystemExit as ending:
            if ending.code:
                yield said.getvalue()

paths = sorted(Path(sys.argv[1]).iterdir())
list(refusals(paths[0]))  # loads the libraries, which is not what the cap is about
cap = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize() + 50_000_000
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
for path in paths:
    messages = list(refusals(path))
    assert len(messages) == 5 and all(messages[0] in message for message in messages), (path, messages)
print(len(paths))
"""


def test_claims_past_the_limits_are_refused_under_a_memory_cap(tmp_path):
    for page in STARTS:
        for name, frame in CLAIMS.items():
            (tmp_path / f"{name}-{page}").write_bytes(build(page, frame))
    done = subprocess.run([sys.executable, "-c", CAPPED, tmp_path], capture_output=True, text=True)
    assert done.stdout == f"{len(STARTS) * len(CLAIMS)}\n", done.stderr
