"""What a suite is, and what it finds on one input."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from pillow_nncodec.measure.trials import Point
from tools.benchmark.cache import Cache


class Target(NamedTuple):
    """A row of the table. Its figure is ours over the peer's, as a geometric mean over the inputs; lower is better."""

    work: str
    peer: str
    must: float | None = None
    aim: float | None = None
    worst: float | None = None  # no single input may be above this


class Pair(NamedTuple):
    """One trial of ours beside one of a peer."""

    input: str
    our_name: str
    peer_name: str
    ours: Point
    peer: Point


@dataclass
class Findings:
    figures: list[tuple[Target, float]] = field(default_factory=list)
    curves: dict[str, list[Point]] = field(default_factory=dict)  # by codec
    pixels: int = 0
    pairs: list[Pair] = field(default_factory=list)


class Suite(NamedTuple):
    folders: Sequence[str]  # the parts of a corpus that it reads
    accepts: Callable[[Path], bool]
    measure: Callable[[Path, Cache], Findings]
    prepare: Callable[[Path, Cache], object] | None = None  # the peers' share of `measure` that can be cached
    alone: bool = False  # it needs every processor, and takes only the largest input
    pool: Callable[[Sequence[Findings]], Findings] | None = None  # for figures that only all inputs together have
