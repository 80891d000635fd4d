"""The reference decoder. Its modules are extracted from the pages of spec/ when this package is imported."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from spec.extract import SPEC, extract

FOLDER: Path = extract(SPEC.parent / "build" / "reference")
__path__.append(str(FOLDER))

if TYPE_CHECKING:

    def __getattr__(module: str) -> Any: ...
