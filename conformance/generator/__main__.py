"""Write the vectors and their manifest: python -m conformance.generator [PAGE ...]"""

import gzip
import json
import shutil
import sys
from importlib import import_module
from pathlib import Path

from conformance.generator.vectors import Vector
from conformance.reference_decoder import reference_decoder
from conformance.run import MANIFEST, VECTORS, Entry, sha256

LARGEST_PLAIN_FILE = 100_000


def vectors_of(page: str) -> list[Vector]:
    return list(import_module(f"conformance.generator.pages.{page.replace('-', '_')}").vectors())


def describe(page: str, vector: Vector) -> Entry:
    """The manifest's entry, whose outcome is the reference decoder's."""
    outcome = reference_decoder(vector.data)
    if outcome.rule != (None if vector.valid else vector.requirements[0]):
        sys.exit(f"{page}/{vector.name} is not what it is meant to be: it gives {outcome}")
    extension = ".hpca" if vector.data[1:2] == b"H" else ".cpn"
    extension += ".gz" * (len(vector.data) > LARGEST_PLAIN_FILE)
    return {
        "file": f"{page}/{'valid' if vector.valid else 'invalid'}-{vector.name}{extension}",
        "purpose": vector.purpose,
        "requirements": vector.requirements,
        "sha256": sha256(vector.data),
        **({"pixels": outcome.pixels} if vector.valid else {"error": outcome.error, "offset": outcome.offset}),
    }


def write_group(page: str) -> list[Entry]:
    vectors = vectors_of(page)
    entries = [describe(page, vector) for vector in vectors]
    shutil.rmtree(VECTORS / page, ignore_errors=True)
    (VECTORS / page).mkdir(parents=True)
    for entry, vector in zip(entries, vectors, strict=True):
        with (VECTORS / entry["file"]).open("xb") as file:
            file.write(gzip.compress(vector.data, mtime=0) if entry["file"].endswith(".gz") else vector.data)
    print(f"{page}: {len(vectors)} vectors")
    return entries


def write_manifest(path: Path, manifest: dict[str, list[Entry]]) -> None:
    """One vector a line keeps the file short, and changes to different groups apart."""
    groups = (f'"{name}": [\n' + ",\n".join(map(json.dumps, entries)) + "\n]" for name, entries in manifest.items())
    path.write_text("{\n" + ",\n\n".join(groups) + "\n}\n", encoding="utf-8", newline="\n")


def main() -> None:
    manifest = json.loads(MANIFEST.read_text(encoding="utf-8"))
    for page in sys.argv[1:] or list(manifest):
        manifest[page] = write_group(page)
    write_manifest(MANIFEST, manifest)


if __name__ == "__main__":
    main()
