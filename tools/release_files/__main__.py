"""python -m tools.release_files VERSION: add the encoder's files to the conformance vectors, for good.

Every later release must decode them to the same pixels, so a group is written once and never again.
"""

import json
import sys

from conformance.generator.__main__ import write_manifest
from conformance.reference_decoder import reference_decoder
from conformance.run import HERE, RELEASES, VECTORS, Entry, package_decoder, sha256
from tools.release_files import samples
from tools.release_files.showing import as_decode_gives, as_pillow_shows
from tools.release_files.stores import write_stores


def describe(file: str, purpose: str, data: bytes) -> Entry:
    outcome = reference_decoder(data)
    if not outcome.pixels or outcome != package_decoder(data):
        sys.exit(f"the package and the specification disagree on {file}")
    hashes = {"sha256": sha256(data), "pixels": outcome.pixels, "pillow": as_pillow_shows(data)}
    hashes["array"] = as_decode_gives(data)
    return {"file": file, "purpose": purpose, "requirements": [], **hashes}


def main(version: str) -> None:
    group = f"release-{version}"
    manifest = json.loads(RELEASES.read_text(encoding="utf-8"))
    if group in manifest:
        sys.exit(f"{group} exists, and must not change")
    files = {f"{group}/{name}": (purpose, data) for name, purpose, data in samples.files()}
    manifest[group] = [describe(file, *rest) for file, rest in files.items()]
    (VECTORS / group).mkdir()
    for file, (_, data) in files.items():
        (VECTORS / file).write_bytes(data)
    write_manifest(RELEASES, manifest)
    write_stores(HERE.parent / "tests" / "arrays" / f"store-{version}.zip")


if __name__ == "__main__":
    main(*sys.argv[1:])
