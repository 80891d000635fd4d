"""An open file, and what it says of itself. Each function returns 0 or a located fault (`faults`)."""

from cython import cfunc, nogil

from pillow_nncodec.core.faults import OK
from pillow_nncodec.core.interface import Payload, has_palette
from pillow_nncodec.library.arrays import Array, describe_array, read_nodata
from pillow_nncodec.library.blobs import Blobs, forget_blobs, get_blob, get_properties
from pillow_nncodec.library.colour_models import find_model
from pillow_nncodec.library.cursor import Cursor, close_cursor, open_cursor, read_models
from pillow_nncodec.library.faults import NO_SUCH_PART
from pillow_nncodec.library.host import (
    Block,
    Host,
    free_block,
    set_limits,
)
from pillow_nncodec.library.metadata import EXIF_KIND
from pillow_nncodec.library.orientation import orientation_in
from pillow_nncodec.library.preview import preview_box
from pillow_nncodec.library.reader import select_frame, select_with_notes
from pillow_nncodec.library.rgba import Colouring
from pillow_nncodec.library.sections import Span, read_span
from pillow_nncodec.library.sink import Box
from pillow_nncodec.library.stack import BASE
from pillow_nncodec.native.c import (
    Ptr,
    Ref,
    Struct,
    address,
    bint,
    cast,
    declare,
    i32,
    i64,
    memcpy,
    sizeof,
    u8,
    u64,
    void,
)


class Decoder(Struct):
    host: Host  # the caller fills it, but for the limits, and clears the rest
    cursor: Cursor
    nested: Cursor  # for a preview, and open only while that is decoded
    blobs: Blobs
    arrays: i32  # as `describe_array` keeps it
    colouring: Colouring
    picture: Block


class Description(Struct):
    """What the reader's `head` and `notes` do not say."""

    orientation: i32
    preview: Box
    has_nodata: bint
    nodata: u64


@cfunc
@nogil
def open_decoder(decoder: Ref[Decoder], data: Ptr[u8], size: i64, max_memory: i64, max_work: i64) -> i64:
    set_limits(address(decoder.host), size, max_memory, max_work)
    return open_cursor(address(decoder.cursor), address(decoder.host), data, size)


@cfunc
@nogil
def close_decoder(decoder: Ref[Decoder]) -> void:
    close_cursor(address(decoder.cursor))
    forget_blobs(address(decoder.blobs), address(decoder.host))
    free_block(address(decoder.host), address(decoder.picture))


@cfunc
@nogil
def frame_item(decoder: Ref[Decoder], number: i64, kind: i32, content: Ref[Payload]) -> i64:
    reader = address(decoder.cursor.reader)
    if fault := select_with_notes(reader, number):
        return fault
    return get_blob(content, address(decoder.blobs), reader.host, address(reader.notes), kind)


@cfunc
@nogil
def frame_properties(decoder: Ref[Decoder], number: i64) -> i64:
    """They are then in `blobs`."""
    reader = address(decoder.cursor.reader)
    if fault := select_with_notes(reader, number):
        return fault
    return get_properties(address(decoder.blobs), reader.host, address(reader.notes))


@cfunc
@nogil
def frame_model(decoder: Ref[Decoder], number: i64, model: Ptr[i32]) -> i64:
    """The properties are then in `blobs`."""
    if fault := frame_properties(decoder, number):
        return fault
    frame = address(decoder.cursor.reader.head.frame.coded)
    model[0] = find_model(frame, decoder.blobs.properties, decoder.blobs.property_count)
    return OK


@cfunc
@nogil
def frame_description(decoder: Ref[Decoder], number: i64, description: Ref[Description]) -> i64:
    reader, exif = address(decoder.cursor.reader), declare(Payload)
    if fault := frame_item(decoder, number, EXIF_KIND, address(exif)):
        return fault
    description.orientation, description.preview = orientation_in(address(exif)), preview_box(address(reader.head))
    description.nodata = 0
    description.has_nodata = read_nodata(cast(Ptr[u8], address(description.nodata)), reader)
    return OK


@cfunc
@nogil
def frame_array(decoder: Ref[Decoder], number: i64, described: Ref[Array]) -> i64:
    return describe_array(described, address(decoder.arrays), address(decoder.cursor.reader), number)


@cfunc
@nogil
def frame_palette(decoder: Ref[Decoder], number: i64, palette: Ref[Payload]) -> i64:
    cursor = address(decoder.cursor)
    palette.size = 0
    if fault := select_frame(address(cursor.reader), number):
        return fault
    if not has_palette(address(cursor.reader.head.frame.coded)):
        return OK
    if fault := read_models(cursor):
        return fault
    model = address(cursor.stack.layers[BASE].model)
    palette.data, palette.size = model.palette, 4 * model.palette_entries
    return OK


@cfunc
@nogil
def frame_sections(decoder: Ref[Decoder], number: i64, tile: i32, span: Ref[Span]) -> i64:
    """A `tile` of -1 is the head."""
    reader = address(decoder.cursor.reader)
    if fault := select_frame(reader, number):
        return fault
    if tile == -1:
        memcpy(span, address(reader.head.span), sizeof(Span))
        return OK
    if not 0 <= tile < reader.head.frame.tiles:
        return NO_SUCH_PART
    bounds = cast(Ptr[i64], reader.bounds.data)
    return read_span(span, reader.file.data, bounds[tile], bounds[tile + 1], True)
