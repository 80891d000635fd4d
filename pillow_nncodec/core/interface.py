"""What every profile, and the error-bound layer, offers: three entry points that need no Python.

    read_model(model, sections, count, arena)    once for a frame
    tile_memory(model, job)                      the bytes of arena that `decode_tile` needs
    decode_tile(model, job, arena)               for each tile, on any thread

They use only the memory that they are given, whatever the payloads hold, and return OK or one of `faults`.

`read_model` first checks what it can in time proportional to the payloads' bytes, and sets `tile_kinds`. If the arena
is then too small it returns NEEDS_MEMORY, with the size to call again with in `arena.used`. The model may point into
that arena, the payloads and the trained table, so the caller keeps them. Decoding a tile never changes it.
"""

from collections.abc import Callable
from typing import Annotated, Final, TypeAlias

from cython import cfunc, inline, nogil

from pillow_nncodec.core.arena import Arena
from pillow_nncodec.native.c import Ptr, Ref, Struct, bint, i32, i64, isize, u8

# Sample types and colour layouts, numbered as in spec/container.md.
UINT8: Final = 0
UINT16: Final = 1
INT16: Final = 2
INT8: Final = 4
UINT32: Final = 5
INT32: Final = 6
UINT64: Final = 7
INT64: Final = 8
FLOAT16: Final = 9
FLOAT32: Final = 10
FLOAT64: Final = 11

BILEVEL: Final = 0
GREY: Final = 1
GREY_ALPHA: Final = 2
PALETTE: Final = 3
PALETTE_ALPHA: Final = 4
RGB: Final = 5
RGB_ALPHA: Final = 6
CMYK: Final = 7
BANDS: Final = 8

MAX_TILE_SECTIONS: Final = 16  # of one layer


class FrameInfo(Struct):
    """A frame section that keeps C12 to C22, as a profile sees it."""

    sample_type: i32
    colour: i32
    bands: i32
    width: i32  # of the coded area
    height: i32
    tile_width: i32
    tile_height: i32
    uses_previous: bint


class Payload(Struct):
    """A critical section. Its bytes have no alignment and no padding."""

    kind: i32
    data: Ptr[u8]
    size: isize


class Model(Struct):
    # From the caller:
    frame: FrameInfo
    trained: Ptr[u8]  # the profile's table file, at a multiple of 8
    trained_size: isize
    # From `read_model`. The caller clears them first.
    tile_kinds: Annotated[Ptr[u8], MAX_TILE_SECTIONS]
    tile_sections: i32
    has_base: bint  # the error-bound layer needs the profile's samples in `out`
    palette: Ptr[u8]  # RGBA
    palette_entries: i32
    stored_type: i32  # the value layer's: the sample type of the frame that the other layers decode
    mask_bands: i32  # likewise: 0 if nothing is missing, 1 if all bands share a mask, or else the frame's bands
    state: Ptr[u8]  # the profile's own


class Surface(Struct):
    """A tile's samples in the caller's memory. Strides are in bytes, of any sign, and keep samples aligned."""

    data: Ptr[u8]
    row_stride: isize
    pixel_stride: isize
    band_stride: isize
    is_padded: bint  # three adjacent bytes, and a fourth that is to be set to 255, which is how Pillow holds RGB


class TileJob(Struct):
    sections: Ptr[Payload]
    count: i32
    width: i32  # from 1 to the frame's `tile_width`
    height: i32
    out: Surface
    previous: Surface  # only with `uses_previous`. It may be the same memory as `out`
    mask: Surface  # a byte for each sample, 0 unless it is missing. Without a mask, `data` is NULL
    stored: Surface  # only for the value layer: what the other layers decoded


ReadModel: TypeAlias = Callable[[Ref[Model], Ptr[Payload], i32, Ref[Arena]], i32]
TileMemory: TypeAlias = Callable[[Ref[Model], Ref[TileJob]], i64]
DecodeTile: TypeAlias = Callable[[Ref[Model], Ref[TileJob], Ref[Arena]], i32]


class EntryPoints(Struct):
    read_model: ReadModel
    tile_memory: TileMemory
    decode_tile: DecodeTile


@cfunc
@inline
@nogil
def has_alpha(frame: Ref[FrameInfo]) -> bint:
    return frame.colour in (GREY_ALPHA, PALETTE_ALPHA, RGB_ALPHA)


@cfunc
@inline
@nogil
def has_palette(frame: Ref[FrameInfo]) -> bint:
    return frame.colour in (PALETTE, PALETTE_ALPHA)


@cfunc
@inline
@nogil
def has_basic_type(frame: Ref[FrameInfo]) -> bint:
    """C31. `lowest_sample` and `highest_sample` are only for these."""
    return frame.sample_type <= INT16


@cfunc
@inline
@nogil
def type_bytes(sample_type: i32) -> i32:
    if sample_type in (UINT8, INT8):
        return 1
    if sample_type in (UINT16, INT16, FLOAT16):
        return 2
    return 4 if sample_type in (UINT32, INT32, FLOAT32) else 8


@cfunc
@inline
@nogil
def sample_bytes(frame: Ref[FrameInfo]) -> i32:
    return type_bytes(frame.sample_type)


@cfunc
@inline
@nogil
def lowest_sample(frame: Ref[FrameInfo]) -> i32:
    return -32768 if frame.sample_type == INT16 else 0


@cfunc
@inline
@nogil
def highest_sample(frame: Ref[FrameInfo]) -> i32:
    return 1 if frame.colour == BILEVEL else lowest_sample(frame) + (1 << 8 * sample_bytes(frame)) - 1
