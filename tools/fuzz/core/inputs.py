"""Inputs for target.c, taken from the calls that the package makes as it decodes files."""

import struct
from collections.abc import Iterable, Sequence
from importlib import import_module
from random import Random
from typing import Any
from unittest.mock import patch

from conformance.run import package_decoder
from pillow_nncodec.container.frames import FrameHeader
from pillow_nncodec.container.sections import Section
from pillow_nncodec.core import binding_kernels
from pillow_nncodec.core.binding import Layer
from pillow_nncodec.picture import SAMPLE_TYPES

DESCRIPTION = struct.Struct("=5H10B")
SEPARATOR = b"\xa5\x5a\xc3"
USES_PREVIOUS, IN_PLACE = 1, 2
AMPLE_WORK_BITS = 40
LONGEST_INPUT = 4096
TILES_OF_A_FRAME = 2  # the others would add little


def layer_class(layer: str) -> type[Layer]:
    if layer == "bound":
        return import_module("pillow_nncodec.bound.decoder").BoundDecoder
    format, _, profile = layer.partition("_")
    return import_module(f"pillow_nncodec.{format}.{profile or 'main'}.decoder").Decoder


def packed(
    frame: FrameHeader, head: Sequence[Section], tile: Sequence[Section], shape: Sequence[int], random: Random
) -> bytes:
    """`shape` starts with the tile's height and width. The strides and the picture before are left to chance."""
    grid = frame.grid
    sizes = shape[1], shape[0], grid.tile_width, grid.tile_height, frame.bands
    description = DESCRIPTION.pack(
        *(min(size - 1, 0xFFFF) for size in sizes),
        SAMPLE_TYPES.index(frame.dtype),
        frame.colour,
        min(grid.width - grid.tile_width, 255),
        min(grid.height - grid.tile_height, 255),
        USES_PREVIOUS * frame.uses_previous | IN_PLACE * random.getrandbits(1),
        len(head),
        *(random.choice((0, 1, random.getrandbits(7))) for _ in range(2)),
        random.getrandbits(8),
        AMPLE_WORK_BITS,
    )
    sections = (SEPARATOR + bytes([section.kind]) + bytes(section.payload) for section in (*head, *tile))
    return (description + b"".join(sections))[:LONGEST_INPUT]


def inputs_from(files: Iterable[bytes], layer: str) -> list[bytes]:
    """One for each tile, and one for each head that is refused."""
    entry_points, random = layer_class(layer).entry_points, Random(layer)
    frames: dict[int, tuple[bytearray, FrameHeader]] = {}  # by the id of a model, which is kept so that ids differ
    heads: dict[int, Sequence[Section]] = {}
    tiles: dict[int, list[tuple[Sequence[Section], Sequence[int]]]] = {}
    new_model, read_model, decode_tile = (
        binding_kernels.new_model,
        binding_kernels.read_model,
        binding_kernels.decode_tile,
    )

    def note_frame(frame: FrameHeader, *rest: Any) -> bytearray:
        model = new_model(frame, *rest)
        frames[id(model)] = model, frame
        return model

    def note_head(called: bytes, model: bytearray, sections: Sequence[Section], *rest: Any) -> Any:
        if called == entry_points:
            heads[id(model)] = sections
        return read_model(called, model, sections, *rest)

    def note_tile(called: bytes, model: bytearray, sections: Sequence[Section], out: Any, *rest: Any) -> Any:
        result = decode_tile(called, model, sections, out, *rest)
        if (sections, out.shape) not in tiles.setdefault(id(model), [])[:TILES_OF_A_FRAME]:
            tiles[id(model)].append((sections, out.shape))
        return result

    with patch.multiple(binding_kernels, new_model=note_frame, read_model=note_head, decode_tile=note_tile):
        for file in files:
            package_decoder(file)
    return [
        packed(frames[model][1], head, tile, shape, random)
        for model, head in heads.items()
        for tile, shape in tiles.get(model, [((), (1, 1))])[:TILES_OF_A_FRAME]
    ]
