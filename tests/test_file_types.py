"""The entries for `file` and shared-mime-info, tried with those tools."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from PIL import Image
from pillow_images import both_formats, photo, saved

SPEC = Path(__file__).parents[1] / "spec"


def run(program, *arguments, **environment):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    command = [program, *arguments]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True, check=True).stdout


@both_formats
@pytest.mark.parametrize("profile", ["main", "paper"])
def test_file(tmp_path, format, profile):
    photo(300, 20).save(path := tmp_path / "unnamed", format, profile=profile)
    command = ("file", "--brief", "--magic-file", SPEC / "nncodec.magic", path)
    assert run(*command) == f"{format} image data, version 1, {profile} profile, 300 x 20\n"
    assert run(*command, "--mime-type").strip() == Image.MIME[format]


@both_formats
def test_shared_mime_info(tmp_path, format):
    (packages := tmp_path / "mime" / "packages").mkdir(parents=True)
    shutil.copy(SPEC / "nncodec-mime.xml", packages)
    run("update-mime-database", packages.parent, XDG_DATA_HOME=str(tmp_path))
    for name, content in (("unnamed", saved(photo(), format)), (f"x.{format.lower()}", b"\0\1")):
        (tmp_path / name).write_bytes(content)
        found = run("gio", "info", "--attributes=standard::content-type", tmp_path / name, XDG_DATA_HOME=str(tmp_path))
        assert Image.MIME[format] in found
