"""8-bit grey and RGB pixels, on their way into the caller's memory."""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.core.interface import GREY, RGB, UINT8, FrameInfo, Surface
from pillow_nncodec.native.c import Ptr, Ref, bint, i32, isize, u8, void

PADDED_BYTES: Final = 4
PADDING: Final = 255


@cfunc
@inline
@nogil
def is_grey_or_rgb(frame: Ref[FrameInfo]) -> bint:
    """NP1 and HP1."""
    return frame.sample_type == UINT8 and frame.colour in (GREY, RGB)


@cfunc
@inline
@nogil
def pixel_bytes(out: Ref[Surface], bands: i32) -> i32:
    return PADDED_BYTES if out.is_padded else bands


@cfunc
@inline
@nogil
def has_dense_rows(out: Ref[Surface], bands: i32) -> bint:
    return out.pixel_stride == pixel_bytes(out, bands) and (bands == 1 or out.band_stride == 1)


@cfunc
@inline
@nogil
def pixel_address(out: Ref[Surface], x: isize, y: isize) -> Ptr[u8]:
    return out.data + (y * out.row_stride + x * out.pixel_stride)


@cfunc
@inline
@nogil
def scatter_pixel(out: Ref[Surface], target: Ptr[u8], pixel: Ptr[u8], size: i32) -> void:
    """For any strides. `size` is `pixel_bytes`."""
    stride = out.band_stride
    for band in range(size):
        target[band * stride] = pixel[band]
