"""Both stages undone, in exact integers."""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.hpca.paper.constants import (
    AXIS_BITS,
    CB_TO_BLUE,
    CB_TO_GREEN,
    CENTRE,
    CHUNK,
    CR_TO_GREEN,
    CR_TO_RED,
    MATRIX_BITS,
    PLANE_BITS,
    SUM_BITS,
)
from pillow_nncodec.native.arithmetic import clamp
from pillow_nncodec.native.c import Ptr, array, cast, declare, i8, i16, i32, isize, memcpy, readable, u8, void, writable

SPAN: Final = 256  # pixels of a row that are coloured at once


@cfunc
@inline
@nogil
def rounded(value: i32, bits: i32) -> i32:
    return (value + (1 << (bits - 1))) >> bits


@cfunc
@inline
@nogil
def sum_chunk(weights: Ptr[i8], rows: Ptr[i32], count: isize, mean: i32, out: Ptr[i16]) -> void:
    # 512 terms of at most 128 * 32767 stay below 2**31.
    sums = declare(array(i32, CHUNK))
    for at in range(CHUNK):
        sums[at] = 0
    for row in range(count):
        weight: i32 = weights[row]
        for at in range(CHUNK):
            sums[at] += weight * rows[row * CHUNK + at]
    for at in range(CHUNK):
        out[at] = clamp(mean + rounded(sums[at], SUM_BITS), -32768, 32767)


@cfunc
@inline
@nogil
def copy_samples(target: Ptr[i16], source: Ptr[i16], count: isize) -> void:
    if count == 8:  # the usual block size, which a constant length turns into one move
        memcpy(target, source, 16)
    else:
        memcpy(target, source, 2 * count)


def undo_intra(
    vectors: object,
    means: object,
    step: i32,
    rows: object,
    count: isize,
    block_height: isize,
    block_width: isize,
    scratch: object,
    plane: object,
    height: isize,
    width: isize,
) -> None:
    """Fill an int16 plane. `rows` holds the scaled coefficients as int32 (chunks, count, CHUNK)."""
    down: isize = (height + block_height - 1) // block_height
    across: isize = (width + block_width - 1) // block_width
    chunks: isize = (block_height * block_width + CHUNK - 1) // CHUNK
    weights = cast(Ptr[i8], readable(vectors, down * across * count))
    mean_of = cast(Ptr[i8], readable(means, down * across))
    basis = cast(Ptr[i32], readable(rows, 4 * chunks * count * CHUNK))
    samples = cast(Ptr[i16], writable(scratch, 2 * chunks * CHUNK))
    out = cast(Ptr[i16], writable(plane, 2 * height * width))
    with nogil:
        for block_row in range(down):
            top: isize = block_row * block_height
            for column in range(across):
                block: isize = block_row * across + column
                left: isize = column * block_width
                mean: i32 = mean_of[block] * step
                for chunk in range(chunks):
                    part = basis + chunk * count * CHUNK
                    sum_chunk(weights + block * count, part, count, mean, samples + chunk * CHUNK)
                visible: isize = min(block_width, width - left)
                for y in range(min(block_height, height - top)):
                    copy_samples(out + (top + y) * width + left, samples + y * block_width, visible)


@cfunc
@inline
@nogil
def to_byte(value: i32, bits: i32) -> u8:
    return clamp(CENTRE + rounded(value, bits), 0, 255)


@cfunc
@inline
@nogil
def put_rgb(pixel: Ptr[u8], luma: i32, blue: i32, red: i32) -> void:
    # Inputs are below 2**17, so the sums stay below 2**30.
    base: i32 = luma * (1 << MATRIX_BITS)
    pixel[0] = to_byte(base + CR_TO_RED * red, MATRIX_BITS + PLANE_BITS)
    pixel[1] = to_byte(base + CB_TO_GREEN * blue + CR_TO_GREEN * red, MATRIX_BITS + PLANE_BITS)
    pixel[2] = to_byte(base + CB_TO_BLUE * blue, MATRIX_BITS + PLANE_BITS)


def planes_to_pixels(planes: object, pixels: object, count: isize, bands: isize) -> None:
    """Without InterPCA, the planes are grey or Y, Cb and Cr."""
    source = cast(Ptr[i16], readable(planes, 2 * count * bands))
    out = cast(Ptr[u8], writable(pixels, count * bands))
    with nogil:
        if bands == 3:
            for at in range(count):
                put_rgb(out + 3 * at, source[at], source[count + at], source[2 * count + at])
        else:
            for at in range(count * bands):
                out[at] = to_byte(source[at], PLANE_BITS)


@cfunc
@inline
@nogil
def spread(values: Ptr[i8], count: isize, size: isize, left: isize, span: isize, out: Ptr[i16]) -> void:
    """Repeat each block's `count` values for every pixel of the span, giving `count` rows of SPAN."""
    start: isize = 0
    block: isize = left // size
    while start < span:
        end: isize = min((block + 1) * size - left, span)
        for item in range(count):
            value: i16 = values[block * count + item]
            for at in range(start, end):
                out[item * SPAN + at] = value
        start = end
        block += 1


@cfunc
@inline
@nogil
def channel(mean: Ptr[i16], axes: Ptr[i16], first: i32, second: i32) -> i32:
    return mean[0] * (1 << PLANE_BITS) + rounded(axes[0] * first + axes[3 * SPAN] * second, AXIS_BITS)


def undo_inter(
    vectors: object,
    means: object,
    components: isize,
    size: isize,
    planes: object,
    pixels: object,
    height: isize,
    width: isize,
) -> None:
    """Fill RGB pixels from one or two int16 planes."""
    down: isize = (height + size - 1) // size
    across: isize = (width + size - 1) // size
    axes_of = cast(Ptr[i8], readable(vectors, down * across * components * 3))
    mean_of = cast(Ptr[i8], readable(means, down * across * 3))
    first = cast(Ptr[i16], readable(planes, 2 * components * height * width))
    second = first + (components - 1) * height * width
    out = cast(Ptr[u8], writable(pixels, 3 * height * width))
    mean = declare(array(i16, 3 * SPAN))
    axes = declare(array(i16, 6 * SPAN))
    with nogil:
        for at in range(6 * SPAN):
            axes[at] = 0  # with one component, the second axis stays zero
        for row in range(down):
            for piece in range((width + SPAN - 1) // SPAN):
                left: isize = piece * SPAN
                span: isize = min(width - left, SPAN)
                spread(mean_of + row * across * 3, 3, size, left, span, mean)
                spread(axes_of + row * across * components * 3, components * 3, size, left, span, axes)
                for y in range(row * size, min(row * size + size, height)):
                    start: isize = y * width + left
                    colour_span(mean, axes, first + start, second + start, span, out + 3 * start)


@cfunc
@inline
@nogil
def colour_span(mean: Ptr[i16], axes: Ptr[i16], first: Ptr[i16], second: Ptr[i16], span: isize, out: Ptr[u8]) -> void:
    for at in range(span):
        luma = channel(mean + at, axes + at, first[at], second[at])
        blue = channel(mean + SPAN + at, axes + SPAN + at, first[at], second[at])
        red = channel(mean + 2 * SPAN + at, axes + 2 * SPAN + at, first[at], second[at])
        put_rgb(out + 3 * at, luma, blue, red)
