"""The fields at the start of a payload (spec/container.md, "Fields")."""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.core.interface import Payload
from pillow_nncodec.native.c import Ptr, Ref, Struct, bint, i32, i64, isize, u8

UVAR_BYTES: Final = 5


class Fields(Struct):
    """A read that fails gives 0 or no bytes, and sets `failed`. So one check can follow several reads."""

    data: Ptr[u8]
    left: isize
    failed: bint


@cfunc
@inline
@nogil
def fields_of(payload: Ref[Payload]) -> Fields:
    return Fields(payload.data, payload.size, False)


@cfunc
@inline
@nogil
def read_bytes(fields: Ref[Fields], size: i64) -> Payload:
    if size > fields.left:
        fields.failed, size = True, 0
    start = fields.data
    fields.data += size
    fields.left -= size
    return Payload(0, start, size)


@cfunc
@inline
@nogil
def read_u8(fields: Ref[Fields]) -> i32:
    byte = read_bytes(fields, 1)
    return byte.data[0] if byte.size else 0


@cfunc
@nogil
def read_uvar(fields: Ref[Fields]) -> i64:
    """Below 2**35, and in its shortest form."""
    value: i64 = 0
    for place in range(UVAR_BYTES):
        byte: i64 = read_u8(fields)
        value |= (byte & 127) << 7 * place
        if byte < 128 and (byte or not place):
            return value
        if not byte:
            break
    fields.failed = True
    return 0
