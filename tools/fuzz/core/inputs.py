"""Inputs for target.c, taken from the calls that the package makes as it decodes files."""

import struct
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from random import Random
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

from conformance.run import package_decoder
from pillow_nncodec.bound.decoder import BoundDecoder
from pillow_nncodec.codec.profiles import decoder_class
from pillow_nncodec.container.frames import FrameHeader
from pillow_nncodec.container.sections import Section
from pillow_nncodec.core import binding_kernels
from pillow_nncodec.core.binding import Layer
from pillow_nncodec.core.faults import NEEDS_MEMORY
from pillow_nncodec.values.decoder import ValueDecoder

DESCRIPTION = struct.Struct("=5H10B")
SEPARATOR = b"\xa5\x5a\xc3"
USES_PREVIOUS, IN_PLACE, MASKED = 1, 2, 16
AMPLE_WORK_BITS = 40
LONGEST_INPUT = 4096
TILES_OF_A_FRAME = 2  # the others would add little


def layer_class(layer: str) -> type[Layer]:
    format, _, profile = layer.partition("_")
    return {"bound": BoundDecoder, "values": ValueDecoder}.get(layer) or decoder_class(format, profile or "main")


def packed(
    frame: FrameHeader, head: Sequence[Section], tile: Sequence[Section], shape: Sequence[int], random: Random
) -> bytes:
    """`shape` starts with the tile's height and width. The strides and the picture before are left to chance."""
    grid = frame.grid
    sizes = shape[1], shape[0], grid.tile_width, grid.tile_height, frame.bands
    description = DESCRIPTION.pack(
        *(min(size - 1, 0xFFFF) for size in sizes),
        frame.sample_type,
        frame.colour,
        min(grid.width - grid.tile_width, 255),
        min(grid.height - grid.tile_height, 255),
        USES_PREVIOUS * frame.uses_previous | (IN_PLACE | MASKED) & random.getrandbits(5),
        len(head),
        *(random.choice((0, 1, random.getrandbits(7))) for _ in range(2)),
        random.getrandbits(8),
        AMPLE_WORK_BITS,
    )
    sections = (SEPARATOR + bytes([section.kind]) + bytes(section.payload) for section in (*head, *tile))
    return (description + b"".join(sections))[:LONGEST_INPUT]


@dataclass
class _Calls:
    """What one layer of one frame was given."""

    model: bytearray  # kept, so that no other gets its id
    frame: FrameHeader
    entry_points: bytes = b""
    head: Sequence[Section] = ()
    tiles: list[tuple[Sequence[Section], Sequence[int]]] = field(default_factory=list)


def inputs_from(files: Iterable[bytes], layers: Iterable[str]) -> dict[str, list[bytes]]:
    """For each layer, an input for each of a frame's first tiles, and one for each head that is refused."""
    calls, random = _calls_for(files), Random(0)
    return {
        layer: [
            packed(call.frame, call.head, tile, shape, random)
            for call in calls
            if call.entry_points == layer_class(layer).entry_points
            for tile, shape in call.tiles[:TILES_OF_A_FRAME] or [((), (1, 1))]
        ]
        for layer in layers
    }


def _calls_for(files: Iterable[bytes]) -> list[_Calls]:
    calls: dict[int, _Calls] = {}

    def new_model(frame: FrameHeader, *rest: Any) -> bytearray:
        model = binding_kernels.new_model(frame, *rest)
        calls[id(model)] = _Calls(model, frame)
        return model

    def read_model(entry_points: bytes, model: bytearray, sections: Sequence[Section], *rest: Any) -> Any:
        calls[id(model)].entry_points, calls[id(model)].head = entry_points, sections
        return binding_kernels.read_model(entry_points, model, sections, *rest)

    def decode_tile(entry_points: bytes, model: bytearray, sections: Sequence[Section], out: Any, *rest: Any) -> Any:
        result = binding_kernels.decode_tile(entry_points, model, sections, out, *rest)
        if result[0] != NEEDS_MEMORY:
            calls[id(model)].tiles.append((sections, out.shape))
        return result

    watched = {"new_model": new_model, "read_model": read_model, "decode_tile": decode_tile}
    with patch("pillow_nncodec.core.binding.core", SimpleNamespace(**vars(binding_kernels) | watched)):
        for file in files:
            package_decoder(file)
    return list(calls.values())
