"""Pixels as points of an `error_space.ErrorSpace`."""

from typing import Any

from cython import cfunc, inline, nogil

from pillow_nncodec.cpn.main.layout import ALPHA_GAP
from pillow_nncodec.native.c import Ptr, Ref, Struct, array, bint, cast, declare, f32, i32, i64, u8, u16, u32, void


class PixelFormat(Struct):
    bands: i32
    size: i32  # of a pixel, in bytes
    flip: i32  # makes a 16-bit sample count from its least value
    has_alpha: bint
    premultiplied: bint


@cfunc
def describe_format(form: Ref[PixelFormat], space: Any) -> void:
    form.bands, form.size = space.bands, space.bands * space.dtype.itemsize
    form.flip = 32768 if space.dtype.kind == "i" else 0
    form.has_alpha, form.premultiplied = space.has_alpha, space.premultiplied


@cfunc
@inline
@nogil
def place_pixel(form: Ref[PixelFormat], pixel: Ptr[u8], point: Ptr[i32]) -> void:
    wide: bint = form.size > form.bands
    for band in range(4):
        point[band] = 0 if band >= form.bands else cast(Ptr[u16], pixel)[band] ^ form.flip if wide else pixel[band]
    if form.has_alpha:
        peak: u32 = 65535 if wide else 255
        alpha: u32 = point[3] if form.bands == 4 else point[1]
        point[1] *= form.bands == 4
        if form.premultiplied and alpha < peak:
            for band in range(3):
                point[band] = (point[band] * alpha + (peak >> 1)) // peak
        point[3] = alpha + ALPHA_GAP * peak * ((alpha > 0) + (alpha == peak))


@cfunc
@inline
@nogil
def squared_distance(first: Ptr[i32], second: Ptr[i32]) -> i64:
    total: i64 = 0
    for axis in range(4):
        away: i64 = first[axis] - second[axis]
        total += away * away
    return total


@cfunc
@inline
@nogil
def rough_distance(first: Ptr[i32], second: Ptr[i32]) -> f32:
    """The same, rounded. It takes a few vector instructions."""
    squares = declare(array(f32, 4))
    for axis in range(4):
        away: f32 = first[axis] - second[axis]
        squares[axis] = away * away
    return (squares[0] + squares[2]) + (squares[1] + squares[3])
