"""What one run of `convert` is asked to do, and what it says back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

ARRAY_FORMAT = "NPY"
DROPPABLE = ("frames", "alpha", "depth")


@dataclass(frozen=True)
class Settings:
    format: str  # Pillow's name for it, or ARRAY_FORMAT
    extension: str
    keywords: Mapping[str, Any] = field(default_factory=dict)  # of `Image.save`
    drop: frozenset[str] = frozenset()
    keep_metadata: bool = False
    max_memory: float | None = None


class Job(NamedTuple):
    sources: tuple[str, ...]  # several become the frames of one file
    target: str
    size: int = 0  # of the sources, where it is known beforehand
    threads: int | None = None


class Converted(NamedTuple):
    data: bytes
    source_size: int
    notes: set[str]  # what changed on the way


def refusal(cause: str, what: str) -> ValueError:
    """The error for a loss that only the user may choose."""
    remedy = {"frames": "keeps the first", "alpha": "puts it on white", "depth": "reduces it to 8 bits"}[what]
    return ValueError(f"{cause}; --drop {what} {remedy}")
