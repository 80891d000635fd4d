"""A frame's layers, and their models: mask, the profile's base, error-bound layer and value layer."""

from typing import Annotated, Final

from cython import cfunc, nogil

from pillow_nncodec.bound.constants import BOUND_KIND, ROLE_ALONE
from pillow_nncodec.core.arena import Arena
from pillow_nncodec.core.faults import NEEDS_MEMORY, OK, WRONG_SECTIONS, WRONG_TRAINED_TABLE
from pillow_nncodec.core.interface import BANDS, UINT8, EntryPoints, FrameInfo, Model, Payload
from pillow_nncodec.library.faults import CPN_TABLE_MISSING, HPCA_TABLE_MISSING, LAYER_LEFT_OUT, located
from pillow_nncodec.library.frames import File
from pillow_nncodec.library.host import (
    BOUND_LAYER,
    CPN_LAYER,
    CPN_PAPER_LAYER,
    HPCA_LAYER,
    VALUES_LAYER,
    Block,
    Host,
    free_block,
    reserve,
)
from pillow_nncodec.library.paper import PaperFields, split_cpn_model
from pillow_nncodec.library.sections import Span, append, find, layer_fault
from pillow_nncodec.native.c import NULL, Ptr, Ref, Struct, address, declare, i32, i64, memcpy, memset, sizeof, u8, void
from pillow_nncodec.values.constants import VALUES_KIND

# Places in a stack, in the order of a tile's sections.
MASK: Final = 0
BASE: Final = 1
BOUND: Final = 2
VALUES: Final = 3
STACK_HEIGHT: Final = 4


class Layer(Struct):
    core: Ref[EntryPoints]  # NULL if the frame has no such layer
    kind: i32  # its place in `Host.layers`
    model: Model
    memory: Block


class Stack(Struct):
    layers: Annotated[Ptr[Layer], STACK_HEIGHT]
    # A model may point into these.
    paper: PaperFields
    mask_groups: Annotated[Ptr[u8], 5]


@cfunc
@nogil
def free_stack(stack: Ref[Stack], host: Ref[Host]) -> void:
    for place in range(STACK_HEIGHT):
        free_block(host, address(stack.layers[place].memory))


@cfunc
@nogil
def read_layer(
    layer: Ref[Layer], host: Ref[Host], kind: i32, frame: Ref[FrameInfo], span: Ref[Span], first: i32
) -> i64:
    """The layer's sections are the span's from `first` on, which are then taken off it."""
    if host.layers[kind].read_model == NULL:
        return LAYER_LEFT_OUT
    layer.core, layer.kind = address(host.layers[kind]), kind
    model, arena = address(layer.model), declare(Arena)
    code: i32 = OK
    for attempt in range(2):
        if attempt and (fault := reserve(host, address(layer.memory), arena.used)):
            return fault
        memset(model, 0, sizeof(Model))
        memcpy(address(model.frame), frame, sizeof(FrameInfo))
        if kind in (CPN_LAYER, HPCA_LAYER):
            model.trained, model.trained_size = host.tables[kind // 2].data, host.tables[kind // 2].size
        arena = Arena(layer.memory.data, layer.memory.size, 0, host.work)
        code = layer.core.read_model(model, span.sections + first, span.count - first, address(arena))
        if code != NEEDS_MEMORY:
            break
    host.work, span.count = arena.work, first
    if code == WRONG_TRAINED_TABLE:
        return CPN_TABLE_MISSING if kind == CPN_LAYER else HPCA_TABLE_MISSING
    return layer_fault(code, span, first)


@cfunc
@nogil
def read_top_layer(layer: Ref[Layer], host: Ref[Host], kind: i32, frame: Ref[FrameInfo], model: Ref[Span]) -> i64:
    """B5 and V5: if the model has this layer's section, it is the last."""
    section_kind = VALUES_KIND if kind == VALUES_LAYER else BOUND_KIND
    if find(model, section_kind) < 0:
        return OK
    if model.sections[model.count - 1].kind != section_kind:
        return located(WRONG_SECTIONS, model.start)
    return read_layer(layer, host, kind, frame, model, model.count - 1)


@cfunc
@nogil
def read_mask_layer(stack: Ref[Stack], host: Ref[Host], frame: FrameInfo, bands: i32) -> i64:
    """V12: a mask is coded as a frame of bytes with one exact group."""
    frame.sample_type, frame.colour, frame.bands = UINT8, BANDS, bands
    groups: Ptr[u8] = stack.mask_groups
    groups[0], groups[1], groups[4] = 1, ROLE_ALONE, 0
    groups[2], groups[3] = bands & 127 | (bands > 127) << 7, bands >> 7  # a uvar, or one and then the bound of 0
    model = declare(Span)
    model.start = model.count = 0
    append(address(model), Payload(BOUND_KIND, groups, 4 + (bands > 127)), 0)
    return read_layer(address(stack.layers[MASK]), host, BOUND_LAYER, address(frame), address(model), 0)


@cfunc
@nogil
def read_stack(stack: Ref[Stack], host: Ref[Host], file: Ref[File], frame: FrameInfo, model: Ref[Span]) -> i64:
    """C10, and every layer's model. `model` is used up."""
    for place in range(STACK_HEIGHT):
        stack.layers[place].core = NULL
    base, bound, values = address(stack.layers[BASE]), address(stack.layers[BOUND]), address(stack.layers[VALUES])
    if fault := read_top_layer(values, host, VALUES_LAYER, address(frame), model):
        return fault
    if values.core:
        frame.sample_type = values.model.stored_type
        if values.model.mask_bands and (fault := read_mask_layer(stack, host, frame, values.model.mask_bands)):
            return fault
    if fault := read_top_layer(bound, host, BOUND_LAYER, address(frame), model):
        return fault
    if bound.core and not bound.model.has_base:
        return located(WRONG_SECTIONS, model.start) if model.count else OK
    profile: i32 = 2 * file.format + file.profile
    if profile != CPN_PAPER_LAYER:
        return read_layer(base, host, profile, address(frame), model, 0)
    if fault := split_cpn_model(address(stack.paper), model, address(frame)):
        return fault
    return read_layer(base, host, profile, address(frame), address(stack.paper.span), 0)
