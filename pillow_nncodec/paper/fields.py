"""The core's view of parsed sections: one `Payload` for each field, with its section's kind."""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.core.interface import Payload
from pillow_nncodec.native.c import Ptr, Ref, address, bint, declare, i32, i64, memcpy, u8

INTEGER_BYTES: Final = 8  # signed, in the processor's byte order


@cfunc
@inline
@nogil
def are_of_kinds(fields: Ptr[Payload], count: i32, kinds: Ptr[u8], expected: i32) -> bint:
    """C10."""
    matched: i32 = 0
    while matched < min(count, expected) and fields[matched].kind == kinds[matched]:
        matched += 1
    return count == matched == expected


@cfunc
@inline
@nogil
def integer_at(field: Ref[Payload], place: i32) -> i64:
    """The caller has checked the field's size."""
    value = declare(i64)
    memcpy(address(value), field.data + place * INTEGER_BYTES, INTEGER_BYTES)
    return value
