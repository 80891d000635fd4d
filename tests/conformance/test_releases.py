"""Files from released encoders must open for ever. `test_vectors` checks their samples on every instruction set."""

import json

import pytest

from conformance.reference_decoder import reference_decoder
from conformance.run import RELEASES, failures, load_entries, read_vector, sha256
from tools.release_files.showing import as_pillow_shows

# If a test here fails, the fault is in the decoder. Never change these hashes, the manifest or the files.
RELEASED = {"release-1.0.0": "dd9a1f484e44ae08f04b655ad1a7daa7f87b5865b868d6fb59d7e2f0574b3ccd"}


@pytest.mark.parametrize("group", RELEASED)
def test_the_manifest_is_as_released(group):
    entries = json.loads(RELEASES.read_text(encoding="utf-8"))[group]
    assert sha256(json.dumps(entries).encode()) == RELEASED[group]


@pytest.mark.parametrize("group", RELEASED)
def test_pillow_shows_the_same_frames_and_metadata(group):
    entries = load_entries([group])
    shown = {entry["file"]: as_pillow_shows(read_vector(entry)) for entry in entries}
    assert shown == {entry["file"]: entry["pillow"] for entry in entries}


def test_the_specification_gives_the_same_samples():
    """On a few of each profile: all of them would take minutes."""
    entries = load_entries(["release-*/mode-rgba*", "release-*/animation-chart*", "release-*/paper-*"])
    assert entries
    assert not list(failures(reference_decoder, entries))
