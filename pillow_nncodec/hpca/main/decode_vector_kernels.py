"""Decode one tile."""

from typing import Any

from cython import cfunc, nogil

from pillow_nncodec.entropy.range_coder import RangeCoder, start_coder
from pillow_nncodec.hpca.main.blocks.setup import open_tile, select_component
from pillow_nncodec.hpca.main.blocks.state import Tile
from pillow_nncodec.hpca.main.blocks.steps import code_offsets
from pillow_nncodec.hpca.main.blocks.symbols import reset_distributions
from pillow_nncodec.hpca.main.blocks.tree import BLOCK_WORDS, code_node
from pillow_nncodec.hpca.main.constants import MAX_COEFFICIENTS, ROOT, ROOT_LOG
from pillow_nncodec.hpca.main.restore.colour import Output, open_output, write_samples
from pillow_nncodec.hpca.main.restore.seams import mend_planes
from pillow_nncodec.native.c import Ptr, Ref, address, array, cast, declare, i32, readable, u8, void


@cfunc
@nogil
def decode_planes(coder: Ref[RangeCoder], tile: Ref[Tile]) -> void:
    room = declare(array(i32, BLOCK_WORDS + MAX_COEFFICIENTS))
    reset_distributions(tile.models)
    for component in range(tile.components):
        select_component(tile, component)
        code_offsets(coder, tile, 0)
        for y in range(0, tile.height, ROOT):
            for x in range(0, tile.width, ROOT):
                code_node(coder, tile, x, y, ROOT_LOG, room)


def decode_tile(stream: bytes, space: Any, axes: Any, out: Any) -> None:
    """Every stream is legal."""
    coder = declare(RangeCoder)
    tile = declare(Tile)
    output = declare(Output)
    open_tile(address(tile), space)
    open_output(address(output), address(tile), axes, out)
    start_coder(address(coder), cast(Ptr[u8], readable(stream, len(stream))), len(stream), True)
    with nogil:
        decode_planes(address(coder), address(tile))
        write_samples(address(tile), mend_planes(address(tile)), address(output))


def mend_tile(space: Any) -> None:
    """Only the seams, for training their ramps."""
    tile = declare(Tile)
    open_tile(address(tile), space)
    mend_planes(address(tile))
