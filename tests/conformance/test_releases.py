"""Files from released encoders must open for ever. `test_vectors` checks their samples on every instruction set."""

import io
import json

import pytest

from conformance.reference_decoder import reference_decoder
from conformance.run import RELEASES, failures, load_entries, read_vector, sha256
from pillow_nncodec.container.reader import Reader
from pillow_nncodec.container.sections import Kind
from tools.release_files.showing import as_decode_gives, as_pillow_shows

# If a test here fails, the fault is in the decoder. Never change these hashes, the manifest or the files.
RELEASED = {
    "release-1.0.0": "dd9a1f484e44ae08f04b655ad1a7daa7f87b5865b868d6fb59d7e2f0574b3ccd",
    "release-2.0.0": "5e2ac008b9f679bedbdf21092532640d7fb7c26d45d83154908785810d2dfd5d",
}


@pytest.mark.parametrize("group", RELEASED)
def test_the_manifest_is_as_released(group):
    entries = json.loads(RELEASES.read_text(encoding="utf-8"))[group]
    assert sha256(json.dumps(entries).encode()) == RELEASED[group]


@pytest.mark.parametrize("group", RELEASED)
def test_pillow_shows_the_same_frames_and_metadata(group):
    entries = load_entries([group])
    shown = {entry["file"]: as_pillow_shows(read_vector(entry)) for entry in entries}
    assert shown == {entry["file"]: entry["pillow"] for entry in entries}


def test_decode_gives_the_same_arrays():
    entries = load_entries(RELEASED, skip=["release-1.0.0"])  # whose manifest has no such hash
    given = {entry["file"]: as_decode_gives(read_vector(entry)) for entry in entries}
    assert given == {entry["file"]: entry["array"] for entry in entries}


def test_the_released_files_hold_every_kind_of_section():
    kinds = set()
    for entry in load_entries(RELEASED):
        reader = Reader(io.BytesIO(read_vector(entry)))
        for frame in reader.frames():
            kinds |= {section.kind for section in (frame.section, *reader.head(frame), *reader.tile(frame, 0))}
    assert kinds == set(Kind)


def test_the_specification_gives_the_same_samples():
    """On a few of each profile: all of them would take minutes."""
    entries = load_entries(["release-*/mode-rgba*", "release-*/animation-chart*", "release-*/paper-*"])
    assert entries
    assert not list(failures(reference_decoder, entries))
