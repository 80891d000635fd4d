"""Point a Search at the arrays of a TileEncoder."""

from typing import Any

from cython import cfunc, nogil

from pillow_nncodec.hpca.main.blocks.levels import token_of
from pillow_nncodec.hpca.main.blocks.setup import select_component
from pillow_nncodec.hpca.main.blocks.state import Tile, numbered_shape
from pillow_nncodec.hpca.main.blocks.tree import count_bits, count_token
from pillow_nncodec.hpca.main.constants import (
    ADVISER_WORDS,
    EIGEN_SIZE,
    FREQUENCIES,
    MARGIN,
    MAX_CLASSES,
    MAX_COEFFICIENTS,
    RANKED,
    RANKING_FEATURES,
    ROOT,
    SHAPES,
    SLOTS,
)
from pillow_nncodec.hpca.main.search.state import Effort, Notebook, Search
from pillow_nncodec.native.c import (
    NULL,
    Ptr,
    Ref,
    cast,
    f32,
    i16,
    i32,
    memcpy,
    readable,
    sizeof,
    u8,
    u16,
    u32,
    void,
    writable,
)


@cfunc
def source_planes(tile: Ref[Tile], job: Any) -> Ptr[i16]:
    planes: Ptr[i16] = cast(Ptr[i16], writable(job.sources, 2 * tile.plane_size * tile.components))
    return planes + MARGIN * tile.stride + MARGIN


@cfunc
def open_notebook(notebook: Ref[Notebook], rows: Any, words: i32) -> void:
    notebook.room = notebook.count = 0
    if rows is not None:
        notebook.room = len(rows)
        notebook.rows = cast(Ptr[f32], writable(rows, 4 * words * notebook.room))


@cfunc
def open_search(search: Ref[Search], tile: Ref[Tile], job: Any) -> void:
    """Raises if an array is too small."""
    tables = job.search_tables
    search.tile = tile
    search.effort = cast(Ref[Effort], readable(job.effort, sizeof(Effort)))
    search.cosines = cast(Ptr[f32], readable(tables.cosines, 4 * 5 * FREQUENCIES * ROOT))
    search.transposed_cosines = cast(Ptr[f32], readable(tables.transposed_cosines, 4 * 5 * FREQUENCIES * ROOT))
    search.inverses = cast(Ptr[i16], readable(tables.inverses, 0))
    ranker_size = RANKED * (RANKED + RANKING_FEATURES) * MAX_CLASSES
    search.rankers = cast(Ptr[u32], readable(tables.rankers, 2 * SHAPES * ranker_size))
    search.ranking_features = cast(Ptr[i32], readable(tables.ranking_features, 4 * SHAPES * RANKING_FEATURES))
    search.advisers = cast(Ptr[f32], readable(tables.advisers, 4 * 8 * ADVISER_WORDS))
    search.mirrors = cast(Ptr[i32], readable(tables.mirrors, 4 * 5 * EIGEN_SIZE))
    tile.models.costs = cast(Ptr[u16], writable(job.costs, 2 * SLOTS))
    memcpy(tile.models.costs, readable(tables.costs, 2 * SLOTS), 2 * SLOTS)
    search.all_guides = NULL
    if job.trees is not None:
        search.all_guides = cast(Ptr[u8], readable(job.trees, tile.cell_count * tile.components))
    if job.tally is not None:
        tile.models.tally = cast(Ptr[u32], writable(job.tally, 4 * SLOTS))
    for index in range(MAX_COEFFICIENTS):
        search.count_codes[index] = 256 * count_bits(count_token(index + 1)) + count_token(index + 1)
    for rank in range(128):
        token = token_of(rank)
        search.tokens[rank] = token
        search.raw_costs[rank] = 256 * ((rank > 0) + (0 if token < 8 else (token >> 1) - 2 if token < 15 else 10))


@cfunc
@nogil
def select_source(search: Ref[Search], sources: Ptr[i16], component: i32) -> void:
    tile = search.tile
    select_component(tile, component)
    search.source = sources + component * tile.plane_size
    search.guide = search.all_guides + component * tile.cell_count if search.all_guides != NULL else NULL
    for number in range(SHAPES):
        shape = numbered_shape(tile, number)
        for index in range(shape.coefficients):
            band = tile.tables[shape.bands_at + index]
            search.inverse_weights[shape.first_coefficient + index] = cast(f32, 16) / tile.weights[band]
