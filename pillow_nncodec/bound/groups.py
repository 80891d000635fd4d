"""The `B` section, which cuts a frame's bands into groups."""

from typing import Annotated

from cython import cfunc, nogil

from pillow_nncodec.bound.constants import MAX_ERROR, MAX_GROUPS, ROLE_CORRECTED
from pillow_nncodec.core.faults import BAD_BOUND_FIELDS, BAD_GROUPS, OK, UNKNOWN_ROLE
from pillow_nncodec.core.fields import fields_of, read_u8, read_uvar
from pillow_nncodec.core.interface import Payload
from pillow_nncodec.native.c import Ptr, Ref, Struct, address, bint, i32, i64


class BandGroup(Struct):
    role: i32
    first: i32  # among the frame's bands
    bands: i32
    step: i32


class BandGroups(Struct):
    count: i32
    items: Annotated[Ptr[BandGroup], MAX_GROUPS]


@cfunc
@nogil
def read_groups(section: Ref[Payload], frame_bands: i32, groups: Ref[BandGroups]) -> i32:
    """B1, B33 and B2, which are reported in that order, whichever group breaks them."""
    fields = fields_of(section)
    groups.count = read_u8(address(fields))
    has_unknown_role: bint = False
    in_range: bint = groups.count <= MAX_GROUPS
    first: i64 = 0
    for number in range(groups.count):
        role = read_u8(address(fields))
        bands = read_uvar(address(fields))
        max_error = read_uvar(address(fields))
        has_unknown_role |= role > ROLE_CORRECTED
        in_range &= 0 < bands <= frame_bands and max_error <= MAX_ERROR
        if in_range:
            groups.items[number] = BandGroup(role, first, bands, 2 * max_error + 1)
        first += bands
    if fields.failed or fields.left:
        return BAD_BOUND_FIELDS
    if has_unknown_role:
        return UNKNOWN_ROLE
    return OK if in_range and first == frame_bands else BAD_GROUPS
