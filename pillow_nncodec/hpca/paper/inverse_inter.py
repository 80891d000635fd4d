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
from pillow_nncodec.native.c import (
    Ptr,
    Ref,
    Struct,
    address,
    array,
    bint,
    declare,
    i8,
    i16,
    i32,
    isize,
    memcpy,
    u8,
    void,
)
from pillow_nncodec.native.lanes import clamp32, rounded32
from pillow_nncodec.native.simd import (
    Vector,
    add32,
    load_widened,
    multiply32,
    multiply_pairs,
    or_bits,
    pair16,
    shift_left32,
    shift_right32,
    splat32,
    store_vector,
)
from pillow_nncodec.paper.pixels import (
    PADDED_BYTES,
    PADDING,
    has_dense_rows,
    pixel_address,
    pixel_bytes,
    scatter_pixel,
)

SPAN: Final = 256  # pixels of a row that are coloured at once
FILL: Final = 16  # values that one store repeats: the paper's colour block is this wide
SPAN_LANES: Final = 8  # pixels in a vector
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
def channel_at(span: Ref[ColourSpan], at: isize, components: Vector) -> Vector:
    """HP14: below 2**17 in magnitude. Each lane of `components` has a pixel's two."""
    eigenvectors = pair16(load_widened(span.eigenvectors + at), load_widened(span.eigenvectors + 3 * SPAN_STRIDE + at))
    means = shift_left32(load_widened(span.means + at), PLANE_BITS)
    return add32(means, rounded32(multiply_pairs(eigenvectors, components), COLOUR_BITS))


@cfunc
@inline
@nogil
def to_bytes(values: Vector) -> Vector:
    return clamp32(shift_right32(values, MATRIX_BITS + PLANE_BITS), splat32(0), splat32(255))


@cfunc
@inline
@nogil
def padded_rgb(luma: Vector, cb: Vector, cr: Vector) -> Vector:
    """HP16: the sums stay below 2**30."""
    base = add32(shift_left32(luma, MATRIX_BITS), splat32((2 * CENTRE + 1) << (MATRIX_BITS + PLANE_BITS - 1)))
    red = to_bytes(add32(base, multiply32(cr, splat32(CR_TO_RED))))
    green = to_bytes(add32(base, add32(multiply32(cb, splat32(CB_TO_GREEN)), multiply32(cr, splat32(CR_TO_GREEN)))))
    blue = to_bytes(add32(base, multiply32(cb, splat32(CB_TO_BLUE))))
    return or_bits(pair16(red, blue), shift_left32(pair16(green, splat32(PADDING)), 8))


@cfunc
@inline
@nogil
def rgb_span(
    span: Ref[ColourSpan], components: i32, planes: Ptr[i16], stride: isize, count: isize, out: Ptr[u8]
) -> void:
    """HP13 and HP14, for whole vectors of padded pixels."""
    for at in range(0, count, SPAN_LANES):
        first = load_widened(planes + at)
        second = load_widened(planes + stride + at) if components > 1 else splat32(0)
        if components == 3:
            luma, cb, cr = first, second, load_widened(planes + 2 * stride + at)
        else:
            both = pair16(first, second)
            luma, cb = channel_at(span, at, both), channel_at(span, SPAN_STRIDE + at, both)
            cr = channel_at(span, 2 * SPAN_STRIDE + at, both)
        store_vector(out + PADDED_BYTES * at, padded_rgb(luma, cb, cr))


@cfunc
@inline
@nogil
def drop_padding(padded: Ptr[u8], count: isize, out: Ptr[u8]) -> void:
    """Each pixel overwrites the padding of the one before."""
    for at in range(count - 1):
        memcpy(out + 3 * at, padded + PADDED_BYTES * at, PADDED_BYTES)
    memcpy(out + 3 * (count - 1), padded + PADDED_BYTES * (count - 1), 3)


@cfunc
@nogil
def dense_span(
    span: Ref[ColourSpan], components: i32, planes: Ptr[i16], stride: isize, count: isize, out: Ptr[u8], size: i32
) -> void:
    """`count` adjacent pixels of `size` bytes. The planes are `stride` samples apart."""
    padded = declare(array(u8, PADDED_BYTES * SPAN))
    if size == 1:
        for at in range(count):
            out[at] = clamp(CENTRE + rounded(planes[at], PLANE_BITS), 0, 255)  # HP15
        return
    is_direct: bint = size == PADDED_BYTES and count % SPAN_LANES == 0
    rgb_span(span, components, planes, stride, count, out if is_direct else padded)
    if size == 3:
        drop_padding(padded, count, out)
    elif not is_direct:
        memcpy(out, padded, PADDED_BYTES * count)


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
