"""The faults that lie outside the layers, in the form of `core.faults`. `messages` has the words for each.

A function of the library returns 0 or a *located* fault: an i64 with the offset in the file from bit 21 up, and with
IN_SECTION if the cause is about the section there. So threads need share nothing to report one.
"""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.core.faults import CALLER, IN_SECTION, LIMIT, MALFORMED, PAGE_C, UNSUPPORTED
from pillow_nncodec.native.c import i32, i64

TRUNCATED: Final = 5 << 16
CHECKSUM: Final = 6 << 16
ERROR_BITS: Final = 15 << 16
PAGE_BITS: Final = 255 << 8
PAGE_M: Final = 255 << 8  # down from the top, as the layers' pages count up
PAGE_G: Final = 254 << 8
OFFSET_SHIFT: Final = 21

NO_SUCH_PART: Final = CALLER | 16
BAD_BOX: Final = CALLER | 17
BAD_BUFFER: Final = CALLER | 18
BAD_OPTION: Final = CALLER | 19
NOT_THE_TABLE: Final = CALLER | 20
ALLOCATION_FAILED: Final = CALLER | 22
LAYER_LEFT_OUT: Final = CALLER | 23
CPN_TABLE_MISSING: Final = CALLER | 24
HPCA_TABLE_MISSING: Final = CALLER | 25

TOO_MUCH_MEMORY: Final = LIMIT | 1
TOO_MUCH_WORK: Final = LIMIT | 2
TOO_FEW_ADDRESSES: Final = LIMIT | 3

BAD_SIGNATURE: Final = MALFORMED | PAGE_C | 1
CUT_SHORT: Final = TRUNCATED | PAGE_C | 2
UNKNOWN_VERSION: Final = UNSUPPORTED | PAGE_C | 3
UNKNOWN_PROFILE: Final = UNSUPPORTED | PAGE_C | 4
BAD_SECTION_LENGTH: Final = MALFORMED | PAGE_C | 5
SECTION_OVERRUNS: Final = MALFORMED | PAGE_C | 6
WRONG_CHECKSUM: Final = CHECKSUM | PAGE_C | 7
TOO_MANY_SECTIONS: Final = LIMIT | PAGE_C | 8
UNKNOWN_SECTION: Final = UNSUPPORTED | PAGE_C | 9
NO_FRAME_SECTION: Final = MALFORMED | PAGE_C | 11
BAD_FRAME_FIELDS: Final = MALFORMED | PAGE_C | 12
UNKNOWN_LAYOUT: Final = UNSUPPORTED | PAGE_C | 13
DEEP_INDICES: Final = MALFORMED | PAGE_C | 14
FIRST_FRAME_REFERS: Final = MALFORMED | PAGE_C | 15
EMPTY_FRAME: Final = MALFORMED | PAGE_C | 16
FRAME_TOO_LARGE: Final = LIMIT | PAGE_C | 17
BAD_TILE_SIZE: Final = MALFORMED | PAGE_C | 18
TILING_TOO_LARGE: Final = LIMIT | PAGE_C | 19
HEAD_TOO_LONG: Final = LIMIT | PAGE_C | 20
UNLIKE_PREVIOUS: Final = MALFORMED | PAGE_C | 21
BAD_INDEX: Final = MALFORMED | PAGE_C | 22
TOO_MANY_FRAMES: Final = LIMIT | PAGE_C | 23
BYTES_AFTER_END: Final = MALFORMED | PAGE_C | 24
BAD_PATCH: Final = MALFORMED | PAGE_C | 29

REPEATED_METADATA: Final = MALFORMED | PAGE_M | 1
BAD_BLOB: Final = MALFORMED | PAGE_M | 2
BLOB_TOO_LONG: Final = LIMIT | PAGE_M | 3
BAD_RESOLUTION: Final = MALFORMED | PAGE_M | 4
BAD_LOOP: Final = MALFORMED | PAGE_M | 5
BAD_COLOUR_KEY: Final = MALFORMED | PAGE_M | 6
BAD_PREVIEW: Final = MALFORMED | PAGE_M | 7
UNKNOWN_PREVIEW: Final = UNSUPPORTED | PAGE_M | 8

BAD_MOVES_FIELDS: Final = MALFORMED | PAGE_G | 3
NOTHING_TO_MOVE: Final = MALFORMED | PAGE_G | 4
BAD_MOVE: Final = MALFORMED | PAGE_G | 5
BAD_REGIONS: Final = MALFORMED | PAGE_G | 7
BAD_REGION_FLAGS: Final = MALFORMED | PAGE_G | 9
BAD_SHEET: Final = MALFORMED | PAGE_G | 12
SHEET_TOO_LARGE: Final = LIMIT | PAGE_G | 13


@cfunc
@inline
@nogil
def located(fault: i32, offset: i64) -> i64:
    return offset << OFFSET_SHIFT | fault


@cfunc
@inline
@nogil
def in_section(fault: i32, offset: i64) -> i64:
    return located(fault | IN_SECTION, offset)
