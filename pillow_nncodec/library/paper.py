"""The paper profiles' sections as their cores take them: one for each field (paper/fields.py)."""

from typing import Annotated, Final

from cython import cfunc, nogil

from pillow_nncodec.core.faults import (
    BAD_PAPER_PARAMETERS,
    BAD_PAPER_TABLE,
    NOT_FOR_CPN_PAPER,
    OK,
    WRONG_SECTIONS,
)
from pillow_nncodec.core.fields import fields_of, read_bytes, read_u8, read_uvar
from pillow_nncodec.core.interface import FrameInfo, Payload, TileJob
from pillow_nncodec.hpca.paper.tile import COMPONENTS, PARAMETER_FIELDS, STEPS, StoredTile, read_parameters
from pillow_nncodec.library.faults import in_section, located
from pillow_nncodec.library.sections import Span, append, is_used_up, layer_fault
from pillow_nncodec.native.c import Ptr, Ref, Struct, address, cast, declare, i32, i64, u8, void
from pillow_nncodec.paper.fields import INTEGER_BYTES
from pillow_nncodec.paper.pixels import is_grey_or_rgb

TABLE_KIND: Final = ord("T")


class PaperFields(Struct):
    span: Span
    integers: Annotated[Ptr[i64], STEPS + 255]  # the first fields of HP2, and a rank for each component


@cfunc
@nogil
def add_field(split: Ref[PaperFields], sections: Ref[Span], at: i32, data: Ptr[u8], size: i64) -> void:
    append(address(split.span), Payload(sections.sections[at].kind, data, size), sections.offsets[at])


@cfunc
@nogil
def split_cpn_model(split: Ref[PaperFields], model: Ref[Span], frame: Ref[FrameInfo]) -> i64:
    """NP1, C10, and the layout of NP4."""
    if not is_grey_or_rgb(frame):
        return located(NOT_FOR_CPN_PAPER, model.start)
    if model.count != 1 or model.sections[0].kind != TABLE_KIND:
        return located(WRONG_SECTIONS, model.start)
    fields = fields_of(address(model.sections[0]))
    split.integers[0] = read_u8(address(fields))
    if fields.failed:
        return in_section(BAD_PAPER_TABLE, model.offsets[0])
    split.span.start, split.span.count = model.start, 0
    add_field(split, model, 0, cast(Ptr[u8], split.integers), INTEGER_BYTES)
    add_field(split, model, 0, fields.data, fields.left)
    return OK


@cfunc
@nogil
def split_hpca_tile(split: Ref[PaperFields], tile: Ref[Span], first: i32, job: Ref[TileJob], bands: i32) -> i64:
    """HP2, for the four sections from `first` on. The core finds a later one of the wrong length."""
    fields = fields_of(address(tile.sections[first]))
    integers: Ptr[i64] = split.integers
    split.span.start, split.span.count = tile.start, 0
    for at in range(STEPS):
        integers[at] = read_u8(address(fields)) if at == COMPONENTS else read_uvar(address(fields))
        add_field(split, tile, first, cast(Ptr[u8], integers + at), INTEGER_BYTES)
    steps = read_bytes(address(fields), integers[COMPONENTS])
    add_field(split, tile, first, steps.data, steps.size)
    for component in range(steps.size):
        integers[STEPS + component] = read_uvar(address(fields))
    add_field(split, tile, first, cast(Ptr[u8], integers + STEPS), steps.size * INTEGER_BYTES)
    if not is_used_up(address(fields)):
        return in_section(BAD_PAPER_PARAMETERS, tile.offsets[first])
    stored = declare(StoredTile)
    if fault := read_parameters(address(stored), split.span.sections, job.height, job.width, bands):
        return layer_fault(fault, address(split.span), 0)
    for pair in range(3):
        section = tile.sections[first + 1 + pair]
        size: i64 = min(stored.sizes[PARAMETER_FIELDS + 2 * pair], section.size)
        add_field(split, tile, first + 1 + pair, section.data, size)
        add_field(split, tile, first + 1 + pair, section.data + size, section.size - size)
    return OK
