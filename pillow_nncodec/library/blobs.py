"""The metadata that may be deflated: ICC profile, EXIF, XMP, comment and properties (spec/metadata.md)."""

from typing import Annotated, Final

from cython import cfunc, nogil

from pillow_nncodec.core.faults import OK
from pillow_nncodec.core.interface import Payload
from pillow_nncodec.library.faults import BAD_BLOB, BAD_OPTION, PAGE_BITS, in_section
from pillow_nncodec.library.host import Block, Host, free_block, reserve
from pillow_nncodec.library.inflate import inflate
from pillow_nncodec.library.metadata import PROPERTIES_KIND, Blob, read_blob
from pillow_nncodec.library.properties import Property, count_properties, list_properties
from pillow_nncodec.library.reader import Head
from pillow_nncodec.library.sections import find
from pillow_nncodec.native.c import NULL, Ptr, Ref, Struct, address, cast, declare, i32, i64, sizeof, table, u8, void

BLOB_COUNT: Final = 5
BLOB_KINDS: Final[Ptr[u8]] = table(b"iexct")


class Blobs(Struct):
    """Those of one head, each inflated when it is first asked for."""

    number: i32  # of that head's frame
    contents: Annotated[Ptr[Payload], BLOB_COUNT]  # of kind 0 until then
    memory: Annotated[Ptr[Block], BLOB_COUNT]
    properties: Ptr[Property]  # NULL until then
    property_count: i32
    property_memory: Block


@cfunc
@nogil
def forget_blobs(blobs: Ref[Blobs], host: Ref[Host]) -> void:
    for slot in range(BLOB_COUNT):
        blobs.contents[slot].kind = 0
        free_block(host, address(blobs.memory[slot]))
    blobs.properties, blobs.property_count = NULL, 0
    free_block(host, address(blobs.property_memory))


@cfunc
@nogil
def inflate_blob(content: Ref[Payload], host: Ref[Host], memory: Ref[Block], head: Ref[Head], at: i32) -> i64:
    """M2 and M3."""
    blob = declare(Blob)
    if code := read_blob(address(blob), address(head.span.sections[at])):
        return in_section(code, head.span.offsets[at])
    if not blob.inflated_size:
        content.data, content.size = blob.data, blob.size
        return OK
    if fault := reserve(host, memory, blob.inflated_size):
        return fault
    if not inflate(blob.data, blob.size, memory.data, blob.inflated_size):
        return in_section(BAD_BLOB, head.span.offsets[at])
    content.data, content.size = memory.data, blob.inflated_size
    return OK


@cfunc
@nogil
def get_blob(content: Ref[Payload], blobs: Ref[Blobs], host: Ref[Host], head: Ref[Head], kind: i32) -> i64:
    """Its `data` is NULL if the head has none."""
    content.kind, content.data, content.size = kind, NULL, 0
    slot: i32 = 0
    while slot < BLOB_COUNT and BLOB_KINDS[slot] != kind:
        slot += 1
    if slot == BLOB_COUNT:
        return BAD_OPTION
    if blobs.number != head.number:
        forget_blobs(blobs, host)
        blobs.number = head.number
    if not blobs.contents[slot].kind:
        at = find(address(head.span), kind)
        fault: i64 = inflate_blob(content, host, address(blobs.memory[slot]), head, at) if at >= 0 else OK
        if fault and not (kind == PROPERTIES_KIND and fault & PAGE_BITS):  # M11
            return fault
        blobs.contents[slot] = Payload(kind, content.data, content.size)
    content.data, content.size = blobs.contents[slot].data, blobs.contents[slot].size
    return OK


@cfunc
@nogil
def get_properties(blobs: Ref[Blobs], host: Ref[Host], head: Ref[Head]) -> i64:
    """Sets `properties` and their count, which is 0 if any breaks M10."""
    content = declare(Payload)
    if fault := get_blob(address(content), blobs, host, head, PROPERTIES_KIND):
        return fault
    if blobs.properties or not content.size:
        return OK
    count = count_properties(address(content))
    if fault := reserve(host, address(blobs.property_memory), count * (sizeof(Property) + sizeof(i32))):
        return fault
    blobs.properties = cast(Ptr[Property], blobs.property_memory.data)
    is_valid = list_properties(blobs.properties, cast(Ptr[i32], blobs.properties + count), count, address(content))
    blobs.property_count = count if is_valid else 0
    return OK
