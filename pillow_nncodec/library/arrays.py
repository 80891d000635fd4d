"""The arrays that a file's frames hold, and their nodata value (spec/arrays.md)."""

from typing import Annotated, Final

from cython import cfunc, nogil

from pillow_nncodec.core.faults import OK
from pillow_nncodec.core.fields import fields_of, read_u8, read_uvar
from pillow_nncodec.core.interface import BANDS, BILEVEL, UINT8, sample_bytes
from pillow_nncodec.library.frames import MAX_BANDS, Frame
from pillow_nncodec.library.metadata import NODATA_KIND
from pillow_nncodec.library.reader import MAX_FRAMES, Reader, select_frame, select_with_notes
from pillow_nncodec.library.sections import find, is_used_up
from pillow_nncodec.native.c import Ptr, Ref, Struct, address, bint, declare, i32, i64, memset, sizeof, u8

ARRAY_KIND: Final = ord("a")
MAX_RANK: Final = 32
IS_BOOLEAN: Final = 1
WAS_BIG_ENDIAN: Final = 2
MOST_SLICES: Final = MAX_FRAMES * MAX_BANDS

# Whether a file holds arrays.
NOT_YET_KNOWN: Final = 0
FRAMES_ARE_ARRAYS: Final = 1
ARRAYS_ARE_NAMED: Final = 2


class Array(Struct):
    first_frame: i32
    frames: i32
    flags: i32
    rows: i32
    columns: i32
    rank: i32
    shape: Annotated[Ptr[i64], MAX_RANK]


@cfunc
@nogil
def read_nodata(sample: Ptr[u8], reader: Ref[Reader]) -> bint:
    """A1 and A2, for the selected frame: whether it has one. `sample` gets it as it lies in memory."""
    notes, size = address(reader.notes.span), sample_bytes(address(reader.head.frame.coded))
    at = find(notes, NODATA_KIND)
    if at < 0 or notes.sections[at].size != size:
        return False
    for place in range(size):
        sample[place] = notes.sections[at].data[size - 1 - place]
    return True


@cfunc
@nogil
def read_shape(described: Ref[Array], reader: Ref[Reader]) -> i64:
    """A3, for the selected frame. Returns the number of slices, or 0 without a sound section."""
    frame, at = address(reader.head.frame), find(address(reader.notes.span), ARRAY_KIND)
    if at < 0:
        return 0
    fields = fields_of(address(reader.notes.span.sections[at]))
    described.flags = read_u8(address(fields))
    described.rows = read_u8(address(fields))
    described.columns = read_u8(address(fields))
    described.rank = read_u8(address(fields))
    if described.rows == described.columns or not max(described.rows, described.columns) < described.rank <= MAX_RANK:
        return 0
    slices: i64 = 1
    for axis in range(described.rank):
        described.shape[axis] = read_uvar(address(fields))
        if axis not in (described.rows, described.columns):
            slices = min(slices * min(described.shape[axis], MOST_SLICES + 1), MOST_SLICES + 1)
    if not is_used_up(address(fields)) or described.flags > IS_BOOLEAN | WAS_BIG_ENDIAN:
        return 0
    if described.flags & IS_BOOLEAN and frame.coded.sample_type != UINT8:
        return 0
    is_of_frame: bint = described.shape[described.rows] == frame.height
    return slices if is_of_frame and described.shape[described.columns] == frame.width else 0


@cfunc
@nogil
def find_arrays(holding: Ptr[i32], reader: Ref[Reader]) -> i64:
    """A4 and A5. Sets each record's `array_start`."""
    described, first = declare(Array), declare(Frame)
    memset(address(first), 0, sizeof(Frame))
    frame = address(reader.head.frame)
    start: i32 = 0
    slices: i64 = 0
    for number in range(reader.count):
        if fault := select_frame(reader, number) if slices else select_with_notes(reader, number):
            return fault
        if not slices:
            start, first, slices = number, reader.head.frame, read_shape(address(described), reader)
        slices -= frame.coded.bands
        is_alike: bint = frame.width == first.width and frame.height == first.height
        if slices < 0 or not is_alike or frame.coded.sample_type != first.coded.sample_type:
            slices = -1
            break
        reader.records[number].array_start = start
    holding[0] = FRAMES_ARE_ARRAYS if slices else ARRAYS_ARE_NAMED
    return OK


@cfunc
@nogil
def describe_array(described: Ref[Array], holding: Ptr[i32], reader: Ref[Reader], number: i64) -> i64:
    """The array that this frame is part of. `holding` keeps what is known of the file."""
    memset(described, 0, sizeof(Array))
    if holding[0] == NOT_YET_KNOWN and (fault := find_arrays(holding, reader)):
        return fault
    if fault := select_frame(reader, number):
        return fault
    if holding[0] == FRAMES_ARE_ARRAYS:
        frame = address(reader.head.frame)
        described.first_frame, described.frames, described.columns = number, 1, 1
        described.rank = 2 if frame.coded.bands == 1 and frame.coded.colour != BANDS else 3
        described.flags = IS_BOOLEAN if frame.coded.colour == BILEVEL else 0
        described.shape[0], described.shape[1] = frame.height, frame.width
        described.shape[2] = frame.coded.bands if described.rank == 3 else 0
        return OK
    first = reader.records[number].array_start
    if fault := select_with_notes(reader, first):
        return fault
    read_shape(described, reader)
    last: i32 = number
    while last + 1 < reader.count and reader.records[last + 1].array_start == first:
        last += 1
    described.first_frame, described.frames = first, last + 1 - first
    return OK
