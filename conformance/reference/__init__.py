"""The reference decoder. Its modules are extracted from the pages of spec/ when this package is imported."""

from pathlib import Path

from spec.extract import SPEC, extract

FOLDER: Path = extract(SPEC.parent / "build" / "reference")
__path__.append(str(FOLDER))
