"""A tile's four sections, and the arrays they hold."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod
from typing import Any, NamedTuple

import numpy as np
from construct import Bytes, Int8ub, Struct, this
from numpy.typing import NDArray

from pillow_nncodec.container.fields import Uvar
from pillow_nncodec.container.sections import Kind, Section
from pillow_nncodec.hpca.paper.constants import MAX_BLOCK_SIZE, MAX_EIGENVECTORS

TILE_KINDS = (Kind.PARAMETERS, Kind.EIGENVECTORS, Kind.MEANS, Kind.COEFFICIENTS)

PARAMETERS = Struct(
    "block_size" / Uvar,
    "colour_block_size" / Uvar,
    "eigenvectors" / Uvar,
    "components" / Int8ub,
    "steps" / Bytes(this.components),
)


def _arrays(*names: str) -> Struct:
    return Struct(*(name / Bytes(this._.lengths[name]) for name in names))


EIGENVECTORS = _arrays("colour_vectors", "block_vectors")
MEANS = _arrays("colour_means", "block_means")
COEFFICIENTS = _arrays("scales", "coefficients")
_ARRAY_SECTIONS = ((EIGENVECTORS, "HP7"), (MEANS, "HP8"), (COEFFICIENTS, "HP9"))
_TYPES = {"scales": np.dtype(">u2")}
_SIGNED_BYTE = np.dtype(np.int8)


class Blocks(NamedTuple):
    """A tile cut into squares. A side longer than the tile's shrinks to it."""

    height: int
    width: int
    down: int
    across: int

    @classmethod
    def of(cls, shape: Sequence[int], size: int) -> "Blocks":
        height, width = shape[:2]
        return cls(min(size, height), min(size, width), -(-height // size), -(-width // size))

    @property
    def area(self) -> int:
        return self.height * self.width

    @property
    def number(self) -> int:
        return self.down * self.across


class Parameters(NamedTuple):
    block_size: int  # the paper's n, for IntraPCA
    colour_block_size: int  # and for InterPCA
    eigenvectors: int  # k; 0 turns IntraPCA off
    components: int  # q; as many as there are bands turns InterPCA off

    def array_shapes(self, shape: Sequence[int]) -> dict[str, tuple[int, ...]]:
        """For a tile of this (height, width, bands)."""
        q, k = self.components, self.eigenvectors
        blocks = Blocks.of(shape, self.block_size)
        colour_blocks = Blocks.of(shape, self.colour_block_size).number if q < shape[2] else 0
        return {
            "colour_vectors": (colour_blocks, q, 3),
            "block_vectors": (q, blocks.number, k),
            "colour_means": (colour_blocks, 3),
            "block_means": (q, blocks.number if k else 0),
            "scales": (q, k),
            "coefficients": (q, k, blocks.area) if k else (q, shape[0], shape[1]),
        }


@dataclass(frozen=True)
class Tile:
    parameters: Parameters
    steps: bytes  # for each plane, the unit of its block means or, without IntraPCA, of its samples
    colour_vectors: NDArray[np.int8]
    block_vectors: NDArray[np.int8]
    colour_means: NDArray[np.int8]
    block_means: NDArray[np.int8]
    scales: NDArray[np.uint16]
    coefficients: NDArray[np.int8]


def build_tile(tile: Tile) -> list[Section]:
    payloads = [PARAMETERS.build({**tile.parameters._asdict(), "steps": tile.steps})]
    for layout, _ in _ARRAY_SECTIONS:
        names = [str(field.name) for field in layout.subcons]
        fields = {name: getattr(tile, name).astype(_TYPES.get(name, _SIGNED_BYTE)).tobytes() for name in names}
        payloads.append(layout.build(fields, lengths={name: len(data) for name, data in fields.items()}))
    return list(map(Section, TILE_KINDS, payloads))


def parse_tile(sections: Sequence[Section], shape: Sequence[int]) -> Tile:
    parameters, steps = _parse_parameters(sections[0], shape[2])
    shapes = parameters.array_shapes(shape)
    types = {name: _TYPES.get(name, _SIGNED_BYTE) for name in shapes}
    lengths = {name: prod(shapes[name]) * types[name].itemsize for name in shapes}
    fields = {}
    for section, (layout, rule) in zip(sections[1:], _ARRAY_SECTIONS, strict=True):
        fields.update(section.parse(layout, rule, lengths=lengths))
    arrays: dict[str, Any] = {name: np.frombuffer(fields[name], types[name]).reshape(shapes[name]) for name in shapes}
    return Tile(parameters, steps, **arrays)


def _parse_parameters(section: Section, bands: int) -> tuple[Parameters, bytes]:
    fields = section.parse(PARAMETERS, "HP3")
    if not (0 < fields.block_size <= MAX_BLOCK_SIZE and 0 < fields.colour_block_size <= MAX_BLOCK_SIZE):
        raise section.malformed(f"a block size is not from 1 to {MAX_BLOCK_SIZE}", "HP4")
    if fields.eigenvectors > MAX_EIGENVECTORS:
        raise section.malformed(f"more than {MAX_EIGENVECTORS} eigenvectors", "HP5")
    if not 0 < fields.components <= bands:
        raise section.malformed(f"{fields.components} components for {bands} bands", "HP6")
    return Parameters(*(fields[name] for name in Parameters._fields)), fields.steps
