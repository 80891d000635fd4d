"""Run the conformance vectors on pillow-nncodec, or on any other decoder. Needs only the standard library."""

import argparse
import gzip
import hashlib
import io
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from fnmatch import fnmatch
from pathlib import Path
from typing import Any, NamedTuple

HERE = Path(__file__).resolve().parent
MANIFEST = HERE / "manifest.json"
RELEASES = HERE / "releases.json"  # files from released encoders, which never change
VECTORS = HERE / "vectors"
ERRORS = ("truncated", "checksum", "malformed", "unsupported", "limit")
SHOWN_BYTES = 200  # of the start of a decoder's standard output, and of the end of its standard error

Entry = dict[str, Any]


class Outcome(NamedTuple):
    """One of `pixels` (a hash) and `error`. A decoder that can also names the rule and the offset."""

    pixels: str | None = None
    error: str | None = None
    rule: str | None = None
    offset: int | None = None

    def __str__(self) -> str:
        if self.pixels:
            return f"pixels {self.pixels[:12]}"
        return f"{self.error} ({self.rule} at byte {self.offset})" if self.rule else str(self.error)


Decoder = Callable[[bytes], Outcome]


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def load_entries(only: Sequence[str] = (), skip: Sequence[str] = ()) -> list[Entry]:
    """Each pattern is a group's name, or a wildcard for file names."""

    def matches(entry: Entry, patterns: Sequence[str]) -> bool:
        return any(fnmatch(entry["file"], pattern) or entry["file"].startswith(f"{pattern}/") for pattern in patterns)

    manifests = (json.loads(path.read_text(encoding="utf-8")) for path in (MANIFEST, RELEASES))
    entries = [entry for manifest in manifests for group in manifest.values() for entry in group]
    return [entry for entry in entries if matches(entry, only or ["*"]) and not matches(entry, skip)]


def read_vector(entry: Entry) -> bytes:
    data: bytes = (VECTORS / entry["file"]).read_bytes()
    if entry["file"].endswith(".gz"):
        data = gzip.decompress(data)
    if sha256(data) != entry["sha256"]:
        sys.exit(f"{entry['file']} is not the file that the manifest describes")
    return data


def package_decoder(data: bytes) -> Outcome:
    from pillow_nncodec.codec.validation import checked_frames
    from pillow_nncodec.errors import FormatError

    digest = hashlib.sha256()
    try:
        for samples, palette in checked_frames(io.BytesIO(data)):
            digest.update(samples.astype(samples.dtype.newbyteorder(">")).tobytes())
            digest.update(b"" if palette is None else palette.tobytes())
    except FormatError as error:
        return Outcome(error=error.name, rule=error.rule, offset=error.offset)
    return Outcome(digest.hexdigest())


def command_decoder(command: str, timeout: float) -> Decoder:
    words = shlex.split(command, posix=os.name == "posix")

    def decode(data: bytes) -> Outcome:
        with tempfile.TemporaryDirectory() as folder:
            source, target = Path(folder, "input"), Path(folder, "output")
            source.write_bytes(data)
            try:
                done = subprocess.run([*words, source, target], capture_output=True, timeout=timeout)
            except subprocess.TimeoutExpired:
                return Outcome(error=f"no answer in {timeout:g} s")
            except OSError as error:
                sys.exit(f"cannot run the decoder: {error}")
            if done.returncode == 0:
                return Outcome(sha256(target.read_bytes())) if target.exists() else Outcome(error="no output file")
        said = done.stdout.decode(errors="replace").split()
        if done.returncode == 1 and said and said[0] in ERRORS:
            if place := re.fullmatch(r"([A-Z]+[0-9]+) ([0-9]+)", " ".join(said[1:])):
                return Outcome(error=said[0], rule=place[1], offset=int(place[2]))
            return Outcome(error=said[0])
        # Escaped, so that a decoder's stray bytes cannot garble the terminal.
        output, errors = done.stdout[:SHOWN_BYTES], done.stderr[-SHOWN_BYTES:]
        return Outcome(error=f"exit status {done.returncode} with output {output!r} and errors {errors!r}")

    return decode


def failures(decoder: Decoder, entries: Sequence[Entry]) -> Iterator[tuple[Entry, Outcome, Outcome]]:
    """Each vector that the decoder gets wrong, with the expected outcome and its own."""
    for entry in entries:
        expected = Outcome(entry.get("pixels"), entry.get("error"))
        found = decoder(read_vector(entry))
        if expected.error and found.rule:
            expected = expected._replace(rule=entry["requirements"][0], offset=entry["offset"])
        if found != expected:
            yield entry, expected, found


def suspects(failed: Sequence[Entry], entries: Sequence[Entry]) -> list[tuple[str, int, int]]:
    """Requirements with their failed and total vectors, the likeliest cause first."""
    wrong, total = (Counter(rule for entry in some for rule in entry["requirements"]) for some in (failed, entries))
    ranked = sorted(wrong, key=lambda rule: (wrong[rule] / total[rule], wrong[rule]), reverse=True)
    return [(rule, wrong[rule], total[rule]) for rule in ranked]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--decoder", metavar="COMMAND", help="run as COMMAND INPUT OUTPUT; see README.md")
    parser.add_argument("--only", nargs="+", default=[], metavar="GROUP", help="groups, or wildcards for file names")
    parser.add_argument("--skip", nargs="+", default=[], metavar="GROUP", help="likewise, to leave out")
    parser.add_argument("--timeout", type=float, default=120, metavar="SECONDS", help="for each run of COMMAND")
    arguments = parser.parse_args()
    entries = load_entries(arguments.only, arguments.skip)
    for pattern in arguments.only + arguments.skip:
        if not load_entries([pattern]):
            parser.error(f"no vector matches {pattern}")
    if not entries:
        parser.error("no vector is selected")
    decoder = command_decoder(arguments.decoder, arguments.timeout) if arguments.decoder else package_decoder
    failed = []
    for entry, expected, found in failures(decoder, entries):
        failed.append(entry)
        print(f"FAIL {entry['file']} [{' '.join(entry['requirements'])}]: expected {expected}, got {found}")
        print(f"     {entry['purpose']}")
    print(f"{len(entries) - len(failed)} of {len(entries)} vectors passed")
    for rule, wrong, total in suspects(failed, entries)[:5]:
        print(f"Look at requirement {rule}: {wrong} of its {total} vectors failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
