"""Rectangles copied on the canvas, or from the sheet (spec/regions.md, "Moves")."""

from typing import Final

from cython import cfunc, nogil

from pillow_nncodec.core.faults import OK
from pillow_nncodec.core.fields import Fields, fields_of, read_uvar
from pillow_nncodec.core.interface import Payload
from pillow_nncodec.library.faults import (
    BAD_MOVE,
    BAD_MOVES_FIELDS,
    NOTHING_TO_MOVE,
    TOO_MUCH_WORK,
)
from pillow_nncodec.library.frames import (
    Frame,
    builds_on_previous,
)
from pillow_nncodec.library.host import BYTES_PER_UNIT, Host, spend
from pillow_nncodec.library.sections import is_used_up
from pillow_nncodec.library.sink import Sink, pixel_in
from pillow_nncodec.native.c import (
    Ptr,
    Ref,
    address,
    array,
    bint,
    declare,
    i32,
    isize,
    memcpy,
    u8,
    void,
)

MOVES_KIND: Final = ord("Y")
MAX_MOVES: Final = 1024
NUMBERS_OF_MOVE: Final = 6
MOVED_ROW_WORK: Final = 20
MOVED_BYTES: Final = 2048  # at a time, within a row


@cfunc
@nogil
def move_row(target: Ptr[u8], source: Ptr[u8], size: isize, is_rightward: bint) -> void:
    """Where the two overlap."""
    held = declare(array(u8, MOVED_BYTES))
    for done in range(0, size, MOVED_BYTES):
        count: isize = min(size - done, MOVED_BYTES)
        at: isize = size - done - count if is_rightward else done
        memcpy(held, source + at, count)
        memcpy(target + at, held, count)


@cfunc
@nogil
def make_move(fields: Ref[Fields], canvas: Ref[Sink], sheet: Ref[Sink], host: Ref[Host]) -> i32:
    """G5, G6 and G15."""
    left = read_uvar(fields)
    top = read_uvar(fields)
    width = read_uvar(fields)
    height = read_uvar(fields)
    from_left = read_uvar(fields)
    from_top = read_uvar(fields)
    origin = canvas
    if from_top >= canvas.box.bottom:
        origin, from_top = sheet, from_top - canvas.box.bottom
    if not 1 <= width <= min(canvas.box.right - left, origin.box.right - from_left):
        return BAD_MOVE
    if not 1 <= height <= min(canvas.box.bottom - top, origin.box.bottom - from_top):
        return BAD_MOVE
    size: isize = width * canvas.pixel_size
    if spend(host, height * (size // BYTES_PER_UNIT + MOVED_ROW_WORK)):
        return TOO_MUCH_WORK
    for row in range(height):
        y = height - 1 - row if top > from_top else row
        target, source = pixel_in(canvas, left, top + y), pixel_in(origin, from_left, from_top + y)
        if top == from_top:
            move_row(target, source, size, left > from_left)
        else:
            memcpy(target, source, size)
    return OK


@cfunc
@nogil
def make_moves(section: Ref[Payload], frame: Ref[Frame], canvas: Ref[Sink], sheet: Ref[Sink], host: Ref[Host]) -> i32:
    """G3 and G4. Without a sheet, the box of `sheet` is empty."""
    fields = fields_of(section)
    count = read_uvar(address(fields))
    if not 1 <= count <= MAX_MOVES:
        return BAD_MOVES_FIELDS
    moves = fields
    for _ in range(NUMBERS_OF_MOVE * count):
        read_uvar(address(fields))
    if not is_used_up(address(fields)):
        return BAD_MOVES_FIELDS
    if not builds_on_previous(frame):
        return NOTHING_TO_MOVE
    for _ in range(count):
        if fault := make_move(address(moves), canvas, sheet, host):
            return fault
    return OK
