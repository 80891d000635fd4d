"""Measure, decode and check a frame. adapters/c/api.c calls these, and the functions of `decoder`."""

from cython import cfunc, nogil

from pillow_nncodec.core.faults import OK
from pillow_nncodec.core.interface import Payload
from pillow_nncodec.library.arrays import read_nodata
from pillow_nncodec.library.blobs import inflate_blob
from pillow_nncodec.library.colour_models import LAB, NO_MODEL
from pillow_nncodec.library.cursor import close_cursor, fill_sink
from pillow_nncodec.library.decoder import Decoder, frame_model
from pillow_nncodec.library.host import (
    BYTES_PER_UNIT,
    Block,
    Host,
    close_account,
    free_block,
    open_account,
    reserve,
    spend,
)
from pillow_nncodec.library.metadata import PREVIEW_KIND, is_blob
from pillow_nncodec.library.preview import open_preview, preview_fault
from pillow_nncodec.library.properties import find_peak
from pillow_nncodec.library.reader import Head, select_frame, select_with_notes
from pillow_nncodec.library.requests import Request, plan_request
from pillow_nncodec.library.rgba import (
    CONVERSION_WORK,
    LAB_WORK,
    LOOKUP_WORK,
    Colouring,
    choose_range,
    has_key,
    is_looked_up,
    is_rgba_already,
)
from pillow_nncodec.library.sections import find
from pillow_nncodec.library.sink import Sink
from pillow_nncodec.native.c import (
    NULL,
    Ptr,
    Ref,
    address,
    bint,
    cast,
    declare,
    i32,
    i64,
    memcpy,
    memset,
    sizeof,
    u8,
)


@cfunc
@nogil
def measure_request(decoder: Ref[Decoder], request: Ref[Request], sink: Ref[Sink]) -> i64:
    reader = address(decoder.cursor.reader)
    if fault := select_frame(reader, request.frame):
        return fault
    return plan_request(request, sink, address(reader.head), decoder.host.room + decoder.picture.size)


@cfunc
@nogil
def read_colouring(colouring: Ref[Colouring], decoder: Ref[Decoder], request: Ref[Request]) -> i64:
    reader = address(decoder.cursor.reader)
    if fault := select_with_notes(reader, request.frame):
        return fault
    memset(colouring, 0, sizeof(Colouring))
    colouring.frame = reader.head.frame.coded
    colouring.band, colouring.low, colouring.high = request.band, request.low, request.high
    if has_key(address(colouring.frame), reader.notes.metadata.key_values):
        colouring.key_values = colouring.frame.bands
    memcpy(colouring.key, reader.notes.metadata.key, 3 * sizeof(i32))
    colouring.has_nodata = read_nodata(cast(Ptr[u8], address(colouring.nodata)), reader)
    if fault := frame_model(decoder, request.frame, address(colouring.model)):
        return fault
    if request.band or request.low != request.high:
        colouring.model = NO_MODEL
    colouring.peak = find_peak(decoder.blobs.properties, decoder.blobs.property_count)
    return OK


@cfunc
@nogil
def pay_for_picture(decoder: Ref[Decoder], sink: Ref[Sink], finds_range: bint) -> i64:
    """The layers count only the tiles, and a frame that changes one pixel still makes a whole picture."""
    reader, host = address(decoder.cursor.reader), address(decoder.host)
    pixels: i64 = cast(i64, sink.box.right - sink.box.left) * (sink.box.bottom - sink.box.top)
    work: i64 = pixels * sink.pixel_size // BYTES_PER_UNIT
    if sink.colouring and sink.colouring.model:
        work += pixels * (LAB_WORK if sink.colouring.model == LAB else CONVERSION_WORK)
    elif sink.colouring and not is_rgba_already(sink.colouring):
        work += pixels * (LOOKUP_WORK if is_looked_up(address(sink.colouring.frame)) else CONVERSION_WORK)
    if finds_range:
        work += cast(i64, reader.head.frame.width) * reader.head.frame.height * CONVERSION_WORK
    record = address(reader.records[reader.head.number])
    opening = open_account(host, record.for_picture)
    fault = spend(host, work)
    record.for_picture = close_account(host, record.for_picture, opening)
    return fault


@cfunc
@nogil
def check_blobs(head: Ref[Head], host: Ref[Host]) -> i64:
    """M2. It leaves alone those that are lent."""
    content, memory = declare(Payload), Block(NULL, NULL, 0)
    fault: i64 = OK
    for at in range(head.span.count):
        if not fault and is_blob(head.span.sections[at].kind):
            fault = inflate_blob(address(content), host, address(memory), head, at)
    free_block(host, address(memory))
    return fault


@cfunc
@nogil
def decode_preview(decoder: Ref[Decoder], sink: Ref[Sink], finds_range: bint) -> i64:
    reader, nested, host = address(decoder.cursor.reader), address(decoder.nested), address(decoder.host)
    record = address(reader.records[reader.head.number])
    opening = open_account(host, record.for_preview)
    fault = open_preview(nested, reader)
    if not fault:
        fault = check_blobs(address(nested.reader.head), host)
    if not fault:
        fault = fill_sink(nested, sink, finds_range)
    close_cursor(nested)
    record.for_preview = close_account(host, record.for_preview, opening)
    return preview_fault(fault, address(reader.head))


@cfunc
@nogil
def decode_into(decoder: Ref[Decoder], request: Ref[Request], sink: Ref[Sink], lent: Ref[Block]) -> i64:
    """A request that has been measured. `lent` gets the picture, unless the request has memory for it."""
    host, colouring = address(decoder.host), address(decoder.colouring)
    finds_range: bint = False
    if request.is_rgba:
        if fault := read_colouring(colouring, decoder, request):
            return fault
        sink.colouring, finds_range = colouring, not choose_range(colouring)
    if fault := pay_for_picture(decoder, sink, finds_range):
        return fault
    borrowed: i64 = 0
    if request.pixels:
        free_block(host, lent)
        borrowed = request.width * request.height * sink.pixel_size
    elif fault := reserve(host, lent, request.size):
        return fault
    else:
        sink.data = request.pixels = lent.data
    host.room -= borrowed
    if request.is_preview:
        fault = decode_preview(decoder, sink, finds_range)
    else:
        fault = fill_sink(address(decoder.cursor), sink, finds_range)
    host.room += borrowed
    if request.is_rgba:
        request.low, request.high = colouring.low, colouring.high
    return fault


@cfunc
@nogil
def decode_request(decoder: Ref[Decoder], request: Ref[Request]) -> i64:
    sink = declare(Sink)
    if fault := measure_request(decoder, request, address(sink)):
        return fault
    return decode_into(decoder, request, address(sink), address(decoder.picture))


@cfunc
@nogil
def check_frame(decoder: Ref[Decoder], number: i64) -> i64:
    """M2, M7 and M8."""
    reader, host = address(decoder.cursor.reader), address(decoder.host)
    if fault := select_frame(reader, number):
        return fault
    fault = check_blobs(address(reader.head), host)
    if fault or find(address(reader.head.span), PREVIEW_KIND) < 0:
        return fault
    request, sink, memory = declare(Request), declare(Sink), Block(NULL, NULL, 0)
    memset(address(request), 0, sizeof(Request))
    request.frame, request.is_preview = number, True
    if fault := measure_request(decoder, address(request), address(sink)):
        return fault
    fault = decode_into(decoder, address(request), address(sink), address(memory))
    free_block(host, address(memory))
    return fault
