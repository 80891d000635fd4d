"""The value layer's part of the decoding core (core/interface.py)."""

from cython import cfunc, nogil

from pillow_nncodec.bound.constants import MAX_TILE_PIXELS, MAX_TILE_SIDE
from pillow_nncodec.core.arena import Arena, empty_arena, is_overdrawn, take
from pillow_nncodec.core.faults import (
    IN_SECTION,
    NEEDS_MEMORY,
    OK,
    OUT_OF_WORK,
    VALUES_TILE_TOO_LARGE,
    VALUES_USE_PREVIOUS,
    VALUES_WITH_INDICES,
    WRONG_SECTIONS,
)
from pillow_nncodec.core.interface import (
    BILEVEL,
    UINT8,
    UINT16,
    FrameInfo,
    Model,
    Payload,
    TileJob,
    has_palette,
    type_bytes,
)
from pillow_nncodec.native.c import Ptr, Ref, address, cast, declare, i32, i64, memcpy, memset, sizeof
from pillow_nncodec.values.constants import EXTRAS_KIND, HAS_EXTRAS, MASK_PER_BAND, STORES_16_BITS, VALUES_KIND
from pillow_nncodec.values.joining import Extras, join_tile, open_extras
from pillow_nncodec.values.lines import Line, carve_line
from pillow_nncodec.values.model import ValueFields, ValueModel, carve_values, read_value_fields, read_value_lists


@cfunc
@nogil
def check_frame(frame: Ref[FrameInfo]) -> i32:
    """V3, V22 and V23."""
    if has_palette(frame) or frame.colour == BILEVEL:
        return VALUES_WITH_INDICES
    if frame.uses_previous:
        return VALUES_USE_PREVIOUS
    longest_side = max(frame.tile_width, frame.tile_height)
    if longest_side > MAX_TILE_SIDE or frame.tile_width * frame.tile_height > MAX_TILE_PIXELS:
        return VALUES_TILE_TOO_LARGE
    return OK


@cfunc
@nogil
def values_read_model(model: Ref[Model], sections: Ptr[Payload], count: i32, arena: Ref[Arena]) -> i32:
    """It is given the `U` section alone."""
    if count != 1 or sections[0].kind != VALUES_KIND:
        return WRONG_SECTIONS
    frame, values, found = address(model.frame), declare(ValueModel), declare(ValueFields)
    fault = read_value_fields(address(values), address(found), address(sections[0]), frame)
    if not fault:
        fault = check_frame(frame)
    if fault:
        return fault | IN_SECTION
    model.stored_type = UINT16 if found.flags & STORES_16_BITS else UINT8
    model.mask_bands = 0 if not values.class_count else frame.bands if found.flags & MASK_PER_BAND else 1
    model.tile_kinds[0], model.tile_sections = EXTRAS_KIND, found.flags & HAS_EXTRAS != 0
    values.stored_size = type_bytes(model.stored_type)
    model.state = take(arena, sizeof(ValueModel))
    carve_values(address(values), arena)
    if is_overdrawn(arena):
        return NEEDS_MEMORY
    memcpy(model.state, address(values), sizeof(ValueModel))
    fault = read_value_lists(address(values), address(found), arena)
    return fault if fault in (OK, OUT_OF_WORK) else fault | IN_SECTION


@cfunc
@nogil
def values_tile_memory(model: Ref[Model], job: Ref[TileJob]) -> i64:
    arena, line = empty_arena(), declare(Line)
    carve_line(address(line), job.width, model.frame.bands, address(arena))
    return arena.used


@cfunc
@nogil
def values_decode_tile(model: Ref[Model], job: Ref[TileJob], arena: Ref[Arena]) -> i32:
    """`job.stored` and `job.mask` hold what the other layers decoded."""
    if job.count != model.tile_sections or (job.count and job.sections[0].kind != EXTRAS_KIND):
        return WRONG_SECTIONS
    line, extras = declare(Line), declare(Extras)
    memset(address(extras), 0, sizeof(Extras))
    if job.count and (fault := open_extras(address(extras), address(job.sections[0]))):
        return fault | IN_SECTION
    carve_line(address(line), job.width, model.frame.bands, arena)
    if is_overdrawn(arena):
        return NEEDS_MEMORY
    return join_tile(cast(Ref[ValueModel], model.state), job, address(line), address(extras), arena)
