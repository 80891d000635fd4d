"""Inverse InterPCA, and the way from channels to pixels."""

from typing import Annotated, Final

from cython import cfunc, inline, nogil

from pillow_nncodec.core.interface import Surface
from pillow_nncodec.hpca.paper.constants import (
    CB_TO_BLUE,
    CB_TO_GREEN,
    CENTRE,
    COLOUR_BITS,
    CR_TO_GREEN,
    CR_TO_RED,
    MATRIX_BITS,
    PLANE_BITS,
)
from pillow_nncodec.hpca.paper.fixed_point import rounded
from pillow_nncodec.hpca.paper.tile import COLOUR_EIGENVECTORS, COLOUR_MEANS, StoredTile, has_inter_pca, stored_values
from pillow_nncodec.native.arithmetic import clamp
from pillow_nncodec.native.c import Ptr, Ref, Struct, address, i8, i16, i32, isize, u8, void
from pillow_nncodec.paper.pixels import (
    PADDED_BYTES,
    has_dense_rows,
    pixel_address,
    pixel_bytes,
    put_padded,
    scatter_pixel,
)

SPAN: Final = 256  # pixels of a row that are coloured at once
FILL: Final = 16  # values that one store repeats: the paper's colour block is this wide
SPAN_STRIDE: Final = SPAN + FILL


class ColourSpan(Struct):
    """Each colour block's values, repeated for each of its columns so that a row is one plain loop."""

    means: Annotated[Ptr[i16], 3 * SPAN_STRIDE]  # [channel][x]
    eigenvectors: Annotated[Ptr[i16], 2 * 3 * SPAN_STRIDE]  # [component][channel][x]
    pixels: Annotated[Ptr[u8], PADDED_BYTES * SPAN]  # on their way to a row that is not dense


@cfunc
@inline
@nogil
def repeat_values(values: Ptr[i8], each: isize, block_width: isize, left: isize, count: isize, out: Ptr[i16]) -> void:
    """A row of colour blocks has `each` values for a block. Give each value a row of `out`, from column `left`."""
    start: isize = 0
    block: isize = left // block_width
    while start < count:
        end: isize = min((block + 1) * block_width - left, count)
        for first in range(start, end, FILL):  # the next block overwrites the excess
            for item in range(each):
                value: i16 = values[block * each + item]
                for at in range(FILL):
                    out[item * SPAN_STRIDE + first + at] = value
        start = end
        block += 1


@cfunc
@inline
@nogil
def channel_at(span: Ref[ColourSpan], at: isize, components: i32, first: i32, second: i32) -> i32:
    """HP14: below 2**17 in magnitude."""
    total: i32 = span.eigenvectors[at] * first
    if components == 2:
        total += span.eigenvectors[3 * SPAN_STRIDE + at] * second
    return span.means[at] * (1 << PLANE_BITS) + rounded(total, COLOUR_BITS)


@cfunc
@inline
@nogil
def to_byte(value: i32, bits: i32) -> i32:
    return clamp(CENTRE + rounded(value, bits), 0, 255)


@cfunc
@inline
@nogil
def put_rgb(pixel: Ptr[u8], size: i32, luma: i32, cb: i32, cr: i32) -> void:
    """HP16: the sums stay below 2**30."""
    base: i32 = luma * (1 << MATRIX_BITS)
    red = to_byte(base + CR_TO_RED * cr, MATRIX_BITS + PLANE_BITS)
    green = to_byte(base + CB_TO_GREEN * cb + CR_TO_GREEN * cr, MATRIX_BITS + PLANE_BITS)
    blue = to_byte(base + CB_TO_BLUE * cb, MATRIX_BITS + PLANE_BITS)
    if size == PADDED_BYTES:
        put_padded(pixel, red, green, blue)
    else:
        pixel[0], pixel[1], pixel[2] = red, green, blue


@cfunc
@inline
@nogil
def rgb_loop(
    span: Ref[ColourSpan], components: i32, planes: Ptr[i16], stride: isize, count: isize, out: Ptr[u8], size: i32
) -> void:
    """HP13 and HP14. `components` and `size` are constants."""
    for at in range(count):
        first: i32 = planes[at]
        second: i32 = planes[stride + at] if components > 1 else 0
        if components == 3:
            put_rgb(out + size * at, size, first, second, planes[2 * stride + at])
        else:
            luma = channel_at(span, at, components, first, second)
            cb = channel_at(span, SPAN_STRIDE + at, components, first, second)
            cr = channel_at(span, 2 * SPAN_STRIDE + at, components, first, second)
            put_rgb(out + size * at, size, luma, cb, cr)


@cfunc
@inline
@nogil
def rgb_span(
    span: Ref[ColourSpan], components: i32, planes: Ptr[i16], stride: isize, count: isize, out: Ptr[u8], size: i32
) -> void:
    if components == 1:
        rgb_loop(span, 1, planes, stride, count, out, size)
    elif components == 2:
        rgb_loop(span, 2, planes, stride, count, out, size)
    else:
        rgb_loop(span, 3, planes, stride, count, out, size)


@cfunc
@nogil
def dense_span(
    span: Ref[ColourSpan], components: i32, planes: Ptr[i16], stride: isize, count: isize, out: Ptr[u8], size: i32
) -> void:
    """`count` adjacent pixels of `size` bytes. The planes are `stride` samples apart."""
    if size == 1:
        for at in range(count):
            out[at] = to_byte(planes[at], PLANE_BITS)  # HP15
    elif size == 3:
        rgb_span(span, components, planes, stride, count, out, 3)
    else:
        rgb_span(span, components, planes, stride, count, out, PADDED_BYTES)


@cfunc
@inline
@nogil
def load_colour_blocks(span: Ref[ColourSpan], tile: Ref[StoredTile], left: isize, y: isize, count: isize) -> void:
    grid, each = address(tile.colour_blocks), 3 * tile.components
    first = y // grid.height * grid.across
    eigenvectors = stored_values(tile, COLOUR_EIGENVECTORS, first * each)
    repeat_values(stored_values(tile, COLOUR_MEANS, first * 3), 3, grid.width, left, count, span.means)
    repeat_values(eigenvectors, each, grid.width, left, count, span.eigenvectors)


@cfunc
@nogil
def inverse_inter_pca(
    tile: Ref[StoredTile],
    span: Ref[ColourSpan],
    planes: Ptr[i16],
    stride: isize,
    top: i32,
    rows: i32,
    out: Ref[Surface],
) -> void:
    """Turn `rows` of the planes, which are `stride` samples apart, into the pixels from row `top` on."""
    size, is_dense = pixel_bytes(out, tile.bands), has_dense_rows(out, tile.bands)
    spare: Ptr[u8] = span.pixels
    for left in range(0, tile.width, SPAN):
        count: isize = min(SPAN, tile.width - left)
        for y in range(top, top + rows):
            if has_inter_pca(tile) and (y == top or y % tile.colour_blocks.height == 0):
                load_colour_blocks(span, tile, left, y, count)
            samples, target = planes + (y - top) * tile.width + left, pixel_address(out, left, y)
            dense_span(span, tile.components, samples, stride, count, target if is_dense else spare, size)
            for at in range(0 if is_dense else count):
                scatter_pixel(out, target + at * out.pixel_stride, spare + at * size, size)
