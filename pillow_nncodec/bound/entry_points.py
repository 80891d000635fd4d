"""The error-bound layer's part of the decoding core (core/interface.py)."""

from cython import cfunc, nogil

from pillow_nncodec.bound.constants import (
    BOUND_KIND,
    MAX_TILE_PIXELS,
    MAX_TILE_SIDE,
    RESIDUALS_KIND,
    ROLE_ALONE,
    ROLE_BASE,
)
from pillow_nncodec.bound.groups import BandGroups, read_groups
from pillow_nncodec.bound.residuals import Residuals, decode_residuals, open_residuals
from pillow_nncodec.core.arena import Arena, empty_arena, is_overdrawn, take
from pillow_nncodec.core.faults import (
    BOUND_TILE_TOO_LARGE,
    BOUND_WITH_PALETTE,
    IN_SECTION,
    NEEDS_MEMORY,
    OK,
    OUT_OF_WORK,
    TYPE_NOT_HELD,
    WRONG_SECTIONS,
)
from pillow_nncodec.core.interface import Model, Payload, TileJob, has_basic_type, has_palette
from pillow_nncodec.native.c import Ptr, Ref, address, bint, cast, declare, i32, i64, memcpy, sizeof


@cfunc
@nogil
def bound_read_model(model: Ref[Model], sections: Ptr[Payload], count: i32, arena: Ref[Arena]) -> i32:
    """B3 to B5. It is given the `B` section alone."""
    if not has_basic_type(address(model.frame)):
        return TYPE_NOT_HELD
    if count != 1 or sections[0].kind != BOUND_KIND:
        return WRONG_SECTIONS
    frame, groups = address(model.frame), declare(BandGroups)
    fault = read_groups(address(sections[0]), frame.bands, address(groups))
    if fault:
        return fault | IN_SECTION
    if has_palette(frame):
        return BOUND_WITH_PALETTE | IN_SECTION
    longest_side = max(frame.tile_width, frame.tile_height)
    if longest_side > MAX_TILE_SIDE or frame.tile_width * frame.tile_height > MAX_TILE_PIXELS:
        return BOUND_TILE_TOO_LARGE | IN_SECTION
    model.tile_sections, model.has_base = 0, False
    for number in range(groups.count):
        model.has_base |= groups.items[number].role != ROLE_ALONE
        if groups.items[number].role != ROLE_BASE:
            model.tile_kinds[model.tile_sections] = RESIDUALS_KIND
            model.tile_sections += 1
    model.state = take(arena, sizeof(BandGroups))
    if is_overdrawn(arena):
        return NEEDS_MEMORY
    memcpy(model.state, address(groups), sizeof(BandGroups))
    return OK


@cfunc
@nogil
def visit_groups(model: Ref[Model], job: Ref[TileJob], arena: Ref[Arena], decodes: bint) -> i32:
    """B5: an `R` section for each group that is not the base's. Each in turn has the same memory."""
    if job.count != model.tile_sections:
        return WRONG_SECTIONS
    for number in range(job.count):
        if job.sections[number].kind != RESIDUALS_KIND:
            return WRONG_SECTIONS
    groups, residuals = cast(Ref[BandGroups], model.state), declare(Residuals)
    start = most_used = arena.used
    opened: i32 = 0
    fault: i32 = OK
    for number in range(groups.count):
        group = address(groups.items[number])
        if group.role == ROLE_BASE or fault:
            continue
        arena.used = start
        section = address(job.sections[opened])
        fault = open_residuals(address(residuals), section, address(model.frame), group, job, arena)
        opened += 1
        most_used = max(most_used, arena.used)
        if decodes and not fault:
            fault = NEEDS_MEMORY if is_overdrawn(arena) else decode_residuals(address(residuals), group, arena)
    arena.used = most_used
    return fault if fault in (OK, NEEDS_MEMORY, OUT_OF_WORK) else fault | IN_SECTION * opened


@cfunc
@nogil
def bound_tile_memory(model: Ref[Model], job: Ref[TileJob]) -> i64:
    arena = empty_arena()
    visit_groups(model, job, address(arena), False)  # decoding stops at the same fault, or at an earlier one
    return arena.used


@cfunc
@nogil
def bound_decode_tile(model: Ref[Model], job: Ref[TileJob], arena: Ref[Arena]) -> i32:
    """With `has_base`, `job.out` holds the profile's samples."""
    return visit_groups(model, job, arena, True)
