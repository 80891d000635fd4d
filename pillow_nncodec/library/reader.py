"""Random access to a file's frames, heads and tiles."""

from typing import Final

from cython import cfunc, nogil

from pillow_nncodec.core.faults import OK
from pillow_nncodec.core.fields import read_uvar
from pillow_nncodec.library.faults import (
    BYTES_AFTER_END,
    CUT_SHORT,
    NO_SUCH_PART,
    TOO_MANY_FRAMES,
    UNLIKE_PREVIOUS,
    in_section,
    located,
)
from pillow_nncodec.library.frames import (
    MORE,
    SAME_METADATA,
    File,
    Frame,
    builds_on_previous,
    have_like_form,
    read_frame,
    read_header,
)
from pillow_nncodec.library.host import Block, Host, free_block, reserve
from pillow_nncodec.library.metadata import Metadata, read_metadata
from pillow_nncodec.library.sections import HEADER_BYTES, Span, read_span
from pillow_nncodec.native.c import Ptr, Ref, Struct, address, cast, declare, i32, i64, memset, sizeof, u8, void

MAX_FRAMES: Final = 1 << 16


class Record(Struct):
    """What is kept of every frame."""

    start: i64
    keyframe: i32  # the last frame, up to this one, that stands alone
    owner: i32  # the last with metadata of its own
    array_start: i32
    # Work that has been paid, as in `open_account`:
    for_model: i64
    for_tiles: i64
    for_picture: i64
    for_preview: i64


class Head(Struct):
    number: i32  # of the frame, or -1
    frame: Frame
    span: Span
    metadata: Metadata


class Reader(Struct):
    host: Ref[Host]
    file: File
    count: i32  # of frames
    records: Ptr[Record]
    record_memory: Block
    head: Head  # of the selected frame
    bounds: Block  # of its tiles
    notes: Head  # of the frame whose metadata was last asked for


@cfunc
@nogil
def walk_frames(reader: Ref[Reader]) -> i64:
    """C2, C21, C23 and C24. Counts the frames, and fills their records if there are any."""
    file, frame, before = address(reader.file), declare(Frame), declare(Frame)
    record = Record(HEADER_BYTES, 0, 0, 0, 0, 0, 0, 0)
    memset(address(before), 0, sizeof(Frame))
    for number in range(MAX_FRAMES):
        if fault := read_frame(address(frame), file, record.start):
            return fault
        if not builds_on_previous(address(frame)):
            record.keyframe = number
        elif not have_like_form(address(frame), address(before)):
            return in_section(UNLIKE_PREVIOUS, record.start)
        if not frame.flags & SAME_METADATA:
            record.owner = number
        if frame.end + (frame.flags & MORE) > file.size:
            return located(CUT_SHORT, file.size)
        if reader.records:
            reader.records[number] = record
        if not frame.flags & MORE:
            reader.count = number + 1
            return located(BYTES_AFTER_END, frame.end) if frame.end < file.size else OK
        record.start, before = frame.end, frame
    return located(TOO_MANY_FRAMES, record.start)


@cfunc
@nogil
def open_reader(reader: Ref[Reader], host: Ref[Host], data: Ptr[u8], size: i64) -> i64:
    """`reader` is cleared."""
    reader.host, reader.file.data, reader.file.size = host, data, size
    reader.head.number = reader.notes.number = -1
    if fault := read_header(address(reader.file)):
        return fault
    if fault := walk_frames(reader):
        return fault
    if fault := reserve(host, address(reader.record_memory), reader.count * sizeof(Record)):
        return fault
    reader.records = cast(Ptr[Record], reader.record_memory.data)
    return walk_frames(reader)


@cfunc
@nogil
def close_reader(reader: Ref[Reader]) -> void:
    free_block(reader.host, address(reader.record_memory))
    free_block(reader.host, address(reader.bounds))


@cfunc
@nogil
def read_head(head: Ref[Head], reader: Ref[Reader], number: i32) -> i64:
    head.number = -1
    if fault := read_frame(address(head.frame), address(reader.file), reader.records[number].start):
        return fault
    if fault := read_span(address(head.span), reader.file.data, head.frame.head_start, head.frame.head_end, True):
        return fault
    if fault := read_metadata(address(head.metadata), address(head.span)):
        return fault
    head.number = number
    return OK


@cfunc
@nogil
def read_bounds(memory: Ref[Block], host: Ref[Host], frame: Ref[Frame]) -> i64:
    """Fill `memory` with an i64 for where each tile starts, and one for where the last ends."""
    if fault := reserve(host, memory, (frame.tiles + 1) * sizeof(i64)):
        return fault
    bounds, index = cast(Ptr[i64], memory.data), frame.index
    bounds[0] = frame.head_end
    for tile in range(frame.tiles):
        bounds[tile + 1] = bounds[tile] + read_uvar(address(index))
    return OK


@cfunc
@nogil
def select_frame(reader: Ref[Reader], number: i64) -> i64:
    """Fills `head` and `bounds`."""
    if not reader.records or not 0 <= number < reader.count:
        return NO_SUCH_PART
    if number == reader.head.number:
        return OK
    if fault := read_head(address(reader.head), reader, number):
        return fault
    if fault := read_bounds(address(reader.bounds), reader.host, address(reader.head.frame)):
        reader.head.number = -1
    return fault


@cfunc
@nogil
def select_with_notes(reader: Ref[Reader], number: i64) -> i64:
    """Fills `notes` too, with the head that holds the frame's metadata."""
    if fault := select_frame(reader, number):
        return fault
    owner = reader.records[number].owner
    if owner == reader.notes.number:
        return OK
    if owner != number:
        return read_head(address(reader.notes), reader, owner)
    reader.notes = reader.head
    return OK
