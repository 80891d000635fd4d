"""Imports point one way, as docs/architecture.md lays them out."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest
import sample_arrays

import pillow_nncodec

PACKAGE = Path(pillow_nncodec.__file__).parent
# A part may import only from the rows above its own.
LAYERS = (
    "sampling",
    "survey",
    "errors files limits signatures picture options parallel native",
    "linalg budget",
    "container entropy",
    "core foreign",
    "profile paper",
    "cpn hpca bound",
    "values",
    "library",
    "codec",
    "plugin",
    "arrays autoload measure",
    "chunks",
    "cli zarr numcodecs freezing",
    "__init__ __main__",
)
# All that decoding may load. Naming the encoders instead would miss a new one.
DECODING = "|".join(
    [
        r"arrays(\.reading)?|autoload|budget|errors|limits|options|parallel|picture|plugin|sampling|signatures|survey",
        r"paper(\.parsing)?",
        r"(container|core|native)(\.\w+)?",
        r"codec(\.(canvas|cursor|layers|painting|profiles))?",
        r"bound\.constants",
        r"(bound|values|(cpn|hpca)(\.main|\.paper)?)(\.(decoder|decode_\w*kernels\w*))?",
        r"(cpn|hpca)\.paper\.(layout|constants)",
    ]
)
DEPTH = {part: depth for depth, row in enumerate(LAYERS) for part in row.split()}


def imported_parts(source):
    for node in ast.walk(ast.parse(source.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("pillow_nncodec"):
            yield from (f"{node.module}.{alias.name}".split(".")[1] for alias in node.names)


def test_every_import_points_to_a_lower_layer():
    upward = set()
    for source in PACKAGE.rglob("*.py"):
        own = source.relative_to(PACKAGE).with_suffix("").parts[0]
        upward |= {(own, part) for part in imported_parts(source) if part != own and DEPTH[part] >= DEPTH[own]}
    assert not upward


@pytest.mark.parametrize("format", ["cpn", "hpca"])
@pytest.mark.parametrize("options", [{"quality": 50}, {"max_error": 1}, {"profile": "paper"}])
def test_decoding_imports_no_encoder(format, options):
    data = pillow_nncodec.encode(sample_arrays.photo(40, 50), format, **options)
    script = "import sys, pillow_nncodec; pillow_nncodec.decode(sys.stdin.buffer.read()); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], input=data).decode().split()
    ours = {name.removeprefix("pillow_nncodec.") for name in loaded if name.startswith("pillow_nncodec.")}
    assert "codec.cursor" in ours
    assert not [name for name in ours if not re.fullmatch(DECODING, name)]
