"""What one run of `convert` is asked to do, and what it says back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any, NamedTuple

ARRAY_FORMAT = "NPY"
AUTO = "AUTO"  # in place of a format: one of ours, chosen for each file
NO_INDICES = "the palette's colours were stored, and not its indices"
DROPPABLE = ("frames", "alpha", "depth", "metadata")


@dataclass(frozen=True)
class Settings:
    format: str  # Pillow's name for it, ARRAY_FORMAT or AUTO
    extension: str  # empty for AUTO
    keywords: Mapping[str, Any] = field(default_factory=dict)  # of `Image.save` and `encode`
    drop: frozenset[str] = frozenset()
    keep_metadata: bool = False
    max_memory: float | None = None
    check: bool = False
    measure: bool = False


class Job(NamedTuple):
    sources: tuple[str, ...]  # several become the frames of one file
    target: str
    endings: tuple[str, ...] = ("",)  # the output's name is `target` and one of these
    size: int = 0  # of the sources, where it is known beforehand
    threads: int | None = None

    @property
    def outputs(self) -> list[str]:
        return [self.target + ending for ending in self.endings]


@dataclass
class Log:
    """What became of one source. The dictionaries are sets that keep their order."""

    is_exact: bool = True
    is_retimed: bool = False  # frames were merged or skipped, so only their times pair them with the source's
    notes: dict[str, None] = field(default_factory=dict)
    personal: dict[str, None] = field(default_factory=dict)  # left out, as nobody asked to keep it
    left_out: dict[str, None] = field(default_factory=dict)  # as the target has no place for it
    error: dict[str, float] | None = None

    def note(self, change: str) -> None:
        self.notes[change] = None

    def loss(self, change: str) -> None:
        self.note(change)
        self.is_exact = False


class Converted(NamedTuple):
    data: bytes
    format: str
    source_size: int
    log: Log


def refusal(cause: str, what: str) -> ValueError:
    """The error for a loss that only the user may choose."""
    remedy = {"frames": "keeps the first", "alpha": "puts it on white", "depth": "reduces it to 8 bits"}
    return ValueError(f"{cause}; --drop {what} {remedy.get(what, 'leaves that out')}")


def extra(module: str, purpose: str) -> Any:
    try:
        return import_module(module)
    except ImportError:
        raise ValueError(f"{purpose} needs {module}: pip install 'pillow-nncodec[formats]'") from None
