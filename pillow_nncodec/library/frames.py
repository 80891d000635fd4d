"""The header and the frame sections (spec/container.md, "Header" and "Frames")."""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.core.faults import OK
from pillow_nncodec.core.fields import UVAR_BYTES, Fields, fields_of, read_u8, read_uvar
from pillow_nncodec.core.interface import (
    BANDS,
    BILEVEL,
    FLOAT64,
    GREY,
    INT8,
    UINT8,
    FrameInfo,
    Payload,
    has_basic_type,
    has_palette,
    sample_bytes,
)
from pillow_nncodec.library.faults import (
    BAD_FRAME_FIELDS,
    BAD_INDEX,
    BAD_PATCH,
    BAD_SECTION_LENGTH,
    BAD_SIGNATURE,
    BAD_TILE_SIZE,
    CUT_SHORT,
    DEEP_INDICES,
    EMPTY_FRAME,
    FIRST_FRAME_REFERS,
    FRAME_TOO_LARGE,
    HEAD_TOO_LONG,
    NO_FRAME_SECTION,
    TILING_TOO_LARGE,
    UNKNOWN_LAYOUT,
    UNKNOWN_PROFILE,
    UNKNOWN_VERSION,
    in_section,
    located,
)
from pillow_nncodec.library.sections import CHECKSUM_BYTES, HEADER_BYTES, Span, is_used_up, read_span, read_u32
from pillow_nncodec.native.c import Ptr, Ref, Struct, address, bint, cast, declare, i32, i64, memcmp, table, u8

SIGNATURES: Final[Ptr[u8]] = table(b"\x8fCPN\x8fHPC")
BANDS_OF_LAYOUT: Final[Ptr[u8]] = table([1, 1, 2, 1, 2, 3, 4, 4])
FRAME_KIND: Final = ord("F")

MORE: Final = 1
EXACT: Final = 2
USES_PREVIOUS: Final = 4
SAME_METADATA: Final = 8
RESIZED: Final = 16
TIMED: Final = 32
TILED: Final = 64
PATCH: Final = 128

MAX_FRAME_SECTION: Final = 1 << 19
MAX_SIDE: Final = 1 << 24
MAX_PIXELS: Final = 1 << 28
MAX_BANDS: Final = 4096
MAX_SAMPLES: Final[i64] = 1 << 31
MAX_TILES: Final = 1 << 16
MAX_TILE_SAMPLES: Final = 1 << 26
MAX_HEAD_BYTES: Final = 1 << 27


class File(Struct):
    data: Ptr[u8]
    size: i64
    format: i32  # 0 for CPN, 1 for HPCA
    profile: i32
    width: i64
    height: i64


class Frame(Struct):
    coded: FrameInfo
    flags: i32
    width: i32
    height: i32
    left: i32  # of the coded area
    top: i32
    columns: i32  # of tiles
    tiles: i32
    duration: i64  # -1 without one
    index: Fields
    head_start: i64
    head_end: i64
    end: i64


@cfunc
@inline
@nogil
def bytes_per_pixel(frame: Ref[Frame]) -> i32:
    return frame.coded.bands * sample_bytes(address(frame.coded))


@cfunc
@inline
@nogil
def builds_on_previous(frame: Ref[Frame]) -> bint:
    return frame.flags & (USES_PREVIOUS | PATCH) != 0


@cfunc
@nogil
def have_like_pixels(one: Ref[FrameInfo], other: Ref[FrameInfo]) -> bint:
    return one.bands == other.bands and one.sample_type == other.sample_type and one.colour == other.colour


@cfunc
@nogil
def have_like_form(one: Ref[Frame], other: Ref[Frame]) -> bint:
    """C21."""
    is_as_large: bint = one.width == other.width and one.height == other.height
    return is_as_large and have_like_pixels(address(one.coded), address(other.coded))


@cfunc
@nogil
def read_header(file: Ref[File]) -> i64:
    """C1 to C4."""
    known = min(file.size, 4)
    file.format = known > 0 and memcmp(file.data, SIGNATURES, known) != 0
    if file.format and memcmp(file.data, SIGNATURES + 4, known):
        return located(BAD_SIGNATURE, 0)
    if file.size < HEADER_BYTES:
        return located(CUT_SHORT, file.size)
    fields = Fields(file.data + 4, HEADER_BYTES - 4, False)
    if read_u8(address(fields)) != 1:
        return located(UNKNOWN_VERSION, 4)
    file.profile = read_u8(address(fields))
    file.width = read_u32(address(fields))
    file.height = read_u32(address(fields))
    return located(UNKNOWN_PROFILE, 5) if file.profile > 1 else OK


@cfunc
@nogil
def read_frame(frame: Ref[Frame], file: Ref[File], start: i64) -> i64:
    """C2, C5 and C11, and the payload. The file has a byte at `start`, or ends there."""
    fields = Fields(file.data + start, file.size - start, False)
    kind = read_u8(address(fields))
    unfinished: i32 = 0
    while unfinished < min(fields.left, UVAR_BYTES) and fields.data[unfinished] > 127:
        unfinished += 1
    if unfinished == fields.left < UVAR_BYTES:
        return located(CUT_SHORT, file.size)
    length = read_uvar(address(fields))
    if fields.failed:
        return located(BAD_SECTION_LENGTH, start)
    if kind != FRAME_KIND or length > MAX_FRAME_SECTION:
        return located(NO_FRAME_SECTION, start)
    if length + CHECKSUM_BYTES > fields.left:
        return located(CUT_SHORT, file.size)
    frame.head_start = file.size - fields.left + length + CHECKSUM_BYTES
    span = declare(Span)
    if fault := read_span(address(span), file.data, start, frame.head_start, True):
        return fault
    code = read_frame_fields(frame, file, address(span.sections[0]), start == HEADER_BYTES)
    return in_section(code, start) if code else OK


@cfunc
@nogil
def read_optional(fields: Ref[Fields], is_present: bint, otherwise: i64) -> i64:
    return read_uvar(fields) if is_present else otherwise


@cfunc
@nogil
def is_known_layout(coded: Ref[FrameInfo]) -> bint:
    """C13."""
    if has_basic_type(coded):
        return coded.colour <= BANDS
    return coded.colour in (GREY, BANDS) and INT8 <= coded.sample_type <= FLOAT64


@cfunc
@nogil
def read_frame_fields(frame: Ref[Frame], file: Ref[File], payload: Ref[Payload], is_first: bint) -> i32:
    """C12 to C20, C22 and C29."""
    frame.index = fields_of(payload)
    fields: Ref[Fields] = address(frame.index)
    coded: Ref[FrameInfo] = address(frame.coded)
    layout = read_u8(fields)
    coded.sample_type, coded.colour = layout >> 4, layout & 15
    if not is_known_layout(coded):
        return UNKNOWN_LAYOUT
    flags = read_u8(fields)
    bands: i64 = read_uvar(fields) if coded.colour == BANDS else BANDS_OF_LAYOUT[coded.colour]
    width = read_optional(fields, flags & RESIZED, file.width)
    height = read_optional(fields, flags & RESIZED, file.height)
    frame.duration = read_optional(fields, flags & TIMED, -1)
    left = read_optional(fields, flags & PATCH, 0)
    top = read_optional(fields, flags & PATCH, 0)
    coded_width = read_optional(fields, flags & PATCH, width)
    coded_height = read_optional(fields, flags & PATCH, height)
    tile_width = read_optional(fields, flags & TILED, coded_width)
    tile_height = read_optional(fields, flags & TILED, coded_height)
    head_length = read_uvar(fields)
    if fields.failed:
        return BAD_FRAME_FIELDS

    if coded.sample_type != UINT8 and (coded.colour == BILEVEL or has_palette(coded)):
        return DEEP_INDICES
    if is_first and flags & (USES_PREVIOUS | SAME_METADATA | RESIZED | PATCH):
        return FIRST_FRAME_REFERS
    if not (width and height and bands):
        return EMPTY_FRAME
    if max(width, height) > MAX_SIDE or bands > MAX_BANDS or width * height > min(MAX_PIXELS, MAX_SAMPLES // bands):
        return FRAME_TOO_LARGE
    is_inside: bint = 1 <= coded_width <= width - left and 1 <= coded_height <= height - top
    if not is_inside or (flags & PATCH and has_palette(coded)):
        return BAD_PATCH
    if not (1 <= tile_width <= coded_width and 1 <= tile_height <= coded_height):
        return BAD_TILE_SIZE
    frame.columns = (coded_width + tile_width - 1) // tile_width
    frame.tiles = frame.columns * ((coded_height + tile_height - 1) // tile_height)
    if frame.tiles > MAX_TILES or tile_width * tile_height * bands > MAX_TILE_SAMPLES:
        return TILING_TOO_LARGE
    if head_length > MAX_HEAD_BYTES:
        return HEAD_TOO_LONG

    frame.flags, frame.width, frame.height, frame.left, frame.top = flags, width, height, left, top
    coded.bands, coded.width, coded.height = bands, coded_width, coded_height
    coded.tile_width, coded.tile_height = tile_width, tile_height
    coded.uses_previous = flags & USES_PREVIOUS != 0
    frame.end = frame.head_end = frame.head_start + head_length
    index = frame.index
    for _ in range(min(frame.tiles, cast(i32, index.left) + 1)):
        frame.end += read_uvar(address(index))
    return OK if is_used_up(address(index)) else BAD_INDEX
