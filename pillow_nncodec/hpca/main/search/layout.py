"""The search's memory, beside the tile's."""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.core.arena import Arena, is_overdrawn, take
from pillow_nncodec.core.interface import Model
from pillow_nncodec.hpca.main.blocks.layout import carve_tile, first_sample, select_component, start_tile, take_planes
from pillow_nncodec.hpca.main.blocks.state import Block, Tile
from pillow_nncodec.hpca.main.blocks.tree import count_bits, count_symbol
from pillow_nncodec.hpca.main.constants import CELL_LOG, EVEN_WEIGHT, SB_SIZE, SHAPES, SLOTS
from pillow_nncodec.hpca.main.search.scratch import Scratch
from pillow_nncodec.hpca.main.search.state import Search, TrainingRows
from pillow_nncodec.hpca.main.tables import Shape
from pillow_nncodec.native.c import (
    NULL,
    Ptr,
    Ref,
    address,
    cast,
    declare,
    f32,
    i16,
    i32,
    i64,
    memcpy,
    sizeof,
    u16,
    void,
)

# A node's best plan and a trial after it, which holds the same for a quarter, and so on: under three whole plans.
PLANS: Final = 3


@cfunc
@nogil
def carve_search(arena: Ref[Arena], model: Ref[Model], width: i32, height: i32) -> void:
    """The `Search` itself comes first."""
    tile = declare(Tile)
    search: Ref[Search] = cast(Ref[Search], take(arena, sizeof(Search)))
    kept_tile = take(arena, sizeof(Tile))
    carve_tile(arena, model, width, height, address(tile))
    longest_plan: i64 = SB_SIZE * SB_SIZE * sizeof(i32) + (SB_SIZE * SB_SIZE >> 2 * CELL_LOG) * sizeof(Block)
    scratch = take(arena, sizeof(Scratch))
    plan = take(arena, PLANS * longest_plan)
    run = take(arena, tile.parameters.bands * SB_SIZE * sizeof(f32))
    rates = take(arena, SLOTS * sizeof(u16))
    lambda_shares = take(arena, tile.qg_count * sizeof(f32))
    sources = take_planes(arena, address(tile), tile.components)
    if not is_overdrawn(arena):
        memcpy(kept_tile, address(tile), sizeof(Tile))
        search.tile, search.frame = cast(Ref[Tile], kept_tile), address(model.frame)
        search.scratch, search.plan = cast(Ref[Scratch], scratch), cast(Ptr[i32], plan)
        search.run, search.rates, search.source_memory = cast(Ptr[f32], run), cast(Ptr[u16], rates), sources
        search.lambda_shares = cast(Ptr[f32], lambda_shares)


@cfunc
@nogil
def start_search(search: Ref[Search], starting_rates: Ptr[u16]) -> void:
    """Once it is carved from an arena that holds it."""
    start_tile(search.tile)
    search.tile.cdfs.rates = search.rates
    memcpy(search.rates, starting_rates, SLOTS * sizeof(u16))
    search.has_offsets = False
    search.seam_tries = 0
    search.barred.x = search.barred.y = search.barred.log_width = search.barred.log_height = -1
    search.block_rows = search.split_rows = TrainingRows(NULL, 0, 0)
    for number in range(SHAPES):
        shape: Ref[Shape] = address(search.tile.tables.shapes[number])
        for count in range(1, shape.coefficients + 1):
            symbol = count_symbol(count)
            bits: i32 = count_bits(symbol) if count < shape.coefficients else 0
            search.count_codes[shape.first_coefficient + count - 1] = 256 * bits + symbol


@cfunc
@inline
@nogil
def source_plane(search: Ref[Search], component: i32) -> Ptr[i16]:
    return first_sample(search.tile, search.source_memory) + component * search.tile.plane_size


@cfunc
@nogil
def select_source(search: Ref[Search], component: i32) -> void:
    tile = search.tile
    select_component(tile, component)
    search.source = source_plane(search, component)
    search.rd_lambda = search.effort.secondary_lambda if component else search.effort.rd_lambda
    for number in range(SHAPES):
        shape: Ref[Shape] = address(tile.tables.shapes[number])
        for position in range(shape.coefficients):
            weight = tile.weights[tile.trained[shape.subbands_at + position]]
            search.inverse_weights[shape.first_coefficient + position] = cast(f32, EVEN_WEIGHT) / weight
