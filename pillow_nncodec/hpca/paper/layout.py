"""A tile's four sections, and the arrays they hold."""

from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from construct import Array, Bytes, Int8ub, Struct, this
from numpy.typing import NDArray

from pillow_nncodec.container.fields import Uvar
from pillow_nncodec.container.sections import Kind, Section
from pillow_nncodec.hpca.paper.constants import MAX_BLOCK_SIZE, MAX_EIGENVECTORS

TILE_KINDS = (Kind.PARAMETERS, Kind.EIGENVECTORS, Kind.MEANS, Kind.COEFFICIENTS)
NO_VALUES = np.empty(0, np.int8)

PARAMETERS = Struct(
    "block_size" / Uvar,
    "colour_block_size" / Uvar,
    "components" / Int8ub,
    "steps" / Bytes(this.components),
    "ranks" / Array(this.components, Uvar),
)
EIGENVECTORS = Struct("colour_vectors" / Bytes(this._.colour), "block_vectors" / Bytes(this._.planes))
MEANS = Struct("colour_means" / Bytes(this._.colour), "block_means" / Bytes(this._.planes))
COEFFICIENTS = Struct("scales" / Bytes(this._.scales), "coefficients" / Bytes(this._.planes))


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


class Plane(NamedTuple):
    """One component. With no scales, IntraPCA is off and `coefficients` are its samples."""

    step: int  # the unit of the means, or of the samples
    means: NDArray[np.int8]  # (blocks,)
    vectors: NDArray[np.int8]  # (blocks, k)
    scales: NDArray[Any]  # (k,)
    coefficients: NDArray[np.int8]  # (k, samples of a block)


class Tile(NamedTuple):
    """With as many planes as bands, InterPCA is off. A parsed tile's arrays are flat."""

    block_size: int
    colour_block_size: int
    colour_means: NDArray[np.int8]  # (colour blocks, 3)
    colour_vectors: NDArray[np.int8]  # (colour blocks, q, 3)
    planes: Sequence[Plane]


def build_tile(tile: Tile) -> list[Section]:
    steps, means, vectors, scales, coefficients = zip(*tile.planes, strict=True)
    parameters = {"components": len(steps), "steps": bytes(steps), "ranks": list(map(len, scales))}
    payloads = [
        PARAMETERS.build(tile._asdict() | parameters),
        _joined([tile.colour_vectors, *vectors]),
        _joined([tile.colour_means, *means]),
        _joined([*(part.astype(">u2") for part in scales), *coefficients]),
    ]
    return list(map(Section, TILE_KINDS, payloads))


def parse_tile(sections: Sequence[Section], shape: Sequence[int]) -> Tile:
    """`shape` is the tile's (height, width, bands)."""
    height, width, bands = shape
    given = _parse_parameters(sections[0], bands)
    blocks = Blocks.of(shape, given.block_size)
    colours = 3 * Blocks.of(shape, given.colour_block_size).number if given.components < bands else 0
    vector_counts = [rank * blocks.number for rank in given.ranks]
    mean_counts = [blocks.number if rank else 0 for rank in given.ranks]
    value_counts = [rank * blocks.area or height * width for rank in given.ranks]
    vectors = sections[1].parse(EIGENVECTORS, "HP6", colour=colours * given.components, planes=sum(vector_counts))
    means = sections[2].parse(MEANS, "HP7", colour=colours, planes=sum(mean_counts))
    values = sections[3].parse(COEFFICIENTS, "HP8", scales=2 * sum(given.ranks), planes=sum(value_counts))
    planes = map(
        Plane,
        given.steps,
        _split(means.block_means, mean_counts),
        _split(vectors.block_vectors, vector_counts),
        _split(values.scales, given.ranks, ">u2"),
        _split(values.coefficients, value_counts),
    )
    return Tile(
        given.block_size,
        given.colour_block_size,
        np.frombuffer(means.colour_means, np.int8),
        np.frombuffer(vectors.colour_vectors, np.int8),
        list(planes),
    )


def _parse_parameters(section: Section, bands: int) -> Any:
    fields = section.parse(PARAMETERS, "HP2")
    if not (0 < fields.block_size <= MAX_BLOCK_SIZE and 0 < fields.colour_block_size <= MAX_BLOCK_SIZE):
        raise section.malformed(f"a block size is not from 1 to {MAX_BLOCK_SIZE}", "HP3")
    if not 0 < fields.components <= bands:
        raise section.malformed(f"{fields.components} components for {bands} bands", "HP4")
    if max(fields.ranks) > MAX_EIGENVECTORS:
        raise section.malformed(f"more than {MAX_EIGENVECTORS} eigenvectors", "HP5")
    return fields


def _joined(arrays: Iterable[NDArray[Any]]) -> bytes:
    return b"".join(array.tobytes() for array in arrays)


def _split(data: bytes, counts: Sequence[int], dtype: str = "i1") -> list[NDArray[Any]]:
    values = np.frombuffer(data, dtype)
    return [values[end - count : end] for count, end in zip(counts, accumulate(counts), strict=True)]
