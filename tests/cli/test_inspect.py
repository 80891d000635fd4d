"""`info` and `validate`, and that no command prints a terminal escape."""

import json
import sys
from pathlib import Path

import numpy as np
import pytest

import pillow_nncodec
from pillow_nncodec.cli.terminal import printable

HOSTILE = "\x1b]0;x\x07\x9b2J\r\n\u202e"


def test_info_accounts_for_every_byte(nncodec, photo):
    photo.save("a.hpca", append_images=[photo.resize((9, 9))], duration=[40, 60], loop=0, dpi=72, comment="hé")
    (found,) = json.loads(nncodec("info a.hpca --json").out)
    assert (found["format"], found["profile"], found["width"], found["lossless"]) == ("HPCA", "main", 60, False)
    assert found["metadata"] == {"comment": "hé", "dpi": [72, 72], "loop": 0}
    assert [(frame["width"], frame["duration"]) for frame in found["frames"]] == [(60, 40), (9, 60)]
    sizes = {section["name"]: section["bytes"] for section in found["sections"]}
    assert sum(sizes.values()) == found["bytes"] == Path("a.hpca").stat().st_size
    assert "skipped" not in sizes
    text = nncodec("info a.hpca").out
    for expected in ("60x44 RGB", "2 in 0.1 s", "parameters", f"{sizes['coefficients']:,}"):
        assert expected in text


def test_info_reads_what_pillow_cannot_and_goes_on_past_a_bad_file(nncodec):
    Path("cube.HPCA").write_bytes(pillow_nncodec.encode(np.zeros((4, 5, 7), np.int16), "hpca"))
    Path("bad.cpn").write_bytes(b"GIF89a")
    outcome = nncodec("info .")
    assert outcome.status == 1
    assert "7 bands of int16" in outcome.out
    assert "bad.cpn: not a CPN or HPCA file" in outcome.err


def test_validate_names_rule_and_offset(nncodec, photo):
    photo.save("good.cpn")
    data = Path("good.cpn").read_bytes()
    Path("long.cpn").write_bytes(data + b"x")
    assert nncodec("validate good.cpn") == (0, "good.cpn: valid\n", "")
    outcome = nncodec("validate long.cpn good.cpn --quiet")
    assert (outcome.status, outcome.out.count("\n")) == (1, 1)
    assert outcome.out.endswith(f"(malformed: rule C24, byte {len(data)})\n")
    long, missing, good = json.loads(nncodec("validate long.cpn missing.cpn good.cpn --json").out)
    assert (long["valid"], long["error"]["rule"], long["error"]["offset"]) == (False, "C24", len(data))
    assert (missing["error"]["name"], good) == ("unreadable", {"file": "good.cpn", "valid": True})


def test_printable_leaves_ordinary_names_alone():
    assert printable("猫 é\u202fPM\\x") == "猫 é\u202fPM\\x"
    assert printable("a\x1b\udcff\u202e") == "a\\x1b\\udcff\\u202e"


@pytest.mark.skipif(sys.platform == "win32", reason="no such file names there")
@pytest.mark.parametrize(
    "arguments",
    [
        ["info", "."],
        ["info", ".", "--json"],
        ["validate", "."],
        ["validate", ".", "--json"],
        ["convert", ".", "--to", "png", "-j", "1"],
        ["convert", "a.png", f"a.{HOSTILE}"],
        ["convert", f"--{HOSTILE}"],
        ["compare", ".", "-j", "1", "--no-picture"],
        [HOSTILE],
    ],
)
def test_names_and_text_cannot_control_the_terminal(nncodec, photo, arguments):
    photo.resize((8, 8)).save(f"{HOSTILE}good.cpn", comment=HOSTILE.encode() + b"\xff")
    Path(f"{HOSTILE}bad.cpn").write_text(HOSTILE)
    outcome = nncodec(arguments)
    printed = outcome.out + outcome.err
    assert "]0;x" in printed
    assert printed.replace("\n", "").isprintable()
