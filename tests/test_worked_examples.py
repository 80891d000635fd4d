import re
from pathlib import Path

import pytest
from reference_decoder import assert_decoders_agree


@pytest.mark.parametrize("name", ["cpn-paper", "hpca-paper", "cpn", "hpca"])
def test_worked_example(name):
    page = (Path(__file__).parents[1] / "spec" / f"{name}.md").read_text(encoding="utf-8")
    example = page[page.index("## Example") :]
    file = b""
    for offset, digits in re.findall(r"^\| (\d+) \| `([0-9A-F ]+)` \|", example, re.MULTILINE):
        assert int(offset) == len(file)
        file += bytes.fromhex(digits)
    assert f"file of {len(file)} bytes" in example
    rows = re.findall(r"^\| \d \| (\(.*\)) \|$", example, re.MULTILINE)
    pixels = [[list(map(int, pixel)) for pixel in re.findall(r"\((\d+), (\d+), (\d+)\)", row)] for row in rows]
    assert assert_decoders_agree(file) == [(pixels, None)]
    for working, result in re.findall(r"`([^`]*rounded[^`]*)` \| (-?\d+) \|", example):
        assert eval(working, {"rounded": lambda value, bits: (value + (1 << bits - 1)) >> bits}) == int(result)
