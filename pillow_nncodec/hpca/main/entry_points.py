"""The HPCA main profile's entry points (core/interface.py)."""

from typing import Final

from cython import cfunc, nogil

from pillow_nncodec.core.arena import Arena, afford, empty_arena, is_overdrawn, take
from pillow_nncodec.core.faults import (
    BAD_COMPONENT_COUNT,
    HPCA_USES_PREVIOUS,
    IN_SECTION,
    INDICES_IN_HPCA,
    NEEDS_MEMORY,
    OK,
    OUT_OF_WORK,
    TILE_OFF_GRID,
    TOO_MANY_SUPERBLOCKS,
    TYPE_NOT_HELD,
    WRONG_SECTIONS,
    WRONG_TRAINED_TABLE,
)
from pillow_nncodec.core.interface import BILEVEL, FrameInfo, Model, Payload, TileJob, has_basic_type, has_palette
from pillow_nncodec.entropy.range_coder import RangeCoder, start_coder
from pillow_nncodec.entropy.sequences import INTEGER_WORK, IntegerSequence, start_sequence
from pillow_nncodec.hpca.main.blocks.layout import carve_tile, select_component, start_tile
from pillow_nncodec.hpca.main.blocks.state import Block, FrameState, Tile, superblocks_in
from pillow_nncodec.hpca.main.blocks.steps import code_offsets
from pillow_nncodec.hpca.main.blocks.tree import code_node
from pillow_nncodec.hpca.main.blocks.work import SUPERBLOCK_WORK, TILE_WORK, colour_work
from pillow_nncodec.hpca.main.constants import MAX_COEFFICIENTS, MAX_TILE_SUPERBLOCKS, SB_LOG, SB_SIZE
from pillow_nncodec.hpca.main.output.colour import write_samples
from pillow_nncodec.hpca.main.output.deblocking import deblock_planes
from pillow_nncodec.hpca.main.parameters import Parameters, carve_parameters, read_components, read_parameters
from pillow_nncodec.hpca.main.tables import derive_tables, is_table_file
from pillow_nncodec.native.c import Ptr, Ref, address, array, bint, cast, declare, i32, i64, sizeof, u8

PARAMETERS_KIND: Final = ord("H")
COEFFICIENTS_KIND: Final = ord("C")
SMALL_MODEL_BYTES: Final = 4096  # parameters that fit are checked even by the call that only measures


@cfunc
@nogil
def check_frame(frame: Ref[FrameInfo]) -> i32:
    """H1 to H3."""
    if has_palette(frame) or frame.colour == BILEVEL:
        return INDICES_IN_HPCA
    if frame.uses_previous:
        return HPCA_USES_PREVIOUS
    if frame.tile_width < frame.width and frame.tile_width % SB_SIZE:
        return TILE_OFF_GRID
    if frame.tile_height < frame.height and frame.tile_height % SB_SIZE:
        return TILE_OFF_GRID
    return OK


@cfunc
@nogil
def check_model(
    sequence: Ref[IntegerSequence], frame: Ref[FrameInfo], parameters: Ref[Parameters], arena: Ref[Arena]
) -> i32:
    """H5 to H9."""
    fault = read_parameters(sequence, frame, parameters, arena)
    superblocks: i64 = superblocks_in(frame.tile_width) * superblocks_in(frame.tile_height)
    if fault == OK and superblocks > MAX_TILE_SUPERBLOCKS // parameters.components:
        return TOO_MANY_SUPERBLOCKS
    return fault


@cfunc
@nogil
def check_if_small(sequence: Ref[IntegerSequence], frame: Ref[FrameInfo], parameters: Ref[Parameters]) -> i32:
    """A short stream can stand for millions of integers, so a large model waits for its memory and its budget."""
    memory = declare(array(i64, SMALL_MODEL_BYTES // 8))
    arena = Arena(cast(Ptr[u8], memory), SMALL_MODEL_BYTES, 0, SMALL_MODEL_BYTES * INTEGER_WORK)
    carve_parameters(address(arena), parameters)
    return OK if is_overdrawn(address(arena)) else check_model(sequence, frame, parameters, address(arena))


@cfunc
@nogil
def hpca_read_model(model: Ref[Model], sections: Ptr[Payload], count: i32, arena: Ref[Arena]) -> i32:
    """C31, C10, and H1 to H9."""
    if not has_basic_type(address(model.frame)):
        return TYPE_NOT_HELD
    sequence = declare(IntegerSequence)
    parameters = declare(Parameters)
    frame: Ref[FrameInfo] = address(model.frame)
    fault = check_frame(frame)
    if fault:
        return fault
    if count != 1 or sections[0].kind != PARAMETERS_KIND:
        return WRONG_SECTIONS
    if not is_table_file(model.trained, model.trained_size):
        return WRONG_TRAINED_TABLE
    start_sequence(address(sequence), sections[0].data, sections[0].size, True)
    if not read_components(address(sequence), frame, address(parameters)):
        return BAD_COMPONENT_COUNT | IN_SECTION
    model.tile_kinds[0], model.tile_sections = COEFFICIENTS_KIND, 1

    state: Ref[FrameState] = cast(Ref[FrameState], take(arena, sizeof(FrameState)))
    carve_parameters(arena, address(parameters))
    if is_overdrawn(arena):
        fault = check_if_small(address(sequence), frame, address(parameters))
        return fault if fault else NEEDS_MEMORY
    fault = check_model(address(sequence), frame, address(parameters), arena)
    if fault:
        return fault
    state.parameters = parameters
    derive_tables(model.trained, address(state.tables))
    model.state = cast(Ptr[u8], state)
    return OK


@cfunc
@nogil
def hpca_tile_memory(model: Ref[Model], job: Ref[TileJob]) -> i64:
    tile = declare(Tile)
    arena = empty_arena()
    carve_decoder(address(arena), model, job, address(tile))
    return arena.used


@cfunc
@nogil
def carve_decoder(arena: Ref[Arena], model: Ref[Model], job: Ref[TileJob], tile: Ref[Tile]) -> Ptr[i32]:
    """Returns room for one block and its levels."""
    carve_tile(arena, model, job.width, job.height, tile)
    room: Ptr[i32] = cast(Ptr[i32], take(arena, sizeof(Block) + MAX_COEFFICIENTS * sizeof(i32)))
    return room


@cfunc
@nogil
def decode_planes(coder: Ref[RangeCoder], tile: Ref[Tile], room: Ptr[i32], arena: Ref[Arena]) -> bint:
    """H14. False if the work ran out."""
    for component in range(tile.components):
        select_component(tile, component)
        code_offsets(coder, tile, 0)
        for y in range(0, tile.height, SB_SIZE):
            for x in range(0, tile.width, SB_SIZE):
                code_node(coder, tile, x, y, SB_LOG, room)
                if not afford(arena, SUPERBLOCK_WORK + tile.work):
                    return False
                tile.work = 0
    return True


@cfunc
@nogil
def hpca_decode_tile(model: Ref[Model], job: Ref[TileJob], arena: Ref[Arena]) -> i32:
    """H14 to H34. Every `C` payload is valid."""
    coder = declare(RangeCoder)
    tile = declare(Tile)
    if job.count != 1 or job.sections[0].kind != COEFFICIENTS_KIND:
        return WRONG_SECTIONS
    room = carve_decoder(arena, model, job, address(tile))
    if is_overdrawn(arena):
        return NEEDS_MEMORY
    if not afford(arena, TILE_WORK + colour_work(address(tile))):
        return OUT_OF_WORK
    start_tile(address(tile))
    start_coder(address(coder), job.sections[0].data, job.sections[0].size, True)
    if not decode_planes(address(coder), address(tile), room, arena):
        return OUT_OF_WORK
    write_samples(address(tile), deblock_planes(address(tile)), address(model.frame), address(job.out))
    return OK
