"""A tile's memory, which the decoder and the encoder lay out alike."""

from cython import cfunc, inline, nogil

from pillow_nncodec.core.arena import Arena, take
from pillow_nncodec.core.interface import Model
from pillow_nncodec.hpca.main.blocks.cdfs import Cdfs, reset_cdfs
from pillow_nncodec.hpca.main.blocks.state import MARGIN, Cell, FrameState, Tile, superblocks_in
from pillow_nncodec.hpca.main.constants import CELL_LOG, KLT_SIZE, PRIORS_AT, QG_LOG, SB_SIZE, SHAPES, STEP_FIELDS
from pillow_nncodec.hpca.main.tables import Shape
from pillow_nncodec.native.c import Ptr, Ref, address, cast, i8, i16, i32, i64, memset, sizeof, void


@cfunc
@nogil
def take_planes(arena: Ref[Arena], tile: Ref[Tile], count: i32) -> Ptr[i16]:
    planes: Ptr[i16] = cast(Ptr[i16], take(arena, (MARGIN + cast(i64, count) * tile.plane_size) * sizeof(i16)))
    return planes


@cfunc
@inline
@nogil
def first_sample(tile: Ref[Tile], planes: Ptr[i16]) -> Ptr[i16]:
    """In what `take_planes` gave. Two margins make a cache line, so every row's first sample starts one."""
    return planes + MARGIN * tile.stride + 2 * MARGIN


@cfunc
@nogil
def carve_tile(arena: Ref[Arena], model: Ref[Model], width: i32, height: i32, tile: Ref[Tile]) -> void:
    """By H9 all the planes have fewer than 2**28 samples, margins included."""
    state: Ref[FrameState] = cast(Ref[FrameState], model.state)
    tile.trained, tile.tables, tile.parameters = model.trained, address(state.tables), address(state.parameters)
    tile.width, tile.height, tile.components = width, height, state.parameters.components
    columns: i64 = superblocks_in(width) * SB_SIZE
    rows: i64 = superblocks_in(height) * SB_SIZE
    tile.stride = columns + 2 * MARGIN
    tile.plane_size = tile.stride * (rows + 2 * MARGIN)
    tile.cell_stride = columns >> CELL_LOG
    tile.cell_count = tile.cell_stride * (rows >> CELL_LOG)
    tile.qg_stride = columns >> QG_LOG
    tile.qg_count = tile.qg_stride * (rows >> QG_LOG)
    tile.cdfs = cast(Ref[Cdfs], take(arena, sizeof(Cdfs)))
    tile.plane_memory = take_planes(arena, tile, tile.components + 1)
    tile.all_cells = cast(Ptr[Cell], take(arena, tile.components * tile.cell_count * sizeof(Cell)))
    tile.all_offsets = cast(Ptr[i8], take(arena, tile.components * tile.qg_count))
    tile.decoded_right = cast(Ptr[i32], take(arena, (rows >> CELL_LOG) * sizeof(i32)))
    tile.decoded_bottom = cast(Ptr[i32], take(arena, (columns >> CELL_LOG) * sizeof(i32)))


@cfunc
@nogil
def start_tile(tile: Ref[Tile]) -> void:
    """Once it is carved from an arena that holds it."""
    tile.first_plane = first_sample(tile, tile.plane_memory) + tile.plane_size
    tile.work = 0
    memset(tile.magnitudes, 0, sizeof(tile.magnitudes))
    reset_cdfs(tile.cdfs, tile.trained + PRIORS_AT)


@cfunc
@nogil
def select_plane(tile: Ref[Tile], component: i32) -> void:
    """Enough for deblocking."""
    tile.component = component
    tile.secondary = component > 0
    tile.plane = tile.first_plane + component * tile.plane_size
    tile.cells = tile.all_cells + component * tile.cell_count
    tile.offsets = tile.all_offsets + component * tile.qg_count
    own_steps = tile.parameters.steps + component * STEP_FIELDS
    tile.step, tile.weights = own_steps[0], own_steps + 1


@cfunc
@nogil
def select_component(tile: Ref[Tile], component: i32) -> void:
    select_plane(tile, component)
    weights = tile.weights
    for number in range(SHAPES):
        shape: Ref[Shape] = address(tile.tables.shapes[number])
        subbands = tile.trained + shape.subbands_at
        own: Ptr[i32] = tile.klt_weights + number * KLT_SIZE
        for position in range(shape.klt_size):
            own[position] = weights[subbands[position]]
