"""Python objects as the core's structs. Nothing is copied, so the caller keeps the objects alive."""

from typing import Any

from cython import cfunc

from pillow_nncodec.core.arena import ALIGNMENT, Arena
from pillow_nncodec.core.interface import FrameInfo, Surface
from pillow_nncodec.native.c import NULL, Ptr, Ref, bint, cast, i32, i64, isize, strided, u8, void, writable


@cfunc
def describe_frame(frame: Ref[FrameInfo], header: Any) -> void:
    """`header` is a `FrameHeader`."""
    frame.sample_type = header.sample_type
    frame.colour, frame.bands, frame.uses_previous = header.colour, header.bands, header.uses_previous
    frame.width, frame.height, frame.tile_width, frame.tile_height = header.grid


@cfunc
def describe_surface(surface: Ref[Surface], samples: Any, bands: i32, is_written: bint) -> void:
    """`samples` is (height, width, bands), or has a fourth band as the padding of 8-bit RGB."""
    surface.data = cast(Ptr[u8], strided(samples, is_written))
    surface.row_stride, surface.pixel_stride, surface.band_stride = samples.strides
    surface.is_padded = samples.shape[2] != bands
    if surface.is_padded and (bands, samples.shape[2], samples.itemsize, surface.band_stride) != (3, 4, 1, 1):
        raise ValueError(f"an array of {samples.shape[2]} bands cannot hold a frame of {bands}")


@cfunc
def describe_mask(surface: Ref[Surface], mask: Any, size: Any, bands: i32) -> void:
    """`mask` is None, or bytes of this (height, width), with one band for all or one for each."""
    surface.data = NULL
    if mask is not None:
        if mask.shape not in ((*size, 1), (*size, bands)) or mask.itemsize != 1:
            raise ValueError(f"{mask.shape} of {mask.dtype} is no mask for {bands} bands of {size}")
        describe_surface(surface, mask, mask.shape[2], False)
        surface.band_stride *= mask.shape[2] > 1


@cfunc
def describe_arena(arena: Ref[Arena], memory: Any, work: i64) -> void:
    """`memory` is an array of bytes, ALIGNMENT longer than the arena."""
    start = cast(Ptr[u8], writable(memory, ALIGNMENT))
    arena.memory = start + (-cast(isize, start) & ALIGNMENT - 1)
    arena.size, arena.used, arena.work = len(memory) - ALIGNMENT, 0, work
