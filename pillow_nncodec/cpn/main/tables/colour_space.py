"""An entry's values, and its position in a space where distance is about that between colours."""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.core.interface import BILEVEL, INT16, PALETTE_ALPHA, UINT8
from pillow_nncodec.native.c import NULL, Ptr, Ref, Struct, array, bint, cast, declare, i32, u8, u16, void

AXES: Final = 4
ENTRY_BYTES: Final = 8  # in a table: a pixel's bytes as they lie in memory, then zeros


class ColourSpace(Struct):
    bands: i32
    sample_bytes: i32
    pixel_bytes: i32
    depth: i32  # of a value, in bits
    sign_bit: i32  # flipping it counts a signed sample from the lowest of its type
    has_own_alpha: bint  # a palette frame's second band takes the place of the palette's alpha
    palette: Ptr[u8]  # RGBA
    palette_entries: i32


@cfunc
@nogil
def colour_space(sample_type: i32, colour: i32, bands: i32) -> ColourSpace:
    """With no palette yet."""
    size: i32 = 1 if sample_type == UINT8 else 2
    depth: i32 = 1 if colour == BILEVEL else 8 * size
    sign_bit: i32 = 0x8000 if sample_type == INT16 else 0
    return ColourSpace(bands, size, bands * size, depth, sign_bit, colour == PALETTE_ALPHA, NULL, 0)


@cfunc
@inline
@nogil
def value_of(space: Ref[ColourSpace], entry: Ptr[u8], band: i32) -> i32:
    return entry[band] if space.sample_bytes == 1 else cast(Ptr[u16], entry)[band] ^ space.sign_bit


@cfunc
@inline
@nogil
def set_value(space: Ref[ColourSpace], entry: Ptr[u8], band: i32, value: i32) -> void:
    """N39."""
    if space.sample_bytes == 1:
        entry[band] = value
    else:
        cast(Ptr[u16], entry)[band] = value ^ space.sign_bit


@cfunc
@inline
@nogil
def position_of(space: Ref[ColourSpace], entry: Ptr[u8], position: Ptr[i32]) -> void:
    """N15: luma, two colour differences and alpha. It is near twelve times a rotation, so within 2**21 of zero."""
    rgba = declare(array(i32, AXES))
    if space.palette_entries:
        shown = space.palette + 4 * min(entry[0], space.palette_entries - 1)
        rgba[0], rgba[1], rgba[2], rgba[3] = shown[0], shown[1], shown[2], entry[1] if space.has_own_alpha else shown[3]
    elif space.bands < 3:
        rgba[0] = rgba[1] = rgba[2] = value_of(space, entry, 0) * (255 if space.depth == 1 else 1)
        rgba[3] = value_of(space, entry, 1) if space.bands == 2 else 0
    else:
        for band in range(AXES):
            rgba[band] = value_of(space, entry, band) if band < space.bands else 0
    red, green, blue = rgba[0], rgba[1], rgba[2]
    position[0], position[1] = 7 * (red + green + blue), 9 * (red - blue)
    position[2], position[3] = 5 * (red + blue - 2 * green), 12 * rgba[3]
