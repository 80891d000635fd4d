import shlex
import subprocess
import sys

import pytest

from conformance.planted import faulty_decoder, module_of
from conformance.run import HERE, command_decoder, failures, load_entries, suspects

FAULTS = [
    ("container", "len(sections) == 64", "len(sections) == 63", "C8"),
    ("container", "if place > 0 and byte == 0", "if False", "C5"),
    ("container", "end < len(data)", "False", "C24"),
    ("container", "is_critical(section) and kind not in", "kind not in", "C25"),
    ("metadata", " or inflater.unused_data", "", "M2"),
    ("cpn-paper", "range(7, -1, -1)", "range(8)", "NP7"),
    ("cpn-paper", "index_bits > 9", "index_bits > 10", "NP3"),
    ("hpca-paper", "5743", "5742", "HP16"),
    ("hpca-paper", "-32768, 32767)", "-32768, 65535)", "HP12"),
    ("entropy", "self.seen + 1, 126", "self.seen + 1, 127", "E6"),
    ("bound", "gap < 0 or ", "", "B10"),
]


def python(*arguments):
    return shlex.join([sys.executable, *arguments])


def run(*arguments):
    """Without site-packages, which shows that the standard library is enough."""
    command = [sys.executable, "-S", "conformance/run.py", *arguments]
    return subprocess.run(command, cwd=HERE.parent, capture_output=True, text=True)


@pytest.mark.parametrize(("page", "right", "wrong", "rule"), FAULTS)
def test_a_planted_fault_is_caught_and_traced(page, right, wrong, rule):
    code = module_of(page).read_text(encoding="utf-8")
    assert code.count(right) == 1
    entries = load_entries([page], ["*.gz"])
    with faulty_decoder(page, code.replace(right, wrong)) as decoder:
        failed = [entry for entry, _, _ in failures(decoder, entries)]
    assert rule in [suspect for suspect, _, _ in suspects(failed, entries)[:5]]


def test_a_right_decoder_passes_by_command():
    done = run(
        "--decoder", python("-S", "-m", "conformance.reference_decoder"), "--only", "*valid-65-*", "*/valid-pages.*"
    )
    assert (done.returncode, done.stdout) == (0, "3 of 3 vectors passed\n")


def test_a_wrong_decoder_fails_by_command():
    done = run("--decoder", python("-S", "-c", "print('malformed'); raise SystemExit(1)"), "--only", "*-65-in-head.*")
    assert done.returncode == 1
    assert "expected limit, got malformed" in done.stdout
    assert "Look at requirement C8" in done.stdout


@pytest.mark.parametrize(
    ("program", "timeout", "report"),
    [
        ("pass", 60, "no output file"),
        ("print('limit'); exit(3)", 60, "exit status 3"),
        ("while 1: pass", 0.1, "no answer"),
    ],
)
def test_silence_a_crash_or_a_hang_is_no_named_error(program, timeout, report):
    assert command_decoder(python("-c", program), timeout)(b"").error.startswith(report)


def test_output_that_names_no_error_is_shown_escaped():
    program = r"import os; os.write(1, b'Malformed\x1b[2J\xff'); os.write(2, b'why'); raise SystemExit(1)"
    done = run("--decoder", python("-S", "-c", program), "--only", "*-65-in-head.*")
    assert r"got exit status 1 with output b'Malformed\x1b[2J\xff' and errors b'why'" in done.stdout


@pytest.mark.parametrize(("right", "wrong"), [("not in (2, 6)", "> 99"), ('lKp"', 'lp"')])
def test_the_colour_key_is_tested_without_the_metadata_group(right, wrong):
    entries = load_entries(["*key*"], ["metadata", "release-*"])
    with faulty_decoder("metadata", module_of("metadata").read_text(encoding="utf-8").replace(right, wrong)) as decoder:
        assert list(failures(decoder, entries))


def test_selecting_nothing_is_not_a_pass():
    assert run("--only", "entropy", "no-such-group").returncode == 2
    assert run("--only", "entropy", "--skip", "entropy").returncode == 2
