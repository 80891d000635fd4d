import sys
from pathlib import Path
from textwrap import dedent

import pytest

# The build runs these as scripts, so they import each other by their bare names.
sys.path.append(str(Path(__file__).parents[2] / "tools" / "kernels"))


@pytest.fixture
def package(tmp_path):
    """Writes kernel modules under `tmp_path`, with `__` for a dot in their names, and gives the path of the last."""

    def write(**modules):
        for name, text in modules.items():
            path = tmp_path.joinpath("pillow_nncodec", *name.split("__")).with_suffix(".py")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(dedent(text), encoding="utf-8")
        return path

    return write
