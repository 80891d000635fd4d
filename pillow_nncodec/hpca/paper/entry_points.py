"""The decoding core of spec/hpca-paper.md: inverse IntraPCA on each plane, then inverse InterPCA.

A tile comes as the fields of its sections, as `paper.fields` describes. Both stages work on one strip of its rows at a
time, so that the planes stay in the cache.
"""

from typing import Annotated, Final

from cython import cfunc, nogil

from pillow_nncodec.core.arena import Arena, afford, empty_arena, is_overdrawn, take
from pillow_nncodec.core.faults import NEEDS_MEMORY, NOT_FOR_HPCA_PAPER, OK, OUT_OF_WORK, WRONG_SECTIONS
from pillow_nncodec.core.interface import Model, Payload, TileJob
from pillow_nncodec.hpca.paper.constants import MAX_COMPONENTS
from pillow_nncodec.hpca.paper.inverse_inter import SPAN_LANES, ColourSpan, inverse_inter_pca
from pillow_nncodec.hpca.paper.inverse_intra import chunked_area, inverse_intra_pca, scale_coefficients, scaled_length
from pillow_nncodec.hpca.paper.tile import StoredTile, read_tile
from pillow_nncodec.native.c import (
    Ptr,
    Ref,
    Struct,
    address,
    cast,
    declare,
    i16,
    i32,
    i64,
    memcpy,
    sizeof,
    table,
    u8,
    void,
)
from pillow_nncodec.paper.pixels import is_grey_or_rgb

TILE_KINDS: Final[Ptr[u8]] = table(b"HVMC")
STRIP_ROWS: Final = 16  # at least: each strip loads its colour blocks anew, and the paper's are this high
# Measured on the slowest tiles: blocks of one pixel, and coefficients that do not fit the cache.
WORK_PER_PIXEL: Final = 12
WORK_PER_ROW: Final = 40
PRODUCTS_PER_WORK: Final = 4


class Workspace(Struct):
    strip_rows: i32  # whole blocks, or the whole tile
    strips: Ptr[i16]  # [component][strip_rows][width]
    scaled: Annotated[Ptr[Ptr[i16]], MAX_COMPONENTS]  # each plane's coefficients
    span: Ref[ColourSpan]


@cfunc
@nogil
def hpca_paper_read_model(model: Ref[Model], sections: Ptr[Payload], count: i32, arena: Ref[Arena]) -> i32:
    """HP1. The profile has nothing in the head."""
    if not is_grey_or_rgb(address(model.frame)):
        return NOT_FOR_HPCA_PAPER
    if count:
        return WRONG_SECTIONS
    model.tile_sections = 4
    memcpy(model.tile_kinds, TILE_KINDS, 4)
    return OK


@cfunc
@nogil
def carve_workspace(space: Ref[Workspace], tile: Ref[StoredTile], arena: Ref[Arena]) -> void:
    block_height = tile.blocks.height
    space.strip_rows = min((STRIP_ROWS + block_height - 1) // block_height * block_height, tile.height)
    strip_samples: i64 = space.strip_rows * tile.width
    space.strips = cast(Ptr[i16], take(arena, (tile.components * strip_samples + SPAN_LANES) * sizeof(i16)))
    for component in range(tile.components):
        length = scaled_length(tile, address(tile.planes[component]))
        space.scaled[component] = cast(Ptr[i16], take(arena, length * sizeof(i16)))
    space.span = cast(Ref[ColourSpan], take(arena, sizeof(ColourSpan)))


@cfunc
@nogil
def hpca_paper_tile_memory(model: Ref[Model], job: Ref[TileJob]) -> i64:
    """None for a tile that is at fault, which `decode_tile` then reports."""
    tile = declare(StoredTile)
    space = declare(Workspace)
    arena = empty_arena()
    if read_tile(address(tile), job, model.frame.bands) == OK:
        carve_workspace(address(space), address(tile), address(arena))
    return arena.used


@cfunc
@nogil
def tile_work(tile: Ref[StoredTile]) -> i64:
    """It follows from the parameters alone."""
    pixels: i64 = tile.width * tile.height
    terms: i64 = 0
    for component in range(tile.components):
        rank = tile.planes[component].rank
        terms += rank + 1 if rank else 0  # with the mean
    products: i64 = terms * (tile.blocks.count + 4) * chunked_area(tile)  # scaling costs as much as four blocks
    return WORK_PER_PIXEL * pixels + WORK_PER_ROW * tile.height + products // PRODUCTS_PER_WORK


@cfunc
@nogil
def decode_strips(tile: Ref[StoredTile], space: Ref[Workspace], job: Ref[TileJob]) -> void:
    for component in range(tile.components):
        scale_coefficients(tile, address(tile.planes[component]), space.scaled[component])
    stride: i32 = space.strip_rows * tile.width
    top: i32 = 0
    while top < tile.height:
        rows: i32 = min(space.strip_rows, tile.height - top)
        for component in range(tile.components):
            plane, strip = address(tile.planes[component]), space.strips + component * stride
            inverse_intra_pca(tile, plane, space.scaled[component], top, rows, strip)
        inverse_inter_pca(tile, space.span, space.strips, stride, top, rows, address(job.out))
        top += rows


@cfunc
@nogil
def hpca_paper_decode_tile(model: Ref[Model], job: Ref[TileJob], arena: Ref[Arena]) -> i32:
    """HP2 to HP16."""
    tile = declare(StoredTile)
    space = declare(Workspace)
    if fault := read_tile(address(tile), job, model.frame.bands):
        return fault
    carve_workspace(address(space), address(tile), arena)
    if is_overdrawn(arena):
        return NEEDS_MEMORY
    if not afford(arena, tile_work(address(tile))):
        return OUT_OF_WORK
    decode_strips(address(tile), address(space), job)
    return OK
